"""How a family's own tool chooses among its plans."""

from __future__ import annotations

from typing import NamedTuple


class Pointer(NamedTuple):
    """A file in which the tool notes its active plan: under `key` if it is JSON, or else as its first line."""

    file: str
    key: str
    plan: str  # the plan's path, given that value
    follows_branch: bool = False  # failing that, the plan's folder is named as the branch is
