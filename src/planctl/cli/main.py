"""The entry point. Everything else is imported inside it, so that an early Ctrl-C is quiet too."""

from __future__ import annotations

import os
import sys

_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: list[str] | None = None) -> int:
    try:
        from planctl.cli.dispatch import run

        return run(sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:  # printing failed; stop Python from trying again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if isinstance(error, BrokenPipeError):
            os.dup2(1, 2)
            return _PIPE_CLOSED
        print(f"planctl: error: cannot print the result: {error.strerror}", file=sys.stderr)
        return 2
