"""The parameters that several operations have."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Annotated, Literal

from planctl.model.errors import PlanError
from planctl.operations import About
from planctl.operations.parameters import parameters_of

TaskSelector = Annotated[str, About("an id, a ref such as @2.3, an exact title, or line:N", "TASK")]
PhaseSelector = Annotated[str | None, About("a phase's number, title or line:N", "N")]
NewTags = Annotated[tuple[str, ...], About("set a tag", "K:V")]
Details = Annotated[tuple[str, ...], About("add a bullet under the task", "TEXT", is_text=True)]
Verify = Annotated[tuple[str, ...], About("the task's check: a shell command that must pass", "COMMAND", is_text=True)]
WithTags = Annotated[tuple[str, ...], About("only a task with this tag", "K:V")]
WithoutTags = Annotated[tuple[str, ...], About("no task with this tag", "K[:V]")]
WithOptional = Annotated[bool, About("offer optional tasks too")]
Reason = Annotated[str | None, About("say why, in the log", "TEXT", is_text=True)]
StateOwner = Annotated[str | None, About("use this owner's own next-action.NAME.json", "NAME")]
CheckTimeout = Annotated[
    timedelta | None, About("end a check after this long, such as 90 or 2m (default: 10m)", "TIME")
]
Order = Annotated[Literal["priority"] | None, About("priority: offer the most urgent first", "ORDER")]


def _for_the_context(
    *,
    file: Annotated[
        str | None, About("the file to use, or - for standard input (default: the project's)", "FILE", short="-f")
    ] = None,
    plan: Annotated[str | None, About("a name, path or folder that `planctl plans` lists", "NAME")] = None,
    dialect: Annotated[str | None, About("the dialect whose rules apply (default: by the path)", "NAME")] = None,
    local: Annotated[bool, About("ignore the plan's copies in other worktrees")] = False,
    dry_run: Annotated[bool, About("print the diff, and write nothing")] = False,
    now: Annotated[datetime | None, About("the time to record (default: the present)", "ISO8601")] = None,
    if_revision: Annotated[str | None, About("write only if the file still has this revision", "REV")] = None,
    lock_timeout: Annotated[float | None, About("how long to wait for other writers (default: 30)", "SECONDS")] = None,
    strict: Annotated[bool, About("refuse a doubtful write, where it would only warn")] = False,
) -> None:
    """These go to the Context, and not to the operation."""


_ALL = {parameter.name: parameter for parameter in parameters_of(_for_the_context)}
FILE = (_ALL["file"],)
STRICT = (_ALL["strict"],)
NOW = (_ALL["now"],)
WRITING = tuple(_ALL[name] for name in ("dry_run", "now", "if_revision", "lock_timeout"))
DIALECT = (_ALL["dialect"],)
LOCAL = (_ALL["local"],)
READS_PLAN = (*FILE, _ALL["plan"], *DIALECT, *LOCAL)
WRITES_FILE = (*FILE, *WRITING)
WRITES_PLAN = (*READS_PLAN, *WRITING, *STRICT)


def tags_in(pairs: Iterable[str]) -> dict[str, str]:
    tags: dict[str, str] = {}
    for pair in pairs:
        key, colon, value = pair.partition(":")
        if not colon:
            raise PlanError("usage", f'a tag is KEY:VALUE, not "{pair}"')
        tags[key] = f"{tags[key]},{value}" if key in tags else value
    return tags
