"""Everything that mistletoe does: plain titles, links, and HTML for the report.

mistletoe is slow to import, keeps global state, and is quadratic or recursive on some input. So this file
is imported on demand, holds one lock, and shows text that is too intricate as it was written.
"""

import html
import re
import threading
from functools import lru_cache
from typing import Any

from mistletoe import span_token
from mistletoe.block_token import Document
from mistletoe.html_renderer import HtmlRenderer

from planctl.model.plan.task import Link
from planctl.model.text import with_lf

_lock = threading.Lock()
_MAX_PARAGRAPH = 20_000
_MAX_DELIMITERS = 400
_MAX_UNCLOSED_LINKS = 10
_MAX_COLUMNS = 40
_LONG_DEFINITION = r"\]:\s*+(?:\S{500}|<[^>]{500}|\S++\s++[\"'(][^\n]{500})"
# Keeps a title from being read as a heading, list or fence.
_INLINE_PREFIX = "x "


@lru_cache(maxsize=1024)
def read_inline(markdown: str) -> tuple[str, tuple[Link, ...]]:
    """The text without Markdown, and its links."""
    if not _is_tractable(markdown):
        return markdown, ()
    links: list[Link] = []
    try:
        with _lock, _SafeRenderer():
            plain = _plain(Document(_INLINE_PREFIX + markdown), links)
    except (RecursionError, IndexError):
        return markdown, ()
    return plain[len(_INLINE_PREFIX) :], tuple(links)


def inline_html(markdown: str) -> str:
    rendered = _render(_INLINE_PREFIX + markdown) if re.search(r"[*_`\[<~&\\]", markdown) else None
    if rendered is None:
        return html.escape(markdown)
    return rendered.strip().removeprefix(f"<p>{_INLINE_PREFIX}").removesuffix("</p>")


def block_html(markdown: str) -> str:
    rendered = _render(with_lf(markdown))
    return f"<pre>{html.escape(markdown)}</pre>" if rendered is None else rendered


def _render(markdown: str) -> str | None:
    for block in re.split(r"\n(?=[ \t]*\n| {0,3}(?:[-*+]|1\.) \S)", markdown):
        lines = block.strip("\n").split("\n")
        is_table = (
            len(lines) > 1
            and re.fullmatch(r"\|( ?:?-+:? ?\|)+", lines[1].strip())
            and all("|" in line for line in lines)
        )
        # Rows are padded to the widest, and each use of a link definition repeats its address.
        if any(line.count("|") > _MAX_COLUMNS for line in lines) or re.search(_LONG_DEFINITION, block):
            return None
        if not all(map(_is_tractable, lines if is_table else [block])):
            return None
    try:
        with _lock, _SafeRenderer() as renderer:
            return str(renderer.render(Document(markdown)))
    except (RecursionError, IndexError):
        return None


def _is_tractable(paragraph: str) -> bool:
    return (
        len(paragraph) <= _MAX_PARAGRAPH
        and sum(map(paragraph.count, "[]*_`<>~")) <= _MAX_DELIMITERS
        and paragraph.count("](") - len(re.findall(r"\]\([^()]*\)", paragraph)) <= _MAX_UNCLOSED_LINKS
    )


def _plain(token: Any, links: list[Link]) -> str:
    if isinstance(token, span_token.RawText):
        return str(token.content)
    text = "".join(_plain(inner, links) for inner in token.children or ())
    if isinstance(token, span_token.Link | span_token.AutoLink):
        links.append(Link(text, token.target))
    return text


def _is_safe(url: str) -> bool:
    """Whether a browser would take this as http, https, mailto or relative."""
    seen = re.sub(r"[\x00-\x20]", "", html.unescape(url)).replace("\\", "/").lower()
    scheme = re.match(r"([^/?#]*):", seen)
    return scheme[1] in ("http", "https", "mailto") if scheme else not seen.startswith("//")


class _SafeRenderer(HtmlRenderer):
    """Escapes raw HTML, drops unsafe links, and turns images into links so that nothing is fetched."""

    def __init__(self) -> None:
        super().__init__(process_html_tokens=False)  # type: ignore[no-untyped-call]

    def _link(self, url: str, label: str) -> str:
        return f'<a href="{self.escape_url(url)}">{label}</a>' if _is_safe(url) else label

    def render_link(self, token: Any) -> str:
        return self._link(token.target, self.render_inner(token))

    def render_auto_link(self, token: Any) -> str:
        is_address = token.mailto and ":" not in token.target
        return self._link(f"mailto:{token.target}" if is_address else token.target, self.render_inner(token))

    def render_image(self, token: Any) -> str:
        return self._link(token.src, self.render_inner(token) or "image")
