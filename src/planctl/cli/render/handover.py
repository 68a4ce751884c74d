"""The commands that hand a plan over."""

from planctl.cli.render import Outcome, Output, renders
from planctl.operations import Reported


@renders("resume", prints_first=lambda out: True)
def resume(done: Outcome[Reported], out: Output) -> str:
    """The state is deleted only once it has been shown."""
    return done.result.message
