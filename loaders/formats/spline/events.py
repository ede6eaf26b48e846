"""An execution event: the end of one run of a plan."""

import uuid
from dataclasses import dataclass
from typing import Any

import orjson

from ...errors import InputError, shortened
from .checks import Json, loose, mapping, refuse, text

UUID_NAMESPACE = uuid.UUID("6d0c3f0e-52b4-4c0b-9a51-7f1f6f3b8e24")  # part of the catalog's format

_LONGEST_ERROR = 4000
_LAST_MILLISECOND = 253_402_300_799_999  # of the year 9999


@dataclass(frozen=True)
class Event:
    plan: str
    run: str
    started: int | None  # microseconds
    ended: int
    error: str | None
    extra: Json
    labels: Any

    def metric(self, group: str, name: str) -> int | None:
        value = loose(self.extra, group, name)
        return value if type(value) is int and 0 <= value < 2**63 else None


def parse_event(value: Json) -> Event:
    plan = text(value.get("planId"), "planId").lower()
    extra = mapping(value.get("extra"), "extra")
    timestamp = _amount(value.get("timestamp"), "timestamp", _LAST_MILLISECOND, "milliseconds")
    ended, started = timestamp * 1000, None
    for holder, place in ((extra, "extra.durationNs"), (value, "durationNs")):
        if (duration := holder.get("durationNs")) is not None:
            started = ended - _amount(duration, place, ended * 1000, "nanoseconds") // 1000
    run = str(uuid.uuid5(UUID_NAMESPACE, f"{plan}:{timestamp}"))
    return Event(plan, run, started, ended, _error(value.get("error")), extra, value.get("labels"))


def _amount(value: Any, place: str, most: int, unit: str) -> int:
    if type(value) not in (int, float):
        refuse(place, value, f"a number of {unit}")
    if not 0 <= value <= most:
        raise InputError(f"`{place}` is out of range. Give {unit}, from 0 to {most}.")
    return int(value)


def _error(value: Any) -> str | None:
    """Spark's agent sends a stack trace, but the API allows any JSON."""
    if value is None:
        return None
    return shortened(
        value if isinstance(value, str) else orjson.dumps(value).decode(), _LONGEST_ERROR
    )
