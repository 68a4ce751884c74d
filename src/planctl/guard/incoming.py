"""Telling the agent's own changes from those that came in through a checkout, a merge or a pull.

HEAD's reflog says which commits the session made. Beneath those lie the commits that it was handed, and the plans are
compared with theirs. Where more than one version may be what it was handed, a finding must hold against each.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from planctl.guard.record import Checkout
from planctl.merge.driver import merge_text
from planctl.model.errors import PlanError
from planctl.model.text import with_lf
from planctl.project.git import run_git
from planctl.project.origins import origin_at
from planctl.project.repository import Repository
from planctl.storage.encoding import decode

Texts = Mapping[str, str | None]
_MOST_MOVES = 2000
_MOVES_KEPT = 3
_MAKES_A_COMMIT = r"commit\b|revert\b|(?:merge|pull)\b.*: Merge made by"
_REWRITES_A_COMMIT = r"(?:rebase|pull|cherry-pick)\b"
_REWINDS = r"reset\b|commit \(amend\)"
# These bring another commit's files in, and leave no trace in the reflog.
_TAKES_FILES = (
    r"\bgit\b[^;&|\n]*?\b(?:(?:checkout(?=[^;&|\n]*(?: --| \.|\.md))|restore|(?:merge|pull)(?=[^;&|\n]*--squash)"
    r"|cherry-pick(?=[^;&|\n]* (?:-n|--no-commit)\b))\s)([^;&|\n]*)"
)


class _Move(NamedTuple):
    commit: str
    parents: str
    when: str
    action: str
    authorship: str  # a rebase keeps it

    def __str__(self) -> str:
        return f"{self.commit} {self.when} {self.action}"


def _moves(repository: Repository) -> list[_Move]:
    """HEAD's, newest first."""
    fields = "--format=%H%x01%P%x01%gd%x01%gs%x01%at %ae %s"
    options = ("-g", "-z", f"--max-count={_MOST_MOVES}", "--date=unix", "--no-show-signature", fields)
    listed = run_git(repository.root, "log", *options, "HEAD", "--").stdout
    return [_Move(*entry.split("\x01", 4)) for entry in listed.split("\0") if entry]


def note_position(repository: Repository, checkout: Checkout, last_seen: int | None) -> None:
    """Record where HEAD stands; or where it stood before the commits made since `last_seen`, in nanoseconds."""
    moves = _moves(repository)

    def is_recent_commit(move: _Move) -> bool:
        is_recent = last_seen is not None and int(re.sub(r"\D", "", move.when) or 0) >= last_seen // 10**9
        return is_recent and bool(re.match(_MAKES_A_COMMIT, move.action))

    recent = list(takewhile(is_recent_commit, moves[:-1]))
    checkout.head = moves[len(recent)].commit if recent else repository.commit_named("HEAD")
    checkout.last_moves = list(map(str, moves[len(recent) :][:_MOVES_KEPT]))


def text_in(repository: Repository, commit: str | None, name: str) -> str | None:
    """None if it has no such file, or none that can be read."""
    with suppress(PlanError):
        if blob := commit and repository.id_of(f"{commit}:{name}"):
            return decode(repository.blob(blob), None).text
    return None


class Incoming:
    """`bases` are the newest commits in HEAD's history that the session did not make."""

    def __init__(self, repository: Repository, checkout: Checkout, own: dict[str, list[str]], command: str) -> None:
        """`own` gains the commits that were made here. `command` is the shell command that has just run."""
        self._repository, self._checkout, self._own = repository, checkout, own
        moves = _moves(repository)
        names, kept = list(map(str, moves)), checkout.last_moves
        count = next((at for at in range(len(moves)) if kept and names[at : at + len(kept)] == kept), None)
        # If the reflog was cleared, no commit is known to be the agent's.
        new = moves[:count] if count is not None or not kept else []
        made = {move.authorship for move in new if re.match(_MAKES_A_COMMIT, move.action)}
        for move in new:
            is_rewritten = move.authorship in made and re.match(_REWRITES_A_COMMIT, move.action)
            if is_rewritten or re.match(_MAKES_A_COMMIT, move.action):
                own[move.commit] = move.parents.split()
        self.head = repository.commit_named("HEAD")
        self.bases, reached = self._beneath([self.head, repository.commit_named("MERGE_HEAD")])
        self._has_left_a_commit = any(move.commit in own and move.commit not in reached for move in new)
        # A reset or an amended commit may have left the files as they were.
        pairs = zip(new, [*(move.commit for move in new[1:]), checkout.head], strict=False)
        rewound = [before for move, before in pairs if re.match(_REWINDS, move.action) and before != move.commit]
        checkout.taken_from = list(dict.fromkeys([*checkout.taken_from, *self._named_in(command)]))
        self._others = [one for one in self._beneath([*rewound, *checkout.taken_from])[0] if one not in self.bases]

    def _beneath(self, tips: Iterable[str | None]) -> tuple[list[str], set[str]]:
        """The first commits under these that are not the session's, and all that were passed on the way."""
        waiting = list(dict.fromkeys(filter(None, tips)))
        for commit in waiting:
            waiting += [parent for parent in self._own.get(commit, ()) if parent not in waiting]
        return [commit for commit in waiting if commit not in self._own], set(waiting)

    def _named_in(self, command: str) -> list[str]:
        words = [word for rest in re.findall(_TAKES_FILES, command) for word in re.split(r"""[\s='"]+""", rest)]
        words += ["FETCH_HEAD"] * bool(words and re.search(r"\bpull\b", command))
        found = (self._repository.commit_named(word) for word in words[:50] if word and not word.startswith("-"))
        return [commit for commit in found if commit and commit != self.head]

    def changed_paths(self) -> set[str]:
        """The Markdown files that may differ from the record's through no fault of the agent."""
        start = self._checkout.head or self._repository.empty_tree()
        commits = [commit for commit in (*self.bases, *self._others) if commit != start]
        changes = (change for commit in commits for change in self._repository.between(start, commit))
        return {change.path for change in changes if change.path.lower().endswith(".md")}

    def baselines(self, recorded: Texts, names: Collection[str]) -> list[Texts]:
        """Each has the plans as the agent may have been handed them. The first is the likeliest."""
        if self.bases in ([], [self._checkout.head]) and not (self._others or self._has_left_a_commit):
            return [recorded]
        if self.bases[1:]:
            found = run_git(self._repository.root, "merge-base", "--independent", *self.bases).stdout.split()
            self.bases = [commit for commit in self.bases if commit in found] or self.bases
        versions = {name: self._versions(name, recorded.get(name)) for name in names}
        chosen = (
            {name: texts[min(at, len(texts) - 1)] for name, texts in versions.items()}
            for at in range(max(map(len, versions.values()), default=1))
        )
        return [{name: text for name, text in texts.items() if text is not None} for texts in chosen]

    def _versions(self, name: str, recorded: str | None) -> list[str | None]:
        start = self._checkout.head
        first = text_in(self._repository, start, name)
        handed = self._merged(name, self.bases or [start])
        if not is_same(recorded, first):  # it had uncommitted changes, which may have come along
            is_untracked = first is None and handed == [None] and not self._has_left_a_commit
            handed = [recorded] if is_untracked else [recorded, *handed]
        others = (recorded if one == start else text_in(self._repository, one, name) for one in self._others)
        return list(dict.fromkeys([*handed, *(text for text in others if text is not None)]))

    def _merged(self, name: str, commits: Sequence[str | None]) -> list[str | None]:
        """The file as merging those commits leaves it; or if they conflict, as each has it."""
        texts = list(dict.fromkeys(text_in(self._repository, commit, name) for commit in commits))
        if len(texts) == len(commits) == 2 and commits[0] and commits[1]:
            base = text_in(self._repository, self._repository.merge_base(commits[0], commits[1]), name)
            if base in texts:
                return [text for text in texts if text != base]
            with suppress(PlanError):
                dialect = origin_at(self._repository.root / name, None).dialect.name
                merged = merge_text(base or "", texts[0] or "", texts[1] or "", dialect=dialect)
                if None not in texts and not (merged.conflicts or merged.notes):
                    return [merged.text]
        return texts


def is_same(one: str | None, other: str | None) -> bool:
    """git may keep a file with other line ends than it checks out."""
    return one == other or (one is not None and other is not None and with_lf(one) == with_lf(other))
