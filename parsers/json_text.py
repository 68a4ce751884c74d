"""JSON files that people also edit: reading them with clear errors."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from planctl.model.errors import MAX_NESTING, PlanError, located, too_deep
from planctl.model.text import BOM, with_lf

_STRING_OR_COMMENT = r'(?s)"(?:[^"\\\n]|\\.)*+"?|(//[^\r\n]*|/\*.*?(?:\*/|\Z))'


def read_value(text: str, path: Path | None, floats: Callable[[str], object] | None = None) -> Any:
    advice = "; mend it by hand" if path else ""
    with located(path):
        try:
            value = json.loads(
                with_lf(text.removeprefix(BOM)),
                object_pairs_hook=_object,
                parse_constant=_float,
                parse_float=floats or _float,
            )
        except json.JSONDecodeError as error:
            cause = re.sub(r"(?: starting)? at$", "", error.msg)  # Python puts the place after these words
            message = f"damaged JSON at line {error.lineno}, column {error.colno}: {cause}{advice}"
            raise PlanError("bad_json", message, line=error.lineno) from None
        except ValueError as error:
            raise PlanError("bad_json", f"damaged JSON: {error}{advice}") from None
        except RecursionError:
            raise too_deep(None) from None
        _check_depth(value)
    return value


def read_object(text: str, path: Path | None) -> dict[str, Any]:
    value = read_value(text, path)
    if not isinstance(value, dict):
        raise PlanError("bad_json", "damaged JSON at line 1, column 1: it is not an object", path, 1)
    return value


def without_comments(text: str) -> str:
    """With spaces in place of each `//` and `/* */` comment, so that all else stays where it is."""
    return re.sub(_STRING_OR_COMMENT, lambda found: re.sub(r"[^\r\n]", " ", found[1]) if found[1] else found[0], text)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):  # writing it back would lose one of the two
        raise ValueError(f'the key "{Counter(key for key, _ in pairs).most_common(1)[0][0]}" is repeated')
    return value


def _float(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        holders = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        if not (level := [inner for holder in holders for inner in holder]):
            return
    raise too_deep(None)
