"""The prototype state manager."""

import json
from importlib.resources import files

import jsonschema
import pytest
from support import NOW, files_under, in_parallel, process

from planctl import PlanError
from planctl.state import prototype as proto

STAGES = ["ideation", "design", "implementation", "testing", "deployment"]
SCHEMA = json.loads(files("planctl.schemas").joinpath("state.schema.json").read_text())


@pytest.fixture
def path(project):
    proto.save_state(proto.initialize_state("shop", now=NOW), now=NOW)
    return project / ".claude" / "prototypes" / "shop" / "state.json"


def rewrite(path, **values):
    path.write_text(json.dumps(json.loads(path.read_text()) | values))


def test_five_stages_in_separate_processes(project, golden):
    transcript = []

    def run(*words, hour=None):
        result = process("proto", *words, *(["--now", f"2026-03-04T{hour}:00Z"] if hour else []))
        assert result.returncode == 0, result.stderr
        transcript.append(f"$ planctl proto {' '.join(words)}\n{result.stdout}{result.stderr}")
        jsonschema.validate(json.loads((folder / "state.json").read_text()), SCHEMA)

    folder = project / ".claude" / "prototypes" / "shop"
    run("init", "shop", hour=10)
    run("set", "shop", "tech_stack.frontend", "Svelte", hour=10)
    run("set", "shop", "decisions.ideation.key_features", '["orders", "café"]', "--parse", hour=10)
    run("progress", "shop", "--files-created", "4", "--tests-passing", "7", hour=10)
    for hour, stage in enumerate(STAGES, 11):
        run("checkpoint", "shop", stage, hour=hour)
        run("resume")
        if stage == "design":
            (folder / "plan.md").write_text("## Phase 1: Form\n- [x] 1.1 Draw\n- [ ] 1.2 Code\n")
            run("show", "shop")
    run("complete", "shop", hour=16)
    run("list")
    golden("prototype.txt", "\n".join([*transcript, (folder / "state.json").read_text()]))


def test_parallel_progress_keeps_every_issue(path):
    in_parallel(lambda n: process("proto", "progress", "shop", "--security-issue", f'{{"n": {n}}}'), range(16))
    assert len(proto.load_state("shop")["progress"]["security_issues"]) == 16


def test_a_security_issue_counts_once(cli, path):
    cli("proto progress shop --security-issue", '{"type": "XSS", "line": 4}')
    assert "1 security issue\n" in cli("proto progress shop --security-issue", '{"line": 4, "type": "XSS"}').out
    state, other = proto.load_state("shop"), {"type": "XSS", "line": 40}
    proto.update_progress(state, {"security_issues": [*state["progress"]["security_issues"], other, other]})
    assert proto.load_state("shop")["progress"]["security_issues"] == [{"type": "XSS", "line": 4}, other]


def test_initialize_makes_the_folder_and_saves_nothing(project):
    state = proto.initialize_state("shop", now=NOW)
    assert (state["created_at"], proto.validate_state_schema(state)) == ("2026-03-04T10:30:00.000Z", [])
    assert (project / ".claude/prototypes/shop").is_dir() and not files_under(project)
    assert proto.load_state("shop") is None and proto.load_state("other") is None
    assert (project / ".claude/prototypes/other").is_dir()


def test_a_mistyped_name_leaves_nothing(cli, project):
    assert cli("proto show shpo --json", code=2).json["error"] == "no_prototype"
    assert not list(project.iterdir())


def test_the_callers_changes_and_another_processs_are_both_saved(path):
    mine, theirs = proto.load_state("shop"), proto.load_state("shop")
    stack = mine["tech_stack"]
    theirs["tech_stack"]["backend"] = "Flask"
    theirs["progress"]["security_issues"].append("theirs")
    proto.save_checkpoint(theirs, "ideation")
    proto.save_checkpoint(theirs, "design")
    stack["frontend"] = "Svelte"
    mine["progress"]["security_issues"].append("mine")
    assert proto.save_checkpoint(mine, "ideation")
    stack["styling"] = "CSS"
    proto.update_progress(mine, {"files_created": 1})
    saved = proto.load_state("shop")
    assert saved == mine
    assert list(saved["tech_stack"].values()) == ["Svelte", "Flask", None, "CSS"]
    assert (saved["current_stage"], saved["progress"]["security_issues"]) == ("implementation", ["theirs", "mine"])


def test_checkpoints_repeat_but_do_not_skip(cli, path):
    cli("proto checkpoint shop ideation")
    before = path.read_bytes()
    cli("proto checkpoint shop ideation --now 2027-01-01")
    assert cli("proto checkpoint shop testing --json", code=2).json["error"] == "stage_skipped"
    cli("proto init shop", code=1)
    cli("proto set shop progress.files_created many", code=2)
    assert path.read_bytes() == before


def test_complete_warns_of_open_stages_and_failing_tests(cli, path):
    cli("proto progress shop --tests-failing 2")
    result = cli("proto complete shop")
    assert "ideation, design" in result.err and "failing tests: 2" in result.err
    assert proto.load_state("shop")["completed_stages"] == STAGES


def test_unknown_keys_order_and_layout_survive(cli, path):
    state = {"zeta": "Хлеб", **json.loads(path.read_text()), "version": "2.0"}
    path.write_bytes(json.dumps(state, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"))
    assert "State file version 2.0, expected 1.0" in cli("proto progress shop --files-created 3").err
    assert path.read_bytes().startswith('\ufeff{\r\n\t"zeta": "Хлеб",\r\n\t"version": "2.0"'.encode())


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"version": 1.0}, "version 1.0 (not text)"),
        ({"last_updated": 5}, "last_updated is 5"),
        ({"current_stage": ["x"]}, "current_stage is"),
        ({"completed_stages": [{}]}, "completed_stages holds"),
        ({"tech_stack": {}}, "tech_stack.frontend is missing"),
        ({"progress": {"files_created": True}}, "files_created is true"),
        ({"progress": []}, "progress is not an object"),
        ({"artifacts": {"plan": 3}}, "artifacts.plan is 3"),
    ],
)
def test_schema_problems_are_reported_and_crash_nothing(cli, path, change, problem):
    rewrite(path, **change)
    assert problem in cli("proto validate shop", code=1).out
    for line in ("proto show shop", "proto resume"):
        assert problem in cli(line).err


def test_required_fields():
    assert "the required field created_at is missing" in proto.validate_state_schema({})
    assert proto.validate_state_schema(None)


def test_damaged_json_is_located_and_never_overwritten(cli, path):
    state = proto.load_state("shop")
    path.write_text('{\n  "version": oops\n}')
    for line in ("proto show shop", "proto checkpoint shop ideation", "proto init shop", "proto resume"):
        assert "line 2, column 14" in cli(line, code=2).err
    assert proto.save_checkpoint(state, "ideation").error.code == "bad_json"
    assert "oops" in path.read_text()


def test_a_save_creates_a_missing_folder(project):
    state = proto.initialize_state("shop")
    (project / ".claude/prototypes/shop").rmdir()
    assert proto.save_checkpoint(state, "ideation").saved


def test_a_failed_save_is_logged_and_can_be_retried(cli, path, caplog):
    state = proto.load_state("shop")
    state["tech_stack"]["frontend"] = "Svelte"
    path.chmod(0o444)
    result = proto.save_checkpoint(state, "ideation")
    assert (bool(result), result.error.code, "not saved" in caplog.text) == (False, "read_only", True)
    cli("proto checkpoint shop ideation", code=2)
    path.chmod(0o644)
    assert proto.save_checkpoint(state, "ideation")
    assert proto.load_state("shop")["tech_stack"]["frontend"] == "Svelte"


def test_nothing_to_resume(cli):
    assert cli("proto resume --json").json == {"found": False}


def test_resume_compares_instants_and_survives_damage(cli, path, caplog):
    for name in ("early", "broken"):
        cli("proto init", name)
    rewrite(path.parent.with_name("early") / "state.json", last_updated="2026-03-04T12:00:00+05:00")
    (path.parent.with_name("broken") / "state.json").write_text("{")
    rewrite(path, artifacts={"worktree": "gone", "spec": "gone.md"}, decisions={"design": {"layout": "one page"}})
    found = proto.detect_and_resume(restore_context=lambda name: 1 / 0)
    assert found["projectName"] == "shop" and "[Design] Layout: one page" in found["summary"]
    for warning in ("broken", "worktree path not found", "spec path not found", "could not be restored"):
        assert warning in caplog.text
    assert [project["project_name"] for project in proto.list_projects()] == ["shop", "early", "broken"]


def test_relative_artifacts_start_from_the_project_root(cli, path, plan, project, monkeypatch):
    (project / ".git").mkdir()
    monkeypatch.chdir(plan.parent)
    cli("proto set shop artifacts.plan .devloop/plan.md")
    assert "Tasks: 3/10\n  Phase 1: Catalogue: 2/3" in cli("proto show shop").out


@pytest.mark.parametrize("name", ["..", "../x", "/x", "a/b", "a\\b", "", ".", "a\0", "link"])
def test_a_name_cannot_leave_the_folder(path, project, name):
    path.parent.with_name("link").symlink_to(project)
    with pytest.raises(PlanError) as caught:
        proto.initialize_state(name)
    assert caught.value.code == "bad_name"


def test_false_is_not_zero(cli, path):
    for value in ("0", "false"):
        cli("proto set shop decisions.design.cached --parse", value)
    state = proto.load_state("shop")
    assert state["decisions"]["design"]["cached"] is False
    state["decisions"]["design"]["cached"] = 0
    proto.save_state(state)
    assert '"cached": 0' in path.read_text()


def test_a_copy_remembers_what_was_loaded(cli, path):
    state = proto.load_state("shop").copy()
    cli("proto progress shop --files-created 9")
    assert proto.save_checkpoint(state, "ideation").state["progress"]["files_created"] == 9


def test_a_deleted_current_folder_is_named(project, monkeypatch):
    (project / "gone").mkdir()
    monkeypatch.chdir(project / "gone")
    (project / "gone").rmdir()
    with pytest.raises(PlanError, match="no longer exists"):
        proto.load_state("shop", root=".")
