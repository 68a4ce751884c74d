"""Read or edit a field or front-matter value."""

from typing import Annotated, Any, NamedTuple

from planctl.model.plan.progress import caveats
from planctl.model.plan.select import no_such_field
from planctl.operations import About, Context, JsonObject, operation
from planctl.operations.common import READS_PLAN, WRITES_PLAN
from planctl.operations.write_context import WriteContext


class OneField(NamedTuple):
    key: str
    value: object

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


@operation("meta get", READS_PLAN, "Status")
def get(
    context: Context, key: Annotated[str | None, About("in any letter case (default: all)", "KEY")] = None
) -> OneField | JsonObject:
    """Print a field or front-matter value."""
    plan = context.plan()
    if key is None:
        return JsonObject(plan.fields)
    if key not in plan.fields:
        raise no_such_field(plan.fields, key, plan.path)
    return OneField(key, plan.fields[key])


@operation("meta set", WRITES_PLAN, '"Current Phase" "Phase 2"')
def set_field(
    context: WriteContext,
    key: Annotated[str, About("in any letter case; a.b reaches into front matter", "KEY")],
    value: Annotated[str, About("the new value", "VALUE", is_text=True)],
) -> OneField:
    """Set one field or front-matter value, and leave every other byte."""
    context.editor().set_field(key, value)
    return OneField(key, value)


@operation("meta remove", WRITES_PLAN, "Estimate")
def remove_field(
    context: WriteContext, key: Annotated[str, About("in any letter case; a.b reaches into front matter", "KEY")]
) -> OneField:
    """Remove one field or front-matter key."""
    editor = context.editor()
    removed = OneField(key, editor.plan.fields.get(key))
    editor.remove_field(key)
    return removed


@operation("meta sync", WRITES_PLAN)
def sync(context: WriteContext) -> JsonObject:
    """Set Current Phase and Status from the tasks, where the plan has them."""
    editor = context.editor()
    fields = editor.sync_fields()
    if fields and editor.plan.complete and (left_out := caveats(editor.plan)):
        context.notes.append(f"The plan is complete{left_out}.")
    return JsonObject(fields=fields)
