"""The effect that each edit of a plan is meant to have."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from planctl.intent.dialect_syntax import StatusChange, as_past, flags_of
from planctl.intent.places import NewTask, Place, as_read, details_end, extent, opened_by, removed_lines
from planctl.intent.positions import around, line_at
from planctl.intent.shared_text import SharedText, without
from planctl.model.dependencies.lists import DependencyList
from planctl.model.dependencies.waves import Wave, WavesBlock
from planctl.model.dialect import Dialect
from planctl.model.plan.details import Detail
from planctl.model.plan.fields import Field, all_fields, find_field
from planctl.model.plan.phase_summaries import Summary, summaries
from planctl.model.plan.plan import Plan, dialect_of, field_nodes, log_nodes, log_section, task_index, tasks_under
from planctl.model.plan.section import Section, own_end
from planctl.model.plan.task import Task, ancestry, details_of
from planctl.model.status import Status
from planctl.model.text import BLANK, indent_of, name_key, split_lines, start_of_line, trim_blank_lines, words
from planctl.model.tree.node import Span, child, child_text, children
from planctl.proof.effect import MARKDOWN, Effect, Expected, adding, becoming, removing, rewriting, together, words_in
from planctl.proof.facts import label_text, section_path, tag_keys, words_by_line

TITLE_HINT = "; put anything like an id or a [key:value] tag in backticks"
_FIELD_HINT = "; is the front matter valid, and does no YAML alias share this value?"
# A section's body is Markdown on purpose.
IN_A_BODY = ("heading", "task", "criterion", "details", "log_entry", "field", "summary", "phase_status")


def task_changed(
    task: Task,
    *,
    status: Status | None = None,
    title: str | Callable[[str], bool] | None = None,
    tags: Mapping[str, str] | None = None,
    details: Sequence[str] | None = None,
    depends: Iterable[str] | None = None,
) -> Effect:
    """What is given changes, and all else about the task stays."""
    node, spans = task.node, [task.marker_span] * (status is not None)
    values: dict[str, object] = {}
    if title is not None or tags is not None:
        spans.append(Span(node.paragraph.start, node.paragraph.start + len(node.paragraph.text.rstrip("\r\n"))))
    if title is not None or tags is not None or details is not None:
        values = {"title": task.title if title is None else title, "id": task.id}
        values["tags"] = dict(task.tags if tags is None else tags)
        values["details"] = tuple(map(words_by_line, task.details if details is None else details))
        values |= {"label": label_text(task), "tag_keys": _keeps_order_of(tag_keys(task))}
    else:
        values["paragraph"] = node.paragraph.text.rstrip("\r\n")
    if depends is not None:
        values["depends"] = _are(depends)
    if status is not None and not node.form:  # a heading's new emoji brings its own space
        values["checkbox"] = lambda new: new == node.checkbox.text or not _is_padded(new)
    values |= {"status": status or task.status, "depth": len(ancestry(task)) - 1, "section": section_path(task.section)}
    effect = rewriting(node, spans, values, TITLE_HINT * (title is not None))
    if details is not None:
        effect = effect._replace(rewrites=(*effect.rewrites, Span(*[details_end(task)] * 2)))
    return effect._replace(drops=(*effect.drops, *[(node.start, "details")] * ("details" in values)))


def status_set(text: str, task: Task, status: Status, change: StatusChange) -> Effect:
    if change.tags:
        return task_changed(task, status=status, tags=as_read({**task.tags, **change.tags}))
    if not any(change):
        return task_changed(task, status=status)
    kept = [as_past(d.text) if d in change.relabelled else d.text for d in details_of(task) if d not in change.dropped]
    effect = task_changed(task, status=status, details=[*kept, *change.added], depends=task.depends)
    relabelled = Effect(tuple(detail.lines[0] for detail in change.relabelled))
    return together([effect, relabelled, removing(text, [span for detail in change.dropped for span in detail.lines])])


def details_set(text: str, task: Task, changes: Sequence[tuple[Detail, str | None]], added: Sequence[str]) -> Effect:
    """Each of these details gets that text, or goes."""
    new = {detail.lines[0]: wanted for detail, wanted in changes}
    kept = [new.get(detail.lines[0], detail.text) for detail in details_of(task)]
    effect = task_changed(task, details=[*filter(None, kept), *added])
    going = [span for detail, wanted in changes if wanted is None for span in detail.lines]
    lines = [around(text, *span) for detail, _ in changes for span in detail.lines]
    return together([effect, Effect(tuple(lines)), removing(text, going)])


def dependencies_set(task: Task, lists: Sequence[DependencyList], names: Sequence[str], **values: object) -> Effect:
    """By changes to these lists alone, the task comes to name just those dependencies."""
    return together([_depending(task, names, **values), *(ids_listed(listed, names) for listed in lists)])


def dependency_list_removed(text: str, task: Task, spans: Sequence[Span], names: Sequence[str]) -> Effect:
    """The tag, remark or detail in these spans goes, with blank space beside it, and those dependencies are left."""
    wider = (Span(len(text[:start].rstrip(BLANK)), len(text) - len(text[end:].lstrip(BLANK))) for start, end in spans)
    kept = words_in(task.node.text) - words_in(*(text[start:end] for start, end in spans))
    return together([_depending(task, names, source=lambda new: words_in(new) == kept), Effect((*wider,), (*spans,))])


def ids_listed(listed: DependencyList, names: Iterable[str]) -> Effect:
    """The list gains no word but those of the names, and Task, Phase or none."""
    known = words_in(listed.value.text, *names, "task phase none")
    return becoming(listed.value.span, lambda new: words_in(new).keys() <= known.keys())


def _depending(task: Task, names: Sequence[str], **more: object) -> Effect:
    tags = {key: value for key, value in task.tags.items() if key != "depends"}
    values = {"id": task.id, "status": task.status, "depends": _are(names), "details": lambda read: True}
    values["tags"] = lambda read: {key: value for key, value in read.items() if key != "depends"} == tags
    effect = rewriting(task.node, [], {**values, "depth": len(ancestry(task)) - 1, **more})
    return effect._replace(drops=(*effect.drops, (task.node.start, "details")))


def summary_set(dialect: Dialect, summary: Summary) -> Effect:
    if summary.checkbox:
        return task_changed(summary.checkbox, status=summary.truth)

    def says_so(new: Plan) -> bool:
        return any(other.stated is summary.truth for other in summaries(new) if other.node.line == summary.node.line)

    assert summary.truth
    word = becoming(summary.span, dialect.phase_statuses[summary.truth])
    return together([rewriting(summary.node, [], {"document": says_so}), word])


def waves_renumbered(block: WavesBlock, becomes: Callable[[str], Sequence[str]]) -> Effect:
    """Each wave lists what its ids have become."""

    def ids(waves: Iterable[Wave], change: Callable[[str], Sequence[str]]) -> list[list[str]]:
        lists = (entries for wave in waves for entries in (wave.tasks, wave.depends_on))
        return [[name for entry in entries for name in change(entry.id)] for entries in lists]

    def holds(new: Plan) -> bool:
        found = task_index(new).waves
        return found is not None and ids(found.waves, lambda name: [name]) == ids(block.waves, becomes)

    lists = [entries for wave in block.waves for entries in (wave.tasks, wave.depends_on) if entries]
    spans = [Span(entries[0].span.start, entries[-1].span.end) for entries in lists]
    known = words_in(block.fence.text, *(name for names in ids(block.waves, becomes) for name in names))
    values = {"document": holds, "source": lambda new: words_in(new).keys() <= known.keys()}
    return rewriting(block.fence, spans, values)


def phase_checkbox_added(position: int, number: str, title: str) -> Effect:
    values = {"status": Status.PENDING, "title": lambda read: f"Phase {number}:" in read}
    values["source"] = lambda new: title in new and words_in(new) == words_in("phase", number, title)
    return adding(Expected(("summary",), Span(position, position), values, TITLE_HINT))


def task_respelled(task: Task, span: Span) -> Effect:
    values = {"status": task.status, "id": task.id, "title": task.title, "depth": len(ancestry(task)) - 1}
    return rewriting(task.node, [span], values)


def task_added(plan: Plan, place: Place, task: NewTask, depends: Iterable[str]) -> Effect:
    tags = flags_of(dialect_of(plan), task.title) | as_read(task.tags)
    values: dict[str, object] = {"title": task.title, "id": task.id, "tags": tags}
    wanted = {name.lower() for name in depends}
    values["depends"] = lambda read: wanted <= set(map(str.lower, read))
    values |= {"details": tuple(map(words_by_line, task.details)), "status": Status.PENDING}
    values["tag_keys"] = _keeps_order_of([])
    within, section, heading = arrival(plan, place)
    values |= {"depth": place.depth, "section": section}
    return together([heading, adding(Expected(("task",), within, values, TITLE_HINT))])


def arrival(plan: Plan, place: Place) -> tuple[Span, tuple[int, str] | None, Effect]:
    """Where a task that goes to the place starts, its section, and the heading that must be made for it."""
    if place.anchor:
        at = place.before.node.start if place.before else place.anchor.node.end
        at = extent(plan, place.after).end if place.after else at
        return Span(at, at), section_path(place.heading), Effect()
    if place.section:
        return Span(place.section.node.heading.end, own_end(place.section)), section_path(place.section), Effect()
    section, within = (2, dialect_of(plan).task_headings[0].title()), _place_of_a_new_section(plan, before_log=True)
    return within, section, _heading_added(within, *section)


def task_removed(plan: Plan, task: Task) -> Effect:
    return removing(plan.text, removed_lines(plan, task))


def logged(plan: Plan, texts: Sequence[str], *, on_top: bool) -> Effect:
    """Entries with these texts, oldest first, are at that end of the log."""
    section, nodes, heading = log_section(plan), log_nodes(plan), Effect()
    if section is None:
        within = _place_of_a_new_section(plan, before_log=False)
        heading = _heading_added(within, 2, dialect_of(plan).log_heading.title())
    elif nodes:
        within = Span(*[nodes[0].start if on_top else nodes[-1].end] * 2)
    else:
        within = Span(section.node.heading.end, own_end(section))
    entries = [Expected(("log_entry",), within, {"text": words_by_line(text)}) for text in texts]
    return together([heading, adding(*(entries[::-1] if on_top else entries))])


def phase_added(plan: Plan, within: Span, level: int, number: str, title: str) -> Effect:
    """The label may be spelled as its neighbours are."""
    heading = rf"\W*[^\W\d]*\s*{re.escape(number)}(?:\s?[^\W\d]{{2}})?[-–—:.)\uff1a ]*{re.escape(words(title))}"
    values = {"title": lambda read: re.fullmatch(heading, read), "number": number, "level": level, "tags": {}}
    place = around(plan.text, *within)
    expected = [Expected(("heading",), place, values, TITLE_HINT)]
    if statuses := dialect_of(plan).phase_statuses:
        wanted = words_in("status", statuses[Status.PENDING])
        expected.append(Expected(("phase_status",), place, {"source": lambda new: words_in(new) == wanted}))
    return adding(*expected)


def section_added(plan: Plan, title: str, lines: Sequence[str]) -> Effect:
    first = opened_by(plan, title)
    within = around(plan.text, first.node.start) if first else _place_of_a_new_section(plan, before_log=True)
    return adding(_markdown(within, [f"## {title}", "", *lines]))


def body_appended(plan: Plan, section: Section, lines: Sequence[str]) -> Effect:
    within = around(plan.text, SharedText(plan).end_of(section.node))
    return adding(_markdown(within, lines)) if lines else Effect()


def body_set(plan: Plan, section: Section, kept: Sequence[Span], lines: Sequence[str]) -> Effect:
    body = Span(section.node.heading.end, section.node.end)
    return together([removing(plan.text, without(body, kept)), adding(*[_markdown(body, lines)] * bool(lines))])


def pasted(position: int, source: Plan, span: Span) -> Effect:
    """Sections of another document stand here, and have the same headings and tasks."""
    within, text = Span(position, position), source.text[span.start : span.end].strip(BLANK)
    # Whether a `**Goal**:` line is a field depends on where it stands.
    copy = Expected(MARKDOWN, within, {"source": lambda new: new.strip(BLANK) == text}, "", IN_A_BODY, is_verbatim=True)
    sections = [section for section in source.sections if span.start <= section.node.start < span.end]
    tasks = dict.fromkeys(task for section in sections for task in tasks_under(source, section.node))
    return adding(
        copy,
        *(Expected(("heading",), within, {"level": s.level, "title": s.title}) for s in sections),
        *(Expected(("task",), within, {"status": t.status, "depth": len(ancestry(t)) - 1}) for t in tasks),
    )


def fields_set(plan: Plan, values: Sequence[tuple[Field, str]]) -> Effect:
    effects = []
    for node in (*field_nodes(plan), *filter(None, [child(plan.root, "front_matter")])):
        if own := [(field, value) for field, value in values if node.start < field.span.start <= node.end]:
            effects.append(rewriting(node, [field.span for field, _ in own], _fields_read(plan, own), _FIELD_HINT))
    return together(effects)


def field_added(plan: Plan, key: str, value: str) -> Effect:
    """As a line above the first H2, or in the front matter."""
    values = _fields_read(plan, [(Field(key, "", Span(-1, -1), 0, ""), value)])
    head = Span(0, next((section.node.start for section in plan.sections if section.level == 2), len(plan.text)))
    added = adding(Expected(("field", "front_matter"), head, values, _FIELD_HINT))
    matter = child(plan.root, "front_matter")
    return added._replace(drops=((matter.start, matter.kind),)) if matter and _goes_in(plan, key) else added


def field_removed(plan: Plan, field: Field) -> Effect:
    """It goes with all that it holds, and no other field changes but the mappings around it."""
    holders = (*field_nodes(plan), *filter(None, [child(plan.root, "front_matter")]))
    node, path = next(node for node in holders if node.start < field.span.start <= node.end), f"{field.key}."
    if node.kind == "field" and len(children(node, "field_key")) == 1:
        return removing(plan.text, [node.span])

    def left(fields: Iterable[Field]) -> list[object]:
        return [(f.key, f.value) for f in fields if f.key == field.key or not path.startswith(f"{f.key}.")]

    wanted = left(f for f in all_fields(plan.fields) if f is not field and not (f.nested and f.key.startswith(path)))
    values: dict[str, object] = {"document": lambda new: left(all_fields(new.fields)) == wanted}
    values["source"] = lambda new: words_in(new) <= words_in(node.text)
    span = node.span if node.kind == "field" else _yaml_entry(plan.text, field, node.end)
    return rewriting(node, [span], values, _FIELD_HINT)


def _yaml_entry(text: str, field: Field, limit: int) -> Span:
    """The key's line, and those up to the last that is indented under it or is an item of its list."""
    start = start_of_line(text, field.line)
    indent = indent_of(line_at(text, start))
    rest, skipped = r"[^\r\n]*+(?:\r\n?|\n)", r"(?:\s*+#[^\r\n]*+)*?\s*?(?<=[\r\n])"
    own = re.compile(rf"{rest}(?:{skipped}{indent}(?:[ \t]++\S|-(?=\s)){rest})*").match(text, start, limit)
    return Span(start, own.end() if own else start)


def _goes_in(plan: Plan, key: str) -> bool:
    """Whether a new key belongs in the front matter."""
    names = key.split(".")
    holders = (find_field(plan.fields, ".".join(names[:at])) for at in range(1, len(names)))
    return not field_nodes(plan) or any(field and field.line < field_nodes(plan)[0].line for field in holders)


def _fields_read(old: Plan, values: Sequence[tuple[Field, str]]) -> dict[str, object]:
    """Those fields have the values given, once each, with no new comment. Only the mappings around them change too."""
    paths = [f"{name_key(field.key)}." for field, _ in values]

    def others(plan: Plan) -> list[object]:
        fields = all_fields(plan.fields)
        return [(f.key, f.value) for f in fields if not any(path.startswith(f"{name_key(f.key)}.") for path in paths)]

    def count(plan: Plan, key: str) -> int:
        return sum(name_key(field.key) == key for field in all_fields(plan.fields))

    def comments(plan: Plan) -> int:
        in_yaml = (child_text(plan.root, "front_matter") or "").count("#")
        return in_yaml + sum(node.text.count("<!--") for node in field_nodes(plan))

    def holds(new: Plan) -> bool:
        read = {(name_key(field.key), str(field.value).strip()) for field in all_fields(new.fields)}
        wanted = {(name_key(field.key), value.strip()) for field, value in values}
        is_repeated = any(count(new, key) > max(count(old, key), 1) for key, _ in wanted)
        given = sum(len(re.findall("#|<!--", f"{field.key}{value}")) for field, value in values)
        has_new_comment = comments(new) > comments(old) + given
        return read >= wanted and others(new) == others(old) and not is_repeated and not has_new_comment

    return {"document": holds}


def _is_padded(checkbox: str) -> bool:
    """`[x ]` reads as completed, but is no checkbox to other tools."""
    marker = checkbox.strip("\\[]")
    return marker != (marker.strip() or " ")


def _are(names: Iterable[str]) -> Callable[[Iterable[str]], bool]:
    wanted = set(map(str.lower, names))
    return lambda read: set(map(str.lower, read)) == wanted


def _keeps_order_of(old: Sequence[str]) -> Callable[[Sequence[str]], bool]:
    """Of tags' keys: those that stay are in their old order, and none is repeated that was not."""

    def test(new: Sequence[str]) -> bool:
        staying, added = iter(old), [key for key in new if key not in old]
        return len(added) == len(set(added)) and all(key in staying for key in new if key in old)

    return test


def _heading_added(within: Span, level: int, title: str) -> Effect:
    return adding(Expected(("heading",), within, {"level": level, "title": title}))


def _place_of_a_new_section(plan: Plan, before_log: bool) -> Span:
    log = log_section(plan) if before_log else None
    return around(plan.text, log.node.start if log and log.level <= 2 else SharedText(plan).footer_start())


def _markdown(within: Span, lines: Sequence[str]) -> Expected:
    def written(lines: Sequence[str]) -> list[str]:
        return split_lines(trim_blank_lines("\n".join(lines)))

    is_it = {"source": lambda text: written(split_lines(text)) == written(lines)}
    return Expected(MARKDOWN, within, is_it, allows=IN_A_BODY)
