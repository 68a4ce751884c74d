"""Claude Code's hooks, in the project's settings."""

import os
import re
from itertools import takewhile
from pathlib import Path
from typing import Any, Unpack

from planctl.install.json_files import change_json, member, read_member
from planctl.install.result import Installed
from planctl.model.errors import PlanError
from planctl.project.locations import StrPath, search_folders
from planctl.project.workspace import WriteOptions

_MATCHER = "startup|resume|clear|compact|fork"
_OUTDATED_MATCHER = "startup|resume|clear|compact"
# Each hook's event, and what limits it.
_HOOKS = {
    "session-start": ("SessionStart", {"matcher": _MATCHER}),
    "post-edit": ("PostToolUse", {"matcher": "Edit|Write|MultiEdit"}),
    "stop": ("Stop", {}),
}


def install_hooks(
    start: StrPath | None = None, *, stop: bool = False, remove: bool = False, **options: Unpack[WriteOptions]
) -> Installed:
    """Add the hooks to the project's `.claude/settings.json`; `stop` adds the stop gate too.

    `remove` takes all of them out or, with `stop`, only the gate.
    """
    path = _project_settings(start)
    names = [name for name in _HOOKS if stop or remove or name != "stop"]
    names = ["stop"] if stop and remove else names

    def change(settings: dict[str, Any]) -> None:
        for name in names:
            event = _HOOKS[name][0]
            with member(settings, "hooks", dict, path) as hooks, member(hooks, event, list, path) as groups:
                (_remove_hook if remove else _add_hook)(groups, name)

    return change_json(path, change, options)


def has_users_hook(path: Path, only_stop: bool) -> bool:
    """Whether one of the hooks would still run after a removal."""
    hooks = read_member(path, "hooks")
    for name in ["stop"] if only_stop else _HOOKS:
        if isinstance(groups := hooks.get(_HOOKS[name][0]), list):
            _remove_hook(groups, name)
            if _group_that_runs(groups, name):
                return True
    return False


def plugin_enabled_in(start: StrPath | None) -> Path | None:
    """The settings file that turns planctl's plugin on, unless one that overrides it turns it off."""
    user = Path(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"), "settings.json")
    folders = [folder / ".claude" for folder in search_folders(start)]
    seen: set[str] = set()
    for path in [*(folder / name for folder in folders for name in ("settings.local.json", "settings.json")), user]:
        plugins = read_member(path, "enabledPlugins")
        if any(is_on for name, is_on in plugins.items() if name.startswith("planctl@") and name not in seen):
            return path
        seen.update(plugins)
    return None


def _project_settings(start: StrPath | None) -> Path:
    """As `project_root` would find them, but the search ends below a folder whose settings are the user's own."""
    homes = ["~/.claude", *filter(None, [os.environ.get("CLAUDE_CONFIG_DIR")])]
    own = {os.path.realpath(os.path.expanduser(f"{home}/settings.json")) for home in homes}
    paths = [folder / ".claude" / "settings.json" for folder in search_folders(start)]
    allowed = list(takewhile(lambda path: os.path.realpath(path) not in own, paths))
    if not allowed:
        message = "these are your own Claude Code settings, for every project; run this in a project's folder"
        raise PlanError("usage", message, paths[0])
    return next((path for path in allowed if os.path.exists(path.parent)), paths[-1 if allowed == paths else 0])


def _group_that_runs(groups: list[Any], name: str) -> Any:
    """However it launches planctl."""
    return next((group for group in groups if f"planctl hook {name}" in re.sub(r"\.exe|[\"']", "", str(group))), None)


def _add_hook(groups: list[Any], name: str) -> None:
    """Add the hook, or update its matcher unless the user chose it."""
    command = f"planctl hook {name}"
    group = _group_that_runs(groups, name)
    if group is None:
        groups.append({**_HOOKS[name][1], "hooks": [{"type": "command", "command": command}]})
    elif isinstance(group, dict) and group.get("matcher") == _OUTDATED_MATCHER:
        hooks = group.get("hooks")
        if isinstance(hooks, list) and (others := [hook for hook in hooks if command not in str(hook)]):
            group["hooks"] = others  # they must not start to run on other occasions
            groups.append({"matcher": _MATCHER, "hooks": [hook for hook in hooks if hook not in others]})
        else:
            group["matcher"] = _MATCHER


def _remove_hook(groups: list[Any], name: str) -> None:
    """Only as `_add_hook` writes it: one with another command line or setting is the user's own."""
    ours = {"type": "command", "command": f"planctl hook {name}"}
    for group in list(groups):
        if isinstance(group, dict) and isinstance(hooks := group.get("hooks"), list) and ours in hooks:
            hooks[:] = [hook for hook in hooks if hook != ours]
            if not hooks:
                groups.remove(group)
