"""Linting one document, and making the repairs that cannot change its meaning."""

from typing import NamedTuple, Unpack

from planctl.editors.session import PlanSession
from planctl.intent.splice import Splice
from planctl.lint.checks import unread_checks
from planctl.lint.dependencies import check_dependencies
from planctl.lint.handoff import check_handoff, duplicate_ids
from planctl.lint.structure import check_structure
from planctl.model.document import Diagnostic, in_text
from planctl.model.plan.compatibility import unseen_markers
from planctl.model.plan.plan import Plan
from planctl.model.plan.section import is_title, section_key
from planctl.model.work.work import Work
from planctl.project.active import plan_path
from planctl.project.documents import document_from
from planctl.project.locations import StrPath
from planctl.project.workspace import WriteOptions, writing
from planctl.proof.effect import together
from planctl.proof.plan_effects import task_respelled
from planctl.storage.encoding import Decoded
from planctl.storage.reading import read_text


class Linted(NamedTuple):
    """`findings` are those left after `fixed` repairs, and `text` is the document after them."""

    findings: tuple[Diagnostic, ...]
    fixed: int
    text: str
    diff: str = ""


def lint_text(text: str, *, fix: bool = False, dialect: str | None = None) -> Linted:
    """Lint a plan, WORK.md or INBOX.md in memory."""
    return lint_document(document_from(Decoded(text), None, dialect), fix)


def lint_file(path: StrPath | None = None, *, fix: bool = False, **options: Unpack[WriteOptions]) -> Linted:
    """Lint a file; by default, the project's plan. Only `fix` writes."""
    found = plan_path(path, options.get("folder"))
    if not fix:
        return lint_document(document_from(read_text(found, "no_plan"), found, options.get("dialect")), fix)
    with writing(options) as workspace:
        file = workspace.open(found, "no_plan")
        result = lint_document(document_from(file.decoded, found, workspace.dialect), fix)
        workspace.files.write(file, result.text)
        return result._replace(diff=workspace.diff())


def lint_document(document: Plan | Work, fix: bool) -> Linted:
    if isinstance(document, Work):
        checks = check_handoff if _is_work_log(document) else duplicate_ids
        return Linted(_in_order([*document.diagnostics, *checks(document)], document), 0, document.text)
    plan, mended = document, {}
    if fix and not any(found.code == "conflict-markers" for found in plan.diagnostics):
        fixable = (*unseen_markers(plan), *plan.diagnostics)
        mended = {plan.task(f"line:{found.line}"): Splice(*found.fix) for found in fixable if found.fix}
        effect = together(task_respelled(task, splice.span) for task, splice in mended.items())
        plan = PlanSession(plan).apply(mended.values(), effect)
    # The repaired plan was parsed from text, so it does not know how the file was encoded.
    encoding = [found for found in document.diagnostics if found.code == "encoding" and plan is not document]
    findings = [*encoding, *plan.diagnostics, *check_structure(plan), *check_dependencies(plan), *unread_checks(plan)]
    return Linted(_in_order(findings, plan), len(mended), plan.text)


def _in_order(findings: list[Diagnostic], document: Plan | Work) -> tuple[Diagnostic, ...]:
    return in_text(sorted(findings, key=lambda found: (found.line, found.column)), document.text)


def _is_work_log(work: Work) -> bool:
    """INBOX.md and the history hold no handoff."""
    names = [work.path.stem.lower(), work.path.parent.name.lower()] if work.path else ["", ""]
    if work.understanding or names[0] == "work":
        return True
    titles = [section_key(section).split()[-1:] for section in work.sections if is_title(section)]
    return not (work.loops or names[0] == "inbox" or "history" in names or titles in ([["inbox"]], [["history"]]))
