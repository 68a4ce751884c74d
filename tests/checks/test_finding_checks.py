"""What is a check, where it runs, and how one is written and shown."""

from pathlib import Path

import pytest
from support import git, read

import planctl
from planctl.checks.finding import Checks, automated_commands


def commands(text, **options):
    return [check.command for check in planctl.list_checks(planctl.parse(text, **options))]


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())
    return Path(name)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("detail", "command"),
    [
        ("- Verify: `pytest tests/test_pay.py`", "pytest tests/test_pay.py"),
        ("- **Verify:** `cd api && make  test`", "cd api && make  test"),
        ("* **verify**: `` test `id -u` = 0 ``", "test `id -u` = 0"),
        ("- _Verify: `make`_", "make"),
        ("Verify: `./check.sh`", "./check.sh"),
        ("- Verify: `pytest\n    -q`", "pytest -q"),
        ("- Verify: `[ -f out.txt ]`", "[ -f out.txt ]"),
        ("- Verify: `grep -q '\\[a\\]' x_y_z`", "grep -q '\\[a\\]' x_y_z"),
        ("- Verify: the page loads", None),
        ("- Verify: pytest -q", None),
        ("- Verify: `pytest` passes", None),
        ("- Verify: `make` and `make test`", None),
        ("- Verify: `tests/test_pay.py`", None),
        ("- Verify: `test_pay.py::test_card`", None),
        ("- Verify: `/usr/bin/true`", None),
        ("- Verify: `.gitignore`", None),
        ("- Verify: `<test command>`", None),
        ("- Verify: ` `", None),
        ("- Run: `pytest`", None),
        ("- Verify:\n    ```sh\n    pytest\n    ```", None),
        ("- Notes\n    - Verify: `pytest`", None),
        ("```\n  - Verify: `pytest`\n  ```", None),
        ("<!--\n  - Verify: `pytest`\n  -->", None),
        ("~~~\n\n  Verify: `pytest`\n\n  ~~~", None),
    ],
)
def test_a_tasks_own_check(detail, command, ending):
    assert commands(f"- [ ] Pay\n  {detail}\n".replace("\n", ending)) == [command] * bool(command)


def test_a_subtasks_check_is_not_its_parents():
    plan = planctl.parse("- [ ] 1. Pay\n  - [ ] 1.1 Cards\n    - Verify: `make`\n")
    assert planctl.list_checks(plan) == [("1.1", "make")]
    assert planctl.list_checks(plan, "1") == []


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_validation_commands(ending):
    text = (
        "## Validation Commands\n\n- `make lint`\n1. `make test`\n- `make lint`\n- Run `a`\n- `b` twice\n"
        "- `c`\n  if need be\n"
        "- `docs/a.md`\n\n```\n- `d`\n```\n\n## Tasks\n\n- `e`\n- [ ] Pay\n"
    )
    assert commands(text.replace("\n", ending)) == ["make lint", "make test"]


@pytest.mark.parametrize(
    ("element", "command"),
    [
        ("cd api &amp;&amp; test 1 &lt; 2 &copy", "cd api && test 1 < 2 &copy"),
        ("\n    cd api &&\n      make 2>&1\n  ", "cd api &&\n  make 2>&1"),
        ("`make`", "make"),
        ("\n```bash\nmake\n```\n", "make"),
        ("<![CDATA[echo '&amp;']]>", "echo '&amp;'"),
        ("test -f a || echo MISSING", "test -f a || echo MISSING"),
        ("CI=1 npm test", "CI=1 npm test"),
        ("Rscript -e 1", "Rscript -e 1"),
        ("MISSING — Wave 0 must create tests/a.py", None),
        ('echo "MISSING: no test yet"', None),
        ("pytest a.py (MISSING - Wave 0)", None),
        ("MANUAL — look at the page", None),
        ("Manually verify the tick", None),
        ("manual check only", None),
        ("N/A", None),
        ("手动验证", None),
        ("tests/a.py", None),
        ("", None),
    ],
)
def test_an_automated_element(element, command):
    assert automated_commands(f"<verify>\n  <automated>{element}</automated>\n</verify>\n") == [command] * bool(command)


def test_an_element_that_is_only_spoken_of():
    text = (
        "Each has an `<automated>` tag, as <automated>a</automated>.\n<!-- <automated>b</automated> -->\n"
        "```xml\n<automated>c</automated>\n```\n<verify><automated>d</automated></verify>\n"
    )
    assert automated_commands(text) == ["d"]
    assert automated_commands(f"<action>\nWrite <!-- and\n```sh\nunclosed\n</action>\n{text}") == ["d"]


def test_a_roadmaps_task_has_the_commands_of_its_own_file(project):
    rows = "- [ ] 01-01-PLAN.md — Dig\n- [ ] 01-02: Sow\n- [ ] 01-03: Weed\n- [x] 01-04: Rake\n"
    write(".planning/ROADMAP.md", f"# Roadmap\n\n### Phase 1: Beds\n\n{rows}")
    for name in ("01-01", "01-02-peas", "01-011", "01-03-01"):
        write(f".planning/phases/01-beds/{name}-PLAN.md", f"<automated>echo {name}</automated>\n")
    for name in ("01-03", "01-04"):
        write(f".planning/milestones/v1-phases/01-old/{name}-PLAN.md", f"<automated>echo old {name}</automated>\n")
    assert planctl.list_checks() == [("01-01", "echo 01-01"), ("01-02", "echo 01-02-peas"), ("01-04", "echo old 01-04")]


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize(
    ("plan", "root"),
    [
        (".devloop/plan.md", "."),
        ("docs/PLAN.md", "."),
        ("docs/plans/pay.md", "."),
        ("docs/specs/001-pay/tasks.md", "."),
        ("notes/list.md", "."),
        ("api/.kiro/specs/pay/tasks.md", "api"),
        ("api/docs/plans/pay.md", "api"),
    ],
)
def test_the_projects_root(project, has_git, plan, root):
    if has_git:
        git("init", "-q")
    assert Checks(planctl.load(write(plan, "- [ ] Pay\n"))).root.resolve() == (project / root).resolve()


def test_add_and_edit_write_a_check(cli):
    path = write("PLAN.md", "- [ ] Task 1.1: Pay\n  - Verify: by eye\n")
    cli("add Refund --verify 'test `id -u` = 0' --verify 'make a_b_c *'")
    cli("edit 1.1 --verify 'make old'")
    cli("edit 1.1 --verify 'make new'")
    assert planctl.list_checks() == [("1.1", "make new"), ("1.2", "test `id -u` = 0"), ("1.2", "make a_b_c *")]
    assert "  - Verify: by eye\n  - Verify: `make new`\n" in read(path)
    assert not cli("edit 1.1 --verify 'make new' --json").json["changed"]
    cli("apply -", stdin=b'[{"op": "edit", "task": "1.2", "verify": "make"}]')
    assert planctl.list_checks(None, "1.2") == [("1.2", "make")]
    editor = planctl.PlanEditor(read(path))
    assert editor.add_task("Ship", verify="make ship").details == ("Verify: `make ship`",)


@pytest.mark.parametrize(
    ("command", "said"), [("bin/check", '"./bin/check"'), ("a\nb", "one line"), (" ", "no command")]
)
def test_what_would_not_be_run_is_not_written(cli, plan, command, said):
    before = read(plan)
    assert said in cli("add Pay --verify", command, code=2).err
    assert said in cli("edit 2.2 --verify", command, code=2).err
    assert read(plan) == before


def test_show_status_and_the_report_say_which_tasks_have_a_check(cli):
    write("PLAN.md", "- [ ] Task 1.1: Pay\n  - Verify: `make <pay`\n- [ ] Task 1.2: Ship\n")
    assert cli("show 1.2 --json").json["checks"] == []
    write("planctl.toml", 'verify = "make all"\n')
    assert cli("show 1.1 --json").json["checks"] == ["make <pay", "make all"]
    assert "Checks: `make all`" in cli("show 1.2").out
    assert cli("status --json").json["checks"] == {"tasks": ["1.1"], "every_task": ["make all"], "gate": False}
    assert "Checks: for 1.1; for every task, `make all` (the gate is off)" in cli("status").out
    page = cli("report").out
    assert page.count("check: <code>") == 1 and "<code>make &lt;pay</code>" in page and "<code>make all</code>" in page


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("  - Verify: pytest tests/test_pay.py", 4),
        ("  - Files: a.py\n  - **Verify:** Run `npm test` and look", 5),
        ("  - Verify: `just test`.", 4),
        ("  - Verify: `make lint` and `make test`", 4),
        ("  - Verify: `scripts/check.sh`", 4),
        ("  - Verify: `.venv/bin/pytest`", 4),
        ("  - Verify: `node_modules/.bin/jest`", 4),
        ("  - Verify: `src/bin/pay.rs`", None),
        ("  - Verify:\n    ```sh\n    cargo test\n    ```", 4),
        ("  - Notes\n    - Verify: `pytest -q`", 5),
        ("\nVerify: `pytest -q`", 5),
        ("  - Verify: `pytest -q`", None),
        ("  - Verify: make sure that it loads", None),
        ("  - Verify: git history is linear", None),
        ("  - Verify: `/admin` shows the counts", None),
        ("  - Verify: `docs/pay.md`", None),
        ("  ```\n  Verify: pytest -q\n  ```", None),
    ],
)
def test_lint_warns_of_a_command_that_is_not_run(text, line):
    findings = planctl.lint_text(f"# Shop\n\n- [ ] Pay\n{text}\n").findings
    assert [(one.code, one.severity, one.line) for one in findings] == [("unread-check", "warning", line)] * bool(line)


def test_a_check_in_a_table_is_the_command_that_a_reader_sees():
    table = "| Task | Verify | Status |\n|---|---|---|\n| Pay | `make pay \\| grep 'a  b'` | Pending |\n"
    assert [one.command for one in planctl.list_checks(planctl.parse(table))] == ["make pay | grep 'a  b'"]
