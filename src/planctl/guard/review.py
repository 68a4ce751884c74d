"""Comparing a session's plans with how it was handed them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from planctl.changes.comparison import Comparison
from planctl.changes.plan_sets import ChangedFile, PlanReader, Version, compare_files
from planctl.changes.revisions import add_what_git_knows
from planctl.changes.tracked import SHORT_ID, TrackedPlans
from planctl.checks.finding import Checks
from planctl.checks.running import how_it_failed, run_checks
from planctl.checks.trust import trust_of
from planctl.dialects import is_archived
from planctl.guard.checkouts import PlanFiles
from planctl.guard.findings import Finding, PlanReview, lint_findings
from planctl.guard.incoming import Incoming, Texts, is_same, text_in
from planctl.guard.record import Checkout, Session
from planctl.hosts.host import STOP_SECONDS
from planctl.lint.run import lint_document
from planctl.model.errors import PlanError
from planctl.model.plan.claimant import claim_elsewhere
from planctl.model.plan.plan import Plan
from planctl.model.plan.task import Task
from planctl.model.status import Status
from planctl.model.text import as_code
from planctl.project.discovery import is_listed
from planctl.project.documents import load
from planctl.project.recognition import may_be_a_plan
from planctl.project.repository import Repository

_MOST_OUTPUT = 600


@dataclass
class Review:
    """`finished` has the tasks that the agent finished, by key, each with its plan. `plans` are those it worked in."""

    findings: list[Finding] = field(default_factory=list)
    finished: dict[str, tuple[Task, Plan]] = field(default_factory=dict)
    plans: list[Path] = field(default_factory=list)


def review(session: Session, checkouts: Sequence[Checkout], owner: str | None, command: str = "") -> Review:
    """`command` is the shell command that has just run, if any."""
    whole = Review()
    with ExitStack() as closing:
        # All of them first, as a commit that was made in one worktree may be merged in another.
        for part in [_CheckoutReview(session, checkout, owner, command, closing) for checkout in checkouts]:
            found = part.review()
            whole.findings += found.findings
            whole.finished |= found.finished
            whole.plans += found.plans
    whole.findings = list({found.key: found for found in whole.findings}.values())
    return whole


class _CheckoutReview:
    def __init__(
        self, session: Session, checkout: Checkout, owner: str | None, command: str, closing: ExitStack
    ) -> None:
        self._session, self._checkout, self._owner = session, checkout, owner
        self._files = files = PlanFiles(checkout)
        self._recorded = session.texts_of(checkout)
        self._names = {*self._recorded, *files.links}
        self._git: tuple[Repository, Incoming] | None = None
        with suppress(PlanError):  # without git, nothing comes in
            repository = closing.enter_context(Repository(files.root))
            self._git = repository, Incoming(repository, checkout, session.record.own_commits, command)
        self._reader = PlanReader(files.root, fallback=files.settings)

    def review(self) -> Review:
        files, checkout, baselines = self._files, self._checkout, list[Texts]([self._recorded])
        if self._git:
            arrived = (name for name in self._git[1].changed_paths() if may_be_a_plan(name, files.settings))
            self._names.update(
                name for name in arrived if not is_archived(name) and not (files.root / name).is_symlink()
            )
            baselines = self._git[1].baselines(self._recorded, self._names)
        self._session.watch(checkout.root, self._names)
        now = {name: files.read(name) for name in self._names.union({*files.archives} - {*checkout.archives})}
        found, *others = (self._against(baseline, now) for baseline in baselines)
        for other in others:
            keys = {finding.key for finding in other.findings}
            found.findings = [finding for finding in found.findings if finding.key in keys]
            found.finished = {key: task for key, task in found.finished.items() if key in other.finished}
        # What the agent did stays its own, even once it has pushed that and pulled it back.
        lost = set(checkout.open_findings).difference(finding.key for finding in found.findings)
        if lost and baselines != [self._recorded]:
            found.findings += [one for one in self._against(self._recorded, now).findings if one.key in lost]
        checkout.open_findings = [finding.key for finding in found.findings]
        return found

    def _against(self, baseline: Texts, now: Mapping[str, str | PlanError | None]) -> Review:
        found, changed = Review(), []
        for name, text in sorted(now.items()):
            old = baseline.get(name)
            if not isinstance(text, PlanError) and (is_same(old, text) or (old is None and name in baseline)):
                continue
            try:
                if isinstance(text, PlanError):
                    raise text
                file = ChangedFile(name, _version(name, old), _version(name, text))
                if name not in self._names or self._is_a_plan(file):
                    changed.append(file)
            except PlanError as error:
                if (old is not None or name not in baseline) and self._was_a_plan(name, old):
                    path, base = self._files.root / name, self._base(name, old)
                    finding = Finding(f"unreadable\n{name}", "unreadable", "unreadable", path, base=base)
                    found.findings.append(finding._replace(detail=error.message))
        comparisons = [
            one for one in compare_files(self._reader, changed) if {one.old_path, one.new_path} & self._names
        ]
        if self._git and self._git[1].bases and any(one.changes for one in comparisons):
            with suppress(PlanError):  # damaged settings, or a clone that lacks the history
                plans = TrackedPlans(self._git[0], self._files.root, None)
                add_what_git_knows(plans, comparisons, self._git[1].bases[0])
        for comparison in comparisons:
            self._add(found, comparison, baseline.get(comparison.old_path or ""))
        return found

    def _is_a_plan(self, file: ChangedFile) -> bool:
        """On either side. If so, the reader is told."""
        name, files = file.path, self._files
        self._reader.named[name] = listed = files.links.get(name, name)
        plans = [self._reader.plan(version, name) for version in (file.old, file.new) if version]
        if name == files.stated or any(is_listed(files.settings, listed, plan) for plan in plans):
            return True
        del self._reader.named[name]
        return False

    def _was_a_plan(self, name: str, old: str | None) -> bool:
        """For a file that cannot be read now."""
        with suppress(PlanError):
            if old is not None:
                return self._is_a_plan(ChangedFile(name, _version(name, old), None))
        return name in self._names and is_listed(self._files.settings, name, None)

    def _add(self, found: Review, comparison: Comparison, old: str | None) -> None:
        plan = PlanReview(comparison, self._files.root, self._owner)
        is_live = comparison.new_path in self._names
        lint = list(plan.lint()) if is_live else []
        if conflicts := [finding for finding in lint if finding.code == "conflict-markers"]:
            found.findings += conflicts[:1]  # until they are resolved, each task is there twice or not at all
            return
        concerns = list(plan.concerns())
        base = self._base(comparison.old_path or "", old) if concerns else None
        unfinished = list(plan.unfinished(self._checkout.open_findings)) if is_live else []
        found.findings += [*(one._replace(base=base) for one in concerns), *lint, *_not_taken_over(unfinished)]
        finished = plan.finished()
        found.finished |= {plan.key_of(task): (task, comparison.new) for task in finished}
        if is_live and (finished or unfinished or not comparison.old_path):
            found.plans.append(plan.path)

    def _base(self, name: str, text: str | None) -> str | None:
        """A commit that has this text, or else a copy of it."""
        if text is None:
            return None
        repository, incoming = self._git or (None, None)
        for commit in [*incoming.bases, self._checkout.head] if incoming else ():
            if repository and commit and is_same(text_in(repository, commit, name), text):
                return commit[:SHORT_ID] if repository.id_of(commit[:SHORT_ID]) == commit else commit
        return str(self._session.keep(text, ".md"))


def _version(name: str, text: str | None) -> Version | None:
    return None if text is None else Version(name, (name, text), lambda: text)


def _not_taken_over(unfinished: list[Finding]) -> Iterator[Finding]:
    """By a later claim in another worktree."""
    plan = load(unfinished[0].path) if unfinished else None
    tasks = {task.line: task for task in plan.tasks} if plan else {}
    for finding in unfinished:
        task = tasks.get(finding.task.line) if finding.task else None
        taken = claim_elsewhere(plan, task) if plan and task else None
        if not (task and taken) or (taken.owner, taken.status) == (task.tags.get("owner"), task.status):
            yield finding


def failed_checks(finished: Mapping[str, tuple[Task, Plan]], known: Collection[str]) -> Iterator[Finding]:
    """With the gate on, the ticked tasks whose trusted checks fail. The caller holds no lock."""
    by_plan: dict[Plan, dict[Task, str]] = {}
    for key, (task, plan) in finished.items():
        if task.status is Status.COMPLETED and f"unverified\n{key}" not in known:
            by_plan.setdefault(plan, {})[task] = f"unverified\n{key}"
    for plan, keys in by_plan.items():
        with suppress(PlanError):  # what cannot be trusted is not run, and the other findings still count
            trust = trust_of(checks := Checks(plan))
            commands = {task: own for task in keys if trust and (own := trust.trusted(task))}
            results = run_checks(commands, checks.root, STOP_SECONDS - 60).results if commands else ()
            failures = {result.command: result for result in results if result.is_failure}
            for task, own in commands.items():
                if (failure := next(filter(None, map(failures.get, own)), None)) and plan.path:
                    detail = f"{as_code(failure.command or '')} {how_it_failed(failure)}"
                    output = failure.output.strip()[-_MOST_OUTPUT:]
                    yield Finding(keys[task], "unverified", "unverified", plan.path, task, detail=f"{detail}\n{output}")


def lint_alone(path: Path) -> list[Finding]:
    """For a plan that no record has."""
    try:
        plan = load(path)
    except PlanError as error:
        return [Finding(f"unreadable\n{path}", "unreadable", "unreadable", path, detail=error.message)]
    return lint_findings(plan, lint_document(plan, fix=False).findings, path, str(path))
