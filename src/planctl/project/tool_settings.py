"""What a family's own settings change in its rules."""

from __future__ import annotations

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path

from planctl.model.dialect import Dialect
from planctl.model.text import BOM, split_lines
from planctl.storage.reading import read_text


def configured(dialect: Dialect, plan: Path) -> Dialect:
    """With the optional headings that the environment lists, or else the settings file. That is read, never run."""
    if dialect.optional_setting is None:
        return dialect
    name, variable = dialect.optional_setting
    file = (plan.parent.parent if plan.parent.name.startswith(".") else plan.parent) / name
    value = os.environ.get(variable) or (_assigned(file, variable) if os.path.isfile(file) else None)
    if value is None:
        return dialect
    return dialect._replace(optional_headings=tuple(filter(None, map(str.strip, value.casefold().split(",")))))


def _assigned(file: Path, variable: str) -> str | None:
    """The last value that a line of this shell file gives it."""
    value = None
    for line in split_lines(read_text(file).text.removeprefix(BOM)):
        if assignment := re.match(rf"\s*(?:export\s+)?({variable}=.*)", line):
            with suppress(ValueError):  # its quotes do not close on this line
                value = shlex.split(assignment[1], comments=True)[0].partition("=")[2]
                value = re.sub(rf"\$\{{{variable}:?-(.*)\}}", r"\1", value)
    return value
