"""Pause the garbage collector while a large tree is built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def paused() -> Iterator[None]:
    """Nothing in a growing tree is garbage, yet the collector walks it again and again.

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
