"""Reading whole rows in any version, for deciding what to erase."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ....loaders.records import Name
from ..rows.keys import property_name
from ..rows.loads import Load
from ..rows.reading import RowReader, value_tests
from ..view.reader import Lookup, View
from .blanking import Properties, cells_of

_HANDLES_A_QUERY = 5000
_ALL = 2**31 - 1


class Row(NamedTuple):
    handle: str
    dataset: str
    load: Load
    properties: Properties

    @property
    def key(self) -> str:
        return self.properties["_key"]

    @property
    def id(self) -> str:
        return f"{self.load.id}:{self.properties['_position']}"

    @property
    def place(self) -> tuple[int, int]:
        """The latest version comes first."""
        return -(self.load.version or 0), self.properties["_position"]

    @property
    def series(self) -> str:
        return self.load.series or self.load.id

    @property
    def is_forgotten(self) -> bool:
        return "_forgotten" in self.properties

    @property
    def cells(self) -> dict[str, str]:
        return {} if self.is_forgotten else cells_of(self.load, self.properties)


class StoredRows:
    """It passes over row sets, and rows that are not published."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.reader = RowReader(view)
        self.batches = Lookup(self._batches)  # of every version of a dataset, the latest first

    def _batches(self, datasets: list[str]) -> dict[str, list[Load]]:
        return {each: self.reader.versions(each, _ALL)[0] for each in datasets}

    def name(self, dataset: str) -> Name:
        return self.view.names.spellings(dataset)[0]

    def each(self, query: str, handles: Iterable[object], **given: object) -> Iterator[Any]:
        """What one of our queries gives for any number of handles."""
        remaining = iter(handles)
        while some := list(islice(remaining, _HANDLES_A_QUERY)):
            yield from self.view.tx.values(f"forgetting/{query}", handles=some, **given)

    def at(self, handles: Iterable[str]) -> list[Row]:
        return self._rows(self.each("rows", handles))

    def with_keys(self, batches: Sequence[Load], keys: Iterable[str]) -> list[Row]:
        given = {"batches": [each.id for each in batches], "keys": sorted(keys)}
        return self._rows(self.view.tx.values("forgetting/with_keys", **given))

    def with_values(self, batch: Load, *wanted: Mapping[str, str]) -> list[Row]:
        """The rows that have all the cells of any one of these, which name the same columns."""
        choices = [value_tests(batch, each) for each in wanted]
        by_first: dict[object, list[Any]] = defaultdict(list)
        for tests in choices:
            for value in tests[0][1:]:
                by_first[value].append(tests)
        name, values = choices[0][0][0], [value for tests in choices for value in tests[0][1:]]
        others = choices[0][1:] if len(choices) == 1 else []
        given = {"batch": batch.id, "property": name, "values": values, "tests": others}
        return [
            row
            for row in self._rows(self.view.tx.values("forgetting/with_values", **given))
            for tests in by_first.get(row.properties.get(str(name), ""), ())
            if all(_is_among(row.properties.get(name, ""), values) for name, *values in tests)
        ]

    def holding(self, batch: Load, texts: Iterable[str]) -> list[Row]:
        """The rows in which some cell is one of these texts, in any case."""
        return self._rows(self.view.tx.values("forgetting/holding", **_search(batch, texts)))

    def held(self, batch: Load, texts: Iterable[str], but: Iterable[str]) -> set[str]:
        """Which of these texts, in lower case, are a cell of any row `but` those."""
        return set(self.view.tx.values("forgetting/held", but=list(but), **_search(batch, texts)))

    def _rows(self, found: Iterable[tuple[str, Properties]]) -> list[Row]:
        found = list(found)
        loads = self.reader.loads({properties["_batch"] for _, properties in found})
        return [
            Row(handle, self.reader.dataset(load), load, properties)
            for handle, properties in found
            if (load := loads.get(properties["_batch"]))
        ]


def _is_among(value: object, values: Iterable[object]) -> bool:
    """As in Cypher, where true is not 1."""
    return any(value == e and isinstance(value, bool) == isinstance(e, bool) for e in values)


def _search(batch: Load, texts: Iterable[str]) -> dict[str, object]:
    properties = [*map(property_name, batch.columns), *["_key"] * bool(batch.key)]
    return {"batch": batch.id, "properties": properties, "texts": [e.lower() for e in texts]}
