"""A plan as one self-contained page. It has no script, and fetches nothing."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from html import escape
from importlib.resources import files

from planctl.checks.finding import Checks
from planctl.model.plan.claims import owner_of
from planctl.model.plan.phase import count_tasks
from planctl.model.plan.plan import Plan, log_section, readiness, task_index, tasks_with_id
from planctl.model.plan.progress import caveats
from planctl.model.plan.section import Section, is_title
from planctl.model.plan.task import Task, ancestry
from planctl.model.status import Counts, Status, in_words
from planctl.model.text import plural, readable, shorten, split_lines, with_lf
from planctl.model.tree.node import Node
from planctl.parsers.inline import block_html, inline_html
from planctl.project.listing import FoundPlan
from planctl.report.dependencies import dependencies
from planctl.report.history import history_sections

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_SHOWN_APART = frozenset({"heading", "section", "task", "log_entry", "field", "comment", "front_matter", "bom"})
_MOST_IN_A_PANEL = 12
# What HTML does not allow in a page, and the marks that reorder the text around them.
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufdd0-\ufdef\ufffe\uffff]"


def render_report(plan: Plan | Iterable[FoundPlan]) -> str:
    """The page's HTML, for one plan or for those that `find_plans` gives.

    Raw HTML in a plan is escaped; only http, https, mailto and relative links stay.
    """
    if isinstance(plan, Plan):
        name, body = plan.name or "Plan", _body(plan, history_sections([plan]))
    else:
        name, body = "Plans", _several(list(plan))
    style = files("planctl.report").joinpath("style.css").read_text(encoding="utf-8")
    parts = [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{escape(name)}</title>\n<style>\n{style}</style>\n</head>\n<body>",
        body,
        "</body>\n</html>\n",
    ]
    return re.sub(_CONTROLS, "\ufffd", with_lf(readable("\n".join(parts))))


def _body(plan: Plan, histories: Mapping[Plan, str], name: str = "") -> str:
    shown = {log_section(plan), *(phase.section for phase in plan.phases)}
    parts = [
        _header(plan, name or plan.name or "Plan"),
        _panels(plan),
        _summary(plan),
        histories.get(plan),
        dependencies(plan),
        *_phases(plan),
        _timeline(plan),
        *(_prose(plan, section) for section in plan.sections if section not in shown),
    ]
    return "\n".join(filter(None, parts))


def _several(found: Sequence[FoundPlan]) -> str:
    rows, articles = [], []
    histories = history_sections([row.plan for row in found if row.plan])
    for number, row in enumerate(found, 1):
        place = escape(row.path_from_root)
        about = f'<br><span class="quiet">{place}, {row.dialect}{", active" * row.active}</span>'
        if row.plan is None:
            problem = f"Cannot be read: {escape(row.error.message if row.error else '')}"
            rows.append(f'<li><div>{escape(row.name)}{about}</div><div class="warning">{problem}</div></li>')
            continue
        rows.append(_progress(f'<a href="#plan-{number}">{escape(row.name)}</a>{about}', row.plan, row.plan.tasks))
        # Each plan has anchors of its own. A plan's text cannot match here, as its `<` is escaped.
        body = re.sub(r'<\w+ (?:id="|href="#)', rf"\g<0>plan-{number}-", _body(row.plan, histories, row.name))
        articles.append(
            f'<article id="plan-{number}"><nav><a href="#top">All plans</a> / {place}</nav>{body}</article>'
        )
    headline = f"{sum(row.complete for row in found)} of {plural(len(found), 'plan')} complete"
    if qualified := sum(bool(row.complete and row.plan and caveats(row.plan)) for row in found):
        headline += f", {qualified} of them with skipped, optional or uncounted work"
    index = f'<header><h1>Plans</h1><p>{headline}</p><ul class="summary">{"".join(rows)}</ul></header>'
    return "\n".join([index, *articles])


def _summary(plan: Plan) -> str:
    """With one phase, the header has said it all."""
    groups = [(f'<a href="#phase-at-{p.section.line}">{_plain(plan, p.title)}</a>', p.tasks) for p in plan.phases]
    if loose := _outside_phases(plan):
        groups.insert(0, ("Outside any phase", loose))
    rows = "\n".join(_progress(name, plan, tasks) for name, tasks in groups)
    return f'<section><h2>Phases</h2><ul class="summary">\n{rows}\n</ul></section>' if groups[1:] else ""


def _plain(plan: Plan, markdown: str) -> str:
    return escape(task_index(plan).read_inline(markdown)[0])


def _progress(name: str, plan: Plan, tasks: Sequence[Task]) -> str:
    counts = count_tasks(tasks)
    notes = [
        ("ready", sum(map(readiness(plan).is_ready, tasks)), "ready"),
        *((s.value, getattr(counts, s), in_words(s)) for s in (Status.IN_PROGRESS, Status.BLOCKED, Status.SKIPPED)),
        ("unknown", counts.unknown, "unknown"),
        ("quiet", counts.optional, "optional"),
    ]
    said = ", ".join(f'<span class="{style}">{number} {word}</span>' for style, number, word in notes if number)
    rest = "waiting" if counts.outstanding else "done" if tasks else "no tasks"
    return (
        f'<li><div>{name}</div>{_bar(counts)}<div class="count">{counts.completed}/{counts.total}</div>'
        f'<div class="quiet state">{said or rest}</div></li>'
    )


def _header(plan: Plan, name: str) -> str:
    counts = plan.counts
    fields = "".join(
        f"<div><dt>{escape(key)}</dt><dd>{inline_html(str(value))}</dd></div>" for key, value in plan.fields.items()
    )
    rest = f"; {counts.optional} of those left are optional" * bool(counts.optional)
    if plan.complete and caveats(plan):
        rest = f": the plan is complete{escape(caveats(plan))}"
    warnings = "".join(f'<p class="warning">Line {d.line}: {escape(d.message)}</p>' for d in plan.diagnostics[:20])
    return (
        f"<header><h1>{inline_html(name)}</h1><dl>{fields}</dl>{warnings}"
        f"<p><strong>{counts.percent}%</strong> {counts.completed} of {counts.total} tasks completed{rest}</p>"
        f"{_bar(counts)}</header>"
    )


def _bar(counts: Counts) -> str:
    shown = (Status.COMPLETED, Status.SKIPPED, Status.IN_PROGRESS, Status.BLOCKED, Status.UNKNOWN, Status.PENDING)
    numbers = {status: number for status in shown if (number := getattr(counts, status.value))}
    label = ", ".join(f"{number} {in_words(status)}" for status, number in numbers.items()) or "no tasks"
    parts = "".join(f'<span class="{status}" style="flex:{number}"></span>' for status, number in numbers.items())
    return f'<div class="bar" role="img" aria-label="{label}" title="{label}">{parts}</div>'


def _panels(plan: Plan) -> str:
    in_hand = [t for t in plan.tasks if t.status is Status.IN_PROGRESS or (owner_of(t) and not t.status.finished)]
    groups = {
        "Ready": plan.find(ready=True),
        "In progress or claimed": in_hand,
        "Blocked": plan.find(status="blocked"),
    }
    panels = []
    for title, tasks in groups.items():
        items = [f'<li><a href="#line-{t.line}">{_name(t)}</a>{_owner(t)}</li>' for t in tasks[:_MOST_IN_A_PANEL]]
        if len(tasks) > len(items):
            items.append(f"<li>and {len(tasks) - len(items)} more</li>")
        body = f"<ul>{''.join(items)}</ul>" if items else '<p class="quiet">None</p>'
        panels.append(f'<section><h2>{title} <span class="quiet">{len(tasks)}</span></h2>{body}</section>')
    return f'<div class="panels">{"".join(panels)}</div>'


def _name(task: Task) -> str:
    return escape(" ".join(filter(None, [task.id, task.plain_title])))


def _owner(task: Task) -> str:
    owner = owner_of(task)
    return f' <span class="tag">{escape(owner)}</span>' if owner else ""


def _outside_phases(plan: Plan) -> tuple[Task, ...]:
    placed = {task for phase in plan.phases for task in phase.tasks}
    return tuple(task for task in plan.tasks if task not in placed)


def _phases(plan: Plan) -> Iterable[str]:
    checks = Checks(plan)
    if shared := "".join(f"<li><code>{escape(command)}</code></li>" for command in checks.shared):
        yield f"<section><h2>Checks of every task</h2><ul>{shared}</ul></section>"
    if loose := _outside_phases(plan):
        yield f"<section><h2>Tasks</h2>{_tasks(plan, loose, checks)}</section>"
    for phase in plan.phases:
        counts = phase.counts
        done = f'<span class="quiet">{counts.completed}/{counts.total}</span>'
        heading = f'<h2 id="phase-at-{phase.section.line}">{inline_html(phase.title)} {done}</h2>'
        tasks = _tasks(plan, phase.tasks, checks)
        yield _card(phase.section, heading + _bar(counts) + _own_html(plan, phase.section) + tasks)


def _tasks(plan: Plan, tasks: Sequence[Task], checks: Checks) -> str:
    return '<ul class="tasks">\n' + "\n".join(_task(plan, task, checks.own(task)) for task in tasks) + "\n</ul>"


def _task(plan: Plan, task: Task, commands: Sequence[str]) -> str:
    notes = [_owner(task)]
    notes += [
        f' <span class="tag">{escape(key)}: {escape(value)}</span>'
        for key, value in task.tags.items()
        if key not in ("depends", "owner", "claimed")
    ]
    notes += [' <span class="tag">optional</span>'] * task.optional
    notes += [f' <span class="tag">check: <code>{escape(shorten(command, 80))}</code></span>' for command in commands]
    if task.depends:
        notes.append(f' <span class="quiet">after {", ".join(_dependency(plan, name) for name in task.depends)}</span>')
    details = "\n".join("- " + "\n  ".join(split_lines(detail)) for detail in task.details)
    return (
        f'<li id="line-{task.line}" style="margin-left:{min(len(ancestry(task)) - 1, 6) * 1.25}rem">'
        f'<span class="status {task.status}">{in_words(task.status)}</span>'
        f"<div>{f'<b>{escape(task.id)}</b> ' if task.id else ''}{inline_html(task.title)}{''.join(notes)}"
        f"{f'<details><summary>Details</summary>{block_html(details)}</details>' if details else ''}</div></li>"
    )


def _dependency(plan: Plan, name: str) -> str:
    if tasks := tasks_with_id(plan, name):
        return f'<a href="#line-{tasks[0].line}">{escape(name)}</a>'
    rules = readiness(plan)
    return escape(name) + (" (missing)" if rules.is_missing(name) else " (archived)" * rules.is_archived(name))


def _timeline(plan: Plan) -> str:
    items = [
        f"<li><time>{escape(entry.timestamp or '')}</time>"
        f"<div>{(block_html if len(split_lines(entry.text)) > 1 else inline_html)(entry.text)}</div></li>"
        for entry in plan.log
    ]
    section = log_section(plan)
    if section is None:
        return ""
    return _card(section, f'<h2>Progress Log</h2>{_own_html(plan, section)}<ol class="timeline">{"".join(items)}</ol>')


def _prose(plan: Plan, section: Section) -> str:
    body = _own_html(plan, section)
    title = "About" if is_title(section) else inline_html(section.title)
    return _card(section, f"<h2>{title}</h2>{body}") if body else ""


def _card(section: Section, html: str) -> str:
    """With the anchor that GitHub gives the heading, so that the plan's own links work."""
    anchor = re.sub(r"[^\w -]", "", section.title.lower()).replace(" ", "-")
    return f'<section id="{anchor}">{html}</section>'


@lru_cache(maxsize=1)
def _link_definitions(text: str) -> dict[str, str]:
    found = re.finditer(r"(?m)^ {0,3}\[([^\[\]\r\n]+)\]:[ \t]*\S[^\r\n]*", text)
    return {definition[1].casefold(): definition[0] for definition in found}


def _is_shown_apart(plan: Plan, part: Node) -> bool:
    return part.kind in _SHOWN_APART or (part.kind == "summary" and any(task.node is part for task in plan.tasks))


def _own_html(plan: Plan, section: Section) -> str:
    """The section's own text, less what the page shows elsewhere."""
    markdown = "".join(part.text for part in section.node.children if not _is_shown_apart(plan, part))
    if not markdown.strip(" \t\r\n-"):
        return ""
    # A reference link's definition may stand in another section.
    labels = dict.fromkeys(re.findall(r"\[([^\[\]]+)\](?!:)", markdown.casefold()))
    definitions = filter(None, map(_link_definitions(plan.text).get, labels))
    return block_html("\n\n".join([*definitions, markdown.rstrip().removesuffix("\n---")]))
