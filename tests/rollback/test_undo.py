"""`undo` takes back one write, and leaves what others did since."""

import json
import os
import shutil
import stat
from itertools import count

import pytest
from support import NOW, files_under, git, in_parallel, numbered_plan, process, read

import planctl
from planctl.storage import atomic, undo_log

GARDEN = """# Devloop Plan: Garden

**Updated**: 2026-01-01 08:00

## Phase 1: Beds

- [ ] Task 1.1: Dig the bed
- [ ] Task 1.2: Sow the beans
- [ ] Task 1.4: Water daily

## Phase 2: Shed

- [ ] Task 2.1: Paint the door
"""
LOG = "\n## Progress Log\n\n- 2026-01-01 08:00: Plan created\n"


def work_tree(folder):
    return {name: data for name, data in files_under(folder).items() if not name.startswith(".git")}


@pytest.fixture
def garden(plan):
    plan.write_text(GARDEN + LOG)
    return plan


@pytest.fixture
def repo(garden):
    git("init", "-qb", "main")
    git("add", ".")
    git("commit", "-qm", "Plan")
    return garden


def test_sixty_writes_are_taken_back_in_turn(cli, repo):
    versions = []
    for number in range(60):
        versions.append(read(repo))
        cli("log", f"Entry {number}")
    assert git("status", "--porcelain", "--ignored").stdout == " M .devloop/plan.md\n"
    assert [write["command"] for write in cli("undo --list --json").json[:2]] == ["log Entry 59", "log Entry 58"]
    while versions:
        cli("undo")
        assert read(repo) == versions.pop()
    assert cli("undo --json", code=1).json["error"] == "nothing_to_undo"
    assert cli("undo --list --json").json == []


def test_what_is_shown(cli, repo):
    cli("done 1.1 --owner ann")
    write = {"time": "2026-03-04T10:30:00Z", "command": "done 1.1", "owner": "ann", "branch": "main"}
    assert cli("undo --list").out == "2026-03-04 10:30:00  main  ann  done 1.1  .devloop/plan.md\n"
    assert "+- [ ] Task 1.1" in cli("undo --dry-run").out
    cli("undo --if-revision 0", code=3)
    assert cli("undo --json").json == {
        "changed": True,
        "revision": cli("status --json").json["revision"],
        "undone": write | {"files": [".devloop/plan.md"]},
    }


@pytest.mark.parametrize("line", ["done 1.1 --dry-run", "reopen 1.1", "use --clear", "install instructions", "done 9"])
def test_only_a_write_of_a_plan_is_recorded(cli, repo, line):
    cli(line, code=None)
    assert cli("undo --list --json").json == []


@pytest.mark.parametrize("minute", ["30", "45"])
@pytest.mark.parametrize("log", [LOG, ""])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("done 1.1", "done 1.2"),
        ("done 1.2 --note deep", "block 1.1 --note frost"),
        ("claim", "claim 1.2"),
        ("claim 1.1", "edit 1.2 --detail 'Two rows'"),
        ("remove 1.2", "edit 1.1 --detail 'Two spades deep'"),
        ("remove 1.2", "done 1.1 1.4"),
        ("remove 1.2 --no-log", "move 1.1 --phase 2"),
        ("edit 1.4 --detail 'At dusk'", "add Weed --phase 1"),
        ("edit 1.4 --title Hose", "edit 1.4 --detail 'At dusk'"),
        ("done 1.1", "move 1.2 --phase 2"),
        ("phase remove 2 --force", "add Weed --phase 1"),
        ("archive --phase 2 --force", "done 1.4 --note wet"),
    ],
)
def test_another_owners_later_write_stays(cli, plan, project, monkeypatch, first, second, log, minute):
    def run(owner, line, *words):
        monkeypatch.setenv("PLANCTL_OWNER", owner)
        cli(line, *words)

    plan.write_text(GARDEN + log)
    later = ("--now", f"2026-03-04T10:{minute}")
    run("bob", second, *later)
    alone = files_under(project)
    run("bob", "undo")
    run("ann", first)
    run("bob", second, *later)
    run("ann", "undo")
    assert files_under(project) == alone
    run("", "undo --owner bob")
    assert files_under(project) == {".devloop/plan.md": (GARDEN + log).encode()}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("done 1.1", "block 1.1"),
        ("done 1.1", "reopen 1.1"),
        ("block 1.1 --note frost", "block 1.1 --note flood"),
        ("done 1.1", "remove 1.1"),
        ("claim 1.1", "claim 1.1 --force"),
        ("add Weed", "done 2.2"),
        ("add Weed", "edit 2.2 --detail 'By hand'"),
        ("add Weed", "add Hoe --parent 2.2"),
        ("add Weed", "edit 1.1 --depends 2.2"),
        ("phase add Pond", "add Fill"),
        ("renumber", "edit 2.1 --depends 1.3"),
        ("remove 1.4 --no-log", "add 'Task 1.4: Weed' --phase 1"),
        ("remove 2.1", "phase remove 2"),
        ("move 1.1 --after 1.4", "edit 1.1 --detail Deep"),
        ("archive --force", "init Pond"),
    ],
)
def test_a_clash_writes_nothing(cli, garden, project, monkeypatch, first, second):
    for owner, line in (("ann", first), ("bob", second)):
        monkeypatch.setenv("PLANCTL_OWNER", owner)
        cli(line)
    files = files_under(project)
    assert cli("undo --owner ann --json", code=1).json["error"] == "clash"
    assert files_under(project) == files
    cli("undo --owner bob")
    cli("undo --owner ann")
    assert files_under(project) == {".devloop/plan.md": (GARDEN + LOG).encode()}


def test_edits_by_hand_stay_with_their_line_ends(cli, garden):
    def by_hand(text):
        return text.replace("Sow the", "Sow all the").replace("\n", "\r\n").removesuffix("\r\n").encode("utf-16")

    cli("apply -", stdin=b'[{"op": "done", "tasks": "1.1"}, {"op": "remove", "task": "1.4"}]')
    garden.write_bytes(by_hand(read(garden)))
    cli("undo")
    assert garden.read_bytes() == by_hand(GARDEN + LOG)


def test_a_phases_status_is_true_of_what_stays(cli, project):
    path = project / "task_plan.md"
    path.write_text("# Task Plan\n\n## Phases\n\n### Phase 1: Beds\n- [ ] Dig\n- [ ] Sow\n- **Status:** pending\n")
    cli("done Dig --owner ann")
    cli("done Sow --owner bob")
    cli("undo --owner ann")
    assert read(path).endswith("- [ ] Dig\n- [x] Sow\n- **Status:** in_progress\n")


def test_forget_gets_past_a_clash(cli, garden):
    cli("edit 2.1 --title Oil")
    cli("done 1.1 --no-log")
    garden.write_text(read(garden).replace("Dig the", "Fork the"))
    assert "--forget" in cli("undo", code=1).err
    cli("undo --forget")
    cli("undo")
    assert read(garden) == (GARDEN + LOG).replace("[ ] Task 1.1: Dig", "[x] Task 1.1: Fork")


def test_a_write_that_is_gone_already_does_not_cost_the_one_before(cli, garden):
    cli("done 1.1")
    text = read(garden)
    cli("done 1.2")
    garden.write_text(text)
    assert not cli("undo --json").json["changed"]
    assert read(garden) == text


def test_a_write_on_another_branch_is_refused(cli, repo):
    cli("done 1.1")
    git("checkout", "-qb", "topic")
    text = read(repo)
    assert cli("undo --json", code=1).json["error"] == "other_branch"
    assert read(repo) == text
    git("checkout", "-q", "main")
    git("commit", "-qam", "Dig")
    cli("undo")
    assert read(repo) == GARDEN + LOG


def test_each_worktree_has_its_own_record_which_moves_with_it(cli, repo, project, monkeypatch, tmp_path_factory):
    other = tmp_path_factory.mktemp("trees") / "other"
    git("worktree", "add", "-q", other)
    cli("done 1.1")
    monkeypatch.chdir(other)
    cli("undo", code=1)
    cli("done 1.2")
    copy = shutil.copytree(project, other.with_name("copy"))
    monkeypatch.chdir(copy / ".devloop")
    cli("undo")
    assert read(copy / ".devloop/plan.md") == GARDEN + LOG != read(repo)


def test_library_writes_count_wherever_they_are_made_from(cli, garden, project, monkeypatch):
    neighbour = project.with_name(f"{project.name}-next") / "PLAN.md"
    neighbour.parent.mkdir()
    neighbour.write_text(GARDEN)
    monkeypatch.chdir(project.parent)
    planctl.claim("ann", path=garden, now=NOW)
    for path in (garden, neighbour):
        with planctl.edit(path) as editor:
            editor.add_task("Weed")
    assert [write.owner for write in planctl.list_writes(garden)] == [None, "ann"]
    monkeypatch.chdir(project)
    assert planctl.undo(owner="ann").changed
    cli("undo")
    assert read(garden) == GARDEN + LOG and "Weed" in read(neighbour)


def test_a_removed_file_gets_its_mode_or_link_back(cli, project):
    for name in ("001-a", "002-b"):
        (project / "specs" / name).mkdir(parents=True)
    (plain := project / "specs/001-a/tasks.md").write_text("- [x] T001 Dig\n")
    plain.chmod(0o640)
    (link := project / "specs/002-b/tasks.md").symlink_to(plain)
    cli("archive -f", link)
    cli("archive -f", plain)
    cli("undo")
    cli("undo")
    assert (stat.S_IMODE(plain.stat().st_mode), os.readlink(link)) == (0o640, str(plain))
    assert not list(project.rglob("archive"))


def test_a_write_that_cannot_be_recorded_succeeds_with_a_warning(cli, repo, project, monkeypatch):
    (project / ".git/planctl-undo").touch()
    assert not cli("done 1.1").err  # the cache has it
    cli("undo")
    monkeypatch.setenv("XDG_CACHE_HOME", str(project / ".git/HEAD"))
    assert "cannot take this write back" in cli("done 1.1").err
    with pytest.warns(RuntimeWarning, match="cannot take this write back"), planctl.edit() as editor:
        editor.mark("1.2", "completed")
    assert planctl.load().counts.completed == 2


@pytest.mark.parametrize("size", [0, -10])
def test_a_damaged_record_is_not_passed_over(cli, repo, project, size):
    cli("done 1.1")
    cli("done 1.2")
    record = max((project / ".git/planctl-undo").iterdir())
    record.write_bytes(record.read_bytes()[:size])
    assert "damaged" in cli("undo", code=1).err
    assert planctl.load().counts.completed == 2
    cli("undo --forget")
    cli("undo")
    assert [task.id for task in planctl.load().find(status="completed")] == ["1.2"]


@pytest.mark.parametrize(("limit", "value", "kept"), [("MOST_WRITES", 8, 8), ("MOST_BYTES", 1, 6)])
def test_the_record_is_bounded(cli, repo, project, monkeypatch, limit, value, kept):
    monkeypatch.setattr(undo_log, "FEWEST_WRITES", 5)
    monkeypatch.setattr(undo_log, limit, value)
    for number in range(12):
        cli("log", number)
    assert len(os.listdir(project / ".git/planctl-undo")) == kept
    assert [write.command for write in planctl.list_writes()] == [f"log {11 - back}" for back in range(kept)]


@pytest.mark.parametrize("survivors", [0, 1])
@pytest.mark.parametrize("crashing", ["archive --force", "undo"])
def test_a_crash_in_a_write_or_in_undo(cli, repo, project, monkeypatch, crashing, survivors):
    cli("done 1.1")
    files, calls = work_tree(project), count()
    if crashing == "undo":
        cli("archive --force")

    def failing(real):
        def write(*arguments):
            if next(calls) == survivors:
                raise KeyboardInterrupt
            real(*arguments)

        return write

    with monkeypatch.context() as patch:
        patch.setattr(atomic, "replace", failing(atomic.replace))
        patch.setattr(atomic, "remove", failing(atomic.remove))
        cli(crashing, code=130)
    assert any(b"Paint the door" in data for data in work_tree(project).values())
    if survivors or crashing == "undo":
        cli("undo")
    assert work_tree(project) == files
    cli("undo")
    assert read(repo) == GARDEN + LOG


def test_parallel_writers_each_take_back_their_own(repo):
    repo.write_text(numbered_plan(6))

    def work(number):
        assert process("done", f"1.{number}", "--owner", f"agent-{number}").returncode == 0
        return process("undo", "--owner", f"agent-{number}").returncode if number % 2 else 0

    assert in_parallel(work, range(1, 7)) == [0] * 6
    assert [task.id for task in planctl.load().find(status="completed")] == ["1.2", "1.4", "1.6"]
    in_parallel(lambda _: planctl.undo(), range(3))
    assert (planctl.load().counts.completed, planctl.load().log) == (0, ())


def test_a_later_change_to_a_state_file_stays(cli, project):
    cli("proto init shop")
    cli("proto set shop notes.a one --now 2026-03-04T11:00")
    (path,) = project.rglob("*.json")
    path.write_text(read(path).replace('"shop"', '"store"', 1))
    cli("undo")
    assert "store" in read(path) and "notes" not in json.loads(read(path))


def test_an_idle_projects_record_leaves_the_cache(cli, garden, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache := tmp_path_factory.mktemp("cache")))
    for name in ("idle", "recent"):
        (cache / f"planctl/{name}.undo").mkdir(mode=0o700, parents=True)
        (cache / f"planctl/{name}.undo/record").touch()
    os.utime(cache / "planctl/idle.undo", (0, 0))
    cli("done 1.1")
    assert [path.parent.name for path in cache.rglob("record")] == ["recent.undo"]


def test_a_report_is_no_write_to_take_back(cli, plan):
    before = read(plan)
    cli("done 2.2")
    cli("report -o plan.html")
    cli("undo")
    assert (read(plan), os.path.exists("plan.html")) == (before, True)
