"""Windows refuses to replace or delete a file while any program has it open, and to open one in mid-replacement."""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")
WRITE_PATIENCE, READ_PATIENCE = 5.0, 0.25
_PAUSE = 0.01


def when_free(action: Callable[[], _Result], patience: float) -> _Result:
    """The error is the same as for a lack of permission, so the wait is bounded."""
    deadline = time.monotonic() + patience
    while True:
        try:
            return action()
        except PermissionError as error:
            if sys.platform != "win32":
                raise
            if time.monotonic() >= deadline:
                raise PermissionError(error.errno, "another program has it open, or access is denied") from None
        time.sleep(_PAUSE)
