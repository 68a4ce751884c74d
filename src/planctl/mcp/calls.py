"""One call of a tool: its arguments checked, and its result or failure as JSON in the tools' own words."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from planctl.mcp.tools import Tool
from planctl.model.errors import PlanError
from planctl.model.text import harmless
from planctl.operations.conversation import Conversation
from planctl.operations.mcp_variants import run_for_model
from planctl.operations.parameters import Parameter, validated
from planctl.operations.registry import step_names
from planctl.operations.running import as_plan_error
from planctl.operations.step_schema import parameters_of_step, step_named

# What the library's messages advise, as a model can do it. Each has words around it, so as to match no task's title.
_ADVICE = {
    "start one with `planctl init NAME`": 'start one with `apply`, whose first step is {"op": "init", "name": "..."}',
    "name one with `file`": "name one with `plan`",
    ", or with `planctl use NAME`": "",
    "run `planctl use NAME` or `planctl use --clear`": "name another with `plan`",
    ", or raise `lock_timeout`": "",
    "use `local` to go on": "use the planctl command with --local to go on",
    "put it away with `archive(force)` first": "add to it without `init`, or give a new file's path as `plan`",
    "`planctl plans` lists none": "`plans` lists none",
    "`planctl claim` starts a task and": "`claim` starts a task and",
    "run `planctl work init`, or": "call `work_init`, or",
    "`planctl work entries` lists them": "`work_entries` lists them",
    "start one with `planctl proto init NAME`": "start one with `proto_init`",
    "see it with `resume(keep)`": "see it with `resume` and `keep`",
}


class Answer(NamedTuple):
    text: str
    is_error: bool


class Caller:
    def __init__(self, tools: Mapping[str, Tool], folder: Path, owner: str | None) -> None:
        self._tools, self._folder, self._owner = tools, folder, owner
        self._conversation = Conversation()

    def call(self, name: str, given: Mapping[str, Any], check_is_wanted: Callable[[], None]) -> Answer:
        tool = self._tools[name]
        try:
            arguments = validated(tool.parameters, _without_blanks(tool.parameters, _with_lists_read(tool, given)))
            if tool.name == "apply":
                arguments["steps"] = list(map(_step_without_blanks, arguments["steps"]))
            value = run_for_model(
                tool.operation, arguments, self._folder, self._owner, check_is_wanted, self._conversation
            )
            return Answer(_as_json(value), False)
        except Exception as error:
            failure = as_plan_error(error)
        message = _in_own_words(str(failure), tool)
        return Answer(_as_json({"error": failure.code, "message": message, **failure.data}), True)


def _with_lists_read(tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    """Some models send `steps` or `tasks` as the text of a JSON list."""
    arguments = dict(given)
    for key in (parameter.key for parameter in tool.parameters if parameter.is_list and parameter.is_required):
        if isinstance(text := given.get(key), str) and re.match(r'\s*\[\s*["{]', text):
            try:
                arguments[key] = json.loads(text)
            except (ValueError, RecursionError) as error:
                raise PlanError("usage", f"`{key}` is text, and not a JSON list: {error}") from None
    return arguments


def _without_blanks(parameters: Iterable[Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """Some models fill each optional parameter that they do not need with a blank, or a list of blanks."""
    optional = {"as", *(parameter.key for parameter in parameters if not parameter.is_required)}
    return {key: None if key in optional and _is_blank(value) else value for key, value in given.items()}


def _step_without_blanks(step: dict[str, Any]) -> dict[str, Any]:
    return _without_blanks(parameters_of_step(step_named(step["op"])), step) if step.get("op") in step_names() else step


def _is_blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else isinstance(value, list) and all(map(_is_blank, value))


def _in_own_words(message: str, tool: Tool) -> str:
    for advice, own in _ADVICE.items():
        message = message.replace(advice, own)
    message = re.sub(r"start it with `planctl proto init [^`]*`", "start it with `proto_init`", message)
    if tool.name in ("claim", "mark"):
        message = message.replace("use `force` to override that", "only a step of `apply` with `force` overrides that")
    return message


def _as_json(value: Mapping[str, Any]) -> str:
    """A byte that is not UTF-8 is read as half a surrogate pair, which the stream cannot carry."""
    dumped = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    return harmless(re.sub("[\ud800-\udfff]", "\ufffd", dumped), "\\u{:04x}")
