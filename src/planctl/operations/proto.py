"""Keep a prototype's state."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from planctl.model.document import revision_of
from planctl.model.errors import PlanError
from planctl.model.text import listing
from planctl.operations import About, Context, JsonObject, Listed, Reported, operation
from planctl.operations.common import WRITING
from planctl.operations.write_context import WriteContext
from planctl.parsers import json_text
from planctl.project.locations import project_root
from planctl.state import prototype
from planctl.state.prototype.shape import METRICS, STAGES, new_state
from planctl.state.prototype.store import FOLDER, Saved, State, logger, state_file
from planctl.storage.reading import read_text

Name = Annotated[str, About("the project's name", "NAME")]


class Validated(NamedTuple):
    path: Path
    problems: list[str]
    revision: str

    def to_dict(self) -> dict[str, Any]:
        return {"valid": not self.problems, "problems": self.problems, "revision": self.revision}


@contextmanager
def _warnings_to(notes: list[str]) -> Iterator[None]:
    thread = threading.get_ident()

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.levelno == logging.WARNING and record.thread == thread:  # a failed save is raised instead
                notes.append(f"warning: {record.getMessage()}")

    collector = Collector()
    logger.addHandler(collector)
    try:
        yield
    finally:
        logger.removeHandler(collector)


def _root(context: Context) -> Path:
    return project_root(FOLDER, context.folder)


def _load(context: Context, name: str) -> dict[str, Any]:
    path = state_file(name, _root(context))
    # A mistyped name must not leave a folder.
    state = prototype.load_state(name, root=_root(context)) if path.exists() else None
    if state is None:
        raise PlanError("no_prototype", f"no such prototype; start it with `planctl proto init {name}`", path)
    return state


def _save(context: Context, change: Callable[[], Saved]) -> Reported:
    with _warnings_to(context.notes):
        saved = change()
    if saved.error:
        raise saved.error
    return Reported(saved.state, saved.message)


@operation("proto init", WRITING, "my-app")
def init(context: WriteContext, name: Name) -> Reported:
    """Start a prototype, and save its state. Never overwrites."""
    # initialize_state would make the folder, which a dry run must not.
    state = State(new_state(name, context.separate_options.get("now")), name, _root(context))
    saved = _save(context, lambda: prototype.save_state(state, must_be_new=True, **context.options))
    return saved._replace(message=f"Created {state_file(name, _root(context))}")


@operation("proto show", example="my-app")
def show(context: Context, name: Name) -> Reported:
    """Print the status report, or as JSON the state."""
    with _warnings_to(context.notes):
        state = _load(context, name)
        return Reported(state, prototype.format_progress_summary(state))


@operation("proto checkpoint", WRITING, "my-app ideation")
def checkpoint(
    context: WriteContext, name: Name, stage: Annotated[str, About(listing(STAGES, "or"), "STAGE")]
) -> Reported:
    """Complete a stage, and move to the next."""
    return _save(context, lambda: prototype.save_checkpoint(_load(context, name), stage, **context.options))


@operation("proto progress", WRITING, "my-app --tests-passing 37")
def progress(
    context: WriteContext,
    name: Name,
    *,
    files_created: Annotated[int | None, About("set files_created", "N")] = None,
    tests_passing: Annotated[int | None, About("set tests_passing", "N")] = None,
    tests_failing: Annotated[int | None, About("set tests_failing", "N")] = None,
    security_issue: Annotated[tuple[str, ...], About("add an issue, as a JSON object", "JSON", is_text=True)] = (),
) -> Reported:
    """Record metrics and security issues."""
    metrics = zip(METRICS, (files_created, tests_passing, tests_failing), strict=True)
    updates: dict[str, Any] = {key: value for key, value in metrics if value is not None}
    updates["security_issues"] = [json_text.read_object(issue, None) for issue in security_issue]
    return _save(context, lambda: prototype.update_progress(_load(context, name), updates, **context.options))


@operation("proto set", WRITING, "my-app tech_stack.frontend React")
def set_value(
    context: WriteContext,
    name: Name,
    key: Annotated[str, About("such as artifacts.plan", "DOTTED.KEY")],
    value: Annotated[str, About("a string", "VALUE", is_text=True)],
    *,
    parse: Annotated[bool, About("read the value as JSON")] = False,
) -> Reported:
    """Set a value in the tech stack, decisions or artifacts."""
    read = json_text.read_value(value, None) if parse else value
    return _save(context, lambda: prototype.set_value(_load(context, name), key, read, **context.options))


@operation("proto resume")
def resume(context: Context) -> Reported:
    """Summarise the prototype that was updated last."""
    with _warnings_to(context.notes):
        found = prototype.detect_and_resume(root=_root(context))
    return Reported(found, found.get("summary", "No prototype found; start one with `planctl proto init NAME`."))


@operation("proto list")
def list_projects(context: Context) -> Listed[JsonObject]:
    """List the prototypes, latest first."""
    projects = prototype.list_projects(root=_root(context))
    context.notes += [f"warning: {project['error']}" for project in projects if project["error"]]
    return Listed([JsonObject(project) for project in projects])


@operation("proto validate", example="my-app")
def validate(context: Context, name: Name) -> Validated:
    """Check the state against its schema. Exit 1 if it has problems."""
    with _warnings_to([]):  # they are this operation's result
        problems = prototype.validate_state_schema(_load(context, name))
    path = state_file(name, _root(context))
    return Validated(path, problems, revision_of(read_text(path).text))


@operation("proto complete", WRITING, "my-app")
def complete(context: WriteContext, name: Name) -> Reported:
    """Mark all five stages complete."""
    return _save(context, lambda: prototype.complete_workflow(_load(context, name), **context.options))
