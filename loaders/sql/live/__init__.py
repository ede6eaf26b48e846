"""The schemas and view definitions of a running database."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...records import Record

_URL = re.compile(r"[A-Za-z][\w+.-]+://")


@dataclass(frozen=True)
class Live:
    name: str  # of the source: the URL, with no login or secrets
    records: tuple[Record, ...]
    warnings: tuple[str, ...] = ()


def is_url(text: str) -> bool:
    return bool(_URL.match(text))


def read_database(url: str, *, namespace: str | None, schemas: Sequence[str] = ()) -> Live:
    raise NotImplementedError
