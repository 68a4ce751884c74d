"""Each writer here would lose text on its way to another file. The proof must refuse it, and no file may change."""

import re
import shutil

import pytest
from support import NOW, files_under, read

from planctl import PlanError, state
from planctl.state.work import copies, promote
from planctl.writers.plan import archive, restore, sections
from planctl.writers.work import history


def replacing(pattern, new):
    def fault(written):
        if isinstance(written, str):
            assert re.search(pattern, written)
            return re.sub(pattern, new, written)
        return written._replace(text=fault(written.text))

    return fault


def nothing(written):
    return type(written)()


def archive_phase():
    state.archive(phase=1, now=NOW)


def restore_phase():
    state.restore(phase=1, now=NOW)


def promote_task():
    promote("SHOP-002", now=NOW)


def interrupt_promotion():
    """Leaves a copy with a line that the log lacks."""
    shutil.copyfile("WORK.md", "saved")
    path = promote("SHOP-002", now=NOW).path
    path.write_text(read(path) + "Only in the copy.\n")
    shutil.move("saved", "WORK.md")


PLAN = (None, archive, "plan_archive", lambda: state.archive(force=True, now=NOW))
PHASE = (None, archive, "phase_archive", archive_phase)
PASTE = (archive_phase, sections, "paste", restore_phase)
COPY = (None, copies, "copy_text", promote_task)
RECORD = (None, history, "add_record", promote_task)

WRONG = {
    "an empty archive of a plan": (PLAN, nothing),
    "an archive with only its header": (PLAN, replacing(r"(?s)# Devloop.*", "")),
    "an archive without its header": (PLAN, replacing(r"(?s)\A---.*?---\n\n", "")),
    "an archive without its last line": (PLAN, replacing(r"The \[card.*\n", "")),
    "an archive with other line ends": (PLAN, replacing("\n", "\r\n")),
    "an archive with a line of its own": (PLAN, replacing(r"\Z", "Archived by a tool.\n")),
    "an empty archive of a phase": (PHASE, nothing),
    "an archived phase without a detail": (PHASE, replacing("  - Rye.*\n", "")),
    "an archived detail without its indentation": (PHASE, replacing("  - Rye", "- Rye")),
    "archived tasks in another order": (PHASE, replacing(r"(?s)(- \[x\] Task 1.1.*?\n)(.*buns\n)", r"\2\1")),
    "an archived phase in a comment": (PHASE, replacing("### Phase 1: Catalogue\n", r"<!--\n\g<0>")),
    "a restored phase without a detail": (PASTE, replacing("  - Rye.*\n", "")),
    "a restored phase with other line ends": (PASTE, replacing("\n", "\r\n")),
    "a phase that is given no place": ((archive_phase, restore, "placed", restore_phase), nothing),
    "an empty promoted copy": (COPY, nothing),
    "a copy without an entry": (COPY, replacing(r"(?s)### \[LOG-003.*", "")),
    "a copy without a key event": (COPY, replacing(r"\| \*\*LOG-003.*\n", "")),
    "a copy with another time": (COPY, replacing(r"Timestamp:\*\* 2026", "Timestamp:** 2025")),
    "a copy in a comment": (COPY, replacing("## Session Log", r"<!--\n\g<0>")),
    "a copy without its earlier wording": ((interrupt_promotion, *COPY[1:]), replacing("> Only in the copy.", "")),
    "a record with a wrong count": (RECORD, replacing("2 entries", "3 entries")),
    "a record with another name": (RECORD, replacing("Hosted", "Hidden")),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_writer_of_another_file_is_refused(monkeypatch, project, plan, work, name):
    (prepare, module, writer, action), fault = WRONG[name]
    if prepare:
        prepare()
    before, right = files_under(project), getattr(module, writer)
    with monkeypatch.context() as patch, pytest.raises(PlanError) as refusal:
        patch.setattr(module, writer, lambda *given: fault(right(*given)))
        action()
    assert (refusal.value.code, files_under(project)) == ("unsafe_edit", before)
    action()
    assert files_under(project) != before
