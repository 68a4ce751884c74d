"""Which files are plans, and that a secondary plan never takes a primary one's place."""

from pathlib import Path

import pytest
from support import git, read

import planctl
from planctl.project.recognition import plan_in

OPEN, DONE = "- [ ] 1.1 Mix\n", "- [x] 1.1 Mix\n"
TWINS = "- [ ] 1.1 Mix\n- [ ] 1.1 Bake\n"
TABLE = "| # | Task | Status |\n|---|---|---|\n| 1 | Mix | Pending |\n| 2 | Bake | Done |\n"
TODOS = "---\ntodos:\n  - id: mix\n    content: Mix\n    status: pending\n---\n"


def write(path, text=OPEN):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


@pytest.fixture
def repository(project):
    git("init", "-q", "-b", "main")
    return project


def listed(**options):
    return [row.path_from_root for row in planctl.find_plans(**options)]


def active(cli):
    return cli("status --json").json["path"]


PLANS = {
    **dict.fromkeys(["TODO.md", "TODOs.md", "ToDo.MD", "docs/RoadMap.md", "v2.backlog.md", "a/task7.md"], "markdown"),
    **dict.fromkeys(["SprintPlan.md", "TaskList.md", "Plans/rye.md", "my-tasks/rye.md", "开发plan.md"], "markdown"),
    **dict.fromkeys(["exec-plans/active/rye.md", "tasks/completed/rye.md", "src/agents/TODO.md"], "markdown"),
    **dict.fromkeys(["specs/001-rye/task.md", "EMAIL_TEMPLATE_PLAN.md", "MIGRATION-PLAN.md"], "markdown"),
    ".kiro/specs/skills/tasks.md": "kiro",
    ".kiro/specs/email-templates/tasks.md": "kiro",
    ".specify/specs/001-rye/tasks.md": "speckit",
    "docs/plans/2026-03-04-email-template.md": "headings",
    "docs/plans/rye-design.md": "headings",
    "tasks/tasks-0001-prd-rye.md": "ai-dev-tasks",
    "apps/shop/agent-os/specs/rye/tasks.md": "agent-os",
}
NOT_PLANS = [
    "README.md",
    "explanation.md",
    "PLANT.md",
    "planning.md",
    "multitask.md",
    "planète.md",
    "TODO.txt",
    "plans/deep/rye.md",
    ".claude/TODO.md",
    ".claude/plans/rye.md",
    ".claude/skills/files/task_plan.md",
    ".github/ISSUE_TEMPLATE/task.md",
    "_bmad/core/tasks/rye.md",
    ".specify/memory/plan.md",
    "skills/plan/SKILL.md",
    "commands/todo.md",
    ".opencode/command/plan.md",
    "vendor/lib/TODO.md",
    "vendor/lib/PLAN.md",
    "node_modules/a/specs/b/tasks.md",
    "tests/fixtures/plan.md",
    "templates/task_plan.md",
    "user-templates/tasks.md",
    "plan-template.md",
    "TODO.template.md",
    "docs/plans/_TEMPLATE.md",
    "docs/plans/templates/rye.md",
    "specs/000-template/tasks.md",
    "tasks/tasks-template.md",
    "specs/001-rye/plan.md",
    "specs/002-task-list/spec.md",
    "specs/001-rye/checklists/plan.md",
    ".kiro/specs/todo-app/design.md",
    ".planning/phases/01-rye/01-01-PLAN.md",
    ".planning/phases/01-tasks/01-01-SUMMARY.md",
    ".planning/milestones/v1-ROADMAP.md",
    "openspec/changes/add-tasks/proposal.md",
    "conductor/tracks/todo/spec.md",
    "tasks/prd-rye.md",
    ".agent/PLANS.md",
]


@pytest.mark.parametrize(("path", "dialect"), [*PLANS.items(), *((path, None) for path in NOT_PLANS)])
def test_a_path_and_a_text_say_whether_a_file_is_a_plan(path, dialect):
    plan = plan_in(path, OPEN)
    assert (plan and plan.dialect) == dialect


def test_the_listing_agrees_and_a_named_file_is_still_read(cli, repository):
    for path in (*PLANS, *NOT_PLANS):
        write(path)
    assert {row.path_from_root: row.dialect for row in planctl.find_plans(all=True)} == PLANS
    assert cli("count --json -f specs/001-rye/plan.md").json["total"] == 1
    assert cli("status --json -f TODO.md").json["dialect"] == "markdown"


@pytest.mark.parametrize(
    ("path", "text", "is_a_plan"),
    [
        ("TODO.md", "Nothing yet.\n", False),
        ("TODO.md", "## Acceptance Criteria\n- [ ] It rises\n", False),
        ("TODO.md", "```\n- [ ] Mix\n", True),
        ("docs/plans/README.md", "Plans go here.\n", False),
        ("docs/plans/rye-design.md", "## Success Criteria\n- [ ] It rises\n", False),
        ("docs/stories/epic-1-retro-2026.md", "## Actions\n- [ ] Talk\n", False),
        ("docs/stories/1.md", "## Acceptance Criteria\n- [ ] It rises\n", True),
        ("docs/plans/rye.md", "### Task 1: Mix\n", True),
        ("specs/rye/tasks.md", "", True),
        ("ROADMAP.md", TABLE, True),
        ("reviews/TASK-5-review.md", TABLE, False),
        ("docs/plans/add-code-review.md", "### Task 1: Mix\n", True),
        ("docs/plans/README.md", TABLE, False),
        (".cursor/plans/rye-design.md", TODOS, True),
        (".cursor/plans/rye.md", TODOS.replace("Mix", '"Mix'), True),
        (".agent/plans/archive/2026-03-04-phase-1.md", "# Archived Plan\n## Progress\n- [x] Mix\n", False),
    ],
)
def test_the_text_decides_where_the_path_cannot(path, text, is_a_plan):
    assert bool(plan_in(path, text)) == is_a_plan


def test_folders_above_the_repository_count_for_nothing(project, monkeypatch):
    for above in ("docs/plans/todo-app", "templates/shop"):
        write(f"{project}/{above}/README.md")
        write(f"{project}/{above}/TODO.md")
        monkeypatch.chdir(project / above)
        git("init", "-q")
        assert [(row.path_from_root, row.dialect) for row in planctl.find_plans()] == [("TODO.md", "markdown")]


def test_outside_a_repository_loose_plans_are_found_nearby(cli, project):
    for path in ("TODO.md", "docs/v2/roadmap.md", "a/b/c/d/TODO.md", "other/.git/HEAD", "other/TODO.md"):
        write(path)
    assert listed() == ["TODO.md", "docs/v2/roadmap.md"]


SECONDARY = [
    "TODO.md",
    "tasks/tasks-rye.md",
    "docs/plans/a/b.md",
    "x-execplan.md",
    ".cursor/plans/a.md",
    "app/docs/plans/a/b.md",
]


@pytest.mark.parametrize("other", SECONDARY)
@pytest.mark.parametrize("text", [OPEN, DONE, ""])
def test_a_secondary_plan_does_not_change_the_choice(cli, repository, monkeypatch, other, text):
    write(other, "## Progress\n" + OPEN)
    assert active(cli) == other
    write("shop/specs/rye/tasks.md", text)
    assert active(cli) == "shop/specs/rye/tasks.md" and other in listed()
    assert ("1 other plan is unfinished" in cli("status").err) == (text == DONE)
    monkeypatch.chdir(Path(other).parent)
    assert active(cli).endswith("shop/specs/rye/tasks.md")


@pytest.mark.parametrize("text", [TABLE, "- ⬜ Mix\n- ✅ Bake\n", "- [pending] Mix\n"])
@pytest.mark.parametrize("path", ["docs/plans/rye.md", "specs/rye/tasks.md"])
def test_tasks_with_no_checkbox_make_a_plan_secondary(cli, repository, path, text):
    write("TODO.md")
    write(path, text + "\n```\n- [ ] Prove\n")
    assert active(cli) == path
    assert "unclosed-fence" in cli("lint --all").out
    write("specs/buns/tasks.md", DONE)
    assert active(cli) == "specs/buns/tasks.md"


def test_where_the_primary_plans_give_no_choice_the_others_count(cli, repository):
    for path in ("specs/a/tasks.md", "specs/b/tasks.md"):
        write(path, DONE)
    write("TODO.md")
    assert active(cli) == "TODO.md"
    for path in ("x/specs/a/tasks.md", "x/specs/b/tasks.md"):
        write(path)
    assert cli("next --json", code=2).json["plans"] == ["TODO.md", "x/specs/a/tasks.md", "x/specs/b/tasks.md"]


def test_a_readme_is_not_chosen_but_a_new_plan_with_no_task_is(cli, repository):
    write("docs/plans/README.md", "Plans go here.\n")
    write("TODO.md")
    assert listed() == ["TODO.md"] == [active(cli)]
    Path("docs/plans/README.md").rename("docs/plans/rye.md")
    cli("add Mix")
    assert "Mix" in read(Path("docs/plans/rye.md"))


def test_a_branch_still_chooses_among_agent_os_specs(cli, repository):
    for name in ("rye", "buns"):
        write(f".agent-os/specs/{name}/tasks.md")
    git("checkout", "-qb", "rye")
    assert active(cli) == ".agent-os/specs/rye/tasks.md"


def test_among_loose_plans_the_one_in_this_folder_wins(cli, repository, monkeypatch):
    for path in ("TODO.md", "shop/TODO.md"):
        write(path)
    cli("status", code=2)
    monkeypatch.chdir("shop")
    assert cli("done 1.1 --json").json["path"].endswith("shop/TODO.md")


def test_under_lint_all_a_secondary_plans_errors_are_warnings(cli, repository):
    write("TODO.md", TWINS)
    assert [(found["code"], found["severity"]) for found in cli("lint --all --json").json] == [
        ("duplicate-id", "warning")
    ]
    cli("lint --all --strict", code=1)
    cli("lint TODO.md", code=1)
    write("planctl.toml", '[plans]\n"TODO.md" = "markdown"')
    cli("lint --all", code=1)


def test_the_pre_commit_hook_passes_over_what_is_no_plan(cli, repository):
    for path in ("TODO.md", "docs/explanation.md", "templates/plan.md"):
        write(path, TWINS)
    assert cli("lint --only-plans docs/explanation.md templates/plan.md --strict") == (0, "", "")
    assert cli("lint --only-plans docs/explanation.md TODO.md", code=1).out.startswith("TODO.md:2")


def test_exclude_hides_plans_of_any_dialect(cli, repository):
    kept = ["TODO.md", "shop/ROADMAP.md"]
    for path in (*kept, "PLAN.md", "old/a/TODO.md", "specs/a/tasks.md", "docs/x-plan.md", "shop/TODO.md"):
        write(path)
    write("planctl.toml", 'exclude = ["PLAN.md", "old/", "specs/**", "**/*-plan.md"]')
    write("shop/planctl.toml", 'exclude = ["TODO.md"]')
    assert listed() == kept == cli("status --json", code=2).json["plans"]
    assert cli("count --json -f PLAN.md").json["total"] == 1


@pytest.mark.parametrize("value", ['"old"', "[1]", '["../old"]', '[""]'])
def test_a_bad_exclude_is_named(cli, repository, value):
    write("planctl.toml", f"\nexclude = {value}")
    assert cli("plans", code=2).err.startswith("planctl.toml:2: error: ")


def test_git_merges_loose_plans_task_by_task(cli, repository):
    write("docs/SprintPlan.md", "- [ ] Mix\n- [ ] Bake\n")
    cli("install merge-driver")
    assert "/docs/SprintPlan.md merge" in read(Path(".gitattributes"))
    assert "unspecified" in git("check-attr", "merge", "docs/explanation.md").stdout
    git("add", ".")
    git("commit", "-qm", "Plans")
    for task in ("Mix", "Bake"):
        git("checkout", "-qb", task, "main")
        cli("done", task)
        git("commit", "-qam", task)
    git("merge", "Mix", "-m", "Both")
    assert planctl.load().complete


def test_in_ai_dev_tasks_1_0_is_the_parent_of_1_1():
    text = "- [ ] 1.0 Dough\n- [ ] 1.1 Mix\n\nThen:\n\n- [ ] 1.2 Knead\n- [ ] 2.0 Oven\n- [ ] 10.0 Shop\n"
    editor = planctl.PlanEditor(text, dialect="ai-dev-tasks")

    def outline():
        return [(task.id, task.parent and task.parent.id) for task in editor.plan.tasks]

    assert outline() == [("1.0", None), ("1.1", "1.0"), ("1.2", "1.0"), ("2.0", None), ("10.0", None)]
    assert editor.plan.next_task.id == "1.1"
    editor.apply([{"op": "add", "title": "Heat", "parent": "2.0"}, {"op": "add", "title": "Sell"}])
    assert outline()[3:] == [("2.0", None), ("2.1", "2.0"), ("10.0", None), ("11.0", None)]
    editor.apply([{"op": "move", "tasks": ["2.1"], "parent": "10.0", "renumber": True}, {"op": "renumber"}])
    assert outline()[3:] == [("2.0", None), ("3.0", None), ("3.1", "3.0"), ("4.0", None)]


@pytest.mark.parametrize("folder", ["spring", "winter"])
def test_a_task_in_a_file_of_its_own_waits_on_another_such_file(cli, repository, folder):
    write(first := f"tasks/{folder}/TASK-001-mix.md", "- [ ] TASK-001 Mix\n")
    write(second := "tasks/spring/TASK-002.md", "- [ ] TASK-002 Bake [depends:TASK-001]\n")
    assert cli("lint --all --json").json == []
    assert "TASK-001 (unfinished, in its own file)" in cli("next -f", second, code=1).err
    cli("done TASK-001 -f", first)
    assert cli("next --json").json["id"] == "TASK-002"
    Path(first).unlink()
    assert "missing-dependency" in cli("lint --all").out


def test_a_cursor_plan_keeps_its_name_and_counts_in_its_archive(cli, repository):
    write(".cursor/plans/rye_1a2b.plan.md", TODOS.replace("todos:", "name: Dark rye\ntodos:"))
    cli("done mix --plan dark")
    cli("archive")
    (row,) = planctl.find_plans(all=True)
    assert (row.name, row.archived, row.complete) == ("Dark rye", True, True)
