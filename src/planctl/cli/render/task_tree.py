"""Tasks on a terminal: a tree by phase, wrapped to the width."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from planctl.cli.screen import Screen
from planctl.model.plan.claims import owner_of
from planctl.model.plan.plan import Plan, readiness, taken_elsewhere
from planctl.model.plan.section import Section, phase_number
from planctl.model.plan.task import Task, ancestry, phase_section
from planctl.model.status import Status, in_words
from planctl.model.text import listing, shorten, words
from planctl.operations.tasks import Group

_COLOURS = {
    Status.COMPLETED: "green",
    Status.SKIPPED: "dim",
    Status.IN_PROGRESS: "yellow",
    Status.BLOCKED: "red",
    Status.UNKNOWN: "magenta",
    Status.PENDING: "",
}
_Branches = dict[Task | Section | None, list[Task]]


def print_trees(groups: Sequence[Group]) -> None:
    """Each plan's tasks, under its path if it has one."""
    screen, lines = Screen(), list[Text]()
    for plan, tasks, path in groups:
        if path and tasks:
            lines += [*[Text()] * bool(lines), screen.text(path, "bold underline")]
        if tasks or not path:
            lines += _tree(screen, plan, tasks)
    for line in lines or [screen.text("No tasks.")]:
        screen.print(line, soft_wrap=True)


def _tree(screen: Screen, plan: Plan, tasks: Sequence[Task]) -> list[Text]:
    """A task whose parent was filtered out hangs from the nearest ancestor that was not."""
    shown, branches = set(tasks), _Branches()
    for task in tasks:
        above = next(filter(shown.__contains__, ancestry(task)[1:]), None)
        branches.setdefault(above or phase_section(task), []).append(task)
    lines = list(_branch(screen, plan, branches, None, ""))
    for phase in plan.phases:
        if phase.section in branches or (not phase.tasks and shown == set(plan.tasks)):
            done = f"{phase.counts.completed}/{phase.counts.total}" if phase.tasks else "no tasks"
            heading = screen.text(words(phase.title), "bold") + screen.text(f"  {done}", "dim")
            lines += [*[Text()] * bool(lines), *heading.wrap(screen, screen.width)]
            lines += _branch(screen, plan, branches, phase.section, "")
    for place in branches:  # criteria may stand under a heading that is no phase
        if isinstance(place, Section) and all(place is not phase.section for phase in plan.phases):
            lines += [*[Text()] * bool(lines), screen.text(words(place.title), "bold")]
            lines += _branch(screen, plan, branches, place, "")
    return lines


def _branch(screen: Screen, plan: Plan, branches: _Branches, top: Task | Section | None, indent: str) -> Iterator[Text]:
    tasks = branches.get(top, [])
    fork, corner, stem = ("|- ", "`- ", "|  ") if screen.options.ascii_only else ("├─ ", "└─ ", "│  ")
    for task in tasks:
        # Past a third of the width, deeper tasks stop moving right, so that there is always room for text.
        own = indent[: screen.width // 9 * 3]
        lead, under = (own + corner, own + "   ") if task is tasks[-1] else (own + fork, own + stem)
        first, *rest = _described(screen, plan, task).wrap(screen, max(screen.width - len(lead) - 4, 2))
        yield Text.assemble((lead, "dim"), screen.text(f"[{task.marker}] ", _COLOURS[task.status]), first)
        yield from (Text.assemble((under + (stem if task in branches else "   ") + " ", "dim"), line) for line in rest)
        yield from _branch(screen, plan, branches, task, under)


def _described(screen: Screen, plan: Plan, task: Task) -> Text:
    is_open, taken, owner = not task.status.finished, taken_elsewhere(plan).get(task), owner_of(task)
    waits = _waits(plan, task) if is_open else ""
    # Dialects differ in what a marker means, and some say a status in another way.
    is_plain = task.status in (Status.PENDING, Status.COMPLETED) and task.marker.lower() == task.status.marker
    notes = [
        (in_words(task.status) * (not is_plain), _COLOURS[task.status]),
        ("optional" * task.optional, "dim"),
        (f"@{owner}" if owner else "", "cyan"),
        (str(taken).removeprefix(f"{task.ref} is ") if taken and is_open else "", "cyan"),
        (waits, "yellow"),
    ]
    text = screen.text(task.ref, "bold") + screen.text(f" {words(task.title)}", "" if is_open else "dim")
    for note, style in notes:
        if note:
            text += screen.text(f"  {note}", style)
    return text


def _waits(plan: Plan, task: Task) -> str:
    rules = readiness(plan)
    names = [name + " (found nowhere)" * rules.is_missing(name) for name in plan.waiting_on(task)]
    names += [other.ref for other in rules.numbered_subtasks(task) if not other.status.finished]
    if stage := rules.stage_ahead(task):
        is_numbered = not stage.section or phase_number(stage.section)
        names.append(stage.ref if is_numbered else f'"{shorten(stage.title, 30)}"')
    above = rules.obstacle(task)
    is_stopped = above and above.status in (Status.BLOCKED, Status.SKIPPED) and above in ancestry(task)
    parts = [f"waits on {listing(dict.fromkeys(names), most=5)}"] * bool(names)
    return "; ".join(parts + ([f"under {above.ref} ({in_words(above.status)})"] if above and is_stopped else []))
