"""Running a plan's checks, and trusting them."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from planctl.checks.finding import Checks
from planctl.checks.running import Verified, run_checks
from planctl.checks.trust import record_trust, remove_trust
from planctl.checks.verify import ListedCheck, completed, listed
from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError
from planctl.model.plan.checks import validation_sections
from planctl.operations import About, Context, Reported, operation
from planctl.operations.common import READS_PLAN, CheckTimeout
from planctl.project.trust_file import find_trust_file

_UNREAD = "nothing under this heading is run: a check there is a list item that is wholly one code span"
_WARNING = (
    "warning: from now on, completing a task in this clone or its worktrees runs these commands, and they will run"
    " whatever code is checked out; `planctl verify --untrust` ends that"
)


class CheckList(NamedTuple):
    checks: Sequence[ListedCheck]
    is_trusted: bool = False  # by this call

    def to_dict(self) -> dict[str, Any]:
        return {"results": [check.to_dict() for check in self.checks]} | ({"trusted": True} if self.is_trusted else {})


@operation("verify", READS_PLAN, "1.2 --timeout 2m")
def verify(
    context: Context,
    tasks: Annotated[tuple[str, ...], About("ids, refs, 1.1-1.3 or phase:2 (default: the completed)", "TASK")] = (),
    *,
    list: Annotated[bool, About("show the commands (default: of every task), and run none")] = False,
    trust: Annotated[bool, About("record today's checks, and run a task's before it is completed")] = False,
    untrust: Annotated[bool, About("turn that gate off")] = False,
    timeout: CheckTimeout = None,
    dry_run: Annotated[bool, About("show what would be run or trusted, and do neither")] = False,
) -> Verified | CheckList | Reported:
    """Run the commands that check tasks. Exit 1 on a failure."""
    if list + trust + untrust > 1:
        raise PlanError("usage", "give only one of `list`, `trust` and `untrust`")
    if tasks and (trust or untrust):
        raise PlanError("usage", "the gate is for the whole plan, so `trust` and `untrust` take no task")
    if untrust:
        start = (context.folder / context.file).parent if context.file else context.folder
        was_on = bool(find_trust_file(start)) if dry_run else remove_trust(start)
        said = "was off already" if not was_on else "would be turned off" if dry_run else "is off"
        return Reported({"trusted": was_on and dry_run, "changed": was_on}, f"The gate {said}.")
    checks = Checks(context.plan(), context.folder)
    if not checks.of_plan:
        unread = [Diagnostic("", _UNREAD, section.line) for section in validation_sections(checks.plan)]
        context.warn(checks.plan.path, unread)
    named = checks.plan.select(*tasks)
    if trust and not dry_run:
        record_trust(checks)
        context.notes.append(_WARNING)
    if list or trust:
        return CheckList(listed(checks, named or None), trust and not dry_run)
    wanted = named or completed(checks)
    if dry_run:
        return CheckList(listed(checks, wanted))
    return run_checks({task: checks.of_task(task) for task in wanted}, checks.root, timeout, show=context.show_output)
