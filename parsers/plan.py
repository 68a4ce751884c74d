"""Parse text into a Plan."""

import re
from collections.abc import Iterable

from planctl.dialects import dialect_named
from planctl.dialects.devloop import DEVLOOP
from planctl.model.dialect import Dialect
from planctl.model.document import Diagnostic, in_text
from planctl.model.errors import located
from planctl.model.plan.fields import Field
from planctl.model.plan.plan import Origin, Plan, lacks_checkboxes, origin_of, task_index
from planctl.model.plan.section import Section, is_phase, phase_number, sections_in
from planctl.model.plan.task import Link, Task, ancestry, surroundings
from planctl.model.plan.task_index import Reader, TaskIndex
from planctl.model.plan.task_text import Wording, read_wording
from planctl.model.status import TAGGED_STATUSES, Status
from planctl.model.text import number_key, split_lines
from planctl.model.tree.node import Node, child, child_text
from planctl.model.tree.syntax import ItemNode, LogEntryNode
from planctl.parsers import collector
from planctl.parsers.dependencies import stated_dependencies
from planctl.parsers.hidden_work import hidden_work
from planctl.parsers.plan_rules import PlanRules, rules_of
from planctl.parsers.plan_tokens import PlanTokens
from planctl.parsers.task_problems import foreign_syntax, foreign_todos, marker_problems, range_problems
from planctl.parsers.tree import parse_document

_NOWHERE = Origin(DEVLOOP)
# A task with no checkbox needs an emoji, a table's rule, or a heading below the title.
_MAY_HAVE_FORMS = r"[\u2300-\u2bff\U0001f300-\U0001faff]|-[ :]*\||\|[ :]*-|##|[\r\n] *(?:#|--|==)"


@collector.paused()
def parse_plan(
    text: str,
    origin: Origin = _NOWHERE,
    diagnostics: Iterable[Diagnostic] = (),
    reader: Reader | None = None,
    *,
    other_forms: bool = True,
) -> Plan:
    """Any text within the limits gives a plan. `diagnostics` are those that reading the file gave.

    Without `other_forms`, emoji bullets, headings and rows are never tasks.
    """
    dialect, given = origin.dialect, list(diagnostics)
    if dialect.otherwise is None:
        return _parse(text, origin, dialect, given, reader, other_forms)
    plan = _parse(text, origin, dialect, given, reader, other_forms) if re.search(dialect.phase_word, text) else None
    if plan and (any(map(is_phase, plan.sections)) or lacks_checkboxes(plan)):
        return plan
    return _parse(text, origin, dialect.otherwise, given, reader, other_forms)


def _parse(
    text: str, origin: Origin, dialect: Dialect, diagnostics: list[Diagnostic], reader: Reader | None, other_forms: bool
) -> Plan:
    rules = rules_of(dialect)
    with located(origin.path):
        tokens = PlanTokens(text, dialect)
        root = parse_document(rules.grammar, tokens.leaves)
        fields, matter_problems = _front_matter(root, rules)
        has_todos = any(field.key == "todos" and isinstance(field.value, list) and field.value for field in fields)
        may_have_forms = other_forms and not tokens.has_tasks and not dialect.has_milestones
        if (has_todos and dialect.todo_statuses) or (may_have_forms and re.search(_MAY_HAVE_FORMS, text)):
            from planctl.parsers.task_forms.plan import parse_forms  # an ordinary plan does not pay for it

            other_root, dialect, doubts = parse_forms(text, root, dialect, has_todos)
            root, diagnostics = other_root or root, [*diagnostics, *doubts]
        if has_todos and not dialect.todo_statuses and not origin.is_dialect_named:
            diagnostics = [*diagnostics, *foreign_todos(fields, dialect)]
    sections = sections_in(root, dialect)
    listed = TaskIndex(dialect, sections, reader or _OnDemand(rules), origin.path)
    items = _items_in(root, None, None, listed, rules)
    for section in sections:
        items += _items_in(section.node, None, section, listed, rules)
    if not tokens.has_tasks or has_todos:  # a heading that is a task may follow a subsection
        items.sort(key=lambda item: item.node.start)
    listed.tasks = tuple([item for item in items if item.node.kind == "task"])
    listed.criteria = tuple([item for item in items if item.node.kind == "criterion"])
    if rules.has("summary_text"):
        _place_phase_checkboxes([item for item in items if item.node.kind == "summary"], listed)
    problems = [*diagnostics, *matter_problems, *tokens.diagnostics, *marker_problems(items)]
    problems += range_problems(items, text)
    problems += () if origin.is_dialect_named else foreign_syntax(items, text, dialect)
    ranged = in_text(sorted(problems, key=lambda problem: problem.line), text)
    return Plan(text, root, ranged, origin.path, listed.tasks, listed.criteria, sections, listed, fields, origin)


def parse_as(text: str, dialect: str | None) -> Plan:
    return parse_plan(text, _NOWHERE if dialect is None else Origin(dialect_named(dialect), is_dialect_named=True))


def reparse(plan: Plan, text: str, *, other_forms: bool = True) -> Plan:
    """Another version of the same file."""
    return parse_plan(text, origin_of(plan), (), task_index(plan).reader, other_forms=other_forms)


def _items_in(
    holder: Node, parent: Task | None, section: Section | None, task_index: TaskIndex, rules: PlanRules
) -> list[Task]:
    items: list[Task] = []
    dialect = task_index.dialect
    for node in holder.children:
        if isinstance(node, ItemNode):
            status = form.status if (form := node.form) else rules.status_of(node.checkbox.text)
            if dialect.reason_blocks and not status.finished and task_index.reasons(node):
                status = Status.BLOCKED
            if dialect.has_status_tag and status is Status.PENDING and "status:" in node.paragraph.text.lower():
                tagged = task_index.wording_of(node.paragraph).tags.get("status", "").lower()
                status = Status(tagged) if tagged in TAGGED_STATUSES else status
            if dialect.claim_keeps_checkbox and status is Status.PENDING and _is_claimed(node, task_index):
                status = Status.IN_PROGRESS
            above = parent or (_outline_parent(node, items[-1]) if dialect.is_outline and items else None)
            task = Task(node, status, above, section, task_index)
            items.append(task)
            if node.body:
                items += _items_in(node, None if node.kind == "summary" else task, section, task_index, rules)
        elif node.kind == "front_matter" or (isinstance(node, LogEntryNode) and node.body):
            items += _items_in(node, None, section, task_index, rules)
    return items


def _place_phase_checkboxes(checkboxes: list[Task], task_index: TaskIndex) -> None:
    """A checkbox that sums up a phase with no tasks stands in for them, as a task in that phase."""
    headings: dict[str, list[Section]] = {}
    for section in filter(is_phase, task_index.sections):
        headings.setdefault(number_key(phase_number(section) or ""), []).append(section)
    stand_ins = []
    for checkbox in checkboxes:
        text = task_index.reader.read("summary_text", split_lines(checkbox.node.paragraph.text)[0])
        if number := number_key((child_text(text, "phase_number") or "").replace("\\", "")):
            own = headings.get(number, [])
            tasks = [task for node in (checkbox.node, *(s.node for s in own)) for task in task_index.under(node)]
            if not tasks:
                stand_ins.append(
                    checkbox := Task(
                        checkbox.node, checkbox.status, None, own[0] if own else checkbox.section, task_index
                    )
                )
            task_index.phase_checkboxes[checkbox] = number, [task for task in tasks if task.node.kind == "task"]
    task_index.add_stand_ins(stand_ins)


def _is_claimed(item: ItemNode, task_index: TaskIndex) -> bool:
    return "claimed:" in item.paragraph.text.lower() and "claimed" in task_index.wording_of(item.paragraph).tags


def _outline_parent(item: ItemNode, previous: Task) -> Task | None:
    """For a `1.2` that prose has parted from its `1`."""
    if not re.match(r"[\s*\\]*\d+\\?\.\d", item.paragraph.text):
        return None
    name = surroundings(previous).wording_of(item.paragraph).id or ""
    stem_of = surroundings(previous).dialect.stem_of
    above = (task for task in ancestry(previous) if task.id and stem_of(name).startswith(f"{stem_of(task.id)}."))
    return next(above, None)


def _front_matter(root: Node, rules: PlanRules) -> tuple[tuple[Field, ...], list[Diagnostic]]:
    node = child(root, "front_matter")
    if node is None:
        return (), []
    from planctl.parsers.front_matter import read_front_matter  # imports ruamel.yaml

    return read_front_matter(node, rules)


class _OnDemand:
    def __init__(self, rules: PlanRules) -> None:
        self._rules = rules
        self.wordings: dict[str, Wording] = {}

    def inline(self, markdown: str) -> tuple[str, tuple[Link, ...]]:
        from planctl.parsers.inline import read_inline  # imports mistletoe

        return read_inline(markdown)

    def hidden_work(self, plan: Plan) -> list[Diagnostic]:
        return hidden_work(plan)

    def plain_wording(self, text: str) -> Wording:
        return read_wording(self._rules.as_plain_text(text))

    def read(self, rule: str, text: str) -> Node | None:
        return self._rules.read(rule, text)

    def stated_dependencies(self, run: Node) -> Iterable[Node]:
        text = run.text.lower()
        if "depend" not in text.replace("[depends:", "") and "blocked" not in text:
            return ()
        return stated_dependencies(run, self._rules)
