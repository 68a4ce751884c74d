"""What an agent reads on its standard input: the brief, the rules of a run, and why the last attempt failed."""

import re
import shlex

from planctl.checks.brief import brief_of
from planctl.checks.finding import Checks
from planctl.runner.jobs import Job
from planctl.runner.outcomes import Failure
from planctl.runner.review import is_only_looking

_RULES = """## Rules

You work alone, and nobody will answer a question. Do {what} and no other, then exit. `planctl run` then runs the
checks, ticks the task and commits your work. You may commit, but do not change branch, push or rewrite history.

- {proof}
- Tick nothing outside your task. Do not remove, skip, defer, reopen or reword a task or criterion, or change a check,
  even with a reason: that fails the attempt.
- If it cannot be done, run `planctl block {ref} --note "WHY"`, and exit."""


def prompt_for(job: Job, checks: Checks, failure: Failure | None = None) -> str:
    if any(map(checks.own, job.tasks)):
        proof = "The task is done when its checks pass."
    elif is_only_looking(job):
        proof = f"If you need to change no file, tick the task yourself: `planctl done {shlex.quote(job.task.ref)}`."
    else:
        proof = "Add or change a file other than the plan: a tick alone proves nothing."
    what = f'every step of "{job.title}",' if job.section else "this task, with its steps,"
    rules = _RULES.format(what=what, proof=proof, ref=shlex.quote(job.task.ref))
    parts = [
        brief_of(checks, job.tasks, section=job.section).text.rstrip(),
        rules,
        *([_last_attempt(failure)] if failure else []),
    ]
    return "\n\n".join(parts) + "\n"


def _last_attempt(failure: Failure) -> str:
    text = f"## The last attempt failed\n\nIt failed because {failure.reason}."
    if failure.branch:
        text += f" Its changes were taken out, and `git diff HEAD...{failure.branch}` shows them."
    if output := failure.output.strip():
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", output)), default=0))
        text += f"\n\nThe end of the output:\n\n{fence}\n{output}\n{fence}"
    return text
