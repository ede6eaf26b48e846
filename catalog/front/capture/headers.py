"""Finding a run's tables and columns by the names that a user typed."""

import re
from collections.abc import Sequence

from ....loaders.capture.model import CapturedTable
from ....loaders.records import Name


class Headers(dict[Name, list[str]]):
    """Each table's, as it was left and as it was found."""

    def __init__(self, tables: Sequence[CapturedTable]) -> None:
        for table in tables:
            snapshots = (each for each in (table.left, table.found) if each)
            self[table.dataset] = list({h: None for each in snapshots for h in each.table.headers})

    def named(self, tail: str) -> list[Name]:
        ends = re.compile(rf"(?:^|[./]){re.escape(tail)}$", re.IGNORECASE)
        return [name for name in self if tail and ends.search(name.name)]

    def spelt(self, dataset: Name, column: str) -> str | None:
        return next((each for each in self[dataset] if each.casefold() == column.casefold()), None)
