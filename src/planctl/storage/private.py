"""The per-user cache folder."""

import os
import sys
from pathlib import Path

from planctl.storage.cache_path import cache_path


def private_folder() -> Path | None:
    """A folder that only this user can write to, or None if there can be none."""
    try:
        folder = Path(cache_path())
        if not folder.is_absolute():
            return None
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except OSError:
        return None
    if sys.platform != "win32" and (status.st_uid != os.geteuid() or status.st_mode & 0o022):
        return None
    return folder
