"""Immutable objects that are quick to define, as that is paid for on every run.

A frozen dataclass takes a millisecond. typing's NamedTuple takes a third of that, most of it to compile annotations.
"""

from __future__ import annotations

from collections import namedtuple
from types import GenericAlias
from typing import TYPE_CHECKING, Generic

__all__ = ["Frozen", "NamedTuple"]


class Frozen:
    """A subclass's `__init__` fills `vars(self)`."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"cannot assign to {name!r}: a {type(self).__name__} is immutable")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)


if TYPE_CHECKING:
    from typing import NamedTuple
else:

    class _NamedTuples(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = type(name, (), body).__annotations__
            made = namedtuple(name, fields, defaults=[body[field] for field in fields if field in body])
            for key in body.keys() - fields.keys():
                setattr(made, key, body[key])
            made.__annotations__ = made.__new__.__annotations__ = fields
            if Generic in bases:
                made.__class_getitem__ = classmethod(GenericAlias)
            return made

    class NamedTuple(metaclass=_NamedTuples):
        """Makes the same named tuple as typing's, with its annotations left as written."""
