"""Many edits in one write."""

import json
from typing import Annotated

from planctl.model.errors import PlanError
from planctl.operations import About, Reported, operation
from planctl.operations.common import WRITES_PLAN, CheckTimeout
from planctl.operations.input_files import read_data
from planctl.operations.step_schema import steps_schema
from planctl.operations.steps import Applied, apply_steps
from planctl.operations.write_context import WriteContext


@operation("apply", WRITES_PLAN, "steps.yaml --dry-run")
def apply(
    context: WriteContext,
    steps: Annotated[str | None, About("a JSON or YAML list of steps, or - for standard input", "FILE")] = None,
    *,
    schema: Annotated[bool, About("print the JSON Schema of the steps")] = False,
    timeout: CheckTimeout = None,
) -> Applied | Reported:
    """Make many edits under one lock and in one write: all of them, or none."""
    if schema:
        return Reported(steps_schema(), json.dumps(steps_schema(), indent=2))
    if steps is None:
        raise PlanError("usage", "name a file of steps, or give - for standard input; `schema` describes them")
    context.check_timeout = timeout
    return apply_steps(context, read_data(context, steps, floats=str)[0])
