"""What tools send as they run: events, and the plans that events refer to.

Messages come in any order, and more than once. So each is kept as it came, and all those of
one *story*, such as a run, are told together as one account whenever another arrives.
"""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import orjson

from .errors import InputError
from .payloads import TOO_DEEP, masked
from .records import Name, Record, digest

Format = Literal["openlineage", "spline"]

_UUID_LENGTH = 36
_LONGEST_RUN = 500


@dataclass(frozen=True, slots=True)
class Message:
    format: Format
    story: str
    id: str  # a hash of its content
    packed: bytes
    needs: str | None = None  # another story, without which its own cannot be told

    @classmethod
    def of(cls, format: Format, story: str, body: Any, needs: str | None = None) -> "Message":
        """Passwords in `body` are masked."""
        try:  # the lists leave room below orjson's limit on depth, for readers that wrap a part
            text = masked(orjson.dumps([[[[body]]]], option=orjson.OPT_SORT_KEYS)[4:-4])
        except orjson.JSONEncodeError as error:
            deep = "Recursion" in str(error)
            raise InputError(TOO_DEEP if deep else f"It is not plain JSON: {error}.") from None
        key = hashlib.sha256(text).hexdigest()[:20]
        packer = zlib.compressobj(1, wbits=13, memLevel=5)  # large tables take long to set up
        return cls(format, story, key, packer.compress(text) + packer.flush(), needs)

    @property
    def body(self) -> Any:
        return orjson.loads(zlib.decompress(self.packed))


@dataclass(frozen=True)
class Account:
    """All that a story's messages say. It must not depend on their order."""

    facts: Sequence[tuple[int, Record]] = ()  # each with its time
    run: str = ""
    spent: frozenset[str] = frozenset()  # messages that no later telling will need


@dataclass(frozen=True)
class Facets:
    """What messages say beyond the records, by name. It is kept to be shown, not understood."""

    run: dict[str, Any] = field(default_factory=dict)
    job: dict[str, Any] = field(default_factory=dict)
    datasets: dict[Name, dict[str, Any]] = field(default_factory=dict)


def subject_story(kind: Literal["dataset", "job"], name: Name) -> str:
    """What the stories of the events about one dataset, or one job with no run, begin with."""
    return digest(kind, *name)


def run_id(given: str) -> str:
    """An id that is too long for an index is cut, and ends in a hash of the whole."""
    return given if len(given) <= _LONGEST_RUN else f"{given[: _LONGEST_RUN - 21]}~{digest(given)}"


def timed_story(beginning: str, at: int) -> str:
    """One of a series of stories that each stand alone. They sort by time."""
    return f"{beginning}@{at + 2**63:016x}"


def run_story(job: Name, run: str) -> str:
    """A UUID names a run by itself, even if its job is renamed halfway. Other ids do not."""
    is_uuid = len(run) == _UUID_LENGTH and run.count("-") == 4
    return digest("run", run.lower()) if is_uuid else digest("run", *job, run)
