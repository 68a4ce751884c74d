"""Finding mistakes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from planctl.lint.catalogue import RULES, Rule
from planctl.lint.run import Linted, lint_document, lint_file
from planctl.model.document import Diagnostic
from planctl.model.errors import PlanError
from planctl.model.text import plural
from planctl.operations import About, operation
from planctl.operations.common import READS_PLAN, WRITING
from planctl.operations.context import STDIN
from planctl.operations.results import JsonList
from planctl.operations.write_context import WriteContext
from planctl.project.active import choose_plan, plan_path
from planctl.project.documents import document_from
from planctl.project.listing import find_plans, is_a_plan, is_primary
from planctl.project.settings import from_folder
from planctl.project.workspace import refuse


class Findings(NamedTuple):
    """What was found in each file, by its name. `diff` is what a dry run would have mended."""

    files: list[tuple[str, Sequence[Diagnostic]]]
    passes: bool
    are_all_read: bool = True
    diff: str = ""
    rules: Sequence[Rule] = ()
    is_of_all: bool = False

    def to_dict(self) -> dict[str, Any]:
        named = self.is_of_all or len(self.files) > 1
        found = [one.to_dict() | ({"file": name} if named else {}) for name, findings in self.files for one in findings]
        return JsonList([rule._asdict() for rule in self.rules] or found)


@operation("lint", (*READS_PLAN, *WRITING), "--strict .devloop/plan.md WORK.md")
def lint(
    context: WriteContext,
    paths: Annotated[tuple[str, ...], About("plans, WORK.md or INBOX.md (default: the project's plan)", "FILE")] = (),
    *,
    all: Annotated[bool, About("every plan that `planctl plans` lists")] = False,
    only_plans: Annotated[bool, About("pass over each FILE that is no plan, WORK.md or INBOX.md")] = False,
    fix: Annotated[bool, About("make the repairs that cannot change meaning")] = False,
    strict: Annotated[bool, About("warnings also fail")] = False,
    rules: Annotated[bool, About("explain each rule, and check nothing")] = False,
) -> Findings:
    """Find mistakes in plans and GSD-Lite files. Exit 1 on errors."""
    if rules:
        return Findings([], True, rules=RULES)
    names = [*filter(None, [context.file]), *paths]
    secondary: set[str] = set()  # their errors are warnings
    if only_plans and names:
        names = [name for name in names if _is_wanted(context.folder / name, context.folder)]
        if not (names or all):
            return Findings([], True)
    if all:
        for row in find_plans(context.folder, local=True):
            if (name := from_folder(context.folder, row.path)) not in names:
                names.append(name)
                secondary |= set() if is_primary(row, context.folder) else {name}
    elif not names:
        choice = choose_plan(None, context.folder)
        context.warn(choice.path, choice.warnings)
        if fix and strict:
            refuse(choice.warnings)
        names = [from_folder(context.folder, choice.path)]
    if not names:
        context.notes.append("No plans found, so nothing was checked.")
        return Findings([], not strict, is_of_all=True)
    files: list[tuple[str, Sequence[Diagnostic]]] = []
    are_all_read, diff = True, ""
    for name in names:
        try:
            result = _lint(context, name, fix)
        except PlanError as error:
            if len(names) == 1 and not all:
                raise
            are_all_read = are_all_read and name in secondary  # the other files still get their turn
            files.append((name, [Diagnostic(error.code, error.message, error.line or 1, 1, "error")]))
        else:
            files.append((str(STDIN) if context.is_stdin(name) else name, result.findings))
            diff += result.diff
    files = [
        (name, [one._replace(severity="warning") for one in found] if name in secondary else found)
        for name, found in files
    ]
    fails = any(strict or finding.severity == "error" for _, findings in files for finding in findings)
    return Findings(files, not fails, are_all_read, diff, is_of_all=all)


def _is_wanted(path: Path, folder: Path) -> bool:
    return path.name in ("WORK.md", "INBOX.md") or is_a_plan(path, folder)


def _lint(context: WriteContext, name: str, fix: bool) -> Linted:
    if context.is_stdin(name):
        if fix:
            raise PlanError("usage", "`fix` needs a file on disk, not standard input")
        return lint_document(document_from(*context.read(name, plan_path, "no_plan"), context.dialect), fix=False)
    result = lint_file(name, fix=fix, **context.separate_options)
    if result.fixed:
        context.notes.append(f"{name}: {'would fix' if result.diff else 'fixed'} {plural(result.fixed, 'marker')}")
    return result
