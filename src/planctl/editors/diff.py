"""Unified diffs that `patch` and `git apply` accept."""

from __future__ import annotations

import difflib
import re
from pathlib import Path

from planctl.model.text import shared_start

_MARGIN = 50


def unified_diff(path: Path | None, old: str | None, new: str | None) -> str:
    """None stands for a file that does not exist."""
    if old == new:
        return ""
    name = path.as_posix() if path else "plan.md"
    # Like git, end lines at LF alone.
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text or "") for text in (old, new))
    # difflib is slow on long files, so it sees only the part that differs.
    same = shared_start(before, after)
    head = max(same - _MARGIN, 0)
    tail = max(shared_start(before[same:][::-1], after[same:][::-1]) - _MARGIN, 0)
    old_name, new_name = ("/dev/null" if text is None else name for text in (old, new))
    lines = difflib.unified_diff(before[head : len(before) - tail], after[head : len(after) - tail], old_name, new_name)
    return "".join(_finish(line, head) for line in lines)


def _finish(line: str, skipped: int) -> str:
    if line.startswith("@@"):
        return re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + skipped), line)
    return line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
