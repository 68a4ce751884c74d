"""One function for each thing that a user can do. `registry.py` lists them, and the front ends are made from that."""

from planctl.operations.context import Context
from planctl.operations.parameters import About
from planctl.operations.registry import operation
from planctl.operations.results import JsonObject, Listed, Reported

__all__ = ["About", "Context", "JsonObject", "Listed", "Reported", "operation"]
