"""Ids that disagree with their group, in a dialect whose own validator rejects them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from planctl.model.document import Diagnostic
from planctl.model.plan.plan import Plan, dialect_of
from planctl.model.plan.section import Section, lineage
from planctl.model.text import number_key

_PLAIN_ID = r"\s*(\d+)(?:\.\d+)+[A-Za-z]*(?!\S)"  # the validator reads no id in `**1.2**` or `Task 1.2:`


def misplaced_ids(plan: Plan) -> Iterator[Diagnostic]:
    """Each task such as 1.2 that stands under `## 2.`."""
    if not dialect_of(plan).ids_name_phases:
        return
    for task in plan.tasks:
        group, named = group_number(task.section), re.match(_PLAIN_ID, task.node.paragraph.text)
        if group and named and task.id and number_key(named[1]) != number_key(group):
            message = f"{task.id} is in group {group}, which {plan.dialect} rejects; `renumber` mends that"
            yield Diagnostic("misplaced-id", message, task.line)


def group_number(section: Section | None) -> str | None:
    """The N of the `## N.` heading that the section is, or is under."""
    group = next((outer for outer in lineage(section) if outer.level == 2), None)
    found = re.match(r"(\d+)\\?\.(?:\s|$)", group.title) if group else None
    return found[1] if found else None
