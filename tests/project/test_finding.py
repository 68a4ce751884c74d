"""Which plan a command works on, and by whose rules."""

import re

import pytest
from support import ROOT, git, read

import planctl
from planctl.dialects import every_dialect, is_archived


def write(project, path, text="- [ ] 1.1 Mix\n"):
    (project / path).parent.mkdir(parents=True, exist_ok=True)
    (project / path).write_text(text)
    return project / path


@pytest.mark.parametrize("is_in_a_repository", [False, True])
def test_a_sandboxs_stand_in_for_git_is_no_repository(cli, project, monkeypatch, is_in_a_repository):
    plan = write(project, "TODO.md" if is_in_a_repository else "shed/TODO.md")
    if is_in_a_repository:
        git("init")
    (stand_in := project / "shed/.git").mkdir(0o555, parents=True)
    monkeypatch.chdir(stand_in.parent)
    assert len(cli("plans --json").json) == 1
    cli("done Mix --no-log")
    assert read(plan) == "- [x] 1.1 Mix\n" and not any(stand_in.iterdir())


def test_the_path_gives_the_dialect_unless_one_is_named(cli, project, monkeypatch):
    path = write(project, "openspec/changes/rye/tasks.md", "# Tasks\n- [ ] 1.1 Mix\n")
    monkeypatch.chdir(path.parent)
    assert [cli("status tasks.md --json").json[key] for key in ("dialect", "name")] == ["openspec", "rye"]
    assert cli("status tasks.md --json --dialect devloop").json["dialect"] == "devloop"
    assert cli("status -f - --json --dialect OpenSpec", stdin=b"- [ ] a").json["dialect"] == "openspec"
    assert "openspec archive" in cli("archive -f tasks.md --force", code=2).err
    with planctl.edit(path, dialect="devloop") as editor:
        editor.set_status("1.1", "skipped")
    assert planctl.load(path, dialect="devloop").complete


def test_a_wrong_dialect_gets_the_choices(cli, plan):
    assert 'no dialect "open-spec"; use devloop' in cli("done 2.2 --dialect open-spec", code=2).err


@pytest.fixture
def repository(project):
    git("init", "-q", "-b", "main")
    return project


def test_settings_give_a_dialect_by_glob(cli, repository, monkeypatch):
    write(repository, "planctl.toml", '\ufeff[plans]\r\n"work/**/todo.md" = "kiro"\r\n"./PLAN.md" = "ralph"\r\n')
    monkeypatch.chdir(write(repository, "work/a/b/todo.md", "- [-] 1. Mix\n").parent)
    assert [cli("status todo.md --json").json[key] for key in ("dialect", "name", "complete")] == ["kiro", "b", False]
    assert cli("status todo.md --json --dialect devloop").json["complete"]
    assert planctl.load(write(repository, "PLAN.md")).dialect == "ralph"


def test_settings_make_writes_strict_and_keep_fields_in_step(cli, repository):
    path = write(repository, "PLAN.md", "**Status**: Draft\n\n- [ ] 1.1 Mix\n- [ ] 1.2 Bake [depends:1.1]\n")
    write(repository, "planctl.toml", "strict = true\nsync = true\n")
    assert cli("done 1.2 --json", code=1).json["error"] == "doubtful"
    with pytest.raises(planctl.PlanError, match="strict"), planctl.edit() as editor:
        editor.mark("1.2", "completed")
    cli("claim --owner ann")
    assert planctl.load(path).fields["Status"] == "In Progress"
    cli("done 1.1 1.2")
    assert planctl.load(path).fields["Status"] == "Complete"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sync = true\nstrcit = true", ':2: error: there is no setting "strcit"; did you mean "strict"?'),
        ('strict = "yes"', '"strict" must be true or false'),
        ("\nplan = docs", ":2: error: not valid TOML"),
        ('plan = "../other.md"', "inside it"),
        ('[plans]\n"/etc/*.md" = "kiro"', "inside it"),
        ('[plans]\n"a.md" = "kero"', ':2: error: there is no dialect "kero"; use devloop, '),
        ("[plans]\nstrict = true", "other keys go above [plans]"),
    ],
)
def test_bad_settings_are_named(cli, plan, text, message):
    write(plan.parent.parent, "planctl.toml", text)
    assert message in cli("count", code=2).err


PATHS = {
    ".agent-os/specs/rye/tasks.md": "agent-os",
    ".agent/RYE_PLAN.md": "execplan",
    ".agent/execplans/archive/old.md": "execplan",
    ".agent/plans/2026/rye.md": "execplan",
    ".agent/plans/rye.md": "execplan",
    ".cursor/plans/2026/rye.plan.md": "cursor",
    ".cursor/plans/rye.plan.md": "cursor",
    ".kiro/specs/_archived/old/tasks.md": "kiro",
    ".kiro/specs/rye/tasks.md": "kiro",
    ".planning/ROADMAP.md": "gsd-roadmap",
    ".ralph/@fix_plan.md": "ralph",
    ".spec-workflow/archive/specs/old/tasks.md": "spec-workflow",
    ".spec-workflow/specs/rye/tasks.md": "spec-workflow",
    "Rye-ExecPlan.md": "execplan",
    "TODO.md": "markdown",
    "_bmad-output/implementation-artifacts/1-2-rye.md": "bmad",
    "_bmad-output/implementation-artifacts/more/1-3-rye.md": "bmad",
    "agent-os/specs/rye/tasks.md": "agent-os",
    "apps/shop é/task_plan.md": "planning-with-files",
    "conductor/archive/old/plan.md": "conductor",
    "conductor/tracks/rye/plan.md": "conductor",
    "docs/plans/PLAN.md": "devloop",
    "docs/plans/a/b.md": "headings",
    "docs/plans/completed/2026/old.md": "headings",
    "docs/plans/rye-execplan.md": "headings",
    "docs/sprint_plan.md": "markdown",
    "docs/superpowers/plans/rye.md": "headings",
    "openspec/changes/archive/old/tasks.md": "openspec",
    "openspec/changes/rye/tasks.md": "openspec",
    "specs/001-rye/tasks.md": "speckit",
    "tasks/tasks-prd-rye.md": "ai-dev-tasks",
    "work/backlog/rye.md": "markdown",
}
OTHERS = ["specs/001-rye/plan.md", "README.md", "docs/guide.md", ".claude/commands/todo.md"]


def listed(cli, line=""):
    return {row["path"]: row for row in cli(f"plans --json {line}").json}


def test_every_dialect_is_found_by_its_path(cli, repository, monkeypatch):
    for path in (*PATHS, *OTHERS):
        write(repository, path)
    monkeypatch.chdir("specs")
    assert {path: row["dialect"] for path, row in listed(cli, "--all").items()} == PATHS
    assert list(listed(cli)) == [path for path in PATHS if "old" not in path]
    assert {planctl.load(found.path).dialect for found in planctl.find_plans()} == {d.name for d in every_dialect()}


def test_what_git_ignores_is_skipped_unless_it_is_a_dialects_own_place(cli, repository):
    write(repository, ".gitignore", ".kiro/\nnode_modules/\ntask_plan.md\n")
    for path in (".kiro/specs/a/tasks.md", "node_modules/x/specs/a/tasks.md", "task_plan.md", "x/task_plan.md"):
        write(repository, path)
    write(repository, "specs/gone/tasks.md")
    git("add", "specs")
    (repository / "specs/gone/tasks.md").unlink()
    assert list(listed(cli)) == [".kiro/specs/a/tasks.md", "task_plan.md"]


def test_a_row_has_its_name_counts_and_next_task_or_its_error(cli, repository):
    write(
        repository, ".kiro/specs/rye/tasks.md", "# Implementation Plan\n- [x] 1. Mix\n- [ ] 2. Bake\n- [ ]* 3. Glaze\n"
    )
    write(repository, "docs/plans/buns.md", "# Sticky buns\n- [x] Roll\n")
    write(repository, "work/a/todo.txt", "\0")
    write(repository, "planctl.toml", '[plans]\n"work/*/todo.txt" = "kiro"')
    rye, buns, broken = listed(cli).values()
    assert (rye["name"], rye["counts"]["optional"], rye["next"]["id"], rye["complete"]) == ("rye", 1, "2", False)
    assert (buns["name"], buns["next"], buns["complete"]) == ("Sticky buns", None, True)
    assert (broken["error"], broken["dialect"], broken["counts"]) == ("binary", "kiro", None)
    assert cli("plans").out.splitlines()[1].split() == [".kiro/specs/rye/tasks.md", "kiro", "1/3", "rye", "2:", "Bake"]


def test_the_order_in_which_the_plan_is_chosen(cli, repository, monkeypatch):
    def expect(path):
        assert cli("status --json").json["path"] == path
        assert [name for name, row in listed(cli).items() if row["active"]] == [path]

    write(repository, "specs/001-a/tasks.md", "- [x] T001 Mix\n")
    write(repository, "specs/archive/000-z/tasks.md")
    expect("specs/001-a/tasks.md")
    write(repository, "docs/plans/README.md", "Plans go here.\n")
    expect("specs/001-a/tasks.md")
    write(repository, "specs/002-b/tasks.md")
    expect("specs/002-b/tasks.md")
    write(repository, "specs/003-c/tasks.md")
    assert cli("next --json", code=2).json["plans"] == ["specs/002-b/tasks.md", "specs/003-c/tasks.md"]
    for branch, folder in (("001-a", "001-a"), ("ann/003-other-words", "003-c")):
        git("checkout", "-qb", branch)
        expect(f"specs/{folder}/tasks.md")
    write(repository, ".specify/feature.json", '{"feature_directory": "specs/002-b"}')
    expect("specs/002-b/tasks.md")
    write(repository, "docs/PLAN.md")
    expect("docs/PLAN.md")
    write(repository, "planctl.toml", f'plan = "{write(repository, "roadmap.md").name}"')
    expect("roadmap.md")
    cli("use 001-a")
    expect("specs/001-a/tasks.md")
    monkeypatch.setenv("PLANCTL_FILE", "specs/003-c/tasks.md")
    expect("specs/003-c/tasks.md")
    assert cli("status --json --plan 002-b").json["path"] == "specs/002-b/tasks.md"
    monkeypatch.delenv("PLANCTL_FILE")
    cli("use --clear")
    expect("roadmap.md")


def test_a_plan_is_selected_by_name_folder_or_path(cli, repository, monkeypatch):
    write(repository, ".kiro/specs/rye/tasks.md")
    write(repository, ".kiro/specs/archive/old/tasks.md")
    write(repository, "specs/buns/tasks.md", "# Sticky Buns\n- [ ] T001 Roll\n")
    monkeypatch.chdir("specs")
    for name in ("sticky buns", "buns", "buns/tasks.md", "specs/buns/", "specs/buns/tasks.md"):
        assert cli("next --json --plan", name).json["id"] == "T001"
    assert cli("done 1.1 --plan old --json").json["changed"]
    assert "matches 2 plans" in cli("count --plan specs", code=2).err
    assert ":\n  .kiro/specs/rye/tasks.md\n  specs/buns/tasks.md\n" in cli("count --plan scone", code=2).err


def test_a_choice_is_the_worktrees_own_and_is_never_passed_over(cli, repository, monkeypatch):
    for name in "ab":
        write(repository, f"specs/{name}/tasks.md")
    git("add", ".")
    git("commit", "-qm", "Plans")
    git("worktree", "add", "-qb", "other", ".git/other tree")
    cli("use a")
    monkeypatch.chdir(".git/other tree")
    assert cli("count --json", code=2).json["error"] == "several_plans"
    cli("use specs/b/tasks.md")
    assert not git("status", "--porcelain").stdout and planctl.load().name == "b"
    git("rm", "-rq", "specs/b")
    assert "use --clear" in cli("done 1.1", code=2).err


def test_init_starts_a_plan_beside_other_dialects(cli, repository):
    write(repository, ".kiro/specs/rye/tasks.md")
    assert cli("init Buns --json").json["path"] == ".devloop/plan.md"
    cli("init Spelt -f .kiro/specs/spelt/tasks.md")
    cli("add Mix --plan spelt")
    assert (repository / ".kiro/specs/spelt/tasks.md").read_text() == "# Spelt\n\n## Tasks\n\n- [ ] 1. Mix\n"


def test_lint_all_takes_every_plan_by_its_own_rules(cli, repository):
    write(repository, ".kiro/specs/a/tasks.md", "- [ ]* 1. Mix\n-[ ] 2. Bake\n")
    assert [(f["file"], f["line"]) for f in cli("lint --all --json").json] == [(".kiro/specs/a/tasks.md", 2)]
    write(repository, "PLAN.md", "- [ ] 1.1 Mix [depends:9.9]\n")
    assert cli("lint --all --fix", code=1).out.startswith("PLAN.md:1:1: missing-dependency")
    assert read(repository / ".kiro/specs/a/tasks.md") == "- [ ]* 1. Mix\n- [ ] 2. Bake\n"


def test_the_pre_commit_hook_takes_every_dialects_plans():
    from ruamel.yaml import YAML

    pattern = re.compile(YAML().load(ROOT / ".pre-commit-hooks.yaml")[0]["files"])
    paths = [path.replace("*", "rye") for dialect in every_dialect() for path in dialect.paths]
    assert [path for path in (*paths, *PATHS) if not pattern.search(path) and not is_archived(path)] == []
    assert list(filter(pattern.search, OTHERS)) == []


def test_git_merges_each_dialect_by_its_own_rules(cli, repository):
    kiro = write(repository, "work/a b/todo.md", "- [ ] 1. Mix\n- [ ]* 2. Bake\n")
    phased = write(repository, "task_plan.md", "### Phase 1: A\n- [ ] Mix\n- [ ] Bake\n- **Status:** pending\n")
    write(repository, "planctl.toml", '[plans]\n"work/*/todo.md" = "kiro"')
    cli("install merge-driver")
    live = [path for path in PATHS if "old" not in path]
    assert git("check-attr", "merge", *live).stdout.count(": planctl") == len(live)
    git("add", ".")
    git("commit", "-qm", "Plans")
    for branch, task, line in (("a", "Mix", "block 1 --note wet"), ("b", "Bake", "start 2")):
        git("checkout", "-qb", branch, "main")
        cli(line, "-f", kiro)
        cli("done", task, "-f", phased)
        git("commit", "-qam", branch)
    git("merge", "a", "-m", "Both")
    assert read(kiro) == "- [ ] 1. Mix\n  - _Blocked: wet_\n- [-]* 2. Bake\n"
    assert read(phased) == "### Phase 1: A\n- [x] Mix\n- [x] Bake\n- **Status:** complete\n"


def test_a_handoff_among_several_plans(cli, repository):
    rye = write(
        repository, ".kiro/specs/rye/tasks.md", text := "# Tasks\n- [ ] 1. Dough\n- [ ] 1.1 Mix\n- [ ]* 2. Glaze\n"
    )
    write(repository, "specs/buns/tasks.md", "- [ ] T001 Roll\n")
    assert "2 plans are unfinished" in cli("hook session-start").out
    assert "/devloop" not in cli("fresh --plan rye").out and read(rye) == text
    assert cli("fresh --plan rye --json", code=1).json["error"] == "exists"
    resumed = cli("resume --json").json
    assert (resumed["state"]["plan"], resumed["state"]["next_pending"], resumed["stale"]) == (
        "rye",
        "Task 1.1: Mix",
        False,
    )
    cli("use rye")
    assert "Next task: Task 1.1: Mix" in cli("hook session-start").out
    assert '<span class="tag">optional</span>' in cli("report").out


def test_on_a_terminal_plans_is_a_table_with_bars(repository):
    from terminal import run_on_terminal

    write(repository, "specs/rye/tasks.md", "# [bold]Rye\n- [x] T001 Mix\n- [ ] T002 Bake\n")
    code, screen = run_on_terminal(["plans"], NO_COLOR="1")
    assert code == 0 and all(part in screen for part in ("[bold]Rye", "█████░░░░░", "1/2", "T002: Bake", "speckit"))


def test_a_feature_with_no_plan_yet_does_not_stand_for_another(cli, repository):
    write(repository, "specs/001-a/tasks.md", "# Tasks: Login\n- [ ] 1. Mix\n")
    write(repository, "specs/002-b/spec.md")
    write(repository, ".specify/feature.json", '{"feature_directory": "specs/002-b"}')
    assert "has no plan yet" in cli("done 1", code=2).err
    assert "--dialect" in cli("plans").err and cli("done 1 --plan login --json").json["changed"]


def test_each_feature_gets_its_own_archive_back(cli, repository):
    plans = [write(repository, f".kiro/specs/{name}/tasks.md", f"- [x] 1. {name}\n") for name in "ab"]
    for path in plans:
        cli("archive -f", path)
        assert not path.exists()
    cli("archive restore -f", plans[0])
    assert read(plans[0]) == "- [x] 1. a\n"
