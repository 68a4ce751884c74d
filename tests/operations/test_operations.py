"""One declaration gives the flags, the JSON Schema and the check of a dict."""

import ast
import io
from datetime import timedelta
from pathlib import Path

import jsonschema
import pytest
from support import ROOT

import planctl
from planctl import PlanError, state
from planctl.operations.parameters import schema_of, validated
from planctl.operations.registry import REGISTRY, find
from planctl.operations.running import run

SOURCES = [path for name in ("src", "writers", "grammars") for path in (ROOT / name).rglob("*.py")]


def call(name, folder, /, **given):
    arguments = validated(find(name).parameters, given)
    return run(find(name), find(name).new_context(folder, arguments), arguments).to_dict()


@pytest.mark.parametrize("operation", [*map(find, REGISTRY)], ids=lambda operation: operation.name)
def test_every_schema_is_valid(operation):
    schema = schema_of(operation.parameters)
    jsonschema.Draft202012Validator.check_schema(schema)
    assert len(schema["properties"]) == len(operation.parameters) and operation.summary


def test_a_dict_is_checked_and_converted():
    parameters = find("claim").own
    given = {"owner": 7, "tag": "a:b", "force": "yes", "steal_after": "2h", "phase": None}
    assert validated(parameters, given) == {
        "owner": "7",
        "tag": ["a:b"],
        "force": True,
        "steal_after": timedelta(hours=2),
    }
    for bad, reason in [
        ({"owner": "a", "ownr": "b"}, 'did you mean "owner"'),
        ({"owner": ["a"]}, "expected text, not a list"),
        ({"owner": "a", "task": 1.1}, "must be in quotes"),
        ({"owner": "a", "by": "size"}, "is not a choice; use priority"),
        ({"owner": "a", "force": "maybe"}, "neither true nor false"),
    ]:
        with pytest.raises(PlanError, match=reason):
            validated(parameters, bad)
    with pytest.raises(PlanError, match="`tasks` is required"):
        validated(find("done").own, {"tasks": []})
        assert not jsonschema.Draft202012Validator(schema_of(parameters)).is_valid(bad)


def test_an_operation_works_in_its_folder_and_prints_nothing(
    plan, work, project, monkeypatch, capsys, tmp_path_factory
):
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    monkeypatch.setattr("sys.stdin", io.StringIO("not for operations"))
    assert call("add", project, title="-", phase=2)["title"] == "-"
    assert call("fresh", project)["total_tasks"] == 11 and call("resume", project)["found"]
    assert call("inbox add", project, title="Tips?")["id"] in (project / "INBOX.md").read_text()
    assert call("proto init", project, name="shop")["changed"] and call("lint", project) == {"result": []}
    assert (capsys.readouterr(), list(Path().iterdir())) == (("", ""), [])


@pytest.mark.parametrize(
    "line",
    ["add a", "edit 2.2 --title a", "remove 3.2", "claim --owner a", "release 2.3", "phase add A", "fresh", "archive"],
)
def test_every_write_returns_its_revision(cli, plan, line):
    result = cli(line, "--json").json
    assert (result["changed"], result["revision"]) == (True, planctl.load(plan).revision)


def test_errors_name_parameters_and_the_command_spells_them(cli, plan):
    with pytest.raises(PlanError, match="use `force` to"):
        planctl.PlanEditor(planctl.load(plan)).remove_task("2.2")
    with pytest.raises(PlanError, match=r"`archive\(force\)`"):
        state.init_plan("Other")
    assert "use --force to" in cli("remove 2.2", code=1).err
    assert "`planctl archive --force`" in cli("init Other", code=1).err


def test_only_the_model_and_parsers_know_the_positions_of_children():
    def indexes_children(node):
        return isinstance(node, ast.Subscript) and getattr(node.value, "attr", "") == "children"

    outside = [path for path in SOURCES if "model" not in path.parts]
    assert outside and [p.name for p in outside if any(map(indexes_children, ast.walk(ast.parse(p.read_text()))))] == []


def test_the_help_opens_with_first_steps_and_has_groups(cli):
    headings = [line for line in cli("--help").out.splitlines() if line.endswith(":")]
    assert " ".join(headings) == "Start here: Read: Mark: Change: Review: Hand over: Agents: GSD-Lite: Prototypes:"
