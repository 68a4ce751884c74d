"""Write a section's body, and set or remove fields."""

from __future__ import annotations

from planctl.editors.session import PlanSession
from planctl.editors.strict_checks import dropped
from planctl.intent.shared_text import kept_under
from planctl.model.errors import PlanError, located
from planctl.model.plan.fields import find_field
from planctl.model.plan.plan import Plan
from planctl.model.plan.section import Section
from planctl.model.plan.select import matching_sections, no_such_field
from planctl.model.plan.status_fields import synced
from planctl.model.text import listing, plural, shorten, words
from planctl.proof import plan_effects
from planctl.writers import style
from planctl.writers.plan import fields, sections


def write_section(session: PlanSession, heading: str, text: str, create: bool, append: bool) -> Section:
    plan, lines, kept = session.plan, style.markdown_lines(text, "text"), []
    if create and not matching_sections(plan.sections, heading):
        title = style.one_line(heading, "heading").removeprefix("## ")
        splices = [sections.add_section(plan, title, lines, before_log=True)]
        effect = plan_effects.section_added(plan, title, lines)
        level, new_headings, start = 2, 1, splices[0].span.start
    else:
        section = _existing(plan, heading)
        if append:
            splices, effect = (
                sections.append_body(plan, section, lines),
                plan_effects.body_appended(plan, section, lines),
            )
        else:
            kept = kept_under(plan, section, lines)
            splices, effect = (
                sections.set_body(plan, section, kept, lines),
                plan_effects.body_set(plan, section, kept, lines),
            )
        level, new_headings, start = section.level, 0, section.node.start
    peers = sections.count_headings(plan, level) + new_headings

    def check(new: Plan) -> None:
        sections.check_stays_inside(new, level, peers)
        if not new.sections or new.sections[-1].node.start < start:
            message = "the plan ends inside a fence or a comment, which would hide the new section; close that first"
            raise PlanError("unsafe_edit", message, plan.path)

    new = session.apply(splices, effect, check)
    written = next(section for section in new.sections if section.node.start >= start)
    if kept:
        lines_kept = listing(f'"{shorten(words(plan.text[start:end]), 30)}"' for start, end in kept)
        session.warn("text-kept", f"{lines_kept} stays, as it belongs to the rest of the plan", written.line)
    if lost := dropped(plan, new):
        message = f"the new text drops {plural(len(lost), 'task')}: {listing(shorten(str(t), 40) for t in lost)}"
        session.warn("tasks-removed", message, written.line)
    return written


def _existing(plan: Plan, heading: str) -> Section:
    try:
        return plan.section(heading)
    except PlanError as error:
        error.message += "; `create` adds it" * (error.code == "no_match")
        raise


def set_field(session: PlanSession, key: str, value: str) -> None:
    plan, key = session.plan, style.one_line(key, "key")
    field, value = find_field(plan.fields, key), style.checked(value, "value")
    with located(plan.path):
        if field is None:
            session.apply([fields.add_field(plan, key, value)], plan_effects.field_added(plan, key, value))
        elif field.value != value:
            session.apply([fields.set_value(plan.text, field, value)], plan_effects.fields_set(plan, [(field, value)]))
    session.check_is_editable()


def remove_field(session: PlanSession, key: str) -> None:
    """Each that has the key, as a second would take the first one's place."""
    plan = session.plan
    if key not in plan.fields:
        raise no_such_field(plan.fields, key, plan.path)
    while field := find_field(session.plan.fields, key):
        session.apply(fields.remove_field(session.plan, field), plan_effects.field_removed(session.plan, field))


def sync_fields(session: PlanSession) -> dict[str, str]:
    values = synced(session.plan)
    for key, value in values.items():
        set_field(session, key, value)
    return values
