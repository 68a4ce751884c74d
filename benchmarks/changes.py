"""`diff` beside `count`, and `history` beside mistletoe's parse of the same versions."""

import re
import subprocess

import mistletoe
from repositories import git
from timing import PLANCTL, command, compare

import planctl

PATH = ".devloop/plan.md"


def versions(plan, count):
    """Each ticks or reopens one task and logs that; every tenth also rewords one. The log keeps its last entries."""
    lines = plan.split("\n")
    tasks = [task.line - 1 for task in planctl.parse(plan).tasks]
    for number in range(count):
        at = tasks[number % len(tasks)]
        lines[at] = re.sub(r"\[(.)\]", lambda found: "[x]" if found[1] == " " else "[ ]", lines[at], count=1)
        if not number % 10:
            lines[at] = re.sub(r" take \d+$", "", lines[at]) + f" take {number}"
        log = [f"- 2026-03-02 09:00: Worked on step {step}" for step in range(max(number - 20, 0), number)]
        yield "\n".join(lines) + "".join(f"{entry}\n" for entry in log)


def repository(folder, texts):
    """Every other commit also changes a file of code."""
    folder.mkdir(parents=True)
    git(folder, "init", "-b", "main")
    stream = b""
    for number, text in enumerate(texts):
        stream += f"commit refs/heads/main\ncommitter Bench <bench@example.com> {number} +0000\ndata 0\n".encode()
        for name, data in ((PATH, text.encode()), ("code.py", b"%d" % (number // 2))):
            stream += b"M 644 inline %s\ndata %d\n%s\n" % (name.encode(), len(data), data)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, check=True)
    git(folder, "reset", "--hard")
    return folder


def diff_and_history(plan, folder):
    texts = list(versions(plan, 1500))
    short, long = repository(folder / "150", texts[:150]), repository(folder / "1500", texts)
    history = command(short, PLANCTL, "history", "--json")
    parse_all = lambda: [mistletoe.Document(text) and None for text in texts[:150]]  # noqa: E731
    compare("history, 150 versions", history, {"mistletoe": parse_all}, 1, 3)
    compare("history, 1,500 versions", command(long, PLANCTL, "history", "--json"), {"150 versions": history}, 12, 3)
    (short / PATH).write_bytes(texts[160].encode())
    compare("planctl diff", command(short, PLANCTL, "diff"), {"count": command(short, PLANCTL, "count")}, 2, 30)
