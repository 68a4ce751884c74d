import shutil

import pytest
from support import FIXTURES, ROOT, fixture

import planctl
from planctl.lint.catalogue import RULES


def test_every_rule(cli, project, golden):
    shutil.copytree(FIXTURES / "lint", project, dirs_exist_ok=True)
    names = sorted(path.relative_to(project).as_posix() for path in project.rglob("*.md"))
    found = {(item["code"], item["severity"]) for item in cli("lint --json", *names, code=1).json}
    assert found == {(rule.code, rule.severity) for rule in RULES}
    cli.transcript = ""
    for name in names:
        cli("lint", name, code=None)
    cli.script("lint loops.md --strict --json\nlint loops.md gone.md --format github\nlint warnings.md --fix --dry-run")
    golden("lint.txt", cli.transcript)


def test_every_rule_is_documented():
    page = (ROOT / "docs" / "lint-rules.md").read_text()
    assert [rule.code for rule in RULES if f"| `{rule.code}` | {rule.explanation} |" not in page] == []


def test_sound_files_are_quiet():
    for name in ("plans/bakery.md", "plans/loose.md", "plans/numbered.md", "work/INBOX.md", "work/table-inbox.md"):
        assert planctl.lint_text(fixture(name)).findings == ()


def test_fix_mends_spacing_and_nothing_else(cli, plan):
    plan.write_bytes("-[ ] a\r\n- [x ]\xa0b\r\n\xa0\xa0* []\r\n- [?] c\r\n- [ ]d\r\n```\r\n-[ ] e\r\n```".encode())
    assert [item["code"] for item in cli("lint --fix --json").json] == ["open-subtask", "unknown-marker"]
    assert plan.read_bytes() == b"- [ ] a\r\n- [x] b\r\n  * [ ]\r\n- [?] c\r\n- [ ] d\r\n```\r\n-[ ] e\r\n```"


def test_annotations_cannot_be_forged(cli, project):
    (project / "a,b.md").write_text("**Status**: Done 100%0A::error\n\n- [ ] a\n")
    assert cli("lint a,b.md --format github").out.startswith(
        "::warning file=a%2Cb.md,line=1,col=1,title=status-mismatch::"
    )
    assert "100%250A" in cli.transcript


def test_a_finding_has_its_range_and_its_fix():
    text = "- [x] 1.1 a\r\n  -[x ] b\r\n- [ ] 1.1 longer\r\n"
    near_miss, duplicate = (found.to_dict() for found in planctl.lint_text(text).findings)
    assert [near_miss[key] for key in ("line", "column", "end_line", "end_column")] == [2, 4, 2, 8]
    assert near_miss["fix"] == {"span": [13, 20], "text": "  - [x]"}
    assert (duplicate["end_line"], duplicate["end_column"], duplicate["fix"]) == (3, 17, None)
    assert len(planctl.parse(text).diagnostics[0]) == 5  # callers unpack it


@pytest.mark.parametrize(
    ("said", "is_found"),
    [
        ("[depend:1.1]", True),
        ("[depends-on: 1.1]", True),
        ("[after:1.1]", True),
        ("(depends on Task 1.1)", True),
        ("\n  - Requires: 1.1", True),
        ("[depends:1.1]", False),
        ("[depend:1.2]", False),
        ("\n  - _Requirements: 1.1_", False),
        ("\n  - It does not depend on 1.1", False),
        ("after 1.1 seconds", False),
    ],
)
def test_a_dependency_that_is_not_read(said, is_found):
    findings = planctl.lint_text(f"- [ ] 1.1 Dig\n- [x] 1.2 Rake\n- [ ] 1.3 Sow {said}\n").findings
    assert ("unread-dependency" in [found.code for found in findings]) == is_found


def test_no_tasks_says_why_checkboxes_are_not_counted():
    (found,) = planctl.lint_text("## Steps\n\n- [ ] Mix\n", dialect="execplan").findings
    assert found.message.endswith("none is under a heading Progress")
