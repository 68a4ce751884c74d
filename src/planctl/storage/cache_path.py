"""Where the per-user cache is. The hook after each command asks, so this does without pathlib."""

import os


def cache_path() -> str:
    """It may not exist, or be private: write only to `private_folder()`."""
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return os.path.join(base, "planctl")
