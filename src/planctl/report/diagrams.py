"""Render the dependency graph as Mermaid or as Graphviz's DOT, with titles escaped."""

import re
from textwrap import wrap

from planctl.model.dependencies.graph import Graph, GraphNode
from planctl.model.text import harmless, readable, shorten, words

_LONGEST_LABEL = 100
_CRITICAL = "#7c3aed"
# Fill and outline. The text's colour is set with them, for viewers that have a dark theme.
_COLOURS = {
    "ready": ("#e0ebfd", "#1859c4"),
    "started": ("#fdf0cf", "#9a6400"),
    "waiting": ("#f5f6f8", "#8a93a5"),
    "optional": ("#ffffff", "#c3c9d4"),
    "problem": ("#fde3e2", "#c2312f"),
}
_TEXT = "#1d2330"
# All but words and the mildest punctuation. Mermaid also finds `direction TB` inside a quoted label.
_MERMAID_SYNTAX = r"[!-'*+:-@\[-`{-~]|^\W|(?<=\d)[.)](?= )|(?<=direction) |(?<=www)\.|[\ufb02\xb0\xb6]"


def state_of(node: GraphNode) -> str:
    """One of the keys of the colours."""
    if node.problem:
        return "optional" if node.problem == "optional" else "problem"
    if node.under_way:
        return "started"
    return "ready" if node.wave == 1 else "waiting"


def name_of(node: GraphNode) -> str:
    if node.task:
        return words(f"{node.ref} {node.task.plain_title}")
    return words("End of " * (node.kind == "phase" and node.problem != "no tasks yet") + (node.title or node.ref))


def remark_on(node: GraphNode) -> str:
    """What the colour says, in words, with the owner."""
    parts = ["in progress" * node.under_way, node.problem, node.owner and f"held by {node.owner}"]
    return words(", ".join(filter(None, parts)))


def _label(node: GraphNode) -> list[str]:
    lines = (name_of(node), remark_on(node))
    return [harmless(readable(shorten(line, _LONGEST_LABEL))) for line in lines if line]


def _names(graph: Graph) -> dict[str, str]:
    return {node.ref: f"n{number}" for number, node in enumerate(graph.nodes, 1)}


def as_mermaid(graph: Graph) -> str:
    names, lines, classes = _names(graph), [], dict[str, list[str]]()
    for node in graph.nodes:
        label = "<br>".join(re.sub(_MERMAID_SYNTAX, lambda found: f"#{ord(found[0])};", line) for line in _label(node))
        lines.append(names[node.ref] + (f'["{label}"]' if node.task else f'(["{label}"])'))
        for name in (state_of(node), *["critical"] * node.critical):
            classes.setdefault(name, []).append(names[node.ref])
    lines += [f"{names[edge.source]} {'==>' if edge.critical else '-->'} {names[edge.target]}" for edge in graph.edges]
    styles = {name: f"fill:{fill},stroke:{line},color:{_TEXT}" for name, (fill, line) in _COLOURS.items()}
    for name, style in (styles | {"critical": f"stroke:{_CRITICAL},stroke-width:3px"}).items():
        if name in classes:
            lines += [f"classDef {name} {style}", f"class {','.join(classes[name])} {name}"]
    return "\n    ".join(["flowchart LR", *lines]) + "\n"


def as_dot(graph: Graph) -> str:
    names, critical = _names(graph), f'color="{_CRITICAL}", penwidth=2.5'
    lines = ["rankdir=LR", f'node [shape=box, style=filled, fontname="Helvetica", fontcolor="{_TEXT}"]']
    for node in graph.nodes:
        # Graphviz reads entities and backslash sequences in any label.
        rows = (re.sub(r'["\\]', r"\\\g<0>", row).replace("&", "&amp;") for line in _label(node) for row in _rows(line))
        label, (fill, line) = "\\n".join(rows), _COLOURS[state_of(node)]
        outline = critical if node.critical else f'color="{line}"'
        shape = "" if node.task else ', style="filled,rounded"'
        lines.append(f'{names[node.ref]} [label="{label}", fillcolor="{fill}", {outline}{shape}]')
    lines += [f"{names[e.source]} -> {names[e.target]}{f' [{critical}]' * e.critical}" for e in graph.edges]
    return "\n    ".join(["digraph plan {", *lines]) + "\n}\n"


def _rows(line: str) -> list[str]:
    return wrap(line, 36, break_long_words=False, break_on_hyphens=False)
