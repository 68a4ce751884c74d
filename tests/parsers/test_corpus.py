"""Real files from public projects, if a corpus lies beside the checkout."""

import json

import pytest
from support import CORPUS, assert_lossless, read

import planctl
from planctl.state import work as workflow

EXPECTED = json.loads(read(CORPUS / "expected.json")) if CORPUS.is_dir() else {}
PLANS = [name for name in EXPECTED if not name.startswith("work/")]
WORK_FILES = [name for name in EXPECTED if name.startswith("work/")]
pytestmark = pytest.mark.skipif(not EXPECTED, reason="there is no corpus beside the checkout")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", PLANS)
def test_plan(cli, plan, name, newline):
    text = read(CORPUS / name).replace("\n", newline)
    plan.write_bytes(text.encode())
    loaded = planctl.load(plan)
    assert_lossless(loaded, text)
    assert loaded.counts._asdict() == EXPECTED[name]
    assert "missing-block" not in cli("lint", code=None).out
    if not loaded.tasks:
        return
    for place in [[], *(["--phase", f"line:{phase.section.line}"] for phase in loaded.phases)]:
        cli("remove --no-log", f"line:{cli('add New --json', *place).json['line']}")
        assert read(plan) == text
    cli("archive --force")
    cli("archive restore")
    assert read(plan) == text
    for task in loaded.find(status="pending")[:1]:
        cli("done --no-log", f"line:{task.line}")
        assert sum(old != new for old, new in zip(text, read(plan), strict=True)) == 1
    if cli("archive", code=None).code == 0:
        cli("archive restore")
    assert [task.title for task in planctl.load(plan).tasks] == [task.title for task in loaded.tasks]


@pytest.mark.parametrize("name", WORK_FILES)
def test_work(cli, work, name):
    text = read(CORPUS / name)
    work.write_bytes(text.encode())
    loaded = planctl.load_work(work)
    assert_lossless(loaded, text)
    assert {"blocks": list(loaded.understanding), "entries": len(loaded.entries)} == EXPECTED[name]
    cli("work set next_action Bake")
    if old := loaded.understanding.get("next_action"):
        assert read(work) == text.replace(f"<next_action>\n{old}\n", "<next_action>\nBake\n", 1)
    cli("work checkpoint --log New --type DECISION --task NEW-1")
    for task in {"NEW-1", *(entry.task for entry in loaded.entries[:3] if entry.task)}:
        workflow.promote(task)
    kept = "".join(map(read, [work, *work.parent.glob("HISTORY/*")]))
    assert all(entry.node.text.strip() in kept for entry in loaded.entries)


@pytest.mark.parametrize(("name", "count"), [("2f09761", 2), ("31e3ac2", 0), ("415d8d2", 5), ("87cf235", 0)])
def test_inbox(cli, work, name, count):
    work.with_name("INBOX.md").write_bytes((CORPUS / "inbox" / f"{name}.md").read_bytes())
    cli("inbox resolve", cli("inbox add New --context Why --json").json["id"])
    assert sorted(loop["id"] for loop in cli("inbox list --json").json) == [f"LOOP-00{n + 1}" for n in range(count + 1)]
