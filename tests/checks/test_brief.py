"""`brief`."""

from pathlib import Path

import pytest
from test_coverage import KIRO, REQUIREMENTS, spec

import planctl

TASKS = """# Implementation Plan

## Overview

Sell bread online.

## Constraints

- No card number is stored.

## Phase 1: Money

Use the sandbox.

- [x] 1. Open the account
  - Ask the bank
- [ ] 2. Payments
  - Keep it small
  - _Requirements: 2.1_
  - [ ] 2.1 Take cards
    - Charge it:

      ```python
      charge(card)
      ```

    - Verify: `pytest tests/test_pay.py`
    - _Requirements: 1.2, 9.9_
    - _Depends: 1_
  - [ ] 2.2 Give refunds
- [ ] 3. Print receipts

## Phase 2: Later

Not now.

## Notes

- Task 2.1 needs the new key.
- 2.2 is easy.

## Progress Log

- 2026-01-01 08:00: Started Task 1 - Open the account by ann
- 2026-01-01 09:00: Completed Task 1 - Open the account by ann (the key is in the safe) (checks passed: `make`)
- 2026-01-01 10:00: Blocked Task 3 - Print receipts (no paper)
- 2026-01-01 11:00: 2.1 must round down
"""


@pytest.fixture
def kiro(project):
    spec(KIRO, TASKS, requirements=REQUIREMENTS, design="# Design\n")
    Path("planctl.toml").write_text('verify = "make lint"\n')


def test_all_that_one_task_needs(kiro, cli, golden):
    found = cli("brief --json").json
    assert list(found) == ["ref", "text", "requirements", "checks", "cut"]
    assert (found["ref"], found["checks"], found["cut"]) == ("2.1", ["pytest tests/test_pay.py", "make lint"], [])
    assert [(one["id"], one["tasks"]) for one in found["requirements"]] == [("1.2", ["2.1"])]
    assert found["text"] == cli("brief 2.1").out == planctl.brief().text
    for other in ("Open the account", "bank", "refunds", "receipts", "paper", "Not now", "easy", "is charged"):
        assert other not in found["text"]
    golden("task-brief.txt", found["text"])


def test_a_subtask_that_cites_nothing_has_its_parents_requirements(kiro):
    assert "Refunds go back" in planctl.brief(task="2.2").text


@pytest.mark.parametrize("limit", [0, 330, 500, 800, 1500, 6000])
def test_it_fits_and_names_what_it_cut(kiro, limit):
    long = TASKS.replace("Sell bread online.", "```\n" + "Sell bread online.\n" * 900 + "```")
    Path(KIRO).write_text(long)
    found = planctl.brief(max_chars=limit)
    assert limit - 400 < len(found.text) <= (limit or 330) and found.text.count("```") % 2 == 0
    assert "    charge(card)\n    ```\n\n  - Verify: `pytest tests/test_pay.py`" in found.text
    assert found.cut[0] == "goal" and all(name in found.text.rpartition("Cut for length")[2] for name in found.cut)
    assert limit < 1500 or found.cut == ["goal"]


def test_a_long_task_is_whole(cli):
    Path("PLAN.md").write_text("# Shop\n\nSell bread.\n\n- [ ] Pay\n" + "  - Count the money\n" * 500)
    found = cli("brief --json").json
    assert found["text"].count("Count the money") == 500 and found["cut"] == ["goal"]


def test_a_step_has_the_code_that_follows_it(project):
    text = (
        "# Pay\n\n**Goal:** Take cards.\n\n### Task 1: Charge\n\n**Files:** pay.py\n\n- [ ] **Step 1: Test**\n\n"
        "```python\nassert charge()\n```\n\nExpected: FAIL\n\n- [ ] **Step 2: Commit**\n\n```sh\ngit commit\n```\n"
    )
    spec("docs/plans/pay.md", text)
    found = planctl.brief().text
    assert all(
        part in found for part in ("Take cards.", "Task 1: Charge", "pay.py", "assert charge()\n```\n\nExpected: FAIL")
    )
    assert "ommit" not in found


def test_spec_kit_has_its_goal_and_requirements_in_other_files(project):
    stories = "### User Story 1 - Pay\n\nBy card.\n\n## Requirements\n\n- **FR-001**: Round down\n- **FR-002**: Log\n"
    tasks = "# Tasks\n\n- [ ] T001 [US1] Charge (FR-001)\n"
    spec(
        "specs/001-pay/tasks.md",
        tasks,
        spec=stories,
        plan="# Plan\n\n## Summary\n\nSell bread.\n\n## Technical Context\n\nPython 3.11\n",
    )
    found = planctl.brief().text
    assert all(
        part in found
        for part in ("From plan.md:", "Sell bread.", "Python 3.11", "By card.", "Round down", "001-pay/spec.md")
    )
    assert "FR-002" not in found


def test_nothing_ready_and_no_such_task(cli):
    Path("PLAN.md").write_text("- [x] Pay\n")
    assert cli("brief --json", code=1).json["error"] == "nothing_ready"
    assert cli("brief 9.9 --json", code=2).json["error"] == "no_match"
    assert "- [x] Pay" in cli("brief Pay -f -", stdin=b"- [x] Pay\r\n").out


def test_a_spec_that_cannot_be_read_is_named(kiro):
    Path(KIRO).with_name("requirements.md").write_bytes(b"a" * (33 << 20))
    assert "Not read: .kiro/specs/pay/requirements.md: larger" in planctl.brief().text


def test_a_heading_that_is_a_task(project):
    Path("PLAN.md").write_text("# Shop\n\n### Task 1: Pay\n\nBy card.\n\n- Verify: `make pay`\n\n### Task 2: Ship\n")
    found = planctl.brief()
    assert found.checks == ["make pay"] and found.text.count("By card.") == 1 and "Ship" not in found.text


def test_validation_commands_that_are_no_checks_are_still_told(cli):
    spec(
        "docs/plans/pay.md",
        "# Pay\n\n## Validation Commands\n\n```sh\nmake pay\n```\n\n### Task 1: Pay\n\n- [ ] Charge\n",
    )
    found = planctl.brief()
    assert found.checks == [] and found.text.count("make pay") == 1
    assert "pay.md:3: nothing under this heading is run" in cli("verify --list").err


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_row_has_its_tables_head(project, ending):
    head, row = "| Task | Owner | Status |\n|---|---|---|\n", "| Ship | Stores | Pending |\n"
    text = f"# Shop\n\nSell beans.\n\n{head}| Pay | Web | Done |\n{row}"
    Path("PLAN.md").write_bytes(text.replace("\n", ending).encode())
    assert planctl.brief().text.endswith(f"## Goal\n\nSell beans.\n\n## Task\n\n{head}{row}")


def test_a_todo_has_the_overview_and_its_own_sections(project):
    todos = "".join(
        f"  - id: {name}\n    content: {content}\n    status: pending\n"
        for name, content in [("dig", "Dig the beds"), ("sow", "Sow the beans in the beds")]
    )
    body = (
        "## Steps\n\n### 1. Dig the beds\n\nA spade deep.\n\n### 2. Sow beans\n\nIn rows.\n\n#### Depth\n\nAn inch.\n"
    )
    spec(".cursor/plans/garden.plan.md", f"---\noverview: Grow food\ntodos:\n{todos}---\n\n# Garden\n\n{body}")
    text = planctl.brief(task="sow").text
    assert "## Goal\n\nGrow food" in text and "In rows." in text and "An inch." in text and "spade" not in text
