"""Starting a plan."""

from typing import Annotated

from planctl.editors.plan import PlanEditor
from planctl.operations import About, Reported, operation
from planctl.operations.common import WRITES_PLAN
from planctl.operations.write_context import WriteContext
from planctl.state.devloop.start import new_plan


@operation("init", WRITES_PLAN, '"Bakery orders"')
def init(context: WriteContext, name: Annotated[str, About("the plan's name", "NAME", is_text=True)]) -> Reported:
    """Start a plan. Never overwrites one."""
    path = context.file_on_disk
    file, plan = new_plan(context.workspace, name, path)
    context.begin(file, PlanEditor(plan, now=context.workspace.now))
    return Reported({"path": file.path, "archives": ()}, f"Created {file.path}")
