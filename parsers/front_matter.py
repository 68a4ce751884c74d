"""A plan's YAML front matter. If it is invalid, that is a warning, and the body still parses."""

import re

from planctl.model.document import Diagnostic
from planctl.model.errors import MAX_YAML_CHARS, PlanError
from planctl.model.plan.fields import Field
from planctl.model.text import lines_with_ends, plural
from planctl.model.tree.node import Node
from planctl.parsers.plan_rules import PlanRules
from planctl.parsers.yaml_text import Item, read_list, read_yaml


def todo_items(node: Node) -> list[Item]:
    """For valid front matter."""
    opening, *lines, _ = lines_with_ends(node.text)
    return read_list("".join(lines), "todos", node.start + len(opening), first_line=2)


def read_front_matter(node: Node, rules: PlanRules) -> tuple[tuple[Field, ...], list[Diagnostic]]:
    opening, *lines, _ = lines_with_ends(node.text)
    text = "".join(lines)
    if len(text) > MAX_YAML_CHARS:
        message = f"the front matter is larger than the limit of {MAX_YAML_CHARS >> 10} KiB"
        raise PlanError("too_large", message, line=1)
    try:
        value, fields = read_yaml(text, node.start + len(opening), first_line=2)
        if value and not isinstance(value, dict):
            raise PlanError("bad_yaml", "it is not a mapping of keys to values", line=2)
    except PlanError as error:
        if error.code != "bad_yaml":
            raise
        problems = [Diagnostic("invalid-front-matter", f"invalid front matter: {error.message}", error.line or 1)]
        if hidden := rules.count_checkboxes(text):
            message = f"the `---` here starts front matter, which hides {plural(hidden, 'checkbox line')}"
            problems.append(Diagnostic("hidden-tasks", message, 1, 1, "error"))
        elif re.search(r"(?m)^todos:\s+- ", text):
            message = "the todos are not counted, as the front matter is invalid"
            problems.append(Diagnostic("hidden-tasks", message, error.line or 1, 1, "error"))
        return (), problems
    return tuple(fields), []
