"""Starting a plan."""

from typing import Unpack

from planctl.archive.plan_file import ArchiveResult, existing_or_default, is_vacant, logged_in_note, with_entries
from planctl.editors.session import expect
from planctl.model.errors import PlanError
from planctl.model.plan.plan import Plan, dialect_of
from planctl.model.text import BOM, words
from planctl.parsers.plan import parse_plan, reparse
from planctl.project.active import Choice
from planctl.project.locations import StrPath
from planctl.project.workspace import Workspace, WriteOptions, writing
from planctl.storage.encoding import Decoded
from planctl.storage.transaction import File
from planctl.writers import style, templates


def init_plan(name: str, path: StrPath | None = None, **options: Unpack[WriteOptions]) -> ArchiveResult:
    """Start a plan, by default at `.devloop/plan.md`. Raises `exists` sooner than overwrite one."""
    with writing(options) as workspace:
        file, plan = new_plan(workspace, name, path)
        workspace.files.write(file, plan.text)
        return ArchiveResult(plan, (), f"Created {file.path}", workspace.diff())


def new_plan(workspace: Workspace, name: str, path: StrPath | None) -> tuple[File, Plan]:
    """With the file that it is for, where it is not written yet."""
    name = style.one_line(name, "name")
    choice = Choice(existing_or_default(path, workspace.folder))
    file = workspace.open(workspace.accept(choice, is_named=path is not None))
    if not is_vacant(file.text):
        raise PlanError("exists", "a plan is already here; put it away with `archive(force)` first", file.path)
    blank = workspace.parse(Decoded(""), file.path)
    text = BOM * file.text.startswith(BOM) + templates.new_plan(dialect_of(blank), name, workspace.now)
    plan = with_entries(reparse(blank, text), logged_in_note(file.text)[::-1], on_top=True)
    expect(parse_plan(text).name == words(name), "name")
    return file, plan
