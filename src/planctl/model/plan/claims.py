"""Task ownership, read from the `[owner:NAME]` and `[claimed:TIME]` tags."""

from datetime import UTC, datetime, timedelta

from planctl.model.dates import read_instant, read_stamp
from planctl.model.plan.task import Task, ancestry, surroundings
from planctl.model.status import Status


def owner_of(task: Task) -> str | None:
    """A claimed task that was reopened is free again; an owner written by hand, with no claim, is kept."""
    if "owner:" not in task.node.paragraph.text.lower():
        return None
    tags = task.tags
    return None if task.status is Status.PENDING and "claimed" in tags else tags.get("owner")


def holder_of(task: Task) -> str | None:
    """The task's owner, or else that of the nearest task above it."""
    return next(filter(None, map(owner_of, claim_chain(task))), None)


def claim_chain(task: Task) -> list[Task]:
    """The task, and those above it whose claims would cover it. In an outline, a finished group's claim is over."""
    chain = ancestry(task)
    tree = chain.index(claim_root(task)) + 1
    return [*chain[:tree], *(group for group in chain[tree:] if not group.status.finished)]


def claim_root(task: Task) -> Task:
    """The top of the tree that has one owner. In an outline a parent only groups, so each number is a tree."""
    chain = ancestry(task)
    return (
        next((other for other in chain if other.id), chain[-1]) if surroundings(task).dialect.is_outline else chain[-1]
    )


def claimed_at(task: Task) -> datetime | None:
    moment = read_stamp(task.tags.get("claimed"))
    return moment.replace(tzinfo=UTC) if moment else read_instant(task.tags.get("claimed"))


def holders(root: Task) -> list[Task]:
    """The members of a tree whose owners hold all of it.

    Those are the unfinished ones that have an owner, or else the finished one that was claimed last.
    """
    owned = [task for task in surroundings(root).under(root.node) if owner_of(task) and claim_root(task) is root]
    last = max(owned, key=lambda task: claimed_at(task) or datetime.min.replace(tzinfo=UTC), default=None)
    return [task for task in owned if not task.status.finished] or ([last] if last else [])


def claim_age(task: Task, now: datetime) -> timedelta | None:
    """Of the claim by which the task is held."""
    since = next((claimed_at(other) for other in claim_chain(task) if owner_of(other)), None)
    return max(now - since, timedelta()) if since else None
