"""Batches of edits."""

import json

import jsonschema
import pytest
from support import COMMANDS, NOW, ROOT, numbered_plan

from planctl import PlanEditor, PlanError
from planctl.editors import session
from planctl.operations.registry import step_names
from planctl.operations.step_schema import MAX_STEPS, steps_schema


def apply(cli, steps, *flags, code=0):
    source = steps if isinstance(steps, str) else json.dumps(steps)
    return cli("apply - --json", *flags, stdin=source.encode(), code=code).json


def whole_plan():
    steps = [{"op": "init", "name": "Shop"}]
    for phase in range(4):
        steps.append({"op": "phase add", "title": f"Stage {phase}", "as": f"p{phase}"})
        for at in range(phase * 5, phase * 5 + 5):
            waits = [f"$t{at - 1}"] if at % 5 else [f"$p{phase - 1}"] if phase else []
            task = {"title": f"Job {at}", "phase": f"$p{phase}", "depends": waits, "detail": f"Files: {at}.py"}
            steps.append({"op": "add", **task, "as": f"t{at}"})
    return steps


def test_one_call_writes_a_whole_plan(cli, project):
    jsonschema.validate(whole_plan(), steps_schema())
    assert "+- [ ] Task 4.5" in apply(cli, whole_plan(), "--dry-run")["diff"] and not list(project.iterdir())
    done = apply(cli, whole_plan(), "--strict")
    assert done["changed"] and done["revision"] == cli("status --json").json["revision"]
    assert [(r["id"], r["depends"]) for r in done["results"][8:10]] == [("2.1", ["phase:1"]), ("2.2", ["2.1"])]
    assert cli("lint --json").json == [] and cli("count --json").json["total"] == 20


def test_the_example_in_an_error_is_a_step_that_works(cli, plan):
    example = cli("apply -", stdin=b"[{}]", code=2).err.partition("such as ")[2]
    assert cli("apply - --json", stdin=f"[{example}]".encode()).json["results"][0]["title"] == "Take cards"


def test_the_schema_has_no_keyword_that_a_strict_validator_refuses():
    keywords = {key for step in steps_schema()["items"]["oneOf"] for one in step["properties"].values() for key in one}
    assert keywords <= {*jsonschema.Draft202012Validator.VALIDATORS, "description", "default"}


def test_a_bad_last_step_writes_nothing(cli, project):
    failure = apply(cli, [*whole_plan(), {"op": "done", "tasks": "9.9"}], code=2)
    assert (failure["error"], failure["index"]) == ("no_match", 25) and not list(project.iterdir())


@pytest.mark.parametrize("source", ["- {op: done, tasks: [1.10]}", '[{"op": "done", "tasks": 1.10}]'])
def test_an_id_is_not_a_number(cli, plan, source):
    plan.write_text(numbered_plan(10))
    assert apply(cli, source)["results"][0]["tasks"][0]["id"] == "1.10"


def test_a_name_follows_its_task_and_is_never_read_in_text(cli, plan):
    steps = """
    - {op: phase add, title: Tips, before: 2, as: tips}
    - {op: add, title: Count $jar, phase: $tips, detail: [$jar, "-"], as: jar}
    - {op: add, title: Share, after: $jar, as: share}
    - {op: add, title: Weigh, parent: $share, depends: "$jar,1.1"}
    - {op: move, tasks: $share, before: $jar}
    - {op: renumber, phases: true}
    - {op: phase rename, phase: $tips, title: $tips}
    - {op: edit, task: $jar, set_detail: {Size: S}}
    - {op: claim, task: $jar, owner: ann}
    - {op: done, tasks: [$jar], note: $jar}
    - {op: skip, tasks: $tips}
    """
    results = apply(cli, steps)["results"]
    assert (results[7]["id"], results[7]["title"], results[7]["details"]) == (
        "2.2",
        "Count $jar",
        ["$jar", "-", "Size: S"],
    )
    assert [task["depends"] for task in results[-1]["tasks"]] == [[], ["2.2", "1.1"], []]
    assert "Phase 2: $tips" in plan.read_text() and "Count $jar ($jar)" in plan.read_text()


ADD = {"op": "add", "title": "a", "as": "a"}


@pytest.mark.parametrize(
    ("steps", "index", "said"),
    [
        ([ADD, {"op": "phase_add"}], 1, 'did you mean "phase add"'),
        ([{"op": "add", "title": "a", "details": "b"}], 0, 'did you mean "detail"'),
        ([{"op": "archive"}], 0, "is not an edit of one plan"),
        ([{"op": "claim", "owner": "a", "wait": 5}], 0, 'no parameter "wait"'),
        ([{"op": "log"}], 0, "`text` is required"),
        ([ADD, "done 1.1"], 1, "a step is an object"),
        ([ADD, {"op": "init", "name": "x"}], 1, "only be the first"),
        ([ADD, {"op": "done", "tasks": "$aa"}], 1, 'did you mean "a"'),
        ([ADD, ADD], 1, "too"),
        ([ADD, {"op": "add", "title": "b", "phase": "$a"}], 1, "is a task"),
        ([{"op": "log", "text": "x", "as": "x"}], 0, "cannot take `as`"),
        ([ADD, {"op": "add", "title": "b [c:d]"}, {"op": "add", "title": "e"}], 1, "backticks"),
        ([{"op": "add", "title": "b [c:d]"}, {"op": "add", "title": ""}], 0, "backticks"),
        ("- {op: add, title: a, detail: [Files: a.py]}", 0, "in quotes"),
    ],
)
def test_a_failure_names_its_step(cli, plan, steps, index, said):
    before, failure = plan.read_bytes(), apply(cli, steps, code=2)
    assert failure["index"] == index and said in failure["message"] and plan.read_bytes() == before


def test_strict_is_about_the_whole_batch(cli, plan):
    early, log = {"op": "done", "tasks": "2.4"}, {"op": "log", "text": "x"}
    assert apply(cli, [log, log, early, log], "--strict", code=1)["index"] == 2
    assert apply(cli, [early, {"op": "done", "tasks": "2.2"}], "--strict")["changed"]


def test_limits_and_revisions(cli, plan):
    assert apply(cli, [ADD] * (MAX_STEPS + 1), code=2)["error"] == "too_large"
    assert "must be a list" in apply(cli, "op: add", code=2)["message"]
    assert apply(cli, [ADD], "--if-revision", "old", code=3)["error"] == "changed"
    assert apply(cli, []) | {"revision": ""} == {"changed": False, "revision": "", "results": []}


def test_a_changed_or_missing_plan_is_no_steps_fault(cli, plan):
    assert "index" not in apply(cli, [ADD], "--if-revision", "old", code=3)
    plan.unlink()
    assert "index" not in apply(cli, [ADD], code=2)


def test_names_in_a_range_and_after_the_word_phase():
    editor = PlanEditor(numbered_plan(1))
    adds = [{"op": "add", "title": name, "as": name} for name in ("a-z", "b", "c")]
    waits = {"op": "add", "title": "d", "phase": 1, "depends": "$a-z-$c, phase:$p"}
    results = editor.apply([*adds, {"op": "phase add", "title": "P", "as": "p"}, waits])
    assert results[-1]["depends"] == ["1.2", "1.3", "1.4", "phase:2"]


def test_runs_of_adds_and_marks_are_each_parsed_once(monkeypatch):
    parses, reparse = [], session.reparse
    monkeypatch.setattr(session, "reparse", lambda *given, **more: parses.append(1) or reparse(*given, **more))
    editor = PlanEditor(numbered_plan(50) + "\n- 2026-01-01 08:00: Begun\n", now=NOW)
    adds = [{"op": "add", "title": f"t{n}", "after": f"1.{n}", "as": f"t{n}"} for n in range(1, 41)]
    editor.apply([*adds, *({"op": "done", "tasks": f"$t{n}"} for n in range(1, 41))])
    assert (editor.plan.counts.completed, len(parses)) == (40, 2)


def test_in_the_library_a_refused_batch_leaves_the_editor_as_it_was():
    editor = PlanEditor(numbered_plan(2))
    with pytest.raises(PlanError) as caught:
        editor.apply(
            [{"op": "done", "tasks": "1.1"}, ADD, {"op": "done", "tasks": "1.2"}, {"op": "remove", "task": "7.7"}]
        )
    assert caught.value.data["index"] == 3 and not editor.changed


def test_every_edit_of_one_plan_is_a_step():
    writers = {
        name
        for name, command in COMMANDS.items()
        if {"plan", "strict", "dry_run"} <= {p.name for p in command.parameters}
    }
    assert writers - set(step_names()) == {"apply", "archive", "archive restore", "fresh", "resume", "lint"}


def test_the_shipped_schema_is_made_from_the_declarations(cli, file_regression):
    jsonschema.Draft202012Validator.check_schema(steps_schema())
    shipped = ROOT / "src" / "planctl" / "schemas" / "apply.schema.json"
    file_regression.check(cli("apply --schema").out, fullpath=shipped, encoding="utf-8", newline="\n")
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate([{"op": "add", "name": "a"}], steps_schema())
