"""Hostile input, under a 1 GiB memory cap: the right answer, or a refusal that names the limit."""

import json
import resource

import pytest
from support import numbered_plan, process

ALIASES = "a0: &a0 [x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 10))
INPUTS = {
    "40 MiB": (lambda: "- [ ] a\n" * (5 << 20), "count", "32 MiB"),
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
