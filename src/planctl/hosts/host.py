"""What planctl knows of a host: its files, its events, and the shapes of the replies that it reads."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

Json = dict[str, Any]
SERVER = {"command": "planctl", "args": ["mcp"]}
STOP_SECONDS = 600  # a stop may run the trusted checks


class Hook(NamedTuple):
    """`settings` go beside its command. Installing again replaces an `outdated` matcher."""

    event: str
    matcher: str = ""
    settings: Mapping[str, Any] = {}
    outdated: tuple[str, ...] = ()


class Grant(NamedTuple):
    """An item for the list at `keys` in a JSON file. `beside` are keys that the list's object must have too."""

    file: str
    keys: tuple[str, ...]
    item: str
    beside: Mapping[str, Any] = {}


def specific(event: str, **values: Any) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, **values}}


class Host(NamedTuple):
    """The defaults are the conventions that most hosts share. Paths are from the project's root."""

    name: str
    title: str

    # ---- Its files
    folder: str  # in the home folder, this one has the user's own settings
    home_variable: str  # which may name another place for those
    hooks_file: str
    hooks: Mapping[str, Hook]  # by planctl's name for each
    server_file: str
    server: Mapping[str, Any] = SERVER
    hooks_header: Mapping[str, Any] = {}  # what a hooks file needs besides its hooks
    has_hook_groups: bool = True  # a matcher has a list of commands, and not just one
    allows_comments: bool = False  # in its JSON
    grants: tuple[Grant, ...] = ()  # so that planctl's tools need no approval
    instructions: tuple[str, ...] = ("AGENTS.md",)  # it reads the first of these that exists
    new_instructions: str = "AGENTS.md"  # the one to make, if none does
    steps: tuple[str, ...] = ()  # what it leaves to a person

    # ---- Its events
    keys: Mapping[str, str] = {}  # its own names for the usual keys
    project_variable: str = "CLAUDE_PROJECT_DIR"
    tool_prefix: str = "mcp__planctl__"  # a pattern for the start of the names of planctl's tools
    # For a host that also runs the default host's hooks: whether an event, with its environment, is its own.
    is_sender: Callable[[Json, Mapping[str, str]], bool] | None = None

    # ---- Its replies
    context: Callable[[str, str], Json] = lambda event, text: specific(event, additionalContext=text)
    notice: Callable[[str], Json] = lambda text: {"systemMessage": text}  # for the person
    refuse_stop: Callable[[str], Json] = lambda reason: {"decision": "block", "reason": reason}
    refuse_call: Callable[[str], Json] = lambda reason: specific(
        "PreToolUse", permissionDecision="deny", permissionDecisionReason=reason
    )
    change_call: Callable[[Json], Json] = lambda arguments: specific("PreToolUse", updatedInput=arguments)
    allow_call: Json | None = None  # where only a hook can approve planctl's tools
