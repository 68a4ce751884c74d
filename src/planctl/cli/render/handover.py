"""The commands that hand a plan over."""

from pathlib import Path

from planctl.cli.render import Outcome, Output, renders
from planctl.operations import Reported


@renders("resume", prints_first=lambda out: True)
def resume(done: Outcome[Reported], out: Output) -> str:
    """The state is deleted only once it has been shown."""
    return done.result.message


def confirm_overwrite(out: Output, path: Path) -> bool:
    while True:
        try:
            answer = input("Fresh start state already exists. [o]verwrite, [k]eep or [s]how? ").strip().lower()
        except EOFError:
            return False
        if answer in ("o", "overwrite", "y", "yes", "k", "keep", "n", "no", ""):
            return answer.startswith(("o", "y"))
        if answer in ("s", "show"):
            out.text(path.read_bytes().decode("utf-8-sig", "replace").replace("\r", "").rstrip())
