"""One call of a tool: its arguments checked, and its result or failure as JSON in the tools' own words."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from planctl.mcp.tools import Tool
from planctl.model.errors import PlanError
from planctl.model.text import harmless
from planctl.operations.for_models import run_for_model
from planctl.operations.parameters import suggestion, validated
from planctl.operations.running import as_plan_error

# What the library's messages advise, as a model can do it.
_ADVICE = {
    "`planctl init NAME`": '`apply`, whose first step is {"op": "init", "name": "..."}',
    "`file`": "`plan`",
    ", or with `planctl use NAME`": "",
    ", or raise `lock_timeout`": "",
    "use `local`": "use the planctl command with --local",
    "`archive(force)`": "the command `planctl archive --force`",
    "`planctl plans`": "`plans`",
    "`planctl claim`": "`claim`",
    "`planctl work init`": "`work_init`",
    "`planctl proto init NAME`": "`proto_init`",
    "`fresh(dismiss)`": "`fresh` and `dismiss`",
    "`resume(keep)`": "`resume` and `keep`",
}


class Answer(NamedTuple):
    text: str
    is_error: bool


class Caller:
    def __init__(self, tools: Mapping[str, Tool], folder: Path, owner: str | None) -> None:
        self._tools, self._folder, self._owner = tools, folder, owner

    def call(self, name: str, given: Mapping[str, Any], check_is_wanted: Callable[[], None]) -> Answer:
        tool = self._tools.get(name)
        try:
            if tool is None:
                raise PlanError("usage", f'there is no tool "{name}"; {suggestion(name, self._tools)}')
            arguments = validated(tool.parameters, given)
            value = run_for_model(tool.operation, arguments, self._folder, self._owner, check_is_wanted)
            return Answer(_as_json(value), False)
        except Exception as error:
            failure = as_plan_error(error)
        message = _in_own_words(str(failure), tool)
        return Answer(_as_json({"error": failure.code, "message": message, **failure.data}), True)


def _in_own_words(message: str, tool: Tool | None) -> str:
    for advice, own in _ADVICE.items():
        message = message.replace(advice, own)
    if tool and tool.name in ("claim", "mark"):
        message = message.replace("use `force` to override that", "only a step of `apply` with `force` overrides that")
    return message


def _as_json(value: Mapping[str, Any]) -> str:
    """A byte that is not UTF-8 is read as half a surrogate pair, which the stream cannot carry."""
    dumped = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    return harmless(re.sub("[\ud800-\udfff]", "\ufffd", dumped), "\\u{:04x}")
