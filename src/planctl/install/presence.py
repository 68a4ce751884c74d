"""What of planctl is set up for a host. Nothing here writes."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from planctl.hosts import DEFAULT_HOST
from planctl.hosts.host import Host
from planctl.model.errors import PlanError
from planctl.model.text import BOM
from planctl.parsers.json_text import read_object, without_comments
from planctl.project.locations import StrPath, find_file, search_folders
from planctl.storage.reading import read_text

# Not by its name: it is not on PyPI, where that name could be anybody's.
HOW_TO_INSTALL = "`pipx install '.[mcp]'` in a clone of planctl"
NEEDS_THE_EXTRA = "the MCP server needs the extra planctl-md[mcp]: run `pip install '.[mcp]'` in a clone of planctl"


def has_the_extra() -> bool:
    return bool(find_spec("mcp") and find_spec("mcp_types"))  # the second came with version 2


def settings_in(text: str, path: Path, allows_comments: bool) -> dict[str, Any]:
    """From JSON, or from TOML."""
    if not text.removeprefix(BOM).strip():
        return {}
    if path.suffix != ".toml":
        return read_object(without_comments(text) if allows_comments else text, path)
    import tomllib  # heavy, and only one host has such a file

    try:
        return tomllib.loads(text.removeprefix(BOM))
    except tomllib.TOMLDecodeError as error:
        raise PlanError("bad_value", f"damaged TOML: {error}; mend it by hand", path) from None


def read_member(path: Path | None, *keys: str) -> Any:
    """What is under these keys; None if nothing is, or the file cannot be read."""
    value: Any = None
    with suppress(PlanError):
        value = path and settings_in(read_text(path).text, path, allows_comments=True)
    return value_at(value, keys)


def value_at(value: Any, keys: Iterable[str]) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def servers_key(host: Host) -> str:
    return "mcp_servers" if host.server_file.endswith(".toml") else "mcpServers"


def server_in(host: Host, path: Path | None) -> Any:
    return read_member(path, servers_key(host), "planctl")


def has_server(host: Host, start: StrPath) -> bool:
    is_in_project = server_in(host, find_file([host.server_file], start)) is not None
    return is_in_project or (host is DEFAULT_HOST and bool(plugin_enabled_in(start)))


def hook_in(entry: Any) -> str:
    """What follows `planctl hook` in the entry's command, however that launches planctl; empty if it does not."""
    commands = [entry.get(key) for key in ("command", "bash", "powershell")] if isinstance(entry, dict) else []
    found = re.search(r"planctl hook ([^;&|\n]*)", re.sub(r"\.exe|[\"']", "", "\n".join(map(str, commands))))
    return found[1].strip() if found else ""


def hooks_in(path: Path | None) -> Iterator[tuple[str, str, str]]:
    """Each of planctl's hooks in a settings file: its event, its matcher, and the words after `planctl hook`."""
    events = read_member(path, "hooks")
    for event, listed in events.items() if isinstance(events, dict) else ():
        for item in (item for item in listed if isinstance(item, dict)) if isinstance(listed, list) else ():
            for entry in inner if isinstance(inner := item.get("hooks"), list) else [item]:
                if words := hook_in(entry):
                    yield event, str(item.get("matcher") or ""), words


def has_hook(host: Host, name: str, start: StrPath) -> bool:
    return any(words.split()[0] == name for *_, words in hooks_in(find_file([host.hooks_file], start)))


def user_folders(host: Host) -> list[str]:
    """Where the user's own settings may be. The first is the one in force."""
    named = os.environ.get(host.home_variable) if host.home_variable else None
    return [os.path.expanduser(folder) for folder in (named, f"~/{host.folder}") if folder]


def plugin_enabled_in(start: StrPath | None) -> Path | None:
    """The settings file that turns planctl's plugin on, unless one that overrides it turns it off."""
    user = Path(user_folders(DEFAULT_HOST)[0], "settings.json")
    folders = [folder / DEFAULT_HOST.folder for folder in search_folders(start)]
    seen: set[str] = set()
    for path in [*(folder / name for folder in folders for name in ("settings.local.json", "settings.json")), user]:
        plugins = found if isinstance(found := read_member(path, "enabledPlugins"), dict) else {}
        if any(is_on for name, is_on in plugins.items() if name.startswith("planctl@") and name not in seen):
            return path
        seen.update(plugins)
    return None
