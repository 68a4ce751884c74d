"""A new command takes one module and one row."""

import sys
from importlib import import_module

import pytest
from support import ROOT

from planctl import operations
from planctl.cli.main import run_quietly
from planctl.mcp.tools import tools
from planctl.operations import registry
from planctl.operations.registry import REGISTRY, Row

MODULE = '''
from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from planctl.operations.common import WRITES_PLAN, TaskSelector
from planctl.operations.write_context import WriteContext
from planctl.operations.parameters import About
from planctl.operations.registry import operation

if TYPE_CHECKING:
    from planctl import Task


@operation("re-title", WRITES_PLAN, "2.2 --to Pay")
def retitle(context: WriteContext, task: TaskSelector, *, to: Annotated[str, About("the new title")]) -> Task:
    """Give a task another title."""
    edited = context.editor().edit_task(task, title=to)
    return {} if to == "no result" else edited
'''


@pytest.fixture
def new_module(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("operations")
    (folder / "retitle.py").write_text(MODULE)
    monkeypatch.setattr(operations, "__path__", [*operations.__path__, str(folder)])
    yield
    sys.modules.pop("planctl.operations.retitle", None)
    registry._declared.pop("re-title", None)


@pytest.fixture
def new_command(new_module, monkeypatch):
    monkeypatch.setitem(REGISTRY, "re-title", Row("re-title", "retitle", "change", is_step=True, is_tool=True))


def test_a_command_with_no_renderer_prints_its_result(new_command, cli, plan):
    assert "title: Pay by card\n" in cli("re-title 2.2 --to 'Pay by card'").out
    assert "Task 2.2: Pay by card" in plan.read_text()


def test_postponed_annotations_a_hyphen_and_a_placeholder_reach_the_help(new_command, cli):
    assert "--to TO" in cli("re-title --help").out
    assert "  re-title     Give a task another title\n" in cli("--help").out
    assert "re-title" in cli("completions bash").out


def test_the_row_makes_it_a_step_and_a_tool(new_command, cli, plan):
    cli("apply -", stdin=b'[{"op": "re-title", "task": "2.2", "to": "Pay by card"}]')
    assert "Task 2.2: Pay by card" in plan.read_text()
    assert list(tools()["re_title"].schema()["properties"]) == ["task", "to", "plan"]
    assert "re-title(task to)" in tools()["apply"].description


def test_a_result_that_cannot_be_printed_stops_the_write(new_command, cli, plan, capsysbinary):
    before = plan.read_bytes()
    assert run_quietly(["re-title", "2.2", "--to", "no result"]) == 2
    assert b"has no to_dict()" in capsysbinary.readouterr().err and plan.read_bytes() == before


def test_an_operation_with_no_row_says_so(new_module):
    with pytest.raises(LookupError, match="needs a row"):
        import_module("planctl.operations.retitle")


def test_every_declared_operation_is_in_the_module_that_its_row_names():
    for path in (ROOT / "src/planctl/operations").glob("[a-z]*.py"):
        import_module(f"planctl.operations.{path.stem}")
    for row in REGISTRY.values():
        assert registry.find(row.name).function.__module__ == f"planctl.operations.{row.module}"
