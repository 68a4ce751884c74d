"""The entry point. The rest is imported inside it, so that `--version`, an idle hook and an early Ctrl-C need none."""

import gc
import io
import os
import sys

from planctl import __version__

_INTERRUPTED = 130


def command() -> int:
    """The installed command. Its files are closed by now, so it exits without freeing each object in turn."""
    code = main()
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except (OSError, ValueError):
        return code
    os._exit(code)


def main() -> int:
    # A short process makes little garbage, so looking for it as modules load, and again at exit, is wasted.
    gc.set_threshold(200_000)
    if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
        # A console takes UTF-8 already, but a pipe or file would get the legacy code page.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
    code = run_quietly(sys.argv[1:])
    gc.freeze()
    return code


def run_quietly(argv: list[str]) -> int:
    try:
        if (code := _answer_at_once(argv)) is not None:
            return code
        # First: at the end of a long chain of imports, CPython maps and unmaps a chunk of its stack again and again.
        import lark  # noqa: F401

        from planctl.cli.dispatch import run

        return run(argv)
    except KeyboardInterrupt:
        return _INTERRUPTED


def _answer_at_once(argv: list[str]) -> int | None:
    """The exit code, or None to leave the command line to `dispatch`, which also reports what fails here."""
    if argv == ["--version"] and sys.stdout:
        try:
            print(f"planctl {__version__}", flush=True)
        except OSError:
            return None
        return 0
    if argv[:2] == ["hook", "post-edit"]:
        from planctl.cli.hook import run_hook
        from planctl.hosts import HOSTS

        if argv[2:] in ([], *(["--host", host] for host in HOSTS)):
            return run_hook("post-edit", *argv[3:])
    return None
