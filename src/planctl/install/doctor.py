"""Trying each part of a project's set-up, and saying how to mend what fails."""

import os
import re
import shlex
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from planctl.hosts import DEFAULT_HOST, HOSTS
from planctl.hosts.host import Host
from planctl.install.agent import missing_grants
from planctl.install.presence import (
    HOW_TO_INSTALL,
    NEEDS_THE_EXTRA,
    has_server,
    has_the_extra,
    hooks_in,
    plugin_enabled_in,
    read_member,
    server_in,
    settings_in,
    user_folders,
)
from planctl.model.errors import PlanError
from planctl.model.plan.claims import claim_age, owner_of
from planctl.model.plan.progress import headline
from planctl.model.plan.task import with_ref
from planctl.model.status import Status
from planctl.model.text import listing, plural, shorten, words
from planctl.project.active import choose_plan
from planctl.project.documents import load
from planctl.project.git import run_git
from planctl.project.listing import find_plans
from planctl.project.locations import StrPath, find_file, project_root, repository_root
from planctl.storage import clock
from planctl.storage.private import private_folder
from planctl.storage.reading import read_text

_PATIENCE = 60


class Diagnosis(NamedTuple):
    """One thing that was tried. `is_broken` says that it failed, and that something which is installed needs it."""

    name: str
    ok: bool
    message: str
    is_broken: bool = False

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "ok": self.ok, "message": self.message}


def doctor(start: StrPath | None = None, *, now: datetime | None = None) -> list[Diagnosis]:
    """Try the active plan, the command, the MCP extra, the merge driver, each host's files, and the claims."""
    folder = Path(start or "")
    has_hooks = bool(plugin_enabled_in(folder)) or any(_hooks_of(host, folder) for host in HOSTS.values())
    has_a_server = any(has_server(host, folder) for host in HOSTS.values())
    return [
        _plan(folder),
        _command(has_hooks or has_a_server),
        _extra(has_a_server, folder),
        _merge_driver(folder),
        *(_host(host, folder) for host in HOSTS.values()),
        _doubled_hooks(folder),
        _cache(has_hooks),
        _claims(folder, clock.local_time(now)),
    ]


def _broken(name: str, message: str) -> Diagnosis:
    return Diagnosis(name, False, message, is_broken=True)


def _plan(folder: Path) -> Diagnosis:
    try:
        choice = choose_plan(None, folder)
        plan = load(choice.path)
    except PlanError as error:
        message = str(error).replace(", or name one with `file`", "").replace("with `plan`, or with", "with")
        return Diagnosis("plan", False, message, is_broken=error.code not in ("no_plan", "several_plans"))
    if errors := [found for found in plan.diagnostics if found.severity == "error"]:
        return _broken("plan", f"{choice.path}:{errors[0].line}: {errors[0].message}; see `planctl lint`")
    doubts = "".join(f"; {doubt.message}" for doubt in choice.warnings)
    return Diagnosis("plan", not doubts, f"{headline(plan)}, in {choice.path}{doubts}")


def _failure_of(program: str, folder: Path, *arguments: str) -> str | None:
    """What the program says, if it fails with nothing on its standard input."""
    command = [os.path.abspath(program), *arguments]
    try:
        done = subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=_PATIENCE)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return shorten(words(os.fsdecode(done.stderr)), 200) if done.returncode else None


def _command(is_needed: bool) -> Diagnosis:
    if not (program := shutil.which("planctl")):
        message = f"planctl is not on the PATH, where agents look; run {HOW_TO_INSTALL}"
    elif (failure := _failure_of(program, Path(), "hook", "pre-tool")) is not None:
        message = f"{program} is an older planctl, or does not run ({failure}); put this one first on the PATH"
    else:
        return Diagnosis("PATH", True, f"planctl is {program}")
    return Diagnosis("PATH", False, message, is_needed)


def _extra(is_needed: bool, folder: Path) -> Diagnosis:
    if not has_the_extra():
        return Diagnosis("MCP extra", False, NEEDS_THE_EXTRA, is_needed)
    program = shutil.which("planctl") if is_needed else None
    if program and (failure := _failure_of(program, folder, "mcp")) is not None:
        return _broken("MCP extra", f"`{program} mcp` does not start ({failure}); run {HOW_TO_INSTALL}")
    return Diagnosis("MCP extra", True, "the server starts" if program else "installed")


def _merge_driver(folder: Path) -> Diagnosis:
    name, fix = "merge driver", "run `planctl install merge-driver`"
    if (root := repository_root(folder)) is None:
        return Diagnosis(name, True, "not needed, as this is no git repository")
    try:
        driver = run_git(root, "config", "merge.planctl.driver").stdout.strip()
        attributes = read_text(root / ".gitattributes").text if (root / ".gitattributes").is_file() else ""
    except PlanError as error:
        return Diagnosis(name, False, str(error))
    if not re.search(r"(?m)^[^#\n]*\smerge=planctl\b", attributes):
        return Diagnosis(name, True, f"not installed; to merge plans task by task, {fix}")
    if not driver:
        return _broken(name, f".gitattributes asks for it, but this clone's git config does not have it; {fix}")
    with suppress(ValueError):  # its quotes do not close
        if not shutil.which(program := shlex.split(driver)[0]) and not re.search(r"[$=~]|^(?:if|command)$", program):
            return _broken(name, f"git runs {program}, which is not there; {fix}")
    return Diagnosis(name, True, "installed")


def _hooks_of(host: Host, folder: Path) -> list[tuple[str, str, str]]:
    return list(hooks_in(find_file([host.hooks_file], folder)))


def _is_known_by_its_server(host: Host, folder: Path) -> bool:
    """A server's file that two hosts share counts as the default host's, unless the other has hooks."""
    sharers = [other for other in HOSTS.values() if other is not host and other.server_file == host.server_file]
    return not sharers or (host is DEFAULT_HOST and not any(_hooks_of(other, folder) for other in sharers))


def _host(host: Host, folder: Path) -> Diagnosis:
    root, install = project_root(host.hooks_file, folder), f"`planctl install agent {host.name}`"
    hooks = _hooks_of(host, folder)
    has_server_file = bool(hooks) or _is_known_by_its_server(host, folder)
    server = server_in(host, find_file([host.server_file], folder)) if has_server_file else None
    for name in [host.hooks_file, *[host.server_file] * has_server_file, *(grant.file for grant in host.grants)]:
        text = ""
        try:
            if (path := root / name).is_file():
                settings_in(text := read_text(path).text, path, host.allows_comments)
        except PlanError as error:
            is_installed = bool(hooks or server) or "planctl" in text + name
            return Diagnosis(host.name, False, f"{error}, and run {install}", is_installed)
    if not hooks and server is None:
        plugin = plugin_enabled_in(folder) if host is DEFAULT_HOST else None
        message = f"the plugin is enabled, in {plugin}" if plugin else f"not installed; {install} sets it up"
        return Diagnosis(host.name, True, message)
    if fault := next(_faults(host, root, hooks, server), None):
        return _broken(host.name, f"{fault}, and run {install}")
    names = {line.split()[0] for *_, line in hooks}
    is_outdated = any(matcher in host.hooks["post-edit"].outdated for _, matcher, _ in hooks)
    lacking = [
        *(f"the {name} hook" for name in host.hooks if name not in names),
        *["the hook after shell commands"] * is_outdated,
        *["the server"] * (server is None),
        *["leave to call the tools unattended"] * bool(missing_grants(host, root)),
    ]
    if lacking:
        return Diagnosis(host.name, True, f"installed, without {listing(lacking)}; {install} adds that")
    return Diagnosis(host.name, True, f"installed, in {root / host.hooks_file}")


def _faults(host: Host, root: Path, hooks: list[tuple[str, str, str]], server: Any) -> Iterator[str]:
    path = root / host.hooks_file
    for event, _, line in hooks:
        name, named = line.split()[0], re.search(r"--host[ =](\S+)", line)
        if name not in host.hooks:
            yield f"{path}: planctl has no hook {name}; take it out"
        elif named and named[1] != host.name:
            yield f"{path}: the {name} hook is for {named[1]}; take it out"
        elif event != host.hooks[name].event and event in (hook.event for hook in host.hooks.values()):
            yield f"{path}: the {name} hook runs at {event}, not {host.hooks[name].event}; take it out"
    files = _settings_files(host, root)
    has_start = any(line.startswith("session-start") for file in files for *_, line in hooks_in(file))
    if any("--guard" in line for *_, line in hooks) and not has_start and not plugin_enabled_in(root):
        yield f"{path}: the guard has nothing to compare with, as the session-start hook is missing; keep the rest"
    for file in files[:-1] if hooks else ():
        if read_member(file, "disableAllHooks") is True:
            yield f'{file}: "disableAllHooks" turns the hooks off; take that out'
    command = server.get("command") if isinstance(server, dict) else None
    if server is not None and not (isinstance(server, dict) and (command or server.get("url"))):
        yield f"{root / host.server_file}: the server has no command; take it out"
    is_own_command = isinstance(command, str) and command != "planctl" and "$" not in command
    if is_own_command and not (shutil.which(str(command)) or shutil.which(root / str(command))):
        yield f"{root / host.server_file}: the server's command, {command}, is not there; take it out"


def _settings_files(host: Host, root: Path) -> list[Path]:
    """The project's file of hooks, its local twin, and last the user's own."""
    path = root / host.hooks_file
    user = Path(user_folders(host)[0], path.name if host.hooks_file.startswith(host.folder) else f"hooks/{path.name}")
    return [path, path.with_suffix(".local.json"), user]


def _doubled_hooks(folder: Path) -> Diagnosis:
    problems, guests = [], []
    for host in HOSTS.values():
        places: dict[str, list[tuple[Path | str, str]]] = defaultdict(list)
        files = _settings_files(host, project_root(host.hooks_file, folder))
        for path in {os.path.realpath(path): path for path in files}.values():
            for event, matcher, line in hooks_in(path):
                places[f"{line.split()[0]} {event}"].append((path, matcher))
        if host is DEFAULT_HOST and (plugin := plugin_enabled_in(folder)):
            for name, hook in host.hooks.items():
                places[f"{name} {hook.event}"].append((f"the plugin (enabled in {plugin})", ""))
        if doubled := {key.split()[0]: found for key, found in places.items() if _overlap([m for _, m in found])}:
            where = dict.fromkeys(str(place) for found in doubled.values() for place, _ in found)
            problems.append(f"in {host.title}, {listing(doubled)} would run twice, from {listing(where)}")
        if host.is_sender and places and _hooks_of(DEFAULT_HOST, folder):
            guests.append(host.title)
    if problems:
        return _broken("hooks", f"{'; '.join(problems)}; keep only one of each")
    aside = f"; in {listing(guests)}, those of {DEFAULT_HOST.hooks_file} stay silent" if guests else ""
    return Diagnosis("hooks", True, f"each runs once{aside}")


def _overlap(matchers: list[str]) -> bool:
    """One hook may be listed once for each tool."""
    parts = [part for matcher in matchers for part in set(matcher.split("|"))]
    return len(matchers) > 1 and (len(set(parts)) < len(parts) or not {"", "*", ".*"}.isdisjoint(parts))


def _cache(is_needed: bool) -> Diagnosis:
    if (cache := private_folder()) and os.access(cache, os.W_OK):
        return Diagnosis("records", True, f"sessions are recorded in {cache}")
    message = "there is no private cache folder, so the guard is off; set XDG_CACHE_HOME to a folder of your own"
    return Diagnosis("records", False, message, is_needed)


def _claims(folder: Path, now: datetime) -> Diagnosis:
    try:
        plans = [row.plan for row in find_plans(folder, local=True) if row.plan]
    except PlanError as error:
        return Diagnosis("claims", False, str(error))
    old = [
        f'"{shorten(with_ref(task), 80)}", held by {owner_of(task)} for {plural(age.days, "day")}'
        f" (`{shlex.join(['planctl', 'release', task.ref, '--force', '-f', str(plan.path)])}`)"
        for plan in plans
        for task in plan.find(status=Status.IN_PROGRESS)
        if owner_of(task) and (age := claim_age(task, now)) and age >= timedelta(days=1)
    ]
    message = f"if its owner has gone, give back {listing(old, most=5)}" if old else "none is a day old"
    return Diagnosis("claims", not old, message)
