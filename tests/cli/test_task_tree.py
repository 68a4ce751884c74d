"""`tasks` on a terminal."""

import re

import pytest
from rich.cells import cell_len
from support import FIXTURES, process
from terminal import run_on_terminal

import planctl
from planctl.cli.render.task_tree import print_trees
from planctl.dialects import every_dialect
from planctl.operations.tasks import Group


def tree(*words, **variables):
    code, screen = run_on_terminal(["tasks", *words], NO_COLOR="1", **variables)
    assert code == 0
    return "".join(f"{line.rstrip()}\n" for line in re.sub(r"\x1b\[[\d;]*m", "", screen).splitlines())


@pytest.fixture
def drawn(capsys, monkeypatch):
    def draw(plan, width=100, **filters):
        monkeypatch.setenv("COLUMNS", str(width))
        print_trees([Group(plan, plan.find(**filters))])
        return capsys.readouterr().out

    return draw


def test_the_sample_plan(plan, golden):
    golden("task-tree.txt", tree() + "\n" + tree("--phase", "3", COLUMNS="36", PYTHONIOENCODING="ascii"))


def test_a_pipe_or_a_format_gets_the_table(plan):
    assert tree("--format", "table") == process("tasks").stdout and process("tasks").stdout.startswith("REF  LINE")


def test_what_each_task_waits_on(drawn):
    text = (
        "## Phase 1\n- [!] T001 a\n  - [ ] T002 [bold]b\x1b [depends:T099]\n    - [ ] step\n"
        "## Phase 2\n- [ ] T003 c [owner:ann]\n## Phase 3\n"
    )
    plan = planctl.parse(text, dialect="speckit")
    assert drawn(plan).splitlines() == [
        "Phase 1  0/3",
        "└─ [!] T001 a  blocked  waits on T002",
        "   └─ [ ] T002 [bold]b\\x1b  waits on T099 (found nowhere); under T001 (blocked)",
        "      └─ [ ] @1.1.1.1 step  waits on T099 (found nowhere); under T001 (blocked)",
        "",
        "Phase 2  0/1",
        "└─ [ ] T003 c  @ann  waits on phase:1",
        "",
        "Phase 3  no tasks",
    ]
    assert drawn(plan, status="pending").splitlines()[1].startswith("└─ [ ] T002")
    assert drawn(plan, status="skipped") == "No tasks.\n"


@pytest.mark.parametrize("width", [20, 41, 80])
def test_it_fits_and_loses_no_text(drawn, width):
    title = "面包 " * 9 + "q" * 90
    shown = drawn(planctl.parse("".join(f"{'  ' * depth}- [ ] {title}\n" for depth in range(40))), width)
    assert max(map(cell_len, shown.splitlines())) <= width
    assert (shown.count("面"), shown.count("q")) == (9 * 40, 90 * 40)


@pytest.mark.parametrize("dialect", [dialect.name for dialect in every_dialect()])
def test_every_task_is_there_once(drawn, dialect):
    plan = planctl.load(FIXTURES / "dialects" / f"{dialect}.md", dialect=dialect)
    assert sorted(re.findall(r"─ \[.\] (\S+)", drawn(plan))) == sorted(task.ref for task in plan.tasks)
