"""After any write, `undo` restores the bytes of every file; after any edit, `--to` restores the tasks."""

import random
import shutil

import pytest
from support import FIXTURES, files_under, git, read

import planctl

DIALECTS = sorted(path.stem for path in (FIXTURES / "dialects").glob("*.md"))
SAVES = [
    lambda text: text.encode(),
    lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    lambda text: text.rstrip("\n").encode("utf-16"),
    lambda text: text.encode() + b"\nCaf\xe9\n",
]
PLAN_WRITES = """
done {a} --note good|start {a} --owner ann|block {a} --note stuck|skip {a}|reopen {a}|claim --owner bob|log Hello
add Weed --after {a}|add Hoe --parent {a}|edit {a} --title Other --note why|edit {a} --detail More|remove {a} --force
move {a} --before {b}|renumber|phase add Pond|phase remove 1 --force|section set Notes Text --create|meta set Owner Ann
archive --force|archive --phase 1 --force|archive restore|fresh --force|fresh --dismiss|resume|lint --fix|init Next
"""
OTHER_WRITES = """
work log Paused --type DECISION|work checkpoint --next-action Test --loop Tips|work promote --task SHOP-002|work init
inbox add Tax|proto init shop|proto checkpoint shop 1|proto set shop a.b c
"""


def choices(text):
    return text.strip().replace("\n", "|").split("|")


def refs(chance, path, dialect):
    tasks = planctl.load(path, dialect=dialect).tasks if path.exists() else ()
    return {name: f"line:{chance.choice(tasks).line}" if tasks else "1" for name in "ab"}


@pytest.mark.parametrize(("seed", "dialect"), list(enumerate(DIALECTS)))
def test_undo_restores_every_byte(cli, work, project, seed, dialect):
    chance, path, states = random.Random(seed), project / "plans" / "tasks.md", []
    path.parent.mkdir()
    path.write_bytes(SAVES[seed % len(SAVES)](read(FIXTURES / "dialects" / f"{dialect}.md")))
    lines = [f"{line} -f {path} --dialect {dialect}" for line in choices(PLAN_WRITES)] + choices(OTHER_WRITES)
    for line in chance.choices(lines, k=16):
        before = files_under(project)
        cli(line.format(**refs(chance, path, dialect)), code=None)
        if files_under(project) != before:
            states.append(before)
        if states and chance.random() < 0.2:
            cli("undo")
            assert files_under(project) == states.pop(), cli.transcript
    assert len(states) == len(planctl.list_writes())
    while states:
        cli("undo")
        assert files_under(project) == states.pop(), cli.transcript
    assert "Undid" in cli.transcript


@pytest.mark.parametrize(("seed", "dialect"), list(enumerate(DIALECTS)))
def test_to_restores_an_edited_task(cli, project, seed, dialect):
    chance, path = random.Random(seed), project / "plan.md"
    shutil.copyfile(FIXTURES / "dialects" / f"{dialect}.md", path)
    path.write_bytes(original := SAVES[seed % len(SAVES)](read(path)))
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Plan")
    plan, flags = planctl.load(path, dialect=dialect), ("-f", path, "--dialect", dialect)
    edits = ["remove {} --force --no-log", "skip {} --no-log", "edit {} --detail More --tag size:big"]
    for task in chance.sample(plan.tasks, min(len(plan.tasks), 2)):
        for edit in edits:
            path.write_bytes(original)
            cli(edit.format(f"line:{task.line}"), *flags, code=None)
            edited = path.read_bytes()
            cli("undo --to HEAD", task.ref, *flags)
            assert planctl.diff(plan, planctl.load(path, dialect=dialect)).changes == (), cli.transcript
            if edited != original:
                cli("undo")
                assert path.read_bytes() == edited
