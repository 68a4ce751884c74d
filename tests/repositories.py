"""Small git repositories, and plans to put in them."""

import os
from pathlib import Path

from support import git

PLAN = ".devloop/plan.md"


def garden(*tasks, log=()):
    """A plan with one phase. Each task is its line, less the bullet."""
    entries = "".join(f"- 2026-03-01 09:{at:02}: {entry}\n" for at, entry in enumerate(["Plan created", *log]))
    lines = "".join(f"- {task}\n" for task in tasks)
    return f"# Devloop Plan: Garden\n\n## Phase 1: Beds\n\n{lines}\n## Progress Log\n\n{entries}"


DIG, SOW, WATER = "[ ] Task 1.1: Dig the bed", "[ ] Task 1.2: Sow broad beans", "[ ] Task 1.3: Water twice daily"


def ticked(task):
    return task.replace("[ ]", "[x]", 1)


def write(files):
    """None deletes one."""
    for name, text in files.items():
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink() if text is None else path.write_bytes(text if isinstance(text, bytes) else text.encode())


def commit(files=None, message="Work", time=None):
    if not os.path.exists(".git"):
        git("init", "-q", "-b", "main")
    write(files or {})
    git("add", "-A")
    git("commit", "-q", "--allow-empty", "-m", message, *(["--date", time] if time else []))
    return git("rev-parse", "HEAD").stdout.strip()


def brief(changes):
    """Each change as `kind ref concern`, from objects or from JSON."""
    rows = [change if isinstance(change, dict) else change.to_dict() for change in changes]
    return [" ".join(filter(None, (row["kind"], row["ref"], row["concern"]))) for row in rows]
