"""Times as users give them, and as the catalog keeps them: microseconds since 1970, UTC."""

import re
from datetime import UTC, date, datetime, timedelta

from .errors import InputError, quoted

DAY = 86_400_000_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_AGO = re.compile(r"(\d{1,5})\s*([smhdw])(?:\s+ago)?")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}

Time = str | datetime | date


def parse_time(value: Time) -> int:
    """An ISO 8601 date or time (UTC unless it says otherwise), `now`, or an age such as `2d`."""
    if isinstance(value, str):
        value = _from_text(value.strip())
    if not isinstance(value, datetime):
        value = datetime(value.year, value.month, value.day, tzinfo=UTC)
    if value.tzinfo is None:
        value = value.replace(tzinfo=UTC)
    return (value - _EPOCH) // timedelta(microseconds=1)


def format_time(microseconds: int) -> str:
    moment = _EPOCH + timedelta(microseconds=microseconds)
    return moment.isoformat().replace("+00:00", "Z")


def now() -> int:
    return parse_time(datetime.now(UTC))


def _from_text(text: str) -> datetime:
    if text == "now":
        return datetime.now(UTC)
    if age := _AGO.fullmatch(text):
        return datetime.now(UTC) - timedelta(**{_UNITS[age[2]]: int(age[1])})
    try:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise InputError(
            f"{quoted(text)} is not a time. "
            "Write it as 2026-03-01, as 2026-03-01T14:30:00Z, or as an age such as 2d."
        ) from None
