"""The plan as a page."""

import os
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from planctl.model.errors import PlanError
from planctl.operations import About, operation
from planctl.operations.common import READS_PLAN, WRITING
from planctl.operations.write_context import WriteContext
from planctl.project.listing import FoundPlan, find_plans
from planctl.project.workspace import check_revision, writing
from planctl.report.page import render_report
from planctl.storage.paths import anchored


class Page(NamedTuple):
    html: str
    path: Path | None
    revision: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"path": self.path, "revision": self.revision} if self.path else {"html": self.html}


@operation("report", (*READS_PLAN, *WRITING), "-o plan.html")
def report(
    context: WriteContext,
    *,
    output: Annotated[str | None, About("the page to write (default: standard output)", "FILE", short="-o")] = None,
    all: Annotated[bool, About("cover every plan that `planctl plans` lists")] = False,
) -> Page:
    """Write the plan as one self-contained HTML page."""
    if all:
        found = _every_plan(context)
        page, sources, revision = render_report(found), [row.path for row in found], None
    else:
        plan = context.plan()
        check_revision(context.separate_options.get("if_revision"), plan.text, plan.path)
        page, sources, revision = render_report(plan), [plan.path] if plan.path else [], plan.revision
    if output is None or output == "-":
        return Page(page, None)
    target = context.folder / output
    if target.suffix.lower() == ".md" or os.path.realpath(anchored(target)) in map(os.path.realpath, sources):
        raise PlanError("usage", "the report would replace a Markdown file; name an .html file", target)
    with writing(context.options, can_undo=False) as workspace:
        workspace.files.write(workspace.files.open(target, raw=True), page)
    return Page(page, target, revision)


def _every_plan(context: WriteContext) -> list[FoundPlan]:
    if context.file or context.dialect or "if_revision" in context.separate_options:
        raise PlanError("usage", "`all` covers every plan, so it takes no `file`, `plan`, `dialect` or `if_revision`")
    found = find_plans(context.folder, local=context.is_local)
    if not found:
        raise PlanError("no_plan", "no plans found; `planctl init NAME` starts one")
    for row in found:
        context.warn(row.path, row.plan.diagnostics if row.plan else ())
        context.notes += [str(row.error)] if row.error else []
    return found
