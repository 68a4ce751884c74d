"""Set planctl up in git or in an agent: the merge driver, hooks, the MCP server or instructions."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from planctl.install.hooks import has_users_hook, install_hooks, plugin_enabled_in
from planctl.install.instructions import install_instructions
from planctl.install.merge_driver import install_merge_driver
from planctl.install.result import Installed
from planctl.install.server import has_users_server, install_mcp
from planctl.operations import About, Context, operation
from planctl.operations.common import WRITING
from planctl.operations.write_context import WriteContext

NEEDS_THE_EXTRA = "the MCP server needs an extra: pip install 'planctl-md[mcp]' (in a clone, pip install '.[mcp]')"

Remove = Annotated[bool, About("take it out again")]


class SetUp(NamedTuple):
    changed: bool
    path: Path
    is_removal: bool
    what: str

    def to_dict(self) -> dict[str, Any]:
        return {"changed": self.changed, "path": self.path}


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
    stop: Annotated[bool, About("also keep the agent going while a task is ready")] = False,
    remove: Annotated[bool, About("take them out again; with --stop, only that one")] = False,
) -> SetUp:
    """Add the session-start and post-edit hooks to .claude/settings.json."""
    done = install_hooks(context.folder, stop=stop, remove=remove, **context.options)
    _add_notes(context, done, remove, has_users_hook(done.path, stop), "the session-start and post-edit hooks")
    return SetUp(done.changed, done.path, remove, "the hooks")


@operation("install mcp", WRITING)
def mcp(context: WriteContext, *, remove: Remove = False) -> SetUp:
    """Add the MCP server to .mcp.json."""
    if not remove and not find_spec("mcp"):
        context.notes.append(f"planctl: {NEEDS_THE_EXTRA}")
    done = install_mcp(context.folder, remove=remove, **context.options)
    _add_notes(context, done, remove, has_users_server(done.path), "the server")
    return SetUp(done.changed, done.path, remove, "the server")


@operation("install instructions", WRITING)
def instructions(context: WriteContext, *, remove: Remove = False) -> SetUp:
    """Put a short block on planctl in AGENTS.md, or in CLAUDE.md if only that exists."""
    done = install_instructions(context.folder, remove=remove, **context.options)
    return SetUp(done.changed, done.path, remove, "the instructions")


def _add_notes(context: Context, done: Installed, remove: bool, is_users: bool, what: str) -> None:
    if remove and is_users:
        context.notes.append(f"{done.path}: an entry for planctl was written by hand, so it is left for you to remove")
    if not remove and (settings := plugin_enabled_in(context.folder)):
        context.notes.append(f"{settings}: the planctl plugin is enabled, so {what} will run twice; keep only one")
    if not remove and not shutil.which("planctl"):
        context.notes.append(f"{done.path}: planctl is not on the PATH, where the agent will look for it")
