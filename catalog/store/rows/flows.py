"""The columns that flow along each link of a captured load, as its `flows` stores them."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple


class StoredFlow(NamedTuple):
    """It is stored by its fields' names, so a new field needs only a default."""

    source: str | None = None  # None: the parent's row as a whole
    target: str | None = None  # None: it bears on every column
    influence: str | None = None
    subtype: str = "identity"
    expression: str | None = None
    exact: bool = True


def written(links: Sequence[Sequence[StoredFlow]]) -> str:
    defaults = StoredFlow._field_defaults
    stated = [
        [{k: v for k, v in flow._asdict().items() if v != defaults[k]} for flow in link]
        for link in links
    ]
    return json.dumps(stated, separators=(",", ":"))


@lru_cache(maxsize=64)
def read(text: str) -> list[list[StoredFlow]]:
    return [[StoredFlow(**flow) for flow in link] for link in json.loads(text)]
