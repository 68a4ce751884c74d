"""Work whose cost depends on the repository around the plan."""

import subprocess

import inputs
from timing import PLANCTL, command, compare

import planctl


def git(folder, *words):
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def many_plans(folder):
    """300 plans of three dialects, with 30 tasks each and half of them done, among 50,000 other files.

    2,000 of those are Markdown. One in twenty of them is named like a plan, so it must be read to be ruled out.
    """
    dialects = {
        ".kiro/specs/{}/tasks.md": "- [{marker}] {phase}.{number} Step {at}\n  - Check it\n  - _Requirements: 1.{at}_",
        "specs/{}/tasks.md": "- [{marker}] T{at:03} [P] [US{phase}] Step {at} in `src/step_{at}.py`",
        "openspec/changes/{}/tasks.md": "- [{marker}] {phase}.{number} Step {at} of the change",
    }
    for index in range(100):
        for path, task in dialects.items():
            lines = ["# Tasks"]
            for at in range(30):
                phase, number = divmod(at, 6)
                lines += [] if number else [f"\n## Phase {phase + 1}: Part {index}\n"]
                lines.append(
                    task.format(marker="x "[at >= 15], phase=phase + 1, number=number + 1, at=at + 1) + f" {index}"
                )
            write(folder / path.format(f"feature-{index}"), "\n".join([*lines, ""]))
    for index in range(50_000):
        name = f"{index}.py" if index % 25 else f"{index}.md" if index % 500 else f"{index}-plan.md"
        write(
            folder / f"src/{index // 1000}/{index // 50}/{name}",
            "" if index % 25 else "# Notes\n\n" + "- A note.\n" * 40,
        )
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Plans")
    count = command(folder, PLANCTL, "count", "specs/feature-0/tasks.md")
    compare("plans, 300 among 50,000 files", command(folder, PLANCTL, "plans", "--json"), {"one count": count}, 12, 5)


def worktrees(folder):
    """A plan of 200 tasks. Each sibling branched from another commit, and has a finished task and a claim."""
    claims = {}
    for count in (16, 1):
        main = folder / str(count) / "main"
        write(main / "PLAN.md", inputs.plan(200, done=0.25))
        git(main, "init")
        git(main, "add", ".")
        git(main, "commit", "-m", "Plan")
        for index in range(1, count):
            git(main, "worktree", "add", f"../{index}")
            for tree, is_committed in (
                (main, True),
                (main.with_name(str(index)), True),
                (main.with_name(str(index)), False),
            ):
                task = planctl.claim(f"agent-{index}", folder=tree)
                if is_committed:
                    command(tree, PLANCTL, "done", task.id)()
                    git(tree, "commit", "-am", "Work")
        claims[count] = command(main, PLANCTL, "claim", "--owner", "me")
    compare("claim, 16 worktrees", claims[16], {"one worktree": claims[1]}, 3, 15)
