"""Add, rename, move or remove a phase."""

from typing import Annotated, Any, NamedTuple

from planctl.intent.phase_checkboxes import has_no_heading
from planctl.model.plan.phase import Phase
from planctl.operations import About, operation
from planctl.operations.common import WRITES_PLAN, Reason
from planctl.operations.write_context import WriteContext

ThePhase = Annotated[str, About("a phase's number, title or line:N", "N")]
Title = Annotated[str, About("the phase's title", "TITLE", is_text=True)]
Before = Annotated[str | None, About("put it before this phase", "M")]
After = Annotated[str | None, About("put it after this phase", "M")]


class PhaseResult(NamedTuple):
    phase: Phase

    @property
    def selected(self) -> Phase:
        return self.phase

    def to_dict(self) -> dict[str, Any]:
        line = self.phase.tasks[0].line if has_no_heading(self.phase) else self.phase.section.line
        return {"title": self.phase.title, "number": self.phase.number, "line": line}


@operation("phase add", WRITES_PLAN, '"Payments"')
def add(context: WriteContext, title: Title, *, before: Before = None, after: After = None) -> PhaseResult:
    """Add a phase, with the next free number."""
    return PhaseResult(context.editor().add_phase(title, before=before, after=after))


@operation("phase rename", WRITES_PLAN, '2 "Ordering and payment"')
def rename(context: WriteContext, phase: ThePhase, title: Title) -> PhaseResult:
    """Give a phase another title."""
    return PhaseResult(context.editor().rename_phase(phase, title))


@operation("phase move", WRITES_PLAN, "3 --before 2")
def move(context: WriteContext, phase: ThePhase, *, before: Before = None, after: After = None) -> PhaseResult:
    """Move a phase, with all that is in it. Its number stays."""
    return PhaseResult(context.editor().move_phase(phase, before=before, after=after))


@operation("phase remove", WRITES_PLAN, "3")
def remove(
    context: WriteContext,
    phase: ThePhase,
    *,
    force: Annotated[bool, About("even if it has open tasks, or others depend on it")] = False,
    note: Reason = None,
) -> PhaseResult:
    """Remove a phase, with all that is in it."""
    return PhaseResult(context.editor().remove_phase(phase, force=force, note=note))
