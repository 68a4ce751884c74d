"""The open tasks and what they wait on: which can run together, and the longest chain."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from planctl.model.dependencies.readiness import Readiness
from planctl.model.dependencies.waits import Junction, Stop, Waits, waits_of
from planctl.model.plan.claims import holder_of
from planctl.model.plan.task import Task, ancestry
from planctl.model.status import Status, in_words


class GraphNode(NamedTuple):
    """`kind` is task, phase, gate, missing or external.

    `problem` is what is wrong with the node itself. `behind` is the ref of a node with a problem that it waits on.
    """

    ref: str
    kind: str
    title: str
    line: int | None
    task: Task | None
    owner: str | None
    under_way: bool
    wave: int | None
    problem: str | None
    behind: str | None
    cycle: int | None
    critical: bool

    def to_dict(self) -> dict[str, Any]:
        own = {key: value for key, value in self._asdict().items() if key != "task"}
        task = self.task
        return own | {
            "id": task.id if task else None,
            "status": task.status.value if task else None,
            "phase": task.phase if task else None,
            "optional": bool(task and task.optional),
        }


class GraphEdge(NamedTuple):
    """`target` waits on `source`. `kind` is depends, inherited, subtask, step, order or member."""

    source: str
    target: str
    kind: str
    critical: bool

    def to_dict(self) -> dict[str, Any]:
        return {"from": self.source, "to": self.target, "kind": self.kind, "critical": self.critical}


class Graph(NamedTuple):
    nodes: tuple[GraphNode, ...]
    edges: tuple[GraphEdge, ...]
    waves: tuple[tuple[str, ...], ...]
    critical_path: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """As `planctl graph --json` prints it."""
        return {
            "nodes": [node.to_dict() for node in self.nodes],
            "edges": [edge.to_dict() for edge in self.edges],
            "waves": list(map(list, self.waves)),
            "critical_path": list(self.critical_path),
        }

    def to_mermaid(self) -> str:
        from planctl.report.diagrams import as_mermaid  # the report imports the model

        return as_mermaid(self)

    def to_dot(self) -> str:
        from planctl.report.diagrams import as_dot  # the report imports the model

        return as_dot(self)


def graph_of(rules: Readiness, optional: bool = False) -> Graph:
    waits = waits_of(rules)
    knots = list(_knots(waits))
    cycles = [knot for knot in knots if knot[1:] or knot[0] in waits[knot[0]]]
    cycle_of = {stop: number for number, knot in enumerate(cycles, 1) for stop in knot}
    order = [stop for knot in knots for stop in knot]
    refs, criteria = _refs(waits), set(rules.task_index.criteria)
    problems = {
        stop: "in a cycle"
        if stop in cycle_of
        else "a criterion"
        if stop in criteria
        else _problem(rules, stop, optional)
        for stop in waits
    }
    waves, behind = _schedule(rules, waits, order, problems)
    chain = _longest_chain(waits, order, cycle_of, optional)

    def node(stop: Stop) -> GraphNode:
        kind, task = ("task", stop) if isinstance(stop, Task) else (stop.kind, None)
        return GraphNode(
            refs[stop],
            kind,
            stop.title,
            stop.line,
            task,
            owner=_owner(rules, task) if task else None,
            under_way=bool(task and _is_under_way(rules, task)),
            wave=waves.get(stop),
            problem=problems[stop],
            behind=refs[behind[stop]] if stop in behind else None,
            cycle=cycle_of.get(stop),
            critical=stop in chain,
        )

    nodes = tuple(map(node, waits))
    edges = tuple(
        GraphEdge(refs[first], refs[stop], kind, chain.get(stop) == first)
        for stop, awaited in waits.items()
        for first, kind in awaited.items()
    )
    by_wave: list[list[str]] = [[] for _ in range(max(waves.values(), default=0))]
    for found in nodes:
        if found.wave:
            by_wave[found.wave - 1].append(found.ref)
    path = tuple(refs[stop] for stop in reversed(chain) if isinstance(stop, Task))
    return Graph(nodes, edges, tuple(map(tuple, by_wave)), path)


def _refs(waits: Waits) -> dict[Stop, str]:
    """The tasks come first, so they keep theirs. A junction's may be any text, and gives way."""
    uses, refs = Counter[str](), dict[Stop, str]()
    for stop in sorted(waits, key=lambda stop: isinstance(stop, Junction)):
        ref = stop.ref
        while uses[ref]:
            uses[stop.ref] += 1
            ref = f"{stop.ref}#{uses[stop.ref]}"
        uses[ref], refs[stop] = 1, ref
    return refs


def _problem(rules: Readiness, stop: Stop, optional: bool) -> str | None:
    """Why it would not be offered even with all that it waits on finished."""
    if isinstance(stop, Junction):
        return stop.problem
    if stop.status in (Status.BLOCKED, Status.UNKNOWN):
        return "blocked" if stop.status is Status.BLOCKED else "unknown status"
    taken = rules.taken_elsewhere().get(stop)
    if taken and (taken.status.finished or taken.status is Status.BLOCKED):
        return f"{in_words(taken.status)} {f'on branch {taken.branch}' if taken.branch else 'in another worktree'}"
    if _is_under_way(rules, stop):
        return None
    above = rules.obstacle(stop) if stop.parent else None
    if above and above.status in (Status.BLOCKED, Status.SKIPPED) and above in ancestry(stop):
        return f"under {above.ref}, which is {in_words(above.status)}"
    return "optional" if stop.optional and not optional else None


def _owner(rules: Readiness, task: Task) -> str | None:
    taken = rules.taken_elsewhere().get(task)
    return (taken.owner if taken else None) or holder_of(task)


def _is_under_way(rules: Readiness, task: Task) -> bool:
    taken = rules.taken_elsewhere().get(task)
    is_held_there = taken is not None and not taken.status.finished and taken.status is not Status.BLOCKED
    return task.status is Status.IN_PROGRESS or (task.status is Status.PENDING and is_held_there)


def _schedule(
    rules: Readiness, waits: Waits, order: list[Stop], problems: Mapping[Stop, str | None]
) -> tuple[dict[Stop, int], dict[Stop, Stop]]:
    """Each task's wave, and for what a problem holds back, the stop that has it.

    A task under way is in the first wave whatever it waits on, but does not end before that does.
    """
    waves: dict[Stop, int] = {}
    ends: dict[Stop, int] = {}
    behind: dict[Stop, Stop] = {}
    for stop in order:
        is_under_way = isinstance(stop, Task) and _is_under_way(rules, stop)
        if is_under_way:
            waves[stop] = 1
        if problems[stop]:
            continue
        if held := next((first for first in waits[stop] if first not in ends), None):
            behind[stop] = behind.get(held, held)
            continue
        ends[stop] = max((ends[first] for first in waits[stop]), default=0)
        if is_under_way:
            ends[stop] = max(ends[stop], 1)
        elif isinstance(stop, Task):
            waves[stop] = ends[stop] = ends[stop] + 1
    return waves, behind


def _longest_chain(
    waits: Waits, order: list[Stop], cycle_of: Mapping[Stop, int], optional: bool
) -> dict[Stop, Stop | None]:
    """From its last stop back, each with the one before. Blocked work counts; an edge within a cycle does not."""
    lengths: dict[Stop, int] = {}
    previous: dict[Stop, Stop | None] = {}
    for stop in order:
        outside = (first for first in waits[stop] if cycle_of.get(first, -1) != cycle_of.get(stop) and lengths[first])
        previous[stop] = first = max(outside, key=lengths.__getitem__, default=None)
        lengths[stop] = (lengths[first] if first else 0) + isinstance(stop, Task)
    required = (stop for stop in waits if isinstance(stop, Task) and (optional or not stop.optional))
    chain: dict[Stop, Stop | None] = {}
    last: Stop | None = max(required, key=lengths.__getitem__, default=None)
    while last:
        chain[last] = previous[last]
        last = chain[last]
    return chain


def _knots(waits: Waits) -> Iterator[list[Stop]]:
    """Strongly connected components, each after those that it waits on: Tarjan's walk, with its own stack."""
    lowest: dict[Stop, int] = {}
    unplaced: list[Stop] = []
    for root in waits:
        if root in lowest:
            continue
        lowest[root] = 0
        unplaced.append(root)
        path = [(root, 0, iter(waits[root]))]
        while path:
            stop, depth, awaited = path[-1]
            first = next(awaited, None)
            if first is None:
                path.pop()
                if lowest[stop] == depth:
                    yield unplaced[depth:]
                    lowest.update(dict.fromkeys(unplaced[depth:], len(waits)))
                    del unplaced[depth:]
                else:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[stop])
            elif first in lowest:
                lowest[stop] = min(lowest[stop], lowest[first])
            else:
                lowest[first] = len(unplaced)
                path.append((first, len(unplaced), iter(waits[first])))
                unplaced.append(first)
