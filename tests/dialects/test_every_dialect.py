"""What holds for every dialect: each has a fixture and a row in the manual, and takes every command."""

import json

import mdformat
import pytest
from support import CORPUS, ROOT, fixture, git, read

import planctl
from planctl.dialects import every_dialect

REAL = CORPUS.parent / "dialects"
EXPECTED = json.loads(read(REAL / "expected.json")) if REAL.exists() else {}
each = pytest.mark.parametrize("dialect", every_dialect(), ids=lambda dialect: dialect.name)


def placed(project, path, data):
    (project / path).parent.mkdir(parents=True, exist_ok=True)
    (project / path).write_bytes(data)
    return project / path


@each
def test_a_session(cli, project, golden, dialect):
    path = dialect.paths[0].replace("*", "rye")
    placed(project, path, fixture(f"dialects/{dialect.name}.md").encode())
    claimed = cli("claim --owner ann --json").json["ref"]
    first, cli.transcript = planctl.load().tasks[0].id or "", ""
    cli.script(f"""
        plans
        done {claimed}
        add Sweep --detail 'With a broom'
        add Mop --depends '{first}'
        block Sweep --note 'no broom'
        skip Mop
        phase add Tidy
        add Dust
        lint
        tasks
    """)
    cli.show(path)
    golden(f"dialects/{dialect.name}.txt", cli.transcript)


@each
@pytest.mark.parametrize(
    "saved",
    [
        lambda t: t.replace("\n", "\r\n"),
        lambda t: f"\ufeff{t.rstrip()}",
        lambda t: t.replace("\n", "\n\n"),
        mdformat.text,
    ],
    ids=["crlf", "bom", "spaced", "mdformat"],
)
def test_a_file_as_people_save_it(dialect, saved):
    def meaning(text):
        plan = planctl.parse(text, dialect=dialect.name)
        tasks = [(t.id, t.status, t.optional, t.depends, dict(t.tags), t.ref) for t in plan.tasks]
        return tasks, [task.ref for task in plan.ready()]

    text = fixture(f"dialects/{dialect.name}.md")
    assert meaning(saved(text)) == meaning(text)
    editor = planctl.PlanEditor(saved(text), dialect=dialect.name)
    editor.remove_task(editor.add_task("Sweep"))
    assert editor.text == saved(text)


@each
def test_the_manual_has_its_row(dialect):
    row = next(line for line in read(ROOT / "docs/dialects.md").split("\n") if line.startswith(f"| `{dialect.name}`"))
    assert [path for path in dialect.paths if f"`{path}`" not in row] == []


@pytest.mark.parametrize("name", EXPECTED)
def test_a_real_file(cli, project, name):
    git("init", "-q")
    path = placed(project, EXPECTED[name]["path"], (REAL / name).read_bytes())
    (row,) = cli("plans --all --json").json
    found = row["counts"] | row | {"ids": [task.id for task in planctl.load(path).tasks]}
    found["next_line"] = row["next"] and row["next"]["line"]
    assert {key: found[key] for key in EXPECTED[name]} == EXPECTED[name]
