"""Read plans and GSD-Lite files, from text or from disk. Nothing here writes."""

from pathlib import Path

from planctl.model.plan.plan import Plan
from planctl.model.work.work import Work
from planctl.parsers import work as work_parser
from planctl.parsers.plan import parse_as
from planctl.project.active import plan_path
from planctl.project.locations import StrPath, markdown_in, work_path
from planctl.project.origins import encoding_warnings, plan_from
from planctl.storage.encoding import Decoded
from planctl.storage.reading import read_text


def parse(text: str, *, dialect: str | None = None) -> Plan:
    """Read a plan from text."""
    return parse_as(text, dialect)


def load(path: StrPath | None = None, *, dialect: str | None = None, local: bool = False) -> Plan:
    """Read a plan from a file; by default, the active one. With `local`, its copies in other worktrees are ignored."""
    found = plan_path(path)
    return plan_from(read_text(found, "no_plan"), found, dialect, local)


def as_plan(plan: Plan | StrPath | None) -> Plan:
    """For a function that takes a plan, its path, or None for the active one."""
    return plan if isinstance(plan, Plan) else load(plan)


def parse_work(text: str) -> Work:
    """Read WORK.md or INBOX.md from text."""
    return work_from(Decoded(text), None)


def load_work(path: StrPath | None = None) -> Work:
    """Read WORK.md or INBOX.md from a file; by default, the project's WORK.md."""
    found = work_path(path)
    return work_from(read_text(found, "no_work"), found)


def work_from(decoded: Decoded, path: Path | None) -> Work:
    return work_parser.parse_work(decoded.text, path, encoding_warnings(decoded))


def document_from(decoded: Decoded, path: Path | None, dialect: str | None = None) -> Plan | Work:
    """A plan or a GSD-Lite file, whichever this is."""
    is_work = not dialect and work_parser.is_work(decoded.text, path)
    return work_from(decoded, path) if is_work else plan_from(decoded, path, dialect)


def promoted_ids(work: Path) -> list[str]:
    """The ids of the entries that were moved out of this WORK.md."""
    paths = [*markdown_in(work.with_name("HISTORY")), *filter(Path.is_file, [work.with_name("HISTORY.md")])]
    return [entry.id for path in paths for entry in load_work(path).entries]
