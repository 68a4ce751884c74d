"""PlanRules: a dialect's grammar, with the start rules for each part of a plan."""

import re
from functools import cache

from planctl.dialects.devloop import DEVLOOP
from planctl.grammars import plan_grammar
from planctl.model.dialect import Dialect
from planctl.model.status import Status
from planctl.model.text import SPACES, UNSEEN, split_lines
from planctl.model.tree.node import Node
from planctl.parsers.lexer import checkbox_item
from planctl.parsers.tree import Leaf, Rules


class PlanRules:
    def __init__(self, dialect: Dialect) -> None:
        # No dialect changes the document, its fields or its log, so their tables are built once.
        self.grammar, grammar = plan_grammar(DEVLOOP), plan_grammar(dialect)
        self._dialect = dialect
        self.checkbox = (grammar, ("checkbox",))
        self.task_text = (grammar, ("task_text", "plain_text"))
        self.plain_text = (grammar, ("plain_text",))
        self.heading_text = (grammar, ("heading_text",))
        self.field = (self.grammar, ("field",))
        self.log_text = (self.grammar, ("log_text", "log_message"))
        self.stated_dependencies = (grammar, ("stated_dependencies", *{"named_phases"}.intersection(dialect.rules)))
        self._statuses = {f"[{one}]": status for status, markers in dialect.markers.items() for one in markers}

    @property
    def checkbox_item(self) -> re.Pattern[str]:
        return checkbox_item(self._dialect)

    def status_of(self, checkbox: str) -> Status:
        if status := self._statuses.get(checkbox):
            return status
        kinds = [part.kind for part in Leaf("CHECKBOX", checkbox, 0, 1, self.checkbox).children]
        return next((status for status in Status if status in kinds), Status.PENDING)

    def status_on(self, line: str) -> Status | None:
        """The status of the task that this line would be, if nothing hid it."""
        checkbox = self.checkbox_item.match(line.lstrip(SPACES + UNSEEN))
        return self.status_of(checkbox[1]) if checkbox else None

    def count_checkboxes(self, text: str) -> int:
        return sum(bool(self.checkbox_item.match(line.lstrip(SPACES + UNSEEN))) for line in split_lines(text))

    def has(self, rule: str) -> bool:
        return rule in self._dialect.rules

    def read(self, rule: str, text: str) -> Node | None:
        """The text's tree, if the dialect has that start rule and the text follows it."""
        node = Leaf("TEXT", text, 0, 1, self.own(rule)) if self.has(rule) else None
        return node if node and node.children else None

    def own(self, rule: str) -> Rules:
        return self.checkbox[0], (rule,)

    def as_task_text(self, text: str) -> Node:
        return Leaf("TASK_TEXT", text, 0, 1, self.task_text)

    def as_plain_text(self, text: str) -> Node:
        """A task's text that holds no id."""
        return Leaf("TASK_TEXT", text, 0, 1, self.plain_text)

    def reads_as_dependencies(self, value: str) -> bool:
        return bool(Leaf("STATED", f"Depends: {value}", 0, 1, self.stated_dependencies).children)

    def as_heading_text(self, text: str) -> Node:
        return Leaf("HEADING_TEXT", text, 0, 1, self.heading_text)


@cache
def rules_of(dialect: Dialect) -> PlanRules:
    return PlanRules(dialect)
