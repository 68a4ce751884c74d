"""A task's brief."""

from planctl.checks.brief import TaskBrief
from planctl.cli.render import Outcome, Output, renders


@renders("brief")
def brief(done: Outcome[TaskBrief], out: Output) -> str:
    return done.result.text.removesuffix("\n")
