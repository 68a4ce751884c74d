"""Dates as people spell them in logs and `Updated` fields: read them, and write a new one the same way."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone
from itertools import pairwise

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_NAME = rf"(?P<name>{'|'.join(_MONTHS)}|Sept|{'|'.join(name[:3] for name in _MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?P<ordinal>st|nd|rd|th)?"
_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    r"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/](?P<year>\d{4}|\d\d)",
    rf"{_NAME}\s{_DAY},?\s(?P<year>\d{{4}})",
    rf"{_DAY}[\s-]{_NAME},?[\s-](?P<year>\d{{4}})",
)
_TIME = (
    r"(?:(?:T|,?\s|\sat\s)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<seconds>\d\d)(?:\.(?P<fraction>\d{1,9}))?)?"
    r"(?:\s?(?P<half>[ap]m)\b)?(?:\s?(?P<zone>Z\b|UTC|GMT|[-+]\d\d:?\d\d|(?<=\d)[-+]\d\d(?!:?\d)))?)?"
)
# The same dates for the grammar, which only finds them. The usual one stands alone, as the rest are slow to compile.
ISO_STAMP, OTHER_STAMP = (
    re.sub(r"\?P<\w+>", "?:", rf"(?i:(?:{'|'.join(dates)})(?!\d){_TIME})") for dates in (_DATES[:1], _DATES[1:])
)


def format_stamp(moment: datetime) -> str:
    return f"{moment.date()} {moment:%H:%M}"


def read_instant(text: object) -> datetime | None:
    """A time that a program wrote, as an instant; one without a zone is taken as UTC."""
    try:
        moment = datetime.fromisoformat(str(text))
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def read_stamp(text: str | None, day_first: bool | None = None) -> datetime | None:
    """The first date in `text`, as wall time (UTC if it names a zone).

    A date such as 01/02/2026 is None unless `day_first` says how to read it.
    """
    found = _find(text or "")
    parts = _parts(found, day_first) if found else None
    if not parts:
        return None
    hour = int(parts.get("hour", 0))
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    month = parts.get("month") or [name[:3] for name in _MONTHS].index(parts["name"][:3].title()) + 1
    year = int(parts["year"]) + 2000 * (len(parts["year"]) == 2)
    try:
        day = datetime(year, int(month), int(parts["day"]), hour, int(parts.get("minute", 0)))
        return day + timedelta(seconds=int(parts.get("seconds", 0))) - _offset(parts.get("zone", "Z"))
    except (ValueError, OverflowError):
        return None


def restamp(text: str, now: datetime) -> str | None:
    """`text` with its date set to `now` in the same spelling, or None if it has no date that is clear."""
    found = _find(text)
    parts = _parts(found, None) if found else None
    if not found or not parts or not read_stamp(text):
        return None
    named_zone = re.match(r" ([A-Z]{1,3}T)\b", text[found.end() :])
    if named_zone and named_zone[1] != now.tzname():  # an abbreviation does not say its offset
        return None
    if "zone" in parts:
        now = now.astimezone(timezone(_offset(parts["zone"])))
    name = _MONTHS[now.month - 1]
    short_name = parts.get("name", "").title() not in _MONTHS
    unpadded = "name" in parts or any(len(parts[key]) == 1 for key in ("day", "month"))
    digits = 1 if unpadded and not parts["day"].startswith("0") else 2
    values = {
        "year": f"{now.year:04}"[-len(parts["year"]) :],
        "month": f"{now.month:0{digits}}",
        "day": f"{now.day:0{digits}}",
        "ordinal": "th" if 10 < now.day < 20 else {1: "st", 2: "nd", 3: "rd"}.get(now.day % 10, "th"),
        "name": name[:3] if short_name else name,
        "hour": f"{now.hour % 12 or 12}" if "half" in parts else f"{now.hour:02}",
        "minute": f"{now.minute:02}",
        "seconds": f"{now.second:02}",
        "fraction": f"{now.microsecond:06}000"[: len(parts.get("fraction", ""))],
        "half": (str.upper if parts.get("half", "").isupper() else str.lower)("pm" if now.hour > 11 else "am"),
    }
    if "first" in parts:
        order = ("day", "month") if int(parts["first"]) > 12 else ("month", "day")
        values["first"], values["second"] = (values[key] for key in order)
    for group in sorted((key for key in values if found.groupdict().get(key)), key=found.start, reverse=True):
        text = text[: found.start(group)] + values[group] + text[found.end(group) :]
    return text


def runs_newest_first(stamps: Sequence[str | None]) -> bool | None:
    """Whether these dates run backwards; None if that depends on how 01/02/2026 is read."""
    readings = [[(read_stamp(stamp, first), ":" in stamp) for stamp in stamps if stamp] for first in (True, False)]
    dated = [[(moment, timed) for moment, timed in reading if moment] for reading in readings]
    most = max(map(len, dated))
    answers = {_descends(reading) for reading in dated if len(reading) == most}
    return answers.pop() if len(answers) == 1 else None


def ends_descend(first: str | None, last: str | None) -> bool | None:
    """What `runs_newest_first` would say of dates with these two ends; None if it needs those between."""
    ends = [(read_stamp(stamp, True), stamp) for stamp in (first, last) if stamp]
    clear = [(moment, ":" in stamp) for moment, stamp in ends if moment and moment == read_stamp(stamp, False)]
    order = _compare(*clear) if len(clear) == 2 else 0
    return order > 0 if order else None


def _descends(moments: list[tuple[datetime, bool]]) -> bool:
    if len(moments) < 2:
        return False
    return (_compare(moments[0], moments[-1]) or sum(_compare(*pair) for pair in pairwise(moments))) > 0


def _compare(one: tuple[datetime, bool], other: tuple[datetime, bool]) -> int:
    """A date without a time ties with every time on its day."""
    if not (one[1] and other[1]) and one[0].date() == other[0].date():
        return 0
    return (one[0] > other[0]) - (one[0] < other[0])


def _find(text: str) -> re.Match[str] | None:
    text = text.replace("\xa0", " ")
    found = None
    for date in _DATES:
        later = re.search(rf"(?ai)(?<!\d){date}(?!\d){_TIME}", text)
        found = later if later and (not found or later.start() < found.start()) else found
        if found and not text[: found.start()].strip():
            break
    return found


def _parts(found: re.Match[str], day_first: bool | None) -> dict[str, str] | None:
    parts = {key: value for key, value in found.groupdict().items() if value}
    if "first" in parts:
        first, second = parts["first"], parts["second"]
        if day_first is None and max(int(first), int(second)) <= 12:
            return None
        day_first = int(first) > 12 if day_first is None else day_first
        parts["day"], parts["month"] = (first, second) if day_first else (second, first)
    return parts


def _offset(zone: str) -> timedelta:
    if zone[0] not in "+-":
        return timedelta()
    return int(zone[0] + "1") * timedelta(hours=int(zone[1:3]) % 24, minutes=int(zone[3:].lstrip(":") or 0) % 60)
