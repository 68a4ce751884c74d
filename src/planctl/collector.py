"""Pausing the cycle collector while a large tree is built."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def paused() -> Iterator[None]:
    """Trees hold no cycles, yet the collector walks them again and again as they grow.

    Only the caller that stopped it starts it again, so nesting, threads and a host's own choice are safe.
    """
    was_running = gc.isenabled()
    if was_running:
        gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()
