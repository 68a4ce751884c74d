import json
import subprocess
import sys

import pytest
from support import PLANCTL, ROOT, files_under, numbered_plan

from planctl.dialects import every_dialect, path_signs


def test_the_brief(cli, plan, work, project, golden):
    cli.script("fresh\ndone 2.2\nproto init shop")
    before = files_under(project)
    output = cli("hook session-start").json["hookSpecificOutput"]
    assert (output["hookEventName"], files_under(project)) == ("SessionStart", before)
    golden("brief.txt", output["additionalContext"] + "\n")


def test_nothing_to_say_and_an_open_standard_input(project):
    with subprocess.Popen([*PLANCTL, "hook", "session-start"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert (child.wait(60), child.stdout.read()) == (0, b"")


def test_damage_does_not_fail_the_host_or_hide_the_rest(cli, plan, work):
    plan.write_bytes(b"\0")
    plan.with_name("next-action.json").write_text("{")
    brief = cli("hook session-start").out
    assert "binary" in brief and "damaged JSON" in brief and "refund test" in brief


def hook(cli, name, **payload):
    result = cli(f"hook {name}", stdin=json.dumps(payload).encode())
    return json.loads(result.out) if result.out else None


def after_editing(cli, path, **payload):
    reply = hook(cli, "post-edit", tool_name="Edit", tool_input={"file_path": str(path)}, **payload)
    assert reply is None or reply["hookSpecificOutput"]["hookEventName"] == "PostToolUse"
    return reply and reply["hookSpecificOutput"]["additionalContext"]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


TWINS = "- [ ] Task 1.1: Dig\n- [ ] Task 1.1: Sow\n"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (TWINS, "line 2: error duplicate-id"),
        ("- [ ] Dig\n```\n- [ ] Sow\n", "line 2: error unclosed-fence"),
        ("- [ ] Task 1.1: a [depends:1.2]\n- [ ] Task 1.2: b [depends:1.1]\n", "cycle"),
        ("- [ ] Dig\n\n```\n", "line 3: warning open-end"),
        ("Oops\n", "no-tasks"),
        ("\0", "binary"),
    ],
)
def test_an_edit_that_damages_a_plan_is_reported(cli, plan, text, problem):
    assert after_editing(cli, plan) is None
    plan.write_text(text)
    assert problem in after_editing(cli, plan)


@pytest.mark.parametrize(
    "path", [path for dialect in every_dialect() for path in dialect.paths if "archive" not in path]
)
def test_every_dialects_plan_is_guarded(cli, project, path):
    plan = write(project / path.replace("*", "shop"), "## Progress\n\n## Tasks\n\n```\n- [ ] Mix\n")
    assert "unclosed-fence" in after_editing(cli, plan)
    if path != "TODO.md":  # only its tasks make that one a plan
        assert "binary" in after_editing(cli, write(plan, "\0"))


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize("path", ["TODO.md", "work/backlog/spring.md", "docs/Sprint Plan.md"])
def test_a_loose_plan_is_guarded_unless_it_is_excluded(cli, project, path, in_git):
    if in_git:
        (project / ".git").mkdir()
    assert "duplicate-id" in after_editing(cli, write(project / path, TWINS))
    write(project / "planctl.toml", f'exclude = ["{path}"]')
    assert after_editing(cli, project / path) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("settings", ['plan = "work/TODO"', '[plans]\n"work/*" = "devloop"', "use", "variable"])
def test_a_plan_at_a_path_of_its_own_is_guarded(cli, project, monkeypatch, settings, encoding):
    (project / ".git").mkdir()
    write(project / "work/TODO", "").write_text(TWINS, encoding=encoding)
    assert after_editing(cli, "work/TODO") is None
    if settings == "use":
        cli("use work/TODO")
    elif settings == "variable":
        monkeypatch.setenv("PLANCTL_FILE", "work/TODO")
    else:
        write(project / "planctl.toml", settings)
    assert "duplicate-id" in after_editing(cli, "work/TODO")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("README.md", TWINS),
        ("plan.py", TWINS),
        ("TODO.md", "Nothing yet.\n"),
        (".claude/commands/plan.md", TWINS),
        ("specs/001-rye/plan.md", TWINS),
        ("docs/plans/design.md", "# Why\n"),
        ("openspec/changes/archive/old/tasks.md", TWINS),
    ],
)
def test_other_files_get_no_answer(cli, plan, project, path, text):
    plan.write_text(TWINS)
    assert after_editing(cli, write(project / path, text)) is None
    assert after_editing(cli, project / "gone/PLAN.md") is None


def test_a_file_that_is_no_plan_costs_no_imports(project):
    event = json.dumps({"tool_input": {"file_path": str(write(project / "README.md", "# Shop\n"))}})
    command = [sys.executable, "-X", "importtime", *PLANCTL[1:], "hook", "post-edit"]
    done = subprocess.run(command, input=event, capture_output=True, text=True, check=True)
    assert "planctl.hooks" in done.stderr and "lark" not in done.stderr and "planctl.model" not in done.stderr


def test_errors_come_first_in_a_context_that_stays_short(cli, plan):
    plan.write_text("".join(f"- [?] {chr(27) * 500}\n- [ ] Task 2.{n}: a [depends:{'9' * 400}]\n" for n in range(200)))
    context = after_editing(cli, plan)
    assert len(context) < 10_000 and "\x1b" not in context and "warning" not in context and "more" in context


def test_the_limit_is_counted_as_claude_code_counts_it(cli, plan):
    plan.write_text("".join(f"- [ ] Task 1.{n}: a [depends:{'🍞' * 400}]\n" for n in range(50)), encoding="utf-8")
    assert 9000 < len(after_editing(cli, plan).encode("utf-16-le")) // 2 < 10_000


def test_damaged_settings_are_named_after_an_edit_to_a_plan(cli, plan, project):
    write(project / "planctl.toml", "strict")
    assert "planctl.toml" in after_editing(cli, plan)
    assert after_editing(cli, write(project / "README.md", TWINS)) is None


def test_each_hook_works_in_the_folder_of_its_event(cli, plan, project):
    tree = str(write(project / "tree/PLAN.md", TWINS).parent)
    assert "Dig" in hook(cli, "session-start", cwd=tree)["hookSpecificOutput"]["additionalContext"]
    assert "Dig" in hook(cli, "stop", cwd=tree)["reason"]
    assert "duplicate-id" in after_editing(cli, "PLAN.md", cwd=tree)


def test_stopping_is_refused_once_while_a_task_is_ready(cli, project):
    assert hook(cli, "stop") is None
    write(project / "PLAN.md", numbered_plan(2))
    reply = hook(cli, "stop", stop_hook_active=False)
    assert (reply.keys(), reply["decision"]) == ({"decision", "reason"}, "block") and "Task 1.1" in reply["reason"]
    assert hook(cli, "stop", stop_hook_active=True) is None
    assert hook(cli, "stop", permission_mode="plan") is None and hook(cli, "stop", permission_mode="acceptEdits")
    cli.script("done 1.1\nblock 1.2")
    assert hook(cli, "stop") is None


def test_the_hooks_say_that_a_plan_is_in_doubt(cli, project, monkeypatch):
    write(project / "specs/001-rye/tasks.md", "- [ ] T001 Mill\n")
    write(project / "specs/002-oat/tasks.md", "- [ ] T001 Roll\n")
    write(project / "planctl.toml", 'plan = "specs/001-rye/tasks.md"\n')
    assert "may not be" not in hook(cli, "stop")["reason"]
    monkeypatch.setenv("SPECIFY_FEATURE_DIRECTORY", "specs/002-oat")
    assert "may not be the plan that is meant" in hook(cli, "session-start")["hookSpecificOutput"]["additionalContext"]
    assert "SPECIFY_FEATURE_DIRECTORY names specs/002-oat" in hook(cli, "stop")["reason"]


def test_an_owner_is_first_told_of_the_task_that_it_holds(cli, project, monkeypatch):
    write(project / "PLAN.md", numbered_plan(4, lambda n: " [owner:cy]" * (n == 3)))
    cli.script("claim --owner bob\nclaim --owner ann")
    monkeypatch.setenv("PLANCTL_OWNER", "ann")
    assert 'still hold "Task 1.2' in hook(cli, "stop")["reason"]
    cli("done 1.2")
    assert hook(cli, "stop")["reason"].startswith('"Task 1.4')
    cli("claim")
    assert 'still hold "Task 1.4' in hook(cli, "stop")["reason"]
    cli("done 1.4")
    assert hook(cli, "stop") is None


@pytest.mark.parametrize("other", ["specs/001-a/tasks.md", "PLAN.md"])
def test_a_task_that_is_held_in_any_plan_is_named(cli, project, monkeypatch, other):
    write(project / other, numbered_plan(1))
    write(project / "specs/002-b/tasks.md", "- [ ] T001 Sow\n")
    cli("claim --owner ann -f specs/002-b/tasks.md")
    assert cli("hook stop", stdin=b"{}").err == ""
    monkeypatch.setenv("PLANCTL_OWNER", "ann")
    reason = hook(cli, "stop")["reason"]
    assert "still hold" in reason and "002-b" in reason and "with -f" in reason


@pytest.mark.parametrize("name", ["post-edit", "stop", "session-start"])
@pytest.mark.parametrize("given", [b"{", b"[]", b"\xff", b'{"cwd": 1, "tool_input": {"file_path": "\\u0000"}}'])
def test_a_bad_event_blocks_nothing(cli, project, name, given):
    assert cli(f"hook {name}", stdin=given).out == ""


def test_the_gate_names_the_task_that_a_claim_would_take(cli, project, monkeypatch):
    text = "# Roadmap\n\n### Phase 3: Shop\n\n- [ ] 03-01-PLAN.md — Sell\n\n"
    text += "### Phase 2.1: Oven (INSERTED)\n\n- [ ] 02.1-01-PLAN.md — Bake\n"
    write(project / ".planning/ROADMAP.md", text)
    monkeypatch.setenv("PLANCTL_OWNER", "ann")
    assert "Bake" in hook(cli, "stop")["reason"] and "Bake" in cli("claim").out


def test_the_idle_hook_knows_the_paths_of_every_dialect(golden):
    patterns = {f"*{sign}*.md" for sign in path_signs()}
    golden(ROOT / "src/planctl/hooks/plan_paths.txt", "".join(f"{line}\n" for line in sorted(patterns)))
