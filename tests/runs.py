"""A repository to run a plan in, and shell scripts that stand in for an agent."""

import shlex
from pathlib import Path

from repositories import PLAN, commit
from support import PLANCTL, git

import planctl

WORK = 'echo "$PLANCTL_TASK" > "work-$PLANCTL_TASK"'
_PRELUDE = f"""planctl() {{ {shlex.join(PLANCTL)} "$@"; }}
edit() {{ sed "$1" "$PLANCTL_FILE" > "$SPY/$$" && cat "$SPY/$$" > "$PLANCTL_FILE"; }}"""


def begin(text, files=(), path=PLAN):
    """Returns the first commit."""
    first = commit({path: text, "README": "one\n", **dict(files)}, "Start")
    git("config", "user.name", "Test")
    git("config", "user.email", "test@example.com")
    return first


def agent(script):
    """`edit` runs sed on the plan. `$SPY` is a folder outside the repository."""
    return ["sh", "-c", f"{_PRELUDE}\n{script}"]


def only(ref, script, otherwise=WORK):
    return f'if [ "$PLANCTL_TASK" = {ref} ]; then\n{script}\nelse\n{otherwise}\nfi'


def until(condition):
    """With a bound, so that a fault fails a test and does not hang it."""
    return f"n=0; until {condition}; do n=$((n+1)); [ $n -lt 1200 ] || exit 9; sleep 0.05; done"


def run(script, *arguments, **options):
    return planctl.run(agent(script), *arguments, **options)


def out(*words):
    return git(*words).stdout.strip()


def trailers():
    """The refs that were committed, oldest first."""
    listed = out("log", "--reverse", "--topo-order", "--format=%(trailers:key=Plan-Task,valueonly)")
    return [line.partition("#")[2] for line in listed.split()]


def statuses(path=None):
    return [task.status.value for task in planctl.load(path).tasks]


def hook(name, script, folder=".git/hooks"):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, name).write_text(f"#!/bin/sh\n{script}\n")
    Path(folder, name).chmod(0o755)


def assert_tidy(result, path=None):
    """Nothing is left behind, but for the branches that it names."""
    assert out("status", "--porcelain") == ""
    assert len(out("worktree", "list").split("\n")) == 1
    assert out("branch", "--list", "planctl/*", "--format=%(refname:short)").split() == sorted(result.kept)
    assert "claimed" not in planctl.load(path).text
    assert list(Path(".git/planctl/runs").iterdir()) == []
