"""Attributes for a named tuple that cannot gain a field, as callers unpack it."""

from typing import Any, Self


class ExtendedTuple:
    """Makes `_replace` and `copy.replace` keep and set those attributes. It goes before the tuple among the bases."""

    def _replace(self, /, **changes: Any) -> Self:
        extras = {name: changes.pop(name) for name in type(self).__annotations__ if name in changes}
        new: Self = super()._replace(**changes)  # type: ignore[misc]
        vars(new).update(vars(self) | extras)
        return new

    __replace__ = _replace
