"""Putting tasks back as an earlier version of the plan has them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Unpack

from planctl.changes.comparison import moved_tasks
from planctl.changes.tracked import tracked_plans
from planctl.editors.plan import PlanEditor
from planctl.editors.session import PlanSession, session_of
from planctl.intent.places import extent, removed_lines, tree_of
from planctl.intent.positions import content_end, gap_end, gap_start
from planctl.intent.splice import Shifts, Splice
from planctl.matching.same_task import SameTasks
from planctl.model.dependencies.lists import key_of, lettered_ids, lists_of
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan, archived, tasks_with_id
from planctl.model.plan.section import Section, is_title, lineage, own_end
from planctl.model.plan.task import Task, ancestry
from planctl.model.text import BOM, lines_with_ends, several
from planctl.model.tree.node import Span
from planctl.project.locations import StrPath
from planctl.project.origins import plan_from
from planctl.project.plan_editing import edit
from planctl.project.workspace import WriteOptions
from planctl.proof.effect import removing
from planctl.proof.put_back_effects import Returning, tasks_put_back
from planctl.rollback.alignment import align
from planctl.storage.reading import read_text
from planctl.writers import style
from planctl.writers.plan import dependencies, labels, put_back
from planctl.writers.plan.numbering import TaskIds

_FRAME = r"\s*(?:<!--|-->|```\w*|~~~\w*)\s*"


def restore_tasks(
    tasks: Iterable[str] | str, to: str, path: StrPath | None = None, **options: Unpack[WriteOptions]
) -> tuple[Task, ...]:
    """Put tasks back as the git revision `to` has them, with their details and place, even if they were removed.

    Nothing else changes. Returns the tasks as they are afterwards.
    """
    with edit(path, **options) as editor:
        return restore_from_revision(editor, several(tasks), to, options.get("dialect"))


def restore_from_revision(
    editor: PlanEditor, selectors: Sequence[str | Task], revision: str, dialect: str | None
) -> tuple[Task, ...]:
    if (path := editor.plan.path) is None:
        raise PlanError("usage", "`to` needs a plan in a repository, not standard input or a text")
    old = _plan_at(path, revision, dialect)
    with session_of(editor).all_or_nothing() as session:
        chosen = _select(session, old, selectors, revision)
        placed: dict[Task, Task] = {}
        for was in sorted(chosen, key=lambda task: task.node.start):
            if was not in placed:
                placed |= _PutBack(session, old, chosen, placed).of(was)
        return tuple(session.task(placed[was]) for was in chosen)


def _plan_at(path: Path, revision: str, dialect: str | None) -> Plan:
    """Under its name of that time, if the file has been renamed. `revision` may also be the path of a saved copy."""
    if revision.lower().endswith(".md") and Path(revision).is_absolute():
        return plan_from(read_text(Path(revision)), path, dialect, local=True)
    with tracked_plans("", path, dialect) as plans:
        commit, names = plans.repository.resolve(revision), plans.named(path, None, ()) or set()
        for name in names:
            if blob := plans.repository.id_of(f"{commit}:{name}"):
                return plans.reader.plan(plans.version(name, blob, revision), name)
        for comparison in plans.compare(plans.repository.uncommitted(commit), revision, "", names):
            if comparison.old_path:
                return comparison.old
    raise PlanError("no_plan", f"{revision} does not have this plan", path)


def _select(session: PlanSession, old: Plan, selectors: Sequence[str | Task], revision: str) -> list[Task]:
    """Tasks of the old version. As in `diff`, a name is that of a task that is gone, or else that of one today."""
    plan, chosen = session.plan, list[Task]()
    pairs = SameTasks(old, plan)
    for selector in selectors:
        olds, news, errors = list[Task](), list[Task](), []
        for version, found in ((plan, news), (old, olds))[: 1 + isinstance(selector, str)]:
            try:
                found += version.select(session.follow(selector))
            except PlanError as error:
                errors.append(error)
        gone = [task for task in olds if task not in pairs.forward]
        known = [pairs.back[task] for task in news if task in pairs.back]
        if wanted := (olds[1:] and olds) or gone or known or olds:
            chosen += wanted
        elif news:
            message = f"{revision} does not have {news[0]}; to take it out, use `planctl remove {news[0].ref}`"
            raise PlanError("no_match", message, line=news[0].line)
        else:
            raise next((error for error in errors if error.code != "no_match"), errors[0])
    return list(dict.fromkeys(chosen))


class _PutBack:
    """One task's return. A task of the old version `was`; `placed` are those that are back already."""

    def __init__(self, session: PlanSession, old: Plan, chosen: Sequence[Task], placed: dict[Task, Task]) -> None:
        self._session, self._old, self._chosen, self._placed = session, old, set(chosen), placed
        self._pair()

    def _pair(self) -> None:
        plan = self._plan = self._session.plan
        pairs = self._pairs = SameTasks(self._old, plan)
        settled = {}
        for was, task in self._placed.items():
            with suppress(PlanError):  # it has left with its parent, for a moment
                settled[was] = self._session.task(task)
        taken = set(settled.values())
        self._now = {was: task for was, task in pairs.forward.items() if task not in taken} | settled
        # Of two tasks that have changed places, the one that was asked for is the one that moved.
        self._waiting = {self._now[was] for was in self._chosen if was in self._now} - taken
        self._moved = moved_tasks(pairs, [task for task in pairs.new if task not in self._waiting]) - taken
        by_key = {pairs.section_key(section): section for section in plan.sections}
        self._sections = {section: by_key.get(pairs.section_key(section)) for section in self._old.sections}
        vars(self).pop("_lines", None)

    def of(self, was: Task) -> dict[Task, Task]:
        """Returns each task that came back, by what it was."""
        plan, task = self._plan, self._now.get(was)
        if task is None and was.id and was.id.lower() in archived(plan).ids:
            raise PlanError("exists", f"{was} is in the archive; bring its phase back with `planctl archive restore`")
        is_in_place = task is not None and self._is_in_place(was, task)
        top = was if is_in_place else self._outermost_gone(was)
        heading = None if is_in_place or top.parent else self._gone_heading(top)
        coming = self._coming(was, top, heading)
        ids = self._ids(coming)
        splices = [labels.set_id(one, name) for one, name in ids.items() if name and name != one.id]
        renamed = {key_of(one.id): new for one in self._old.tasks if one.id and (new := self._id_now(one, ids))}
        returning = []
        for one in coming:
            for listed in lists_of(self._old, one):
                splices += dependencies.rewrite(listed, lambda n: [renamed.get(key_of(n), n)], lettered_ids(self._old))
            parent = one.parent if one.parent in coming or not one.parent else self._now[one.parent]
            depends = frozenset(renamed.get(key_of(name), name) for name in one.depends)
            returning.append(Returning(one, ids[one], depends, parent.title if parent else None))
            if one is was and task:
                splices += put_back.keep_subtasks(self._old, was, plan, task)
                returning += [
                    Returning(
                        kept,
                        kept.id,
                        frozenset(kept.depends),
                        (was if kept.parent is task else kept.parent or kept).title,
                    )
                    for kept in tree_of(plan, task)[1:]
                ]
        span = Span(heading.node.start, own_end(top.section or heading)) if heading else extent(self._old, top)
        splices += put_back.leave_out(self._old, self._staying_out(span, coming, was if task else None, top))
        text = put_back.copy(self._old, span, splices)
        if task and is_in_place:
            places: Iterable[tuple[Span, str]] = [(extent(plan, task), put_back.beside(text, was, task))]
        else:
            if task:
                self._take_out(task)
            places = self._places_of_a_section(heading, span, text) if heading else self._places(top, text)
        kept = tree_of(plan, task) if task else []
        arrived = self._paste(
            places, returning, None if heading else top, (self._old, plan), kept if is_in_place else []
        )
        for one in coming:
            if ids[one] != one.id:
                message = f"{one} comes back as {ids[one]}, as {one.id} cannot be its id now"
                self._session.warn("renumbered", message, arrived[one].line)
        # Its subtasks have only come along, and may have their own turn.
        for other, earlier in list(self._placed.items()):
            self._placed[other] = arrived.get(self._now.get(other, earlier), earlier)
        return {one: arrived[one] for one in coming}

    # ---- What comes back

    def _outermost_gone(self, was: Task) -> Task:
        """The task; or the parent that must come back too, for it to have its place."""
        while was.parent and was.parent not in self._now:
            was = was.parent
        return was

    def _gone_heading(self, top: Task) -> Section | None:
        gone = None
        for section in lineage(top.section):
            if is_title(section) or self._sections[section]:
                break
            gone = section
        return gone if gone and gone.node.start < top.node.start else None

    def _coming(self, was: Task, top: Task, heading: Section | None) -> list[Task]:
        """With its parents that are gone; and if it is gone itself, with the subtasks that went with it."""
        wanted = set(ancestry(was)[: ancestry(was).index(top) + 1])
        around = [one for one in self._pairs.old if one.section is top.section] if heading else tree_of(self._old, top)
        around = sorted(around, key=lambda one: one.node.start)
        whole = set() if was in self._now else {was}
        for one in around:
            has_place = one.parent in wanted or (heading and not one.parent)
            is_below = was in self._now and was in ancestry(one)
            if one not in self._now and has_place and not is_below and (one in self._chosen or one.parent in whole):
                wanted.add(one)
                whole.add(one)
        return [one for one in around if one in wanted]

    def _staying_out(self, span: Span, coming: Sequence[Task], with_own: Task | None, top: Task) -> Iterator[Span]:
        """The other tasks and sections in the span. `with_own` brings its subtasks of today."""
        wanted, homes = set(coming), set(lineage(top.section))
        for one in self._pairs.old:
            is_outermost = one.parent is None or (one.parent in wanted and one.parent is not with_own)
            if span.start <= one.node.start < span.end and one not in wanted and is_outermost:
                yield extent(self._old, one)
        for section in self._old.sections if span.start < top.node.start else ():
            if span.start < section.node.start < top.node.start and section not in homes:
                yield Span(section.node.start, gap_start(self._old.text, section.node.end))

    def _ids(self, coming: Sequence[Task]) -> dict[Task, str | None]:
        """Its old id; unless another task has that now, or something depends on its new one."""
        ids, free = dict[Task, str | None](), TaskIds(self._plan)
        free.take([one.id for one in self._old.tasks if one.id])
        for one in coming:
            task, ids[one] = self._now.get(one), one.id
            if not one.id or (task and task.id == one.id):
                continue
            is_taken = len(tasks_with_id(self._plan, one.id)) >= max(len(tasks_with_id(self._old, one.id)), 1)
            if task and task.id:
                is_needed = any(key_of(task.id) in map(key_of, other.depends) for other in self._plan.tasks)
                ids[one] = task.id if is_taken or is_needed else one.id
            elif is_taken and one.node.kind == "task":
                ids[one] = name = free.next(one.id)
                free.take([name])
        return ids

    def _id_now(self, one: Task, ids: dict[Task, str | None]) -> str | None:
        """None if it is the same, or unknown."""
        name = ids[one] if one in ids else self._now[one].id if one in self._now else None
        return name if name != one.id and len(tasks_with_id(self._old, one.id or "")) == 1 else None

    # ---- Where it goes

    def _neighbours(self, was: Task) -> tuple[Task | None, Task | None]:
        """The nearest on each side in its old list, of those that have not moved."""
        peers = (one for one in self._pairs.old if one.parent is was.parent and one.section is was.section)
        unsettled = self._moved | self._waiting
        stayed = [one for one in peers if one is not was and one in self._now and self._now[one] not in unsettled]
        stayed.sort(key=lambda one: one.node.start)
        at = bisect_left(stayed, was.node.start, key=lambda one: one.node.start)
        return stayed[at - 1] if at else None, stayed[at] if stayed[at:] else None

    def _is_in_place(self, was: Task, task: Task) -> bool:
        if was.parent or task.parent:
            is_at_home = bool(was.parent and task.parent and self._now.get(was.parent) is task.parent)
        else:
            is_at_home = self._pairs.section_key(was.section) == self._pairs.section_key(task.section)
        before, after = (self._now[one].node.start if one else None for one in self._neighbours(was))
        return is_at_home and (before or 0) <= task.node.start and (after is None or task.node.start < after)

    def _take_out(self, task: Task) -> None:
        text, span = self._plan.text, extent(self._plan, task)
        start, end = gap_start(text, span.start), gap_end(text, span.end)
        # With one of the two gaps that would meet.
        cut = Span(start, span.end) if span.end < end or end == len(text) or start == span.start else span
        follows = any(
            extent(self._plan, other).end == start for other in self._pairs.new if other.parent is task.parent
        )
        cut = Span(start, span.end) if follows else cut
        self._session.apply(style.delete_lines(text, [cut]), removing(text, [span]), removed=task)
        self._pair()

    def _places(self, top: Task, text: str) -> Iterator[tuple[Span, str]]:
        """The likeliest first, each with the text and gap that would go there."""
        old, plan, span = self._old, self._plan, extent(self._old, top)
        before, after = self._neighbours(top)
        text = put_back.beside(text, top, self._now[near] if (near := before or after) else None)
        if leftover := self._leftover(span) or self._text_kept(top, span):
            yield leftover, text
        # Each is a point, whether the task goes above the gap there, and whether it was just beside that neighbour.
        points = []
        if before:
            is_next = gap_end(old.text, extent(old, before).end) == span.start
            points.append((extent(plan, self._now[before]).end, True, is_next))
        if after:
            points.append((self._now[after].node.start, False, gap_end(old.text, span.end) == after.node.start))
        position = self._following(span.start)
        opens_a_list = not before and any(task.node.start == gap_end(plan.text, position) for task in self._pairs.new)
        points.insert(0, (position, not opens_a_list, False))
        for position, goes_first, _ in sorted(points, key=lambda point: not point[2]):
            yield put_back.in_gap(old, span, plan, position, text, goes_first)
        if top.parent:
            yield _point(extent(plan, self._now[top.parent]).end), text
        elif section := top.section and self._sections[top.section]:
            yield _point(content_end(plan.text, own_end(section))), "\n" + text

    def _places_of_a_section(self, heading: Section, span: Span, text: str) -> Iterator[tuple[Span, str]]:
        """Before the next heading that is still there, or else at the end of what holds it."""
        old, plan = self._old, self._plan
        later = (one for one in old.sections if one.node.start >= heading.node.end and one.parent is heading.parent)
        following = next(filter(None, map(self._sections.get, later)), None)
        earlier = [one for one in old.sections if one.node.end <= span.start and one.parent is heading.parent]
        previous = next(filter(None, map(self._sections.get, reversed(earlier))), None)
        holder = heading.parent and self._sections[heading.parent]
        position = (
            following.node.start if following else last.node.end if (last := previous or holder) else len(plan.text)
        )
        body = text[: content_end(text, len(text))]
        if position < len(plan.text):
            yield _point(position), text if text != body else f"{text}\n"
        else:
            above = old.text[content_end(old.text, span.start) : span.start]
            yield _point(content_end(plan.text, position)), (above if plan.text.strip() else "") + body

    @cached_property
    def _lines(self) -> tuple[list[str], list[int], list[str], list[int]]:
        """The old version's, and where each starts; then today's."""
        found = []
        for text in (self._old.text, self._plan.text):
            lines = lines_with_ends(text.removeprefix(BOM))
            starts = list(accumulate(map(len, lines), initial=int(text.startswith(BOM))))
            found.append(([line.rstrip("\r\n") for line in lines], starts))
        return (*found[0], *found[1])

    def _following(self, position: int) -> int:
        """Today's position just after the last line before this old one that is still there."""
        olds, old_starts, news, starts = self._lines
        pairs = align(olds, news)
        kept = [to for at, to in pairs.items() if old_starts[at] < position and olds[at].strip() and news[to].strip()]
        return starts[max(kept, default=-1) + 1]

    def _leftover(self, span: Span) -> Span | None:
        """The task's lines, if they are still there but not counted: commented out, fenced, or with no checkbox."""
        _, _, lines, starts = self._lines
        wanted = list(map(_bare, lines_with_ends(self._old.text[span.start : span.end])))
        counted = {task.line - 1 for task in self._pairs.new}
        for at, line in enumerate(lines):
            end = at + len(wanted)
            if wanted[0] and _bare(line) == wanted[0] and list(map(_bare, lines[at:end])) == wanted:
                if not counted.isdisjoint(range(at, end)):
                    continue
                is_framed = at and lines[end:] and all(re.fullmatch(_FRAME, lines[edge]) for edge in (at - 1, end))
                return Span(starts[at - 1], starts[end + 1]) if is_framed else Span(starts[at], starts[end])
        return None

    def _text_kept(self, top: Task, span: Span) -> Span | None:
        """The unindented text after the task, which `remove` leaves in its section."""
        kept = self._old.text[gap_end(self._old.text, removed_lines(self._old, top)[0].end) : span.end]
        section = top.section and self._sections[top.section]
        if not (kept.strip() and section and top.section):
            return None
        if section.node.text.count(kept) != 1 or top.section.node.text.count(kept) != 1:
            return None
        start = section.node.start + section.node.text.index(kept)
        return Span(start, start + len(kept))

    def _paste(
        self,
        places: Iterable[tuple[Span, str]],
        returning: Sequence[Returning],
        top: Task | None,
        sources: Sequence[Plan],
        replaced: Sequence[Task],
    ) -> dict[Task, Task]:
        """In the first place where it can be proved. Returns each task that arrives, by its model."""
        refusal = PlanError("unsafe_edit", f"edit refused, as {returning[0].model} has no place in the plan now")
        for span, text in places:
            splice = put_back.paste(self._plan, span, text)
            try:
                return self._apply(splice, returning, top, sources, replaced)
            except PlanError as error:
                if error.code not in ("unsafe_edit", "unsupported"):
                    raise
                refusal = error
        raise refusal

    def _apply(
        self,
        splice: Splice,
        returning: Sequence[Returning],
        top: Task | None,
        sources: Sequence[Plan],
        replaced: Sequence[Task],
    ) -> dict[Task, Task]:
        shifts, models = Shifts([splice]), [one.model for one in returning]
        (window,) = shifts.inserted()

        def arrivals(new: Plan) -> dict[Task, Task]:
            found = [task for task in (*new.tasks, *new.criteria) if window.start <= task.node.start < window.end]
            if len(found) != len(models):
                raise PlanError("unsafe_edit", f"edit refused, as {models[0]} would not count as a task now")
            return dict(zip(models, sorted(found, key=lambda task: task.node.start), strict=True))

        def check_home(new: Plan) -> None:
            arrived = arrivals(new)
            if top and not replaced and top.section and top.section.node.start < top.node.start:
                wanted, found = self._sections[top.section], arrived[top].section
                if wanted and not top.parent and not (found and found.node.start == shifts.moved(wanted.node.start)):
                    raise PlanError("unsafe_edit", f'edit refused, as {top} would not be under "{wanted.title}"')

        def relocated(new: Plan) -> dict[int, int]:
            found = list(arrivals(new).values()) if replaced else []
            return {task.node.start: twin.node.start for task, twin in zip(replaced, found, strict=True)}

        effect = tasks_put_back(splice.span, returning, sources)
        removed = replaced[0] if replaced else None
        if self._plan.text[splice.span.start : splice.span.end] == splice.text:
            return arrivals(self._plan)
        arrived = arrivals(self._session.apply([splice], effect, check_home, relocated=relocated, removed=removed))
        return {model: self._session.task(task) for model, task in arrived.items()}


def _point(position: int) -> Span:
    return Span(position, position)


def _bare(line: str) -> list[str]:
    """Its words, less its checkbox."""
    return re.findall(r"\w+", re.sub(r"\[[^\]]?\]", "", line, count=1))
