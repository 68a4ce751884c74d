"""Citations, definitions, and `coverage`."""

from pathlib import Path

import pytest

import planctl

KIRO = ".kiro/specs/pay/tasks.md"
REQUIREMENTS = """# Requirements

## Requirements

### Requirement 1: Cards

**User Story:** As a buyer, I want to pay.

#### Acceptance Criteria

1. WHEN a card is good THEN it is charged
   at once
   1. even at night
2. WHEN it is bad THEN it is refused
3. WHEN it is slow THEN we wait

```
4. An example
```

### Requirement 2

1. Refunds go back
1. Refunds are logged

### Requirement 3

- Receipts are sent

## Notes

1. None
"""
EVERY = "1.1 1.2 1.3 2.1 2.2 3"


def spec(path, text, **others):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode())
    for name, other in others.items():
        Path(path).with_name(f"{name}.md").write_bytes(other.encode())
    return planctl.coverage(path)


def cited(found):
    return " ".join([*(one.id for one in found.requirements if one.tasks), *(f"?{name}" for name in found.unknown)])


@pytest.mark.parametrize(
    ("detail", "ids"),
    [
        ("_Requirements: 1.2, 2.1-2.2, 3_", "1.2 2.1 2.2 3"),
        ("_Requirements: All_", EVERY),
        ("_Requirements: All functional requirements, NF-Speed_", EVERY),
        ("**Requirements:** 1", "1.1 1.2 1.3"),
        ("**Requirements**: **1.1**, `1.3`.", "1.1 1.3"),
        ("*Requirements: 1.3–2.1*", "1.3 2.1"),
        ("Requirements: 1.1 through 1.2 and 3", "1.1 1.2 3"),
        ("\\_Requirements: Requirement 2 (refunds, 1.1), R3", "2.1 2.2 3"),
        ("_Requirements: R2-R3_", "2.1 2.2 3"),
        ("_Requirements: 1.1-2, 2.x_", "1.1 1.2 2.1 2.2"),
        ("_Requirements: 1.1,\n    1.2_", "1.1 1.2"),
        ("Requirements:\n    - 1.1: cards\n    - 1.2", "1.1 1.2"),
        ("_Leverage: a.py | _Requirements: 1.1_ | Success: 2, 3", "1.1"),
        ("**Validates: Requirements 1.1, 2.1**", "1.1 2.1"),
        ("_Requisitos: 1.1 y 1.2_", "1.1 1.2"),
        ("_Anforderungen: Alle_", EVERY),
        ("_需求\uff1a1.1、1.2_", "1.1 1.2"),
        ("_要件: 2.1〜2.2_", "2.1 2.2"),
        ("_Требования: 3.1_", "3"),
        ("_Requirements: 1.2-1.4, 7, 1.10_", "1.2 1.3 ?1.4 ?7 ?1.10"),
        ("_Requirements: 1-999999_", "1.1 1.2 1.3 ?999999"),
        ("_Requirements: 1.1, WCAG 2.1, 100% coverage_", "1.1"),
        ("Requirements: 2 servers, Node 18", ""),
        ("_Requirements: All screens_", ""),
        ("Write `_Requirements: 1.1_` there", ""),
        ("Code:\n    ```\n    _Requirements: 1.1_\n    ```", ""),
    ],
)
def test_what_a_kiro_task_cites(project, detail, ids):
    assert cited(spec(KIRO, f"- [ ] 1. Pay\n  - {detail}\n", requirements=REQUIREMENTS)) == ids


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("Requirement ", "Requisito ").replace(
            "Acceptance Criteria", "Criterios de Aceptación"
        ),
        lambda text: text.replace("### Requirement ", "### 需求 ").replace("Acceptance Criteria", "验收标准"),
        lambda text: text.replace("### Requirement 2", "### **Requirement 2**"),
    ],
)
def test_the_json_and_the_exit_code(cli, saved):
    tasks = "- [x] 1. Pay\n  - _Requirements: 1, 2.1_\n- [ ] 2. Refund\n  - _Requirements: 2.1, 4.1_\n"
    spec(KIRO, saved(tasks), requirements=saved(REQUIREMENTS))
    found = cli("coverage --json", code=1).json
    assert (found["uncovered"], found["unknown"]) == (["2.2", "3"], ["4.1"])
    assert found["requirements"][3] == {
        "id": "2.1",
        "text": "Refunds go back",
        "path": ".kiro/specs/pay/requirements.md",
        "line": 23,
        "tasks": ["1", "2"],
        "complete": False,
    }
    first = found["requirements"][0]
    assert first["complete"] and first["text"].split() == [
        "WHEN",
        "a",
        "card",
        "is",
        "good",
        "THEN",
        "it",
        "is",
        "charged",
        "at",
        "once",
        "1.",
        "even",
        "at",
        "night",
    ]
    text = cli("coverage", code=1).out
    assert "requirements.md:24: no task cites 2.2: Refunds are logged\n" in text
    assert text.endswith("4.1 does not exist, and is cited by 2\n4 of 6 requirements covered, 3 complete.\n")


def test_all_covered_and_none_to_cover(cli):
    spec(KIRO, "- [ ] 1. Pay\n  - _Requirements: 1-3_\n")
    assert cli("coverage").out == "This plan has no requirements.\n"
    assert cli("coverage --json").json == {"requirements": [], "uncovered": [], "unknown": []}
    assert "tasks.md:1: this cites requirements, but none was found in requirements.md" in cli("coverage").err
    Path(KIRO).with_name("requirements.md").write_text(REQUIREMENTS)
    assert "6 of 6 requirements covered, 0 complete" in cli("coverage").out and not cli("coverage").err


@pytest.mark.parametrize(
    ("marks", "ids"),
    [
        ("[P] [US1]", "US1"),
        ("[**US2**]", "US2"),
        ("[US1][US3]", "US1 US3"),
        ("[US1, US2]", "US1 US2"),
        ("\\[US2-US4\\]", "US2 US3 ?US4"),
    ],
)
def test_spec_kit(project, marks, ids):
    stories = (
        "| US1 | P1 |\n\n### User Story 1 - Pay (Priority: P1)\n\nBy card.\n\n1. **Given** a card\n\n---\n\n"
        "### Historia de Usuario 2\n\n### 用户故事 3\n\n### Edge Cases\n"
    )
    found = spec("specs/001-pay/tasks.md", f"- [ ] T001 {marks} Pay\n", spec=stories)
    assert cited(found) == ids and [one.line for one in found.requirements] == [3, 11, 13]
    assert found.requirements[0].text == "User Story 1 - Pay (Priority: P1)\n\nBy card.\n\n1. **Given** a card"


@pytest.mark.parametrize(
    "criteria",
    [
        "1. A\n2. B\n\n3. C",
        "### AC1: A\n\n1. x\n2. y\n3. z\n4. w\n\n### AC2: B\n\n### AC3: C",
        "- [ ] **AC-1:** A\n- [ ] **AC-2:** B\n- [ ] **AC-3:** C",
        "**AC1: A**\n\nGiven x\n\n**AC2: B**\n\n**AC3: C**",
    ],
)
@pytest.mark.parametrize(
    ("remark", "ids"),
    [
        ("(AC: 1, 3)", "1 3"),
        ("(AC: #1, #2a)", "1 2"),
        ("(AC: #1,\n  #2)", "1 2"),
        ("(AC1-AC2)", "1 2"),
        ("**(AC 2 + AC 5)**", "2 ?5"),
        ("(AC: all)", "1 2 3"),
        ("(AC-to-test map) (AC 3 of Story 1.2)", ""),
    ],
)
def test_bmad(project, criteria, remark, ids):
    text = f"# Story 1.1\n\n## Acceptance Criteria\n\n{criteria}\n\n## Tasks / Subtasks\n\n- [ ] Task 1: Pay {remark}\n"
    found = spec("docs/stories/1.1.pay.md", text)
    assert cited(found) == ids and [one.id for one in found.requirements] == ["1", "2", "3"]


def test_gsd(project):
    roadmap = (
        "# Roadmap\n\n### Phase 1: Login\n**Goal**: AUTH-09 in UTF-8\n**Requirements**: [AUTH-01..02, OLD-01]\n"
        "**Plans**: 2\n\n- [x] 01-01: Form\n- [x] 01-02: Session\n\n"
        "### Phase 2: Pay\n**Requirements:** PAY-01 through PAY-02, PAY-07\n**Plans**: TBD\n"
    )
    requirements = (
        "## v1 Requirements\n\n- [x] **AUTH-01**: Log in\n- [x] **AUTH-02**: Log out\n- [ ] AUTH-03: Reset\n"
        "- [ ] **PAY-01** through **PAY-02**: Pay\n\n## v2 Requirements\n\n### Mail\n\n- **MAIL-01**: Send\n\n"
        "## Traceability\n\n| AUTH-01 | Phase 1 |\n| MAIL-01 | v2 |\n"
    )
    Path(".planning/milestones").mkdir(parents=True)
    Path(".planning/milestones/v0.9-REQUIREMENTS.md").write_text("- [x] **OLD-01**: Start\n- [x] **OLD-02**: Stop\n")
    found = spec(".planning/ROADMAP.md", roadmap, REQUIREMENTS=requirements)
    assert cited(found) == "AUTH-01 AUTH-02 PAY-01 PAY-02 OLD-01 ?PAY-07" and found.uncovered == ["AUTH-03"]
    assert [(one.text, one.tasks, one.complete) for one in found.requirements[:1]] == [
        ("Log in", ["01-01", "01-02"], True)
    ]
    assert found.requirements[3][-2:] == (["phase:2"], False)
