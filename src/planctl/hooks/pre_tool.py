"""Before one of planctl's MCP tools. The server stays where the host started it, though the agent may have moved."""

import os
import re
from contextlib import suppress
from pathlib import Path

from planctl.guard.record import open_session, project_of_checkout
from planctl.hooks.event import Event
from planctl.hooks.replies import for_the_model
from planctl.hosts.host import Json
from planctl.model.errors import PlanError
from planctl.operations.registry import REGISTRY
from planctl.project.active import choice_if_any
from planctl.project.bounds import Bounds
from planctl.project.git_root import checkout_of

_ONLY_READ = ("plans", "status", "tasks", "show", "diff", "lint")
_OF_EVERY_PLAN = ("plans", "diff")


def reply(event: Event) -> Json | None:
    tools = {re.sub("[ -]", "_", row.name): row for row in REGISTRY.values() if row.is_tool}
    prefix = re.match(f"(?:{event.host.tool_prefix}|mcp__planctl__)", event.tool)
    if not (prefix and (row := tools.get(event.tool[prefix.end() :]))):
        return None
    unchanged = None if event.is_guest else event.host.allow_call
    if row.group == "prototypes" or not (folders := _move_of(event)):
        return unchanged
    arguments, (server, folder) = event.arguments, folders
    name = name.strip() if isinstance(name := arguments.get("plan"), str) else ""
    try:
        if name:
            plan = _named(name, server, folder, is_write=row.name not in _ONLY_READ)
        else:
            is_for_one_plan = row.group != "gsd" and row.name not in _OF_EVERY_PLAN and not arguments.get("all")
            plan = _active(folder) if is_for_one_plan else folder
    except PlanError as error:
        reason = for_the_model(f"You are in the worktree {checkout_of(folder)}, and {error.message}")
        return event.reply(lambda host: host.refuse_call(reason))
    return unchanged if plan == name else event.reply(lambda host: host.change_call(arguments | {"plan": plan}))


def _move_of(event: Event) -> tuple[str, str] | None:
    """If the agent is in another checkout than the server: the server's folder, and its like in that checkout."""
    if not (here := checkout_of(event.folder)):
        return None
    project = project_of_checkout(Path(here))
    with open_session(event.session) as session:
        began = [one.folder for one in session.record.checkouts if one.project == project] if session else []
    # With neither to go by, it may be in the main checkout.
    for server in (os.path.realpath(one) for one in filter(None, [*began[:1], event.project])):
        if (root := checkout_of(server)) not in ("", here) and project_of_checkout(Path(root)) == project:
            like = os.path.normpath(os.path.join(here, os.path.relpath(server, root)))
            return server, like if os.path.isdir(like) else here
    is_unknown = not began and not event.project and os.path.isfile(os.path.join(here, ".git"))
    return (os.path.dirname(project), here) if is_unknown and os.path.basename(project) == ".git" else None


def _active(folder: str) -> str:
    """The active plan; or else the folder, where the server then says why there is none."""
    with suppress(PlanError):
        if choice := choice_if_any(None, folder):
            return os.path.abspath(choice.path)
    return folder


def _named(name: str, server: str, folder: str, is_write: bool) -> str:
    """The path of the plan that the name means in this worktree."""
    here, from_server = checkout_of(folder), os.path.normpath(os.path.join(server, name))
    if os.path.exists(from_server) and checkout_of(from_server) == here:
        return name
    if os.path.isabs(name):
        path = name
    else:
        path = os.path.normpath(os.path.join(folder, Bounds(Path(folder)).file_named(name, may_be_a_name=True)))
    other = checkout_of(path)
    if is_write and other not in ("", here) and project_of_checkout(Path(other)) == project_of_checkout(Path(here)):
        own = os.path.normpath(os.path.join(here, os.path.relpath(os.path.realpath(path), other)))
        # A plan that git does not bring along is shared, so it is not another checkout's.
        if os.path.exists(own) or not os.path.exists(path):
            raise PlanError("outside", f"{path} is another checkout's. Pass `plan` as {own}")
    return path
