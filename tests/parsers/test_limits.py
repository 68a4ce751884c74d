"""Hostile input, under a 1 GiB memory cap: the right answer, or a refusal that names the limit."""

import json
import resource

import pytest
from support import numbered_plan, process

import planctl
from planctl.model import errors
from planctl.parsers.lexer import MOST_HELD

ALIASES = "a0: &a0 [x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 10))
INPUTS = {
    "40 MiB": (lambda: "- [ ] a\n" * (5 << 20), "count", "32 MiB"),
    "too many tasks": (lambda: "- [ ] a\n" * 470_000, "done line:1", "limit of 200,000 tasks"),
    "too many for its size": (lambda: f"- [ ] é{'a' * 120}\n" * 110_000, "count", "limit of 50,000 tasks"),
    "binary": (lambda: "\x7fELF\0\0", "count", "binary"),
    "deep tasks": (lambda: "".join(f"{'  ' * n}- [ ] a\n" for n in range(2000)), "count", "100 levels"),
    "deep list": (lambda: "- " * 2000 + "a", "count", "100 levels"),
    "aliases": (lambda: f"---\n{ALIASES}---\n", "count", "256 KiB"),
    "deep YAML": (lambda: f"---\nk: {'[' * 5000}\n---\n", "count", "100 levels"),
    "long YAML": (lambda: f"---\nk: {'v' * 300_000}\n---\n", "count", "256 KiB"),
    "open links": (lambda: f"- [ ] {'[a](' * 20_000}\n", "report", None),
    "open links in rows": (lambda: "## N\n" + f"|{'[a](' * 9}\n" * 2000, "report", None),
    "wide table": (lambda: f"## N\n{'|a' * 3000}|\n{'|-' * 3000}|\n" + "|x\n" * 3000, "report", None),
    "long definition": (
        lambda: f"## N\n[a]: http://x/{'y' * 19_000}\n\n" + f"{'[a] ' * 190}\n\n" * 100,
        "report",
        None,
    ),
    "hyphens": (lambda: f"<current_state>x{'A-' * 40_000}</current_state>", "work status -f .devloop/plan.md", None),
    "backticks": (lambda: f"- [ ] {' '.join('`' * n for n in range(1, 600))} [k:v]\n", "report", None),
    "chain": (lambda: numbered_plan(5000, lambda n: f" [depends:1.{n + 1}]" * (n < 5000)), "lint", None),
    "wide range": (lambda: "- [ ] 1.1 a [depends:2.1-2.999999999]\n", "tasks", None),
    "100 levels": (lambda: "".join(f"{'  ' * n}- [ ] a\n" for n in range(100)), "ast", None),
}


def capped(*words):
    return process(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)))


@pytest.mark.parametrize("name", INPUTS)
def test_hostile_input(plan, name):
    make, command, limit = INPUTS[name]
    plan.write_text(make())
    result = capped(*command.split())
    assert result.returncode == (2 if limit else 0), result.stderr
    assert (limit or "") in result.stderr and "bug" not in result.stderr


def test_a_long_cycle_is_one_finding(plan):
    plan.write_text(numbered_plan(5000, lambda n: f" [depends:1.{n % 5000 + 1}]"))
    assert [found["code"] for found in json.loads(capped("lint", "--json").stdout)] == ["dependency-cycle"]


BLOCKS = {
    "tasks": "- [ ] a\n  - b\n\n",
    "near misses": "- [] a\r",
    "headings": "## a\n",
    "log entries": "- 2026-03-01: a\n",
    "quoted lines": "> a\n",
    "fences": "```\na\n```\n",
    "comments": "<!-- a -->\n",
}


@pytest.mark.parametrize("kind", BLOCKS)
def test_each_block_counts_towards_the_limit_on_tasks(kind, monkeypatch):
    monkeypatch.setattr(errors, "MAX_TASKS", 10)
    text = "## Progress Log\n" + BLOCKS[kind] * 9
    assert planctl.parse(text).text == text
    with pytest.raises(planctl.PlanError) as refusal:
        planctl.parse(text + BLOCKS[kind])
    assert (refusal.value.code, refusal.value.line) == ("too_large", len(text.splitlines()) + 1)


def test_an_edit_that_would_pass_the_limit_writes_nothing(cli, plan, monkeypatch):
    monkeypatch.setattr(errors, "MAX_TASKS", 3)
    plan.write_text(text := "## Phase 1\n\n- [ ] 1.1 a\n- [ ] 1.2 b\n")
    assert cli("add c --json", code=2).json["error"] == "too_large"
    assert plan.read_text() == text
    cli("done 1.1")


@pytest.mark.parametrize("opening", ["", "## Notes\n", "- [ ] "])
def test_a_paragraph_of_very_many_lines_is_read_whole(opening):
    text = opening + "word\n" * (2 * MOST_HELD + 5) + "- [x] last\n"
    plan = planctl.parse(text)
    assert plan.root.text == text and (plan.tasks[-1].title, plan.tasks[-1].line) == ("last", text.count("\n"))


def test_ranges_that_name_nothing_are_refused_past_a_limit(cli, project):
    (project / "PLAN.md").write_text("".join(f"- [ ] 1.{n} a [depends:{n + 1}.1-{n + 1}.999]\n" for n in range(1, 999)))
    assert "PLAN.md:51: error: ranges of dependencies name more than 50,000 ids" in cli("graph", code=2).err
    assert cli("count --json").json["total"] == 998
