"""The write path: encodings, locks, links and crashes."""

import errno
import fcntl
import os
import re
import resource
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import NOW, ROOT, files_under, fixture, in_parallel, numbered_plan, process, read

import planctl
from planctl import PlanError
from planctl.project import origins
from planctl.storage.lock import is_busy, locked
from planctl.storage.transaction import transaction

TEXT = "# Café\n\n- [ ] Task 1.1: Crème\n\n## Progress Log\n\n- 2026-01-01 08:00: Begun"
EDITED = TEXT.replace("[ ]", "[x]") + "\n- 2026-03-04 10:30: Completed Task 1.1 - Crème\n- 2026-03-04 10:30: Thé"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be"), ("", "cp1252")],
)
def test_encoding_and_line_ends_are_kept(cli, plan, mark, encoding, newline):
    plan.write_bytes((mark + TEXT).replace("\n", newline).encode(encoding))
    assert ("Windows-1252" in cli("done 1.1").err) == (encoding == "cp1252")
    cli("log Thé")
    assert plan.read_bytes() == (mark + EDITED).replace("\n", newline).encode(encoding)


def test_stray_bytes_and_mixed_line_ends_are_kept(cli, plan):
    plan.write_bytes(b"# Caf\xc3\xa9\r\n- [ ] 1.1 \xff\r\r## Progress Log\n")
    assert cli("done 1.1").err == ".devloop/plan.md:2: bytes that are not UTF-8; they are kept as they are\n"
    assert plan.read_bytes().startswith(b"# Caf\xc3\xa9\r\n- [x] 1.1 \xff\r\r## Progress Log\n\n- 2026")


@pytest.mark.parametrize("text", ["Хлеб", "Ã©"])
def test_text_that_the_encoding_cannot_hold_is_refused(cli, plan, text):
    plan.write_bytes(TEXT.encode("cp1252"))
    assert cli("log --json", text, code=2).json["error"] == "encoding"
    assert plan.read_bytes() == TEXT.encode("cp1252")


def assert_all_ticked(plan, count):
    loaded = planctl.load(plan)
    assert (loaded.counts.completed, len(loaded.log)) == (count, count)
    assert os.listdir(plan.parent) == ["plan.md"]


def test_parallel_processes_lose_nothing(plan):
    plan.write_text(numbered_plan(32))
    assert set(in_parallel(lambda n: process("done", f"1.{n}").returncode, range(1, 33))) == {0}
    assert_all_ticked(plan, 32)


@pytest.mark.parametrize("folder_locks_work", [True, False])
def test_parallel_threads_lose_nothing(plan, monkeypatch, folder_locks_work):
    flock = fcntl.flock

    def refuse_folders(descriptor, operation):
        if os.path.samestat(os.fstat(descriptor), plan.parent.stat()):
            raise OSError(errno.ENOLCK, "No locks available")
        flock(descriptor, operation)

    def tick(number):
        with planctl.edit(plan) as editor:
            editor.mark(f"1.{number}", "completed")
            return editor.plan.task(f"1.{number}").plain_title

    if not folder_locks_work:
        monkeypatch.setattr(fcntl, "flock", refuse_folders)
    plan.write_text(numbered_plan(32))
    assert in_parallel(tick, range(1, 33)) == [f"Job {n}" for n in range(1, 33)]
    assert_all_ticked(plan, 32)


def test_a_writer_waits_and_then_gives_up(plan):
    with planctl.edit(plan):
        result = process("done", "2.2", "--lock-timeout", "0.1")
        assert process("count").returncode == 0
    assert (result.returncode, "held the lock" in result.stderr) == (3, True)


def wait_for_queue(folder, length):
    """Until the system lists this many writers as blocked on the folder."""
    blocked, deadline = re.compile(rf"-> FLOCK .*:{folder.stat().st_ino} "), time.monotonic() + 60
    while len(blocked.findall(Path("/proc/locks").read_text())) != length:
        assert time.monotonic() < deadline
        time.sleep(0.005)


sees_the_queue = pytest.mark.skipif(not os.path.exists("/proc/locks"), reason="only Linux lists blocked writers")


@sees_the_queue
def test_writers_are_served_in_the_order_that_they_came(project):
    served = []

    def write(number):
        with locked(project, 60):
            served.append(number)

    with ThreadPoolExecutor(12) as pool, locked(project, 0):
        for number in range(12):
            pool.submit(write, number)
            wait_for_queue(project, number + 1)
    assert served == list(range(12))


@sees_the_queue
def test_a_writer_that_gave_up_does_not_keep_the_lock_when_its_turn_comes(project):
    def write(timeout):
        with locked(project, timeout):
            return "written"

    with ThreadPoolExecutor(1) as pool:
        with locked(project, 0):
            assert pool.submit(write, 0.01).exception().code == "lock_timeout"
            wait_for_queue(project, 1)
            patient = pool.submit(write, float("inf"))
            wait_for_queue(project, 2)
        assert patient.result(60) == "written"


@pytest.mark.parametrize("is_overtaken", [False, True])
def test_a_plan_is_parsed_before_the_lock_and_again_only_if_it_changed(plan, monkeypatch, is_overtaken):
    parse, under_the_lock = origins.parse_plan, []

    def parse_and_note(*arguments):
        under_the_lock.append(in_parallel(is_busy, [plan.parent])[0])
        if is_overtaken and len(under_the_lock) == 1:
            plan.write_text(numbered_plan(3))
        return parse(*arguments)

    plan.write_text(numbered_plan(2))
    monkeypatch.setattr(origins, "parse_plan", parse_and_note)
    with planctl.edit(plan) as editor:
        editor.set_status("1.1", "completed")
    assert under_the_lock == [False, *[True] * is_overtaken]
    assert plan.read_text() == numbered_plan(2 + is_overtaken).replace("[ ]", "[x]", 1)


def test_nested_edits_do_not_deadlock(plan):
    other = plan.with_name("other.md")
    other.write_text("- [ ] a\n")
    with planctl.edit(plan) as outer, planctl.edit(other, lock_timeout=0) as inner:
        outer.set_status("2.2", "completed")
        inner.set_status("a", "completed")
    assert planctl.load(other).complete and planctl.load(plan).task("2.2").status == "completed"


def test_a_link_stays_a_link_and_keeps_its_mode(cli, plan, project):
    real = plan.rename(project / "real.md")
    real.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(real, 1234, 1234)
    owner = real.stat().st_uid
    plan.symlink_to(real)
    cli("done 2.2")
    assert plan.is_symlink() and "[x] Task 2.2" in real.read_text()
    assert (real.stat().st_mode & 0o777, real.stat().st_uid) == (0o640, owner)


def test_another_programs_save_is_kept(plan):
    with pytest.raises(PlanError) as caught, planctl.edit(plan) as editor:
        editor.set_status("2.2", "completed")
        plan.write_text("saved by a text editor")
    assert (caught.value.code, files_under(plan.parent)) == ("changed", {"plan.md": b"saved by a text editor"})


def test_a_save_just_before_the_rename_is_kept(cli, plan, monkeypatch):
    planctl.load(plan)  # so that the grammar's cache is not what gets written
    monkeypatch.setattr(os, "fsync", lambda descriptor: plan.write_text("saved by a text editor"))
    cli("done 2.2", code=3)
    assert files_under(plan.parent) == {"plan.md": b"saved by a text editor"}


@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_killed_writer_leaves_a_whole_file(cli, plan, call):
    kill = f"""
import os, planctl
with planctl.edit() as editor:
    editor.set_status("2.2", "completed")
    os.{call} = lambda *arguments: os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", kill]).returncode == -signal.SIGKILL
    assert plan.read_text() == fixture("plans/bakery.md")
    cli("done 2.2 --lock-timeout 0")
    assert os.listdir(plan.parent) == ["plan.md"]


def test_a_full_disk_leaves_a_whole_file(plan):
    before = files_under(plan.parent)
    result = process("done", "2.2", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert (result.returncode, "cannot write" in result.stderr) == (2, True)
    assert files_under(plan.parent) == before


def test_the_grammar_cache_is_optional(plan, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    count = lambda: process("count", env=os.environ | {"XDG_CACHE_HOME": str(home)})  # noqa: E731
    expected = count().stdout
    (tables,) = (home / "planctl").glob("*document*")
    whole = tables.read_bytes()
    tables.write_bytes(whole[:-20])
    assert (count().stdout, len(tables.read_bytes()) > len(whole) / 2) == (expected, True)
    tables.unlink()
    tables.parent.chmod(0o777)
    assert (count().stdout, tables.exists()) == (expected, False)


def test_a_dry_run_diff_applies(plan, project):
    plan.write_text(numbered_plan(300).rstrip())
    with planctl.edit(".devloop/plan.md", dry_run=True, now=NOW) as editor:
        editor.mark(["1.100", "1.200"], "completed")
    subprocess.run(["git", "apply", "-p0"], input=editor.diff().encode(), check=True)
    assert plan.read_text() == editor.text


def test_writers_that_open_two_folders_in_opposite_orders_both_finish(project):
    paths, both_hold_one = [project / name / "plan.md" for name in "ab"], threading.Barrier(2)
    for path in paths:
        path.parent.mkdir()

    def write(order):
        with transaction(lock_timeout=20) as files:
            files.open(order[0])
            both_hold_one.wait()
            files.write(files.open(order[1]), order[0].parent.name)

    in_parallel(write, [paths, paths[::-1]])
    assert [path.read_text() for path in paths] == ["b", "a"]


def test_only_a_transaction_writes_a_users_file():
    writes = r"atomic\.(replace|remove)\(|\.(write_bytes|write_text|unlink|touch)\("
    writes += r"|os\.(replace|rename|remove)\(|shutil\.(copy|move)"
    sources = [path for name in ("src", "grammars", "parsers", "writers") for path in (ROOT / name).rglob("*.py")]
    assert {f"{path.parent.name}/{path.name}" for path in sources if re.search(writes, read(path))} == {
        "storage/transaction.py",
        "storage/atomic.py",
        "storage/undo_log.py",  # the record for undo, in git's folder or the cache
        "grammars/__init__.py",  # the cache of parser tables
        "project/saved_choice.py",  # which plan was finished last, in git's folder or the cache
        "checks/trust.py",  # the trusted checks, in git's folder or the cache
        "guard/record.py",  # how the plans stood as a session began, outside the work tree
        "install/receipts.py",  # what an installation wrote, outside the work tree
        "runner/record.py",  # a run's state, in git's folder
        "runner/checkout.py",  # git's own files, and work that is already saved on a branch
        "runner/committing.py",  # git's MERGE_HEAD
        "runner/worktrees.py",  # a merged plan, in a worker's worktree
        "merge/lines.py",  # temporary files for git merge-file
        "merge/fallback.py",  # git's own temporary copy
    }
