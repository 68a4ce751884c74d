"""Set planctl up in an agent's host, or in git."""

import shutil
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from planctl.hosts import DEFAULT_HOST, HOSTS, HostName
from planctl.install.agent import InstalledAgent, install_agent
from planctl.install.hooks import HookChange, project_for
from planctl.install.instructions import install_instructions
from planctl.install.json_files import change_json
from planctl.install.merge_driver import install_merge_driver
from planctl.install.presence import HOW_TO_INSTALL, NEEDS_THE_EXTRA, has_the_extra, plugin_enabled_in
from planctl.install.server import has_users_server, install_mcp
from planctl.operations import About, Context, operation
from planctl.operations.common import WRITING
from planctl.operations.write_context import WriteContext

Remove = Annotated[bool, About("take it out again")]
Stop = Annotated[bool, About("also keep the agent going while a task is ready")]
RemoveHooks = Annotated[bool, About("take them out again; with --stop, only that one")]


class AgentSetUp(NamedTuple):
    done: InstalledAgent
    title: str
    is_removal: bool
    is_only_the_gate: bool

    def to_dict(self) -> dict[str, Any]:
        return {key: getattr(self.done, key) for key in ("changed", "path", "files", "steps")}


class SetUp(NamedTuple):
    changed: bool
    path: Path
    is_removal: bool
    what: str

    def to_dict(self) -> dict[str, Any]:
        return {"changed": self.changed, "path": self.path}


@operation("install agent", WRITING, "claude --stop")
def agent(
    context: WriteContext,
    host: Annotated[HostName, About("the program that runs the agent")],
    *,
    stop: Stop = False,
    remove: RemoveHooks = False,
) -> AgentSetUp:
    """Set the project up for one host: the hooks, the MCP server and the instructions."""
    done = install_agent(host, context.folder, stop=stop, remove=remove, **context.options)
    context.notes += done.warnings
    if not remove and not has_the_extra():
        context.notes.append(f"planctl: {NEEDS_THE_EXTRA}")
    _add_notes(context, done.path, remove, False, "the hooks and the server" if HOSTS[host] is DEFAULT_HOST else None)
    return AgentSetUp(done, HOSTS[host].title, remove, stop and remove)


@operation("install merge-driver", WRITING)
def merge_driver(
    context: WriteContext,
    *,
    file: Annotated[tuple[str, ...], About("another plan to merge this way", "FILE", short="-f")] = (),
    remove: Remove = False,
) -> SetUp:
    """Set the repository's git config and .gitattributes."""
    files = [context.folder / name for name in file]
    done = install_merge_driver(context.folder, files=files, remove=remove, **context.options)
    return SetUp(done.changed, done.path, remove, "the merge driver")


@operation("install hooks", WRITING)
def hooks(
    context: WriteContext,
    *,
    stop: Stop = False,
    remove: RemoveHooks = False,
) -> SetUp:
    """Add Claude Code's hooks to .claude/settings.json."""
    path = project_for(DEFAULT_HOST, context.folder) / DEFAULT_HOST.hooks_file
    done = change_json(path, change := HookChange(DEFAULT_HOST, path, stop, remove), context.options)
    _add_notes(context, path, remove, change.leaves_users_hook, "the hooks")
    return SetUp(done.changed, done.path, remove, "the hooks")


@operation("install mcp", WRITING)
def mcp(context: WriteContext, *, remove: Remove = False) -> SetUp:
    """Add the MCP server to .mcp.json."""
    if not remove and not has_the_extra():
        context.notes.append(f"planctl: {NEEDS_THE_EXTRA}")
    done = install_mcp(context.folder, remove=remove, **context.options)
    _add_notes(context, done.path, remove, has_users_server(DEFAULT_HOST, done.path), "the server")
    return SetUp(done.changed, done.path, remove, "the server")


@operation("install instructions", WRITING)
def instructions(context: WriteContext, *, remove: Remove = False) -> SetUp:
    """Put a short block on planctl in AGENTS.md, or in CLAUDE.md if only that exists."""
    done = install_instructions(context.folder, remove=remove, **context.options)
    return SetUp(done.changed, done.path, remove, "the instructions")


def _add_notes(context: Context, path: Path, remove: bool, is_users: bool, what: str | None) -> None:
    """`what` is that which the plugin brings too."""
    if remove and is_users:
        context.notes.append(f"{path}: an entry for planctl was written by hand, so it is left for you to remove")
    if not remove and what and (settings := plugin_enabled_in(context.folder)):
        context.notes.append(f"{settings}: the planctl plugin is enabled, so {what} will run twice; keep only one")
    if not remove and not shutil.which("planctl"):
        context.notes.append(f"{path}: planctl is not on the PATH, where the agent looks; run {HOW_TO_INSTALL}")
