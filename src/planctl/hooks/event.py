"""What a hook is told, in the same terms for every host. `post-edit` runs after each command, so this stays light."""

import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase

from planctl.guard.watch import Watch
from planctl.hosts import DEFAULT_HOST, HOSTS
from planctl.hosts.host import Host, Json
from planctl.project.git_root import checkout_of

_CHECKBOX = rb"[-*+.)][ \t]*\[.?\]"
_ENOUGH_BYTES = 1 << 20
_PATCHED_FILE = r"(?m)^\*\*\* (?:Add File|Update File|Move to): (.+?)\s*$"
# `make golden` writes this from the dialects, which take longer to import than all the rest of an idle hook.
_PLAN_PATHS = os.path.join(os.path.dirname(__file__), "plan_paths.txt")


class Event:
    """`folder` is where the agent works, which in a worktree is not `project`, where it was started.

    `host` is the sender. It `is_guest` if it has run a hook that was installed for the default host.
    """

    def __init__(self, given: bytes, environment: Mapping[str, str], host: Host = DEFAULT_HOST) -> None:
        payload = json.loads(given) if given.strip() else {}
        if not isinstance(payload, dict):
            raise ValueError("it is not an object")
        senders = (one for one in HOSTS.values() if one.is_sender and one.is_sender(payload, environment))
        self.host = next(senders, host) if host is DEFAULT_HOST else host
        self.is_guest = self.host is not host
        self._payload = payload | {
            usual: payload[own] for own, usual in self.host.keys.items() if own in payload and not payload.get(usual)
        }
        self.folder, self.session, self.tool = map(self._text, ("cwd", "session_id", "tool_name"))
        self.project = environment.get(self.host.project_variable) or None
        self.owner = environment.get("PLANCTL_OWNER") or None
        self.task = environment.get("PLANCTL_TASK") or None
        self.is_from_plugin = "CLAUDE_PLUGIN_ROOT" in environment

    def _text(self, key: str) -> str:
        value = self._payload.get(key)
        value = value[0] if isinstance(value, list) and value else value
        return value if isinstance(value, str) else ""

    @property
    def follows_a_refusal(self) -> bool:
        count = self._payload.get("loop_count")
        return bool(self._payload.get("stop_hook_active") or (isinstance(count, int) and count > 0))

    @property
    def is_read_only(self) -> bool:
        return self._text("permission_mode") in ("plan", "ask")

    @property
    def was_interrupted(self) -> bool:
        return self._text("status") in ("aborted", "error")

    @property
    def arguments(self) -> Json:
        """The tool's. Some come as the text of their JSON, and a patch may come bare."""
        given = self._payload.get("tool_input")
        if isinstance(given, str):
            try:
                given = json.loads(given)
            except ValueError:
                return {"command": given}
        return given if isinstance(given, dict) else {}

    @property
    def command(self) -> str:
        """The shell's, or a patch."""
        arguments = self.arguments
        text = arguments.get("command") or arguments.get("input") or arguments.get("patch")
        return " ".join(map(str, text)) if isinstance(text, list) else text if isinstance(text, str) else ""

    @property
    def edited_files(self) -> list[str]:
        arguments = self.arguments
        names = [arguments.get("file_path") or arguments.get("path") or self._payload.get("file_path")]
        names += re.findall(_PATCHED_FILE, self.command) if "*** " in self.command else ()
        return [os.path.join(self.folder, name) for name in names if isinstance(name, str) and name]

    def reply(self, shape: Callable[[Host], Json]) -> Json:
        """A guest may read its own shape, or the default host's."""
        return (shape(DEFAULT_HOST) if self.is_guest else {}) | shape(self.host)

    def event_name(self, hook: str) -> str:
        return self._text("hook_event_name") or self.host.hooks[hook].event


def changed_no_plan(event: Event) -> bool:
    """A quick look. False is only a maybe."""
    files = event.edited_files
    with suppress(OSError, ValueError, LookupError, TypeError):  # with no record, only the edited files count
        watch = Watch(event.session)
        if not watch.is_still(event.folder, _has_a_plans_path):
            return False
        files = [file for file in files if not watch.covers(file)]
    return not any(map(may_be_a_plan, files))


def may_be_a_plan(path: str) -> bool:
    """A quick guess: by its path, or else by a checkbox, as the settings may name any file."""
    if not os.path.isfile(path):
        return False
    if _has_a_plans_path(path):
        return True
    with open(path, "rb") as file:
        start = file.read(_ENOUGH_BYTES).replace(b"\0", b"")  # UTF-16
    return (b"[ ]" in start or b"[x]" in start or path.lower().endswith(".md")) and bool(re.search(_CHECKBOX, start))


def _has_a_plans_path(path: str) -> bool:
    """Below its repository or the current folder, as the folders above say nothing of a file."""
    if not path.lower().endswith(".md"):
        return False
    folder, file = os.path.split(os.path.abspath(path))
    whole = os.path.join(os.path.realpath(folder), file)
    name = whole.removeprefix(checkout_of(folder) or os.getcwd() + os.sep).lower().replace(os.sep, "/")
    with open(_PLAN_PATHS, encoding="utf-8") as patterns:
        return any(fnmatchcase(name, pattern.strip()) for pattern in patterns)
