"""The tree of a plan whose tasks have no checkbox."""

from typing import NamedTuple

from planctl.model.dialect import Dialect
from planctl.model.document import Diagnostic
from planctl.model.tree.node import Node, child
from planctl.parsers.task_forms.find import find_tasks, hidden_by_colours, hidden_by_unclosed, without_checkbox_rules
from planctl.parsers.task_forms.outline import Found, Outline
from planctl.parsers.task_forms.tokens import FormTokens, form_grammar
from planctl.parsers.tree import parse_document


class ParsedForms(NamedTuple):
    """With no such task, there is no `root`, but there may be doubts."""

    root: Node | None
    dialect: Dialect
    diagnostics: list[Diagnostic]


def parse_forms(text: str, root: Node, dialect: Dialect, has_todos: bool) -> ParsedForms:
    """`root` is the tree that the text has as an ordinary plan."""
    tasks: list[Found] = []
    doubts: list[Diagnostic] = []
    if has_todos and dialect.todo_statuses and (matter := child(root, "front_matter")):
        from planctl.parsers.task_forms.todos import todos  # imports ruamel.yaml

        tasks = list(todos(text, matter))
    else:
        outline = Outline(text, dialect)
        tasks = find_tasks(outline)
        doubts = [*outline.unsure, *hidden_by_unclosed(outline), *hidden_by_colours(outline, tasks)]
    if not tasks:
        return ParsedForms(None, dialect, doubts)
    dialect = without_checkbox_rules(dialect, has_todos=tasks[0].form.name == "todo")
    root = parse_document(form_grammar(), FormTokens(text, dialect, tasks).leaves)
    return ParsedForms(root, dialect, doubts)
