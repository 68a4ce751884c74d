"""The only reading of the wall clock."""

from datetime import UTC, datetime


def local_time(now: datetime | None = None) -> datetime:
    """`now`, or the present, in the local zone. A time without a zone is taken as local."""
    return (now or datetime.now()).astimezone()


def utc_stamp(moment: datetime, timespec: str = "seconds") -> str:
    return moment.astimezone(UTC).isoformat(timespec=timespec).replace("+00:00", "Z")
