"""The commands that read a plan."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from planctl.cli import tables
from planctl.cli.render import Outcome, Output, renders
from planctl.model.plan.progress import with_owner
from planctl.model.plan.task import Task, ancestry, phase_section
from planctl.model.status import Status, in_words
from planctl.model.text import as_code, plural
from planctl.model.tree.node import Node
from planctl.operations import About, Listed
from planctl.operations.results import Counted

if TYPE_CHECKING:
    from planctl.model.dependencies.graph import Graph
    from planctl.operations.check import Checked
    from planctl.operations.report import Page
    from planctl.operations.show import Shown
    from planctl.operations.tasks import Found


@renders("count", takes_path=True)
def count(done: Outcome[Counted], out: Output) -> str:
    counts, criteria = done.result.plan.counts, done.result.plan.criteria_counts
    parts = [f"{counts.completed} of {plural(counts.total, 'task')} completed ({counts.percent}%)"]
    parts += [f"{n} {in_words(s)}" for s in Status if s is not Status.COMPLETED and (n := getattr(counts, s))]
    parts += [f"{counts.optional} optional and open"] * bool(counts.optional)
    met = f"; {criteria.completed} of {plural(criteria.total, 'criterion', 'criteria')} met" if criteria.total else ""
    return ", ".join(parts) + met


@renders("tasks", takes_path=True)
def tasks(
    done: Outcome[Found],
    out: Output,
    *,
    format: Annotated[
        Literal["table", "csv", "markdown"] | None,
        About("table, csv or markdown (default: a tree on a terminal, or else table)", "FORMAT"),
    ] = None,
) -> str:
    groups, is_of_all = done.result
    if format is None and out.is_terminal:
        from planctl.cli.render.task_tree import print_trees

        print_trees(groups)
        return ""
    found = [(task, [path] if path else []) for _, tasks, path in groups for task in tasks]
    if format in (None, "table"):
        rows = [[*path, t.ref, str(t.line), t.status, "  " * (len(ancestry(t)) - 1) + t.title] for t, path in found]
        return tables.aligned([[*["PATH"] * is_of_all, "REF", "LINE", "STATUS", "TITLE"], *rows])
    rows = [["id", "title", "status", "phase", "line", "depends", "tags", "ref", *["path"] * is_of_all]]
    rows += [[*_row(task), *path] for task, path in found]
    # Programs read the CSV's columns by position, so it has no ref.
    return tables.as_csv([row[:7] + row[8:] for row in rows]) if format == "csv" else tables.as_markdown(rows)


def _row(task: Task) -> list[str]:
    tags = " ".join(f"{key}:{value}" for key, value in task.tags.items() if key != "depends")
    depends = ",".join(task.depends)
    return [task.id or "", task.title, task.status, task.phase or "", str(task.line), depends, tags, task.ref]


@renders("next", takes_path=True)
def next_task(done: Outcome[Task | Listed[Task]], out: Output) -> str:
    if isinstance(done.result, Task):
        return "\n".join([with_owner(done.result), *map(_detail, done.result.details)])
    return _by_group(done.result.items)


def _detail(text: str) -> str:
    return "  - " + text.replace("\n", "\n    ")


def _by_group(ready: Sequence[Task]) -> str:
    groups: dict[object, list[str]] = {}
    for task in ready:
        if group := task.tags.get("parallel"):
            heading = f"[parallel:{group}] {task.phase or ''}".rstrip()
            groups.setdefault((phase_section(task), group), [heading]).append(f"  {with_owner(task)}")
        else:
            groups[task] = [with_owner(task)]
    return "\n".join(line for lines in groups.values() for line in lines)


@renders("show")
def show(done: Outcome[Shown], out: Output) -> str:
    task, waiting_on, blocks, subtasks, log = done.result.info
    rows = {"Status": in_words(task.status), "Phase": task.phase, "Line": task.line}
    rows |= {"Waiting on": ", ".join(waiting_on), "Blocks": ", ".join(blocks), "Subtasks": ", ".join(subtasks)}
    rows["Checks"] = ", ".join(map(as_code, done.result.checks))
    lines = [
        with_owner(task),
        *map(_detail, task.details),
        *(f"{name}: {value}" for name, value in rows.items() if value),
    ]
    return "\n".join([*lines, *["Log:"] * bool(log), *(_detail(": ".join(filter(None, entry[:2]))) for entry in log)])


@renders("graph", takes_path=True)
def graph(
    done: Outcome[Graph],
    out: Output,
    *,
    format: Annotated[Literal["mermaid", "dot", "json"], About("mermaid (default), dot or json", "FORMAT")] = "mermaid",
) -> None:
    if format == "json":
        out.json(done.to_dict())
        return
    text = done.result.to_dot() if format == "dot" else done.result.to_mermaid()
    if format == "mermaid" and (len(done.result.edges) > 500 or len(text) > 50_000):
        out.note("Mermaid draws at most 500 edges and 50,000 characters by default; --format dot has no such limit.")
    out.document(text)


@renders("check", takes_path=True, is_json=True, exit_code=lambda checked: int(not checked.passes))
@renders("ast", takes_path=True, is_json=True)
def always_json(done: Outcome[Checked | Node], out: Output) -> None:
    """These have no other text."""


@renders("report", takes_path=True)
def report(done: Outcome[Page], out: Output) -> str:
    if done.result.path is None:
        out.document(done.result.html)
    return f"Wrote {done.result.path}" if done.result.path else ""
