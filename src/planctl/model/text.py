"""Lines and words. `str.splitlines` also splits at form feed and U+2028, so documents never meet it."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

BOM = "\ufeff"
SPACES = " \t\xa0"
BLANK = SPACES + "\r\n"
# What shows as nothing, or as a space, and is pasted into plans unseen: a second file's byte-order mark, for one.
UNSEEN = (
    "\xad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2061\u2062\u2063\u2064\u2066\u2067\u2068"
    "\u2069\ufeff\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
)
# Control codes, and the marks that reorder the text around them.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
LINE_END = re.compile(r"\r\n?|\n")


def split_lines(text: str) -> list[str]:
    """The lines without their ends; text that ends a line gives a last, empty one."""
    return LINE_END.split(text)


def lines_with_ends(text: str) -> list[str]:
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def is_open_ended(text: str) -> bool:
    """Whether there is text, and its last line has no line end."""
    return bool(text) and not text.endswith(("\r", "\n"))


def count_line_ends(text: str, start: int, end: int) -> int:
    return text.count("\n", start, end) + text.count("\r", start, end) - text.count("\r\n", start, end)


def start_of_line(text: str, number: int) -> int:
    end = next(islice(LINE_END.finditer(text), number - 2, None), None) if number > 1 else None
    return end.end() if end else 0


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many lines, or characters, the two have in common at their start."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (left, right) in pairs if left != right), min(len(one), len(other)))


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def words(text: str) -> str:
    """The text on one line, with single spaces."""
    return " ".join(text.split())


def joined_lines(text: str) -> str:
    """The text on one line. The spaces within each line stay."""
    return " ".join(map(str.strip, split_lines(text))).strip()


def as_code(text: str) -> str:
    """A code span that reads back as this text, on one line."""
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"`{joined_lines(text)}`" if ticks == "`" else f"{ticks} {joined_lines(text)} {ticks}"


def seen(text: str) -> str:
    return text if text.isascii() else text.translate(dict.fromkeys(map(ord, UNSEEN)))


def tidy_bullet(bullet: str) -> str:
    """With plain spaces, and one at least after it."""
    bullet = seen(bullet).replace("\xa0", " ")
    return bullet if bullet[-1] in " \t" else f"{bullet} "


def readable(text: str) -> str:
    """A copy of text from a file, with `?` for each stray byte that was kept."""
    return text.encode("utf-8", "replace").decode()


def width(indent: str) -> int:
    return len(indent.expandtabs(4))


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(SPACES))]


def dedent(line: str, columns: int) -> str:
    """The line less up to `columns` of indentation."""
    indent = indent_of(line)
    cut = min(len(indent), columns)
    while cut and width(indent[: cut - 1]) >= columns:
        cut -= 1
    return line[cut:]


def trim_blank_lines(text: str) -> str:
    """The text with LF line ends, less the blank lines around it. The first line keeps its indentation."""
    text = with_lf(text).rstrip(BLANK)
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip(BLANK))) + 1 :]


def name_key(name: str) -> str:
    """A key or heading as it is compared: any letter case, and `_` or `-` for a space."""
    return words(name.replace("_", " ").replace("-", " ")).casefold()


def number_key(number: str) -> str:
    """A phase's number as it is compared: `02` is `2`, and `4A` is `4a`."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", number).lower()


def heading_key(title: str) -> str:
    """A heading as well-known names match it: after any number, emoji or emphasis."""
    for at, char in enumerate(title):
        if char.isalpha() and char != "\u2139":  # the information sign counts as a letter
            return name_key(title[at:].replace("*", ""))
    return name_key(title)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(limit - 3, 0)].rstrip() + "..."


def several(values: Iterable[str] | str) -> list[str]:
    """For an argument that may be one value."""
    return [values] if isinstance(values, str) else list(values)


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count} {noun if count == 1 else many or noun + 's'}"


def listing(items: Iterable[object], last: str = "and", most: int = 8) -> str:
    """`1, 2 and 3`, cut short after `most` items."""
    names = [str(item) for item in items]
    if len(names) > most:
        names[most:] = [f"{len(names) - most} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def slug(text: str) -> str:
    """Letters and digits joined by hyphens: safe and short as part of a file name."""
    return re.sub(r"[\W_]+", "-", text).strip("-")[:50].rstrip("-")


def harmless(text: str, template: str = "\\x{:02x}") -> str:
    if text.replace("\n", "").isprintable():
        return text

    def escape(found: re.Match[str]) -> str:
        return (template if ord(found[0]) < 256 else "\\u{:04x}").format(ord(found[0]))

    return re.sub(_UNSAFE, escape, text)


def closest(given: str, names: Iterable[str]) -> list[str]:
    """The name that `given` may be a slip for, or none."""
    from difflib import get_close_matches  # only an error needs it

    return get_close_matches(given, list(names), 1)
