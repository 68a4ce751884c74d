"""Public names that are imported on first use, so that a command pays only for what it runs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from importlib import import_module


def exporter(package: str, names_by_module: Mapping[str, str]) -> Callable[[str], object]:
    """A module `__getattr__`. Each value lists a module's names, with spaces between them."""

    def find(name: str) -> object:
        for module, names in names_by_module.items():
            if name in names.split():
                return getattr(import_module(module, package), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
