"""Pairing the tasks of two versions step by step, from the surest sign to the least sure."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from planctl.model.plan.task import Task

Key = Callable[[Task], Hashable]
Pair = tuple[Task, Task]


class Pairs:
    """The pairs that are settled so far. The other tasks are loose."""

    def __init__(self, old: Sequence[Task], new: Sequence[Task]) -> None:
        self.old, self.new = old, new
        self.forward: dict[Task, Task] = {}
        self.back: dict[Task, Task] = {}

    def settle(self, pairs: Iterable[Pair]) -> None:
        """A task that is offered twice keeps its first partner."""
        for old, new in pairs:
            if old not in self.forward and new not in self.back:
                self.forward[old], self.back[new] = new, old

    def loose(self) -> tuple[list[Task], list[Task]]:
        return [task for task in self.old if task not in self.forward], [t for t in self.new if t not in self.back]

    def groups(self, key: Key) -> list[tuple[list[Task], list[Task]]]:
        """The loose tasks of each version, for each key that both have."""
        old, new = self.loose()
        before, after = grouped(old if new else (), key), grouped(new if old else (), key)
        return [(group, after[name]) for name, group in before.items() if name in after]

    def alike(self, key: Key, most: int | None = None) -> list[Pair]:
        """The loose tasks, in order, wherever both versions have as many with one key."""
        groups = [(old, new) for old, new in self.groups(key) if len(old) == len(new) <= (most or len(old))]
        return [pair for old, new in groups for pair in zip(old, new, strict=True)]

    def places(self, home_of: Key) -> dict[Task, Hashable]:
        """Each task's home, and the last paired task before it that has stayed there."""
        stayed = {old: old for old, new in self.forward.items() if home_of(old) == home_of(new)}
        stayed |= {self.forward[old]: old for old in stayed}
        places: dict[Task, Hashable] = {}
        for tasks in (self.old, self.new):
            last: dict[Hashable, Task] = {}
            for task in tasks:
                home = home_of(task)
                places[task] = home, last.get(home)
                if task in stayed:
                    last[home] = stayed[task]
        return places


def grouped(tasks: Iterable[Task], key: Key) -> dict[Hashable, list[Task]]:
    """Less those whose key is None."""
    groups: dict[Hashable, list[Task]] = {}
    for task in tasks:
        if (name := key(task)) is not None:
            groups.setdefault(name, []).append(task)
    return groups
