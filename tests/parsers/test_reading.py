"""The reading rules, one by one."""

import json
import re

import pytest
from support import FIXTURES, ROOT, assert_lossless, fixture

import planctl
from planctl import grammars
from planctl.dialects import every_dialect

CASES = json.loads(fixture("cases/expected.json"))


def only_task(line):
    (task,) = planctl.parse(f"- [ ] {line}\n").tasks
    return task


@pytest.mark.parametrize("name", CASES)
def test_case(cli, name):
    path = FIXTURES / "cases" / name
    counted, tasks = cli("count --json", path), cli("tasks --json", path).json
    found = counted.json | {
        "warns": bool(counted.err),
        "ids": [task["id"] for task in tasks],
        "titles": [task["title"] for task in tasks],
        "next": cli("next --json", path, code=None).json.get("id"),
    }
    expected = {"warns": False} | CASES[name]
    assert {key: found[key] for key in expected} == expected
    assert_lossless(planctl.load(path), fixture(f"cases/{name}"))


@pytest.mark.parametrize(
    "grammar", dict.fromkeys([*map(grammars.plan_grammar, every_dialect()), grammars.WORK]), ids=lambda g: g.files[-1]
)
def test_grammar_has_no_conflicts(grammar):
    source = "".join((ROOT / "grammars" / f"{name}.lark").read_text() for name in grammar.files)
    names = re.findall(r"(?m)^([a-z]\w*):", source)
    starts = tuple(name for name in names if len(re.findall(rf"\b{name}\b", re.sub("//.*", "", source))) == 1)
    assert "document" in starts and grammars.build(grammar, starts, strict=True).rules


@pytest.mark.parametrize(
    ("line", "task_id", "title"),
    [
        ("Task 3.2: Mix", "3.2", "Mix"),
        ("**Task 3.2**: Mix", "3.2", "Mix"),
        ("**Task 3.2:** Mix", "3.2", "Mix"),
        ("**Task 3.2: Mix** [a:b]", "3.2", "Mix"),
        ("**Task 3.2: Mix** well", "3.2", "**Mix** well"),
        ("Task 3.2 - Mix re-used dough - twice", "3.2", "Mix re-used dough - twice"),
        ("TASK\xa03.2a:\tMix  ", "3.2a", "Mix"),
        ("Task 3: Mix", "3", "Mix"),
        ("TASK-001: Mix", "TASK-001", "Mix"),
        ("T001 [P] Mix", "T001", "[P] Mix"),
        ("1.1 **Mix**", "1.1", "**Mix**"),
        ("Task 1.1", "1.1", ""),
        ("Task force meeting", None, "Task force meeting"),
        ("**Bold** start", None, "**Bold** start"),
        ("3 eggs", None, "3 eggs"),
        ("02-notes.md", None, "02-notes.md"),
        ("[PR-1-2](url) link", None, "[PR-1-2](url) link"),
        ("1.1 Mix [a:b] well [c:d]", "1.1", "Mix well"),
        ("1.1 Mix\x0cand\u2028bake", "1.1", "Mix\x0cand\u2028bake"),
    ],
)
def test_id_and_title(line, task_id, title):
    task = only_task(line)
    assert (task.id, task.title) == (task_id, title)


def test_tags_are_outside_code_and_links():
    task = only_task(r"`[a:1]` ``x`[b:2]`` [c:3](url) \[d:4] [https://e] [Key: v ] ` [f:6]")
    assert task.tags == {"key": "v", "f": "6"}


@pytest.mark.parametrize(
    ("tags", "depends"),
    [
        ("[depends:1.1,1.3]", ("1.1", "1.3")),
        ("[depends: Task 1.9-1.11 ] [Depends:2.1, 1.9]", ("1.9", "1.10", "1.11", "2.1")),
        ("[depends:T008-T010,PR-12-1]", ("T008", "T009", "T010", "PR-12-1")),
        ("[depends:1.1-2.3,none]", ("1.1-2.3",)),
        ("[depends:1.1-1.1001]", ("1.1-1.1001",)),
        ("[depends:1.1-1.1000]", tuple(f"1.{n}" for n in range(1, 1001))),
    ],
)
def test_dependencies(tags, depends):
    assert only_task(f"Mix {tags}").depends == depends


def test_plain_title_and_links():
    task = only_task("Task 1.1: # Read *the* `a<b` [manual](https://example.com/m) &amp; <https://example.com>")
    assert task.plain_title == "# Read the a<b manual & https://example.com"
    assert task.links == (("manual", "https://example.com/m"), ("https://example.com", "https://example.com"))


@pytest.mark.parametrize(
    "line", ["-[ ] a", "- [] a", "- [  ] a", "-\xa0[ ] a", "- [ ]\xa0a", "\xa0\xa0- [ ] a", "- [ ]a"]
)
def test_near_miss_counts_and_warns(line):
    plan = planctl.parse(line)
    assert [(task.status, task.title) for task in plan.tasks] == [("pending", "a")]
    assert [found.code for found in plan.diagnostics] == ["near-miss-marker"]


def test_structure():
    plan = planctl.parse(fixture("plans/loose.md"))
    assert plan.name == "Winter menu"
    assert [(phase.number, len(phase.tasks)) for phase in plan.phases] == [("1", 3), ("2", 1)]
    assert plan.task("Weigh the fruit").parent is plan.task("1.10")
    assert plan.task("Task 1.10").details == ("Needs the large mixer",)
    assert (plan.fields["VERSION"], plan.fields["oven.heat"], plan.fields["shifts"]) == (
        "1.10",
        "230",
        ["early", "late"],
    )
    assert plan.log[0] == ("2026-03-03 16:40", "Stollen approved", 31)


def test_phase_is_the_nearest_heading_below_the_title():
    plan = planctl.parse("# Title\n- [ ] a\n## Dough\n- [ ] b\n### Phase 2: Oven [x:y]\n#### Steps\n- [ ] c\n")
    assert [task.phase for task in plan.tasks] == [None, "Dough", "Phase 2: Oven"]
    assert plan.phase(2).section.tags == {"x": "y"}


def test_criteria_end_where_work_begins():
    plan = planctl.parse(
        "## 5. ✅ DEFINITION OF DONE\n- [ ] a\n- [ ] Task 9.1: b\n"
        "### More\n- [ ] c\n### Phase 3\n- [ ] d\n## Next\n- [ ] e"
    )
    assert [item.title for item in plan.criteria] == ["a", "c"]
    assert [task.title for task in plan.tasks] == ["b", "d", "e"]


def test_a_rule_under_fields_is_not_a_heading():
    plan = planctl.parse("# T\n**Status:** Active\n**Owner**: kitchen\n---\n## Later\n**Goal**: not a field\n")
    assert plan.fields == {"Status": "Active", "Owner": "kitchen"}


def test_setext_underline_is_no_conflict():
    assert planctl.parse("Title\n=======\n- [x] a\n```\n<<<<<<< quoted\n```\n").complete


def test_a_missing_dependency_holds_a_task_back(cli, project):
    (project / "PLAN.md").write_text("- [ ] 1.1 a [depends:9.9]\n- [ ] 1.2 b\n")
    result = cli("next")
    assert (result.out, result.err) == ("Task 1.2: b\n", "PLAN.md:1: 1.1 waits on 9.9, found nowhere\n")


def test_documents_are_immutable():
    plan = planctl.parse("- [ ] a [k:v]\n")
    for target, name in ((plan, "tasks"), (plan.tasks[0], "status"), (plan.tasks[0], "id"), (plan.root, "kind")):
        with pytest.raises(AttributeError):
            setattr(target, name, None)
    with pytest.raises(TypeError):
        plan.tasks[0].tags["k"] = "w"


@pytest.mark.parametrize("name", ["plans/loose.md", "work/bare-log.md", "work/INBOX.md"])
def test_tree(cli, golden, name):
    def outline(node, depth):
        head = f"{'  ' * depth}{node['kind']} {node['span'][0]}:{node['span'][1]}"
        if "text" in node:
            return f"{head} {node['text']!r}\n"
        return f"{head}\n" + "".join(outline(child, depth + 1) for child in node["children"])

    golden(f"tree-{name.partition('/')[2][:-3].lower()}.txt", outline(cli("ast", FIXTURES / name).json, 0))


def test_a_checkbox_under_an_empty_bullet_does_not_vanish():
    plan = planctl.parse("- [x] a\n-\n  [ ] b\n")
    assert (plan.complete, [found.code for found in plan.diagnostics]) == (False, ["hidden-tasks"])


def test_the_grammar_of_requirements_has_no_conflicts():
    records = filter(None, (dialect.requirements for dialect in every_dialect()))
    starts = {rule for rules in records for rule in (rules.citation, rules.definition, rules.group)} - {""}
    assert grammars.build(grammars.REQUIREMENTS, tuple(starts), strict=True).rules
