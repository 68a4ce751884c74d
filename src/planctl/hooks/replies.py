"""The text of a hook's reply."""

from typing import Any

from planctl.model.text import harmless, shorten

MOST_CHARS_A_LINE = 300
_MOST_CHARS = 9500  # past 10,000, Claude Code gives the model a file's name in place of the text


def for_the_model(text: str) -> str:
    # JavaScript counts an emoji as two.
    text = harmless(text)
    fitting = text.encode("utf-16-le", "replace")[: 2 * _MOST_CHARS].decode("utf-16-le", "ignore")
    return shorten(text, len(fitting))


def with_context(event_name: str, text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": for_the_model(text)}}
