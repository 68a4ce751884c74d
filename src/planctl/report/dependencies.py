"""The report's section on what waits on what: in words, and then drawn."""

from html import escape

from planctl.model.dependencies.graph import Graph, GraphNode
from planctl.model.plan.plan import Plan
from planctl.model.text import listing, plural
from planctl.report.diagrams import state_of
from planctl.report.drawing import MOST_EDGES, MOST_NODES, drawings, is_drawable

_MOST_ON_THE_PATH = 40
_MOST_PROBLEMS = 12
_LEGEND = {"ready": "ready", "started": "in progress", "waiting": "waiting", "problem": "cannot go on"}


def dependencies(plan: Plan) -> str:
    graph = plan.graph()
    tasks = [node for node in graph.nodes if node.task]
    if not graph.nodes:
        return ""
    if not graph.edges:
        body = '<p class="quiet">No open task waits on another.</p>'
    elif is_drawable(graph):
        body = f'{_path(graph)}{_problems(graph)}{_legend(graph)}<div class="graph">\n{drawings(graph)}\n</div>'
    else:
        body = (
            f'{_path(graph)}{_problems(graph)}<p class="quiet">The graph has {len(graph.nodes):,} nodes and'
            f" {len(graph.edges):,} edges. Past {MOST_NODES:,} nodes or {MOST_EDGES:,} edges it is not drawn;"
            " <code>planctl graph --format dot</code> gives all of it.</p>"
        )
    scheduled, optional = sum(map(len, graph.waves)), sum(node.problem == "optional" for node in tasks)
    parts = [
        f"{plural(scheduled, 'task')} in {plural(len(graph.waves), 'wave')}" * bool(scheduled),
        f"{len(tasks) - scheduled - optional} held up" * (len(tasks) > scheduled + optional),
        f"{optional} optional" * bool(optional),
    ]
    return f'<section><h2>Dependencies <span class="quiet">{", ".join(filter(None, parts))}</span></h2>{body}</section>'


def _link(node: GraphNode) -> str:
    return f'<a href="#line-{node.line}">{escape(node.ref)}</a>' if node.task else escape(node.ref)


def _path(graph: Graph) -> str:
    nodes, path = {node.ref: node for node in graph.nodes}, graph.critical_path
    steps = [_link(nodes[ref]) for ref in path[:_MOST_ON_THE_PATH]]
    steps += [f"{len(path) - len(steps)} more"] * (len(path) > len(steps))
    return f'<p class="path"><b>Critical path:</b> {" → ".join(steps)}</p>' if path else ""


def _problems(graph: Graph) -> str:
    """Those that the panel of blocked tasks does not show."""
    groups: dict[tuple[str, int | None], list[GraphNode]] = {}
    for node in graph.nodes:
        if node.problem and node.problem not in ("blocked", "optional"):
            groups.setdefault((node.problem, node.cycle), []).append(node)
    items = [f"{listing(map(_link, nodes))}: {escape(problem)}" for (problem, _), nodes in groups.items()]
    if len(items) > _MOST_PROBLEMS:
        items[_MOST_PROBLEMS:] = [f"and {len(items) - _MOST_PROBLEMS} more"]
    return f'<ul class="problems"><li>{"</li><li>".join(items)}</li></ul>' if items else ""


def _legend(graph: Graph) -> str:
    states = set(map(state_of, graph.nodes))
    keys = "".join(f'<span class="is-{state}">{words}</span>' for state, words in _LEGEND.items() if state in states)
    keys += '<span class="critical">critical path</span>'
    return f'<p class="legend">{keys}Tasks in one box share its arrows.</p>'
