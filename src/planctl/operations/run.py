"""Work through a plan, with a new agent for each task."""

from datetime import timedelta
from typing import Annotated

from planctl.model.errors import PlanError
from planctl.operations import About, Context, operation
from planctl.operations.common import READS_PLAN, WRITING, Order, PhaseSelector, WithoutTags, WithTags
from planctl.runner.outcomes import RunResult
from planctl.runner.run import run as run_plan

_DRY_RUN = About("show the order and the first brief, and run nothing")
_SHARED = (*READS_PLAN, *(one._replace(about=_DRY_RUN) if one.name == "dry_run" else one for one in WRITING))


@operation("run", _SHARED, "--workers 3 -- claude -p --permission-mode acceptEdits")
def run(
    context: Context,
    command: Annotated[
        tuple[str, ...], About("after --: the agent, which gets a task's brief on standard input", "COMMAND")
    ] = (),
    *,
    workers: Annotated[int, About("how many agents work at once; above 1, each has a worktree", "N")] = 1,
    setup: Annotated[str | None, About("a shell command that prepares each worktree", "COMMAND")] = None,
    retries: Annotated[int, About("how often a failed task is tried again (default: 1)", "N")] = 1,
    timeout: Annotated[
        timedelta | None, About("end an agent or a check after this long (default: 30m, and 10m)", "TIME")
    ] = None,
    max_tasks: Annotated[int | None, About("stop after this many tasks", "N")] = None,
    phase: PhaseSelector = None,
    tag: WithTags = (),
    not_tag: WithoutTags = (),
    by: Order = None,
    owner: Annotated[str | None, About("who claims the tasks (default: PLANCTL_OWNER, or run)", "NAME")] = None,
    commit_prefix: Annotated[str, About('start the subject of each commit with this, such as "feat: "', "TEXT")] = "",
) -> RunResult:
    """Work through the plan, with a new agent for each task."""
    options = context.shared_arguments
    if context.is_stdin(path := options.pop("file", None)):
        raise PlanError("usage", "this command needs a file on disk, not standard input")
    return run_plan(
        command,
        path,
        workers=workers,
        setup=setup,
        retries=retries,
        timeout=timeout,
        max_tasks=max_tasks,
        phase=phase,
        tag=tag,
        not_tag=not_tag,
        by=by,
        owner=owner or context.owner,
        commit_prefix=commit_prefix,
        on_event=context.show_event,
        folder=context.folder,
        **options,
    )
