"""A repository with several worktrees."""

import pytest
from support import git, numbered_plan

import planctl

PLAN = numbered_plan(4, lambda n: " [depends:1.1]" * (n == 2))


@pytest.fixture
def trees(project, monkeypatch):
    """Makes a repository with a plan and more worktrees. Calling what it returns goes into one."""

    def make(*names, text=PLAN, path="PLAN.md"):
        (project / "main" / path).parent.mkdir(parents=True)
        (project / "main" / path).write_text(text)
        monkeypatch.chdir(project / "main")
        git("init", "-qb", "main")
        planctl.install_merge_driver()
        commit()
        for name in names:
            git("worktree", "add", "-qb", name, f"../{name} tree")
        return lambda name: monkeypatch.chdir(project / (name if name == "main" else f"{name} tree"))

    return make


def commit(**settings):
    git("add", ".", **settings)
    git("commit", "-qm", "Work", **settings)


def offered():
    return [task.id or task.title for task in planctl.load().ready()]
