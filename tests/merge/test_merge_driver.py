"""The merge driver, as real git runs it."""

import shlex
import sys
from pathlib import Path

import pytest
from support import PLANCTL, git, numbered_plan

import planctl

PLAN = Path("PLAN.md")


@pytest.fixture
def repository(cli):
    git("init", "-b", "a")
    cli("install merge-driver")


def commit(text):
    PLAN.write_bytes(text if isinstance(text, bytes) else text.encode())
    git("add", ".")
    git("commit", "-m", "Edit")


def branches(base, ours, theirs):
    """Leaves branch a checked out, with branch b to merge."""
    commit(base)
    git("checkout", "-b", "b")
    commit(theirs)
    git("checkout", "a")
    commit(ours)


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
def test_conflicts_are_shown_as_git_shows_them(repository, style):
    versions = {"ours": "a\nsame\nmine\nz\n", "base": "a\nold\nz\n", "theirs": "a\nsame\nyours\nz\n"}
    branches(versions["base"], versions["ours"], versions["theirs"])
    for name, text in versions.items():
        Path(name).write_text(text)
    expected = git("-c", f"merge.conflictStyle={style}", "merge-file", "--stdout", *versions, check=False).stdout
    assert git("-c", f"merge.conflictStyle={style}", "merge", "b", check=False).returncode == 1
    assert PLAN.read_text() == expected == planctl.merge_text(**versions, conflict_style=style).text
    assert ("||||||| base\nold\n" in expected) == (style != "merge")


@pytest.mark.parametrize("ours", ["- [!] 1.1 Mop\n", "- [ ] 1.1 Bake\n", ""])
def test_a_tasks_conflict_shows_its_base(ours):
    merged = planctl.merge_text("- [ ] 1.1 Mop\n", ours, "- [x] 1.1 Mop up\n", conflict_style="diff3")
    assert (
        merged.text == f"<<<<<<< ours\n{ours}||||||| base\n- [ ] 1.1 Mop\n=======\n- [x] 1.1 Mop up\n>>>>>>> theirs\n"
    )


@pytest.mark.parametrize(
    "versions",
    [
        ("# A\n\nx\n\n## B\n", "# A\n\nx\n\n## B\n\n## C\n", "# A\n\nx\n\n## B\n\n## D\n"),
        ("**A**: 1\n**B**: 1\n", "**A**: 2\n**B**: 1\n", "**A**: 1\n**B**: 2\n"),
        ("a\nb\nc\n", "a\r\nb\r\nc\r\n", "a\nb\nd\n"),
        ("a\nb\nc", "z\nb\nc", "a\nb\nd"),
    ],
)
def test_a_file_that_is_no_plan_gets_the_merge_of_git(cli, versions):
    for name, text in zip(("base", "ours", "theirs"), versions, strict=True):
        Path(name).write_bytes(text.encode())
    Path("gits").write_bytes(Path("ours").read_bytes())
    conflicts = git("merge-file", "-Lours", "-Lbase", "-Ltheirs", "gits", "base", "theirs", check=False).returncode
    cli("merge base ours theirs --path planning.md", code=int(bool(conflicts)))
    assert Path("ours").read_bytes() == Path("gits").read_bytes()


def test_an_unknown_style_is_refused():
    with pytest.raises(planctl.PlanError, match="conflict style"):
        planctl.merge_text("a", "b", "c", conflict_style="diff4")


def criss_cross(base, ours, theirs):
    """Each branch merges the other's commit and keeps its own text; then a merges b."""
    branches(base, ours, theirs)
    for branch, other, text in (("a", "b", ours), ("b", "a^", theirs)):
        git("checkout", branch)
        git("merge", "--no-commit", other, check=False)
        commit(text)
    git("checkout", "a")
    return git("merge", "--no-edit", "b", check=False)


@pytest.mark.parametrize("recursive", ["planctl-base", "planctl", "text"])
@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_criss_cross_merge_keeps_both_wordings(repository, recursive, style):
    git("config", "merge.planctl.recursive", recursive)
    git("config", "merge.conflictStyle", style)
    plan = "- [ ] Task 1.1: Bake\n- [ ] Task 1.2: {}\n".format
    assert criss_cross(plan("Mop"), plan("Mop hall"), plan("Mop stairs")).returncode == 1
    assert PLAN.read_text().startswith("- [ ] Task 1.1: Bake\n<<<<<<< ours\n- [ ] Task 1.2: Mop hall\n")
    assert PLAN.read_text().endswith("=======\n- [ ] Task 1.2: Mop stairs\n>>>>>>> theirs\n")


def test_a_criss_cross_merge_keeps_a_task_that_each_side_moved(repository):
    plan = "## A\n{}- [ ] 1.1 a\n- [ ] 1.2 b\n## B\n{}- [ ] 1.3 c\n## C\n- [ ] 1.4 d\n{}".format
    mop = "- [ ] 1.5 Mop\n"
    git("config", "merge.planctl.recursive", "text")  # which puts it in the base twice
    assert criss_cross(plan("", mop, ""), plan(mop, "", ""), plan("", "", mop)).returncode == 1
    assert mop in PLAN.read_text()


@pytest.mark.parametrize("name", ["PLAN.md", "WORK.md"])
def test_branches_that_often_merge_each_other_do_not_conflict(cli, repository, name):
    cli("work init")
    commit(numbered_plan(4))
    git("branch", "b")
    for number, branch in enumerate("abab", 1):
        git("checkout", branch)
        line = f"done 1.{number}" if name == "PLAN.md" else f"work log Step{number} --type EXEC"
        cli(f"{line} --now 2026-03-04T1{number}:00")
        git("commit", "-am", "Work")
        if number == 2:
            git("merge", "--no-edit", "a")
            git("checkout", "a")
            git("merge", "--no-edit", "b^")
    notes = git("merge", "--no-edit", "a").stderr
    assert notes.count("is now") == (name == "WORK.md")  # and nothing of the ancestors' merge
    entries = planctl.load(name).log if name == "PLAN.md" else planctl.load_work(name).entries
    assert len(entries) == 4
    assert name == "PLAN.md" or len({entry.id for entry in entries}) == 4


def disputed(size, one, other):
    return f"{'<' * size} a\n{one}{'=' * size}\n{other}{'>' * size} b\n"


@pytest.mark.parametrize("size", [1, 3, 7, 9, 40])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("label", ["Task 1.2: ", ""])
def test_markers_of_any_size_in_the_base(size, newline, label):
    def merged(*texts):
        return planctl.merge_text(*(text.replace("\n", newline) for text in texts))

    hall, stairs, yard = (f"- [ ] {label}Mop {place}\n" for place in ("hall", "stairs", "yard"))
    for base in (disputed(size, hall, stairs), disputed(size, disputed(size + 2, yard, hall), stairs)):
        result = merged(base, hall, stairs)
        assert result.conflicts and "hall" in result.text and "stairs" in result.text
        assert merged(base, hall, "").conflicts
        # Where the two sides settled it alike, it is settled.
        assert merged(base, f"a\n{hall}", f"{hall}\nb\n")[:2] == (f"a\n{hall}\nb\n".replace("\n", newline), 0)


def test_markers_that_a_side_still_has_are_its_text():
    base = disputed(7, "a\n", "b\n") + "\n- [ ] Mop\n"
    assert planctl.merge_text(base, "a\n\n- [ ] Mop\n", base.replace("[ ]", "[x]"))[:2] == ("a\n\n- [x] Mop\n", 0)


def test_a_base_with_two_wordings_of_a_task_that_has_no_id():
    hall, stairs, bake = "- [ ] Mop hall\n", "- [ ] Mop stairs\n", "- [ ] Bake\n"
    merged = planctl.merge_text(hall + stairs, hall, stairs)
    assert merged.conflicts and hall in merged.text and stairs in merged.text
    assert planctl.merge_text(hall + bake, hall, bake)[:2] == ("", 0)


def test_a_merge_gives_no_id_to_two_tasks():
    plan = "- [ ] {} Mop\n- [ ] 1.2 Bake\n{}".format
    assert planctl.merge_text(plan("1.1", ""), plan("1.3", ""), plan("1.1", "- [ ] 1.3 Sell\n")).conflicts


BASE, OURS, THEIRS = "- [ ] Mop\n", "- [x] Mop\n", "- [!] Mop\n"
TOO_DEEP = "".join(f"{'  ' * depth}- [ ] a\n" for depth in range(150))


def as_conflict(ours, theirs, size=7):
    return f"{'<' * size} ours\n{ours}{'=' * size}\n{theirs}{'>' * size} theirs\n"


@pytest.mark.parametrize("theirs", [TOO_DEEP, "a\0b\n"], ids=["too deep", "binary"])
def test_a_failure_leaves_both_sides_with_an_earlier_installs_config(repository, theirs):
    git("config", "merge.planctl.driver", f"{shlex.join(PLANCTL)} merge %O %A %B --marker-size %L --path=%P")
    branches(BASE, OURS, theirs)
    done = git("merge", "b", check=False)
    assert (done.returncode, PLAN.read_text()) == (1, as_conflict(OURS, theirs))
    assert "both versions are kept" in done.stderr


@pytest.mark.parametrize("python", ["/no such/python", "/bin/false"])
def test_a_python_that_is_gone_or_broken_leaves_both_sides(repository, monkeypatch, python):
    monkeypatch.setattr(sys, "executable", python)
    planctl.install_merge_driver()
    Path(".git/info/attributes").write_text("PLAN.md conflict-marker-size=9\n")
    branches(BASE, OURS.rstrip(), THEIRS)
    assert git("merge", "b", check=False).returncode == 1
    assert PLAN.read_text() == as_conflict(OURS, THEIRS, 9)
    assert git("status", "--short").stdout == "UU PLAN.md\n"


def versions(*texts, encoding="utf-8"):
    for name, text in zip(("base", "ours", "theirs"), texts, strict=True):
        Path(name).write_text(text, encoding)
    return "base", "ours", "theirs"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_without_git_both_sides_are_left(cli, monkeypatch, encoding):
    monkeypatch.setenv("PATH", "")
    cli("merge", *versions("a\n", "é\n", "b\n", encoding=encoding), code=2)
    assert Path("ours").read_text(encoding) == as_conflict("é\n", "b\n")


def test_a_bug_leaves_both_sides(project, monkeypatch):
    monkeypatch.setattr("planctl.merge.driver.Assembly", None)
    with pytest.raises(TypeError):
        planctl.merge_files(*versions(BASE, OURS, THEIRS))
    assert Path("ours").read_text() == as_conflict(OURS, THEIRS)


def test_a_file_over_the_limit_leaves_both_sides(cli, monkeypatch):
    monkeypatch.setattr("planctl.storage.reading.MAX_FILE_BYTES", 5)
    cli("merge", *versions(BASE, OURS, THEIRS), code=2)
    assert Path("ours").read_text() == as_conflict(OURS, THEIRS)


@pytest.mark.parametrize("line", ["base ours theirs --dry-run", "base ours theirs --if-revision 0", "bsae ours theirs"])
def test_a_refused_merge_by_hand_changes_nothing(cli, line):
    versions(BASE, OURS, TOO_DEEP)
    assert cli(f"merge {line}", code=None).code > 1
    assert Path("ours").read_text() == OURS
