"""The dependency graph of the open tasks, with its parallel waves and its critical path."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from planctl.model.dependencies.readiness import Readiness
from planctl.model.dependencies.waits import Junction, Vertex, Waits, waits_of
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
    components = list(_strongly_connected(waits))
    cycles = [component for component in components if component[1:] or component[0] in waits[component[0]]]
    cycle_of = {vertex: number for number, component in enumerate(cycles, 1) for vertex in component}
    order = [vertex for component in components for vertex in component]
    refs, criteria = _refs(waits), set(rules.task_index.criteria)
    problems = {
        vertex: "in a cycle"
        if vertex in cycle_of
        else "a criterion"
        if vertex in criteria
        else _problem(rules, vertex, optional)
        for vertex in waits
    }
    waves, behind = _schedule(rules, waits, order, problems)
    chain = _longest_chain(waits, order, cycle_of, optional)

    def node(vertex: Vertex) -> GraphNode:
        kind, task = ("task", vertex) if isinstance(vertex, Task) else (vertex.kind, None)
        return GraphNode(
            refs[vertex],
            kind,
            vertex.title,
            vertex.line,
            task,
            owner=_owner(rules, task) if task else None,
            under_way=bool(task and _is_under_way(rules, task)),
            wave=waves.get(vertex),
            problem=problems[vertex],
            behind=refs[behind[vertex]] if vertex in behind else None,
            cycle=cycle_of.get(vertex),
            critical=vertex in chain,
        )

    nodes = tuple(map(node, waits))
    edges = tuple(
        GraphEdge(refs[first], refs[vertex], kind, chain.get(vertex) == first)
        for vertex, awaited in waits.items()
        for first, kind in awaited.items()
    )
    by_wave: list[list[str]] = [[] for _ in range(max(waves.values(), default=0))]
    for found in nodes:
        if found.wave:
            by_wave[found.wave - 1].append(found.ref)
    path = tuple(refs[vertex] for vertex in reversed(chain) if isinstance(vertex, Task))
    return Graph(nodes, edges, tuple(map(tuple, by_wave)), path)


def _refs(waits: Waits) -> dict[Vertex, str]:
    """The tasks come first, so they keep theirs. A junction's may be any text, and gives way."""
    uses, refs = Counter[str](), dict[Vertex, str]()
    for vertex in sorted(waits, key=lambda vertex: isinstance(vertex, Junction)):
        ref = vertex.ref
        while uses[ref]:
            uses[vertex.ref] += 1
            ref = f"{vertex.ref}#{uses[vertex.ref]}"
        uses[ref], refs[vertex] = 1, ref
    return refs


def _problem(rules: Readiness, vertex: Vertex, optional: bool) -> str | None:
    """Why it would not be offered even with all that it waits on finished."""
    if isinstance(vertex, Junction):
        return vertex.problem
    if vertex.status in (Status.BLOCKED, Status.UNKNOWN):
        return "blocked" if vertex.status is Status.BLOCKED else "unknown status"
    taken = rules.taken_elsewhere().get(vertex)
    if taken and (taken.status.finished or taken.status is Status.BLOCKED):
        return f"{in_words(taken.status)} {f'on branch {taken.branch}' if taken.branch else 'in another worktree'}"
    if _is_under_way(rules, vertex):
        return None
    above = rules.obstacle(vertex) if vertex.parent else None
    if above and above.status in (Status.BLOCKED, Status.SKIPPED) and above in ancestry(vertex):
        return f"under {above.ref}, which is {in_words(above.status)}"
    return "optional" if vertex.optional and not optional else None


def _owner(rules: Readiness, task: Task) -> str | None:
    taken = rules.taken_elsewhere().get(task)
    return (taken.owner if taken else None) or holder_of(task)


def _is_under_way(rules: Readiness, task: Task) -> bool:
    taken = rules.taken_elsewhere().get(task)
    is_held_there = taken is not None and not taken.status.finished and taken.status is not Status.BLOCKED
    return task.status is Status.IN_PROGRESS or (task.status is Status.PENDING and is_held_there)


def _schedule(
    rules: Readiness, waits: Waits, order: list[Vertex], problems: Mapping[Vertex, str | None]
) -> tuple[dict[Vertex, int], dict[Vertex, Vertex]]:
    """Each task's wave, and for what a problem holds back, the vertex that has it.

    A task under way is in the first wave whatever it waits on, but does not end before that does.
    """
    waves: dict[Vertex, int] = {}
    ends: dict[Vertex, int] = {}
    behind: dict[Vertex, Vertex] = {}
    for vertex in order:
        is_under_way = isinstance(vertex, Task) and _is_under_way(rules, vertex)
        if is_under_way:
            waves[vertex] = 1
        if problems[vertex]:
            continue
        if held := next((first for first in waits[vertex] if first not in ends), None):
            behind[vertex] = behind.get(held, held)
            continue
        ends[vertex] = max((ends[first] for first in waits[vertex]), default=0)
        if is_under_way:
            ends[vertex] = max(ends[vertex], 1)
        elif isinstance(vertex, Task):
            waves[vertex] = ends[vertex] = ends[vertex] + 1
    return waves, behind


def _longest_chain(
    waits: Waits, order: list[Vertex], cycle_of: Mapping[Vertex, int], optional: bool
) -> dict[Vertex, Vertex | None]:
    """From its last vertex back, each with the one before. Blocked work counts; an edge within a cycle does not."""
    lengths: dict[Vertex, int] = {}
    previous: dict[Vertex, Vertex | None] = {}
    for vertex in order:
        outside = (
            first for first in waits[vertex] if cycle_of.get(first, -1) != cycle_of.get(vertex) and lengths[first]
        )
        previous[vertex] = first = max(outside, key=lengths.__getitem__, default=None)
        lengths[vertex] = (lengths[first] if first else 0) + isinstance(vertex, Task)
    required = (vertex for vertex in waits if isinstance(vertex, Task) and (optional or not vertex.optional))
    chain: dict[Vertex, Vertex | None] = {}
    last: Vertex | None = max(required, key=lengths.__getitem__, default=None)
    while last:
        chain[last] = previous[last]
        last = chain[last]
    return chain


def _strongly_connected(waits: Waits) -> Iterator[list[Vertex]]:
    """Strongly connected components, each after those that it waits on: Tarjan's walk, with its own stack."""
    lowest: dict[Vertex, int] = {}
    unplaced: list[Vertex] = []
    for root in waits:
        if root in lowest:
            continue
        lowest[root] = 0
        unplaced.append(root)
        path = [(root, 0, iter(waits[root]))]
        while path:
            vertex, depth, awaited = path[-1]
            first = next(awaited, None)
            if first is None:
                path.pop()
                if lowest[vertex] == depth:
                    yield unplaced[depth:]
                    lowest.update(dict.fromkeys(unplaced[depth:], len(waits)))
                    del unplaced[depth:]
                else:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[vertex])
            elif first in lowest:
                lowest[vertex] = min(lowest[vertex], lowest[first])
            else:
                lowest[first] = len(unplaced)
                path.append((first, len(unplaced), iter(waits[first])))
                unplaced.append(first)
