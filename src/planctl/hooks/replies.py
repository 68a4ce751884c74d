"""The text of a hook's reply."""

from planctl.hooks.event import Event
from planctl.hosts.host import Json
from planctl.model.text import harmless, shorten

MOST_CHARS_A_LINE = 300
_MOST_CHARS = 9500  # past 10,000, hosts cut the text, or give the model a file's name in its place


def for_the_model(text: str) -> str:
    # JavaScript counts an emoji as two.
    text = harmless(text)
    fitting = text.encode("utf-16-le", "replace")[: 2 * _MOST_CHARS].decode("utf-16-le", "ignore")
    return shorten(text, len(fitting))


def with_context(event: Event, hook: str, text: str) -> Json | None:
    return event.reply(lambda host: host.context(event.event_name(hook), for_the_model(text))) if text else None
