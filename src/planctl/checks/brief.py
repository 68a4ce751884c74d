"""All that an agent needs for one task, as Markdown of a bounded size."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

from planctl.checks.coverage import Defined, Requirement, Requirements, defined_in
from planctl.checks.finding import Checks
from planctl.checks.fitting import Part, fit
from planctl.checks.task_notes import notes_on
from planctl.matching.wording import stems_in
from planctl.model.dialect import RequirementRules
from planctl.model.errors import PlanError
from planctl.model.plan.checks import validation_sections
from planctl.model.plan.plan import Plan, dialect_of, log_section, tasks_within
from planctl.model.plan.progress import why_nothing_is_ready
from planctl.model.plan.section import Section, is_phase, is_title, lineage, section_key
from planctl.model.plan.task import Task, ancestry, with_ref
from planctl.model.text import as_code, dedent, indent_of, listing, readable, split_lines, trim_blank_lines, width
from planctl.model.tree.node import Node
from planctl.model.tree.syntax import ItemNode
from planctl.parsers.plan import parse_as
from planctl.project.documents import as_plan
from planctl.project.locations import StrPath
from planctl.project.spec_files import SpecFiles
from planctl.storage.reading import read_text

DEFAULT_MAX_CHARS = 6000
_GOAL = (
    r"(?:(?:project|plan|feature|user|high level) )?(?:goals?|overview|objectives?|purpose|summary|story$|intent|why"
    r"|what changes"
    r"|introduction|big picture|objetivos?|resumen|resumo|visi[oó]n general|visão geral|introducci[oó]n|introdução"
    r"|objectifs?|ziele?|übersicht|überblick|цел[ьи]|обзор|目标|目的|概述|概要|简介|목표|개요)"
)
_CONSTRAINTS = (
    r"(?:.*\b(?:constraints|guardrails|non goals|out of scope)|.*(?:约束|制約|제약|范围|边界|决策)"
    r"|scope|boundaries|rules|(?:path )?conventions"
    r"|considerations|assumptions|architecture|tech stack|(?:technical )?context|development approach|dev notes"
    r"|background|references?|file (?:structure|map)|(?:key |design )?decisions|restricciones|restrições|contraintes"
    r"|ограничения|контекст|背景|架构|文件)"
)
# Those of a spec's files that may say what the plan is for, where the plan does not. The likeliest is first.
_GOAL_FILES = ("proposal.md", "plan.md", "requirements.md", "spec.md", "design.md")
_TABLE_HEAD = r"(?m)^(?=.*\|).*\n(?=.*\|)(?=.*--)[ \t|:-]++\Z"  # with no row after it
_BY_CODE = RequirementRules("", "coded_requirement")


class TaskBrief:
    """`text` is the Markdown. `cut` names each of its parts that was shortened or left out."""

    def __init__(self, ref: str, text: str, checks: list[str], cut: list[str], spec: Requirements, ids: list[str]):
        self.ref, self.text, self.checks, self.cut = ref, text, checks, cut
        self._spec, self._ids = spec, set(ids)

    @cached_property
    def requirements(self) -> list[Requirement]:
        """Those that the task cites, as `coverage` gives them."""
        return [one for one in self._spec.coverage.requirements if one.id in self._ids] if self._ids else []

    def to_dict(self) -> dict[str, Any]:
        cited = [requirement.to_dict() for requirement in self.requirements]
        return {"ref": self.ref, "text": self.text, "requirements": cited, "checks": self.checks, "cut": self.cut}


def brief(
    plan: Plan | StrPath | None = None, task: str | Task | None = None, *, max_chars: int = DEFAULT_MAX_CHARS
) -> TaskBrief:
    """All that an agent needs for a task; by default, the next one. The task's own text is never cut."""
    return brief_for(Checks(as_plan(plan)), task, max_chars)


def brief_for(checks: Checks, selector: str | Task | None, max_chars: int = DEFAULT_MAX_CHARS) -> TaskBrief:
    plan = checks.plan
    task = plan.next_task if selector is None else plan.task(selector)
    if task is None:
        raise PlanError("nothing_ready", f"no task is ready: {why_nothing_is_ready(plan)}", plan.path)
    return brief_of(checks, [task], max_chars)


def brief_of(
    checks: Checks, tasks: Sequence[Task], max_chars: int = DEFAULT_MAX_CHARS, section: Section | None = None
) -> TaskBrief:
    """For tasks that are done as one, such as the steps of a `section` that is a task. The first gives its `ref`."""
    if max_chars < 0:
        raise PlanError("bad_value", f"{max_chars} is not a number of characters; use 0 or more")
    plan, first, spec = checks.plan, tasks[0], Requirements(checks.plan)
    within = list(dict.fromkeys([*tasks, *(one for task in tasks for one in tasks_within(plan, task.node.span))]))
    texts = (_whole_text(plan, task) for task in tasks if task.parent not in within)
    own = _section_text(plan, section) if section else "\n\n".join(texts)
    commands, ids, cited, problems = list[str](), list[str](), list[Defined](), []
    try:  # a file that cannot be read must not cost an agent the task that it has claimed
        commands = list(dict.fromkeys(command for task in tasks for command in checks.of_task(task)))
        ids = _cited_ids(spec, first, within)
        cited = [spec.defined[name] for name in ids if name in spec.defined]
        cited += _named_by_code(plan, own, ids)
    except PlanError as error:
        problems.append(f"Not read: {error}")
    if unknown := [name for name in ids if name not in spec.defined]:
        problems.append(f"It cites {listing(unknown)}, which the spec does not have.")
    around = [one for one in _headings_above(plan, first) if not (section and section in lineage(one))]
    files = SpecFiles(plan)
    paths = [*filter(None, map(files.of_task, tasks)), *files.of_plan()]
    goal, constraints = _about(checks, around, paths)
    where = f" ({plan.path.as_posix()}:{first.line})" if plan.path else ""
    parts = [
        Part("", f"# {plan.name or 'Plan'}: task {first.ref}{where}", weight=3),
        Part("Goal", goal, weight=2),
        Part("Constraints", constraints),
        Part("Phase", "\n\n".join(map(_opening, around)), weight=3),
        Part("Parent", "\n".join(f"- {with_ref(parent)}" for parent in ancestry(first)[:0:-1]), weight=4),
        Part("Task", own, weight=0),
        Part("Details", "\n\n".join(map(_opening, _sections_about(plan, tasks))), weight=6),
        Part("Requirements", "\n\n".join([*_requirements(cited), *problems]), weight=8),
        Part("Notes", notes_on(plan, within), weight=3),
        Part("Checks", _checks(commands), weight=8),
        Part("Files", "\n".join(f"- {path.as_posix()}" for path in paths), weight=2),
    ]
    text, cut = fit(parts, max_chars)
    return TaskBrief(first.ref, readable(text), commands, cut, spec, ids)


def _headings_above(plan: Plan, task: Task) -> list[Section]:
    """The outermost first. One that only gathers phases, as `Tasks` does, says nothing."""
    passed_over = validation_sections(plan)  # it may hold the tasks, by the levels of the headings
    return [
        section
        for section in reversed([*lineage(task.section)])
        if not is_title(section) and section not in passed_over and section.node.start != task.node.start
        if is_phase(section) or _own_text(section.node) or (section is task.section and section_key(section) != "tasks")
    ]


def _cited_ids(spec: Requirements, first: Task, within: Sequence[Task]) -> list[str]:
    """A subtask that cites none works on what its parent cites."""
    groups = [within, *([parent] for parent in ancestry(first)[1:])]
    found = ([name for task in group for name in spec.cited_by(task)] for group in groups)
    return list(dict.fromkeys(next(filter(None, found), [])))


def _named_by_code(plan: Plan, text: str, cited: Collection[str]) -> list[Defined]:
    """Such as `FR-003`, which a spec defines beside those that `coverage` counts."""
    rules, codes = dialect_of(plan).requirements, set(re.findall(r"\b[A-Z]{2,}-\d+\b", text)).difference(cited)
    path = plan.path.with_name(rules.files[0]) if plan.path and rules and rules.files else None
    if not codes or path is None or not path.is_file():
        return []
    return [Defined(one, path) for one in defined_in(path, _BY_CODE) if one.id in codes]


def _requirements(cited: Sequence[Defined]) -> Iterator[str]:
    for heading, group in groupby((one.definition for one in cited), key=lambda one: one.heading):
        items = "\n".join(f"- **{one.id}** {one.text}" for one in group)
        yield f"{heading}\n\n{items}" if heading else items


def _checks(commands: Sequence[str]) -> str:
    def item(command: str) -> str:
        fence, lines = "`" * max(3, 1 + max(map(len, re.findall("`+", command)), default=0)), split_lines(command)
        return "- " + ("\n  ".join([fence, *lines, fence]) if lines[1:] else as_code(command))

    return "\n".join(["These must pass, in the project's root:", *map(item, commands)]) if commands else ""


def _whole_text(plan: Plan, task: Task) -> str:
    """A step's code and commands are often not indented, and so stand after it."""
    siblings = task.section.node.children if task.section and not task.parent else ()
    later = (node for node in siblings if node.start >= task.node.end)
    after = list(takewhile(lambda node: not isinstance(node, ItemNode) and node.kind != "section", later))
    is_a_step = re.match(r"(?i)\W*step\b", task.node.paragraph.text) or any("fence" in node.kind for node in after)
    text = _table_head(plan, task) + "".join(node.text for node in (task.node, *(after if is_a_step else ())))
    lines = split_lines(trim_blank_lines(text))
    return _tidy("\n".join(dedent(line, width(indent_of(lines[0]))) for line in lines))


def _section_text(plan: Plan, section: Section) -> str:
    """With its subsections, but for those that are tasks of their own."""
    others = {one.node.start for one in plan.sections if one.parent is section and is_phase(one)}
    return _tidy("".join(node.text for node in section.node.children if node.start not in others))


def _table_head(plan: Plan, task: Task) -> str:
    """A row's cells mean little without their columns' names."""
    form = task.node.form
    if not form or form.name != "row":
        return ""
    return "\n".join(split_lines(plan.text)[form.group - 1 : form.group + 1]) + "\n"


def _sections_about(plan: Plan, tasks: Sequence[Task]) -> list[Section]:
    """A todo is one line of front matter. The sections of the body that are named for it say how to do it."""
    todos = [task for task in plan.tasks if task.node.form and task.node.form.name == "todo"]
    if not todos:
        return []
    stems = {todo: stems_in(f"{todo.id or ''} {todo.title}") for todo in todos}

    def is_named_for_one(section: Section) -> bool:
        name = stems_in(re.sub(r"(?i)^\W*(?:step|task|phase)?\s*[\d.]+", "", section.title))
        likest = max(todos, key=lambda todo: len(name & stems[todo]))
        return likest in tasks and 2 * len(name & stems[likest]) > len(name)

    named = {section for section in plan.sections if not is_title(section) and is_named_for_one(section)}
    return [section for section in plan.sections if not named.isdisjoint(lineage(section))]


def _own_text(node: Node) -> str:
    """What stands above its first task or subsection, less the head of a table of tasks."""
    body = (part for part in node.children if part.kind not in ("heading", "front_matter", "bom", "comment"))
    return _tidy(re.sub(_TABLE_HEAD, "", _tidy("".join(part.text for part in takewhile(_is_prose, body)))))


def _is_prose(node: Node) -> bool:
    return node.kind == "criterion" or not (isinstance(node, ItemNode) or node.kind == "section")


def _opening(section: Section) -> str:
    is_plain = section_key(section) in ("goal", "overview", "constraints")  # the brief's own heading says that
    return f"{'' if is_plain else f'### {section.title}'}\n\n{_own_text(section.node)}".strip()


def _tidy(text: str) -> str:
    return re.sub(r"\n\n+---+$|^---+$", "", trim_blank_lines(text))


def _about(checks: Checks, shown: Sequence[Section], files: Sequence[Path]) -> tuple[str, str]:
    """The plan's goal, and its constraints. With no goal of its own, it has its spec's, and those constraints too."""
    plan = checks.plan
    tops = [plan.root, *(section.node for section in plan.sections if is_title(section))]
    preamble = "\n\n".join(filter(None, map(_own_text, tops)))
    others = {*(phase.section for phase in plan.phases if phase.number), *shown, log_section(plan)}
    goals = _sections(plan, _GOAL, others)
    constraints = _sections(plan, _CONSTRAINTS, others.union(goals))
    constraints += [] if checks.of_plan else validation_sections(plan)  # they are not run, and still say what to run
    goal, limits = [*map(_opening, goals)], [*map(_opening, constraints)]
    if (overview := plan.fields.get("overview")) and overview not in preamble:  # as in Cursor's front matter
        goal.insert(0, overview)
    if not goal and not re.search(rf"(?im)^[\s*_>-]*{_GOAL}", preamble):
        for path in (path for name in _GOAL_FILES for path in files if path.name == name):
            with suppress(PlanError):
                other = parse_as(read_text(path).text, None)
                if goals := _sections(other, _GOAL, set()):
                    goal = [f"From {path.name}:", *map(_opening, goals)]
                    limits += map(_opening, _sections(other, _CONSTRAINTS, {*goals}))
                    break
    # What stands under the title is often only dates and a status, so it is the first to be cut.
    return "\n\n".join(filter(None, [*goal, preamble])), "\n\n".join(limits)


def _sections(plan: Plan, pattern: str, passed_over: set[Section | None]) -> list[Section]:
    """Each with such a heading, and its subsections that hold no task. Those with no text of their own are left out."""
    taken: dict[Section, None] = {}
    for section in plan.sections:
        if not is_title(section) and passed_over.isdisjoint(lineage(section)):
            is_inside = section.parent in taken and not tasks_within(plan, section.node.span)
            if is_inside or re.match(rf"{pattern}(?![a-z])", section_key(section)):
                taken[section] = None
    return [section for section in taken if _own_text(section.node)]
