"""The datasets that one file refers to, with their columns and gaps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ...operations.names import STAR
from ...records import Column, Dataset, Gap, Name


class Schemas:
    def __init__(self) -> None:
        self._columns: dict[Name, dict[str, Column]] = {}
        self._gaps: dict[Name, dict[Gap, None]] = defaultdict(dict)

    def add(self, dataset: Name, columns: Iterable[Column] = ()) -> None:
        known = self._columns.setdefault(dataset, {})
        for column in columns:
            if column.name != STAR and (column.name not in known or not known[column.name].type):
                known[column.name] = column

    def add_gap(self, dataset: Name, gap: Gap) -> None:
        self.add(dataset)
        self._gaps[dataset][gap] = None

    def records(self) -> Iterator[Dataset]:
        """No schema is complete, since a stage may take only some of a table's columns."""
        for name, columns in sorted(self._columns.items()):
            coverage = "adds" if columns else "seen"
            yield Dataset(name, tuple(columns.values()), coverage, gaps=tuple(self._gaps[name]))
