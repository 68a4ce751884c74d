"""The graph follows the definition of ready, and hides nothing."""

import html
import json
import re
import shutil
import subprocess
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CORPUS, FIXTURES, numbered_plan, read

import planctl
from planctl.dialects import every_dialect

SAMPLES = CORPUS.with_name("dialects")
REAL = json.loads(read(SAMPLES / "expected.json")) if SAMPLES.is_dir() else {}
TITLES = [
    'say "hi" \\" \\N \\l \\',
    '"]; n1 --> n9; click n1 call x() [',
    "<b>x</b> <img src=x onerror=y> &amp;lt; #quot; #35;",
    "%%{init: 1}%% $$x^2$$ fa:fa-car",
    "style a:#f00; direction TB end",
    "面包 🍞 {a|b}",
]


def edges(graph):
    return {(edge.source, edge.target, edge.kind) for edge in graph.edges}


def stuck(graph):
    return {node.ref: node.problem or f"behind {node.behind}" for node in graph.nodes if node.problem or node.behind}


def check_against_ready(plan, optional=False):
    graph = plan.graph(optional=optional)
    nodes = {node.ref: node for node in graph.nodes}
    assert len(nodes) == len(graph.nodes) and all({edge.source, edge.target} <= nodes.keys() for edge in graph.edges)
    assert {task for task in plan.tasks if not task.status.finished} <= {node.task for node in graph.nodes}
    first = {*plan.find(ready=True, optional=optional), *plan.find(status="in_progress")}
    assert {nodes[ref].task for wave in graph.waves[:1] for ref in wave} == first
    assert all(graph.waves) and all(node.wave or node.problem or node.behind for node in graph.nodes if node.task)
    assert all(nodes[node.behind].problem for node in graph.nodes if node.behind)
    on_path = [node for node in graph.nodes if node.critical]
    assert {node.ref for node in on_path if node.task} == set(graph.critical_path)
    assert sum(edge.critical for edge in graph.edges) == max(len(on_path) - 1, 0)
    return graph


def test_the_sample_plan(cli, plan, golden):
    value = cli("graph --json").json
    assert value == cli("graph --format json").json == planctl.load().graph().to_dict()
    assert list(value) == ["nodes", "edges", "waves", "critical_path"]
    assert (value["waves"], value["critical_path"]) == ([["2.2", "2.3", "3.2"], ["2.4"]], ["2.2", "2.4", "3.3"])
    cli.transcript = ""
    golden("graph.txt", cli.script("graph\ngraph --format dot\ngraph --json"))


def test_each_kind_of_edge():
    graph = planctl.parse(
        "## Phase 1\n- [ ] Task 1.1: a\n- [x] Task 1.2: b\n- [ ] Task 1.3: c [depends:1.1,1.2]\n  - [ ] Task 1.3.1: d\n"
        "## Phase 2 [depends:phase:1]\n- [ ] Task 2.1: e\n  - [ ] step\n"
    ).graph()
    assert edges(graph) == {
        ("1.1", "1.3", "depends"),
        ("1.1", "1.3.1", "inherited"),
        ("1.3.1", "1.3", "subtask"),
        *((ref, "phase:1", "member") for ref in ("1.1", "1.3", "1.3.1")),
        *(("phase:1", ref, "inherited") for ref in ("2.1", "@2.1.1")),
        ("2.1", "@2.1.1", "step"),
    }
    assert graph.critical_path == ("1.1", "1.3.1", "1.3", "2.1", "@2.1.1")
    assert graph.waves == tuple((ref,) for ref in graph.critical_path)


def test_phases_that_run_in_order():
    text = "## Phase 1\n- [ ] T001 a\n- [ ] T002 b\n## Phase 2\n- [x] T003 c\n## Phase 3\n- [ ] T004 d\n"
    graph = planctl.parse(text, dialect="speckit").graph()
    assert graph.waves == (("T001", "T002"), ("T004",)) and ("phase:1", "T004", "order") in edges(graph)
    assert not planctl.parse(text).graph().edges


def test_a_phase_that_is_open_with_no_task_holds_back_the_next():
    text = "### Phase 1: A\n- [ ] a\n### Phase 2: B\nThink.\n### Phase 3: C\n- [ ] c\n### Phase 4: D\nThink.\n"
    graph = check_against_ready(planctl.parse(text, dialect="planning-with-files"))
    assert stuck(graph) == {"phase:2": "no tasks yet", "phase:4": "no tasks yet"} | dict.fromkeys(
        ["@3.1", "phase:3"], "behind phase:2"
    )
    assert graph.critical_path == ("@1.1", "@3.1")


def test_optional_tasks_have_waves_only_on_request(cli, project):
    (project / "PLAN.md").write_text("- [ ] 1. a\n  - [ ] 1.1 b\n  - [ ]* 1.2 c\n- [ ] 2. d [depends:1.2]\n")
    graph = planctl.load(dialect="kiro").graph()
    assert graph.waves == (("1.1",), ("1",)) and stuck(graph) == {"1.2": "optional", "2": "behind 1.2"}
    assert cli("graph --dialect kiro --optional --json").json["waves"] == [["1.1", "1.2"], ["1", "2"]]


def test_what_cannot_run_is_shown_with_its_cause(cli, plan):
    plan.write_text(
        "- [ ] Task 1: a [depends:2]\n- [ ] Task 2: b [depends:1]\n- [ ] Task 3: c [depends:2]\n"
        "- [ ] Task 4: d [depends:4]\n- [ ] Task 5: e [depends:99]\n- [!] Task 6: f\n  - [ ] Task 6.1: g\n"
        "- [?] Task 7: h\n- [ ] Task 8: i [depends:6]\n- [ ] Task 9: j\n"
    )
    graph = check_against_ready(planctl.load())
    assert stuck(graph) == dict.fromkeys("124", "in a cycle") | {
        "3": "behind 2",
        "5": "behind 99",
        "99": "found nowhere",
        "6": "blocked",
        "6.1": "under 6, which is blocked",
        "7": "unknown status",
        "8": "behind 6",
    }
    assert {node.ref: node.cycle for node in graph.nodes if node.cycle} == {"1": 1, "2": 1, "4": 2}
    assert (graph.waves, graph.critical_path) == ((("9",),), ("6.1", "6", "8"))
    result = cli("graph")
    assert ":1: dependency cycle through 1 and 2" in result.err and ":5: 99 is found nowhere" in result.err
    assert '(["99<br>found nowhere"])' in result.out and "n4 --> n4" in result.out


def test_a_task_under_way_ends_only_after_what_it_waits_on():
    text = "- [~] Task 1: a\n  - [ ] Task 1.1: b\n  - [ ] Task 1.2: c [depends:1.1]\n- [ ] Task 2: d [depends:1]\n"
    assert planctl.parse(text).graph().waves == (("1", "1.1"), ("1.2",), ("2",))


def test_a_missing_name_does_not_take_a_tasks_ref():
    assert stuck(planctl.parse("- [ ] a\n- [ ] b [depends:@0.1]\n").graph()) == {
        "@0.2": "behind @0.1#2",
        "@0.1#2": "found nowhere",
    }


def test_an_archived_dependency_is_met(cli, plan):
    cli("add Tips --depends 1.2")
    cli("archive --phase 1")
    assert "3.4" in cli("graph --json").json["waves"][0]


def test_other_worktrees_count(cli, trees):
    enter = trees("a", "b")
    enter("a")
    cli.script("done 1.1\nclaim 1.3 --owner ann")
    enter("b")
    graph = planctl.load().graph()
    assert graph.waves == (("1.3", "1.4"),) and stuck(graph) == {"1.1": "completed on branch a", "1.2": "behind 1.1"}
    assert "in progress, held by ann" in graph.to_mermaid()
    assert cli("graph --local --json").json["waves"] == [["1.1", "1.3", "1.4"], ["1.2"]]


@pytest.mark.parametrize("text", ["", "- [x] a\n"])
def test_nothing_open(text):
    graph = planctl.parse(text).graph()
    assert not any(graph.to_dict().values()) and graph.to_mermaid() == "flowchart LR\n"


@pytest.mark.parametrize("dialect", [dialect.name for dialect in every_dialect()])
def test_every_dialect(dialect):
    assert check_against_ready(planctl.load(FIXTURES / "dialects" / f"{dialect}.md", dialect=dialect)).nodes


@pytest.mark.parametrize("name", REAL)
def test_real_plans(name):
    for text in (read(SAMPLES / name), read(SAMPLES / name).replace("[x]", "[ ]")):
        check_against_ready(planctl.parse(text, dialect=REAL[name]["dialect"]))


NAMES = st.lists(st.sampled_from(["1.1", "1.2", "1.3", "2.1", "2.2", "3.1", "9.9", "phase:1", "phase:2"]), max_size=4)
TAGS = st.one_of(st.just([]), st.just([]), NAMES).map(lambda names: f" [depends:{','.join(names)}]" * bool(names))
ITEMS = st.tuples(st.integers(0, 2), st.sampled_from("     x~!-?"), st.sampled_from("   *"), st.integers(0, 5), TAGS)


@given(
    st.lists(st.tuples(TAGS, st.lists(ITEMS, max_size=6)), max_size=4),
    st.sampled_from(["devloop", "speckit", "kiro", "planning-with-files"]),
    st.booleans(),
)
def test_finishing_each_wave_makes_the_next_one_ready(phases, dialect, optional):
    text = "".join(
        f"## Phase {number}: P{tag}\n"
        + "".join(
            f"{'  ' * depth}- [{mark}]{star.strip() * (dialect == 'kiro')} {f'{number}.{own} ' * bool(own)}Job{tags}\n"
            for depth, mark, star, own, tags in items
        )
        for number, (tag, items) in enumerate(phases, 1)
    )
    plan = planctl.parse(text, dialect=dialect)
    graph = check_against_ready(plan, optional)
    if plan.counts.in_progress:
        return
    lines = text.split("\n")
    for wave in [*graph.waves, ()]:
        ready = planctl.parse("\n".join(lines), dialect=dialect).find(ready=True, optional=optional)
        assert tuple(task.ref for task in ready) == wave
        for task in ready:
            lines[task.line - 1] = lines[task.line - 1].replace(f"[{task.marker}]", "[x]")


def two_phases(heading="", second=lambda n: f"Task 2.{n}: b", first=lambda n: f"Task 1.{n}: a"):
    tasks = ["".join(f"- [ ] {line(n)}\n" for n in range(1, 501)) for line in (first, second)]
    return f"## Phase 1\n{tasks[0]}## Phase 2 {heading}\n{tasks[1]}"


@pytest.mark.parametrize(
    ("text", "dialect"),
    [
        (two_phases("[depends:phase:1]"), "devloop"),
        (two_phases("[depends:1.1-1.500]"), "devloop"),
        (two_phases(second=lambda n: f"Task 2.{n}: b [depends:phase:1]"), "devloop"),
        (two_phases(second=lambda n: f"Task 2.{n}: b [depends:1.1]", first=lambda n: "Task 1.1: a"), "devloop"),
        (two_phases(), "speckit"),
    ],
    ids=["a phase", "a range", "each names it", "one id", "in order"],
)
def test_many_that_wait_on_many_take_few_edges(text, dialect):
    graph = planctl.parse(text, dialect=dialect).graph()
    assert len(graph.edges) == 1000 and list(map(len, graph.waves)) == [500, 500]


def test_a_long_chain_and_a_long_cycle(cli, plan):
    plan.write_text(numbered_plan(2000, lambda n: f" [depends:1.{n + 1}]" * (n < 2000)))
    path = planctl.load().graph().critical_path
    assert len(path) == 2000 and all(int(a[2:]) == int(b[2:]) + 1 for a, b in pairwise(path))
    assert "at most 500 edges" in cli("graph").err
    ring = planctl.parse(numbered_plan(2000, lambda n: f" [depends:1.{n % 2000 + 1}]")).graph()
    assert {node.cycle for node in ring.nodes} == {1} and not ring.waves


def titled(title):
    plan = planctl.parse(f"- [ ] Task 1.1: `{title}`\n")
    assert plan.tasks[0].plain_title == title
    return plan.graph()


@pytest.mark.parametrize("title", TITLES)
def test_a_title_stays_text_in_mermaid(title):
    (label,) = re.findall(r'(?m)^    n1\["(.*)"\]$', titled(title).to_mermaid())
    assert not re.search(r'["<>&%$:`\\\[\]{}|#;]|direction\s', re.sub(r"#\d+;", "", label))
    assert re.sub(r"#(\d+);", lambda found: chr(int(found[1])), label) == f"1.1 {title}"


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
@pytest.mark.parametrize("title", TITLES)
def test_a_title_stays_text_in_graphviz(title):
    drawn = subprocess.run(["dot", "-Tsvg"], input=titled(title).to_dot(), capture_output=True, text=True, check=True)
    assert html.unescape(" ".join(re.findall(r"<text[^>]*>(.*?)</text>", drawn.stdout))) == f"1.1 {title}"


def test_control_characters_are_spelled_out():
    graph = planctl.parse("- [ ] a\x1b[2J\u202eb\n").graph()
    assert (graph.to_dot() + graph.to_mermaid()).replace("\n", "").isprintable()
