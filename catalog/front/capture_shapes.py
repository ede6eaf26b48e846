"""Each captured table's key, and which of its values stay out of the catalog."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ...loaders.capture.composing import Lineage
from ...loaders.capture.model import CapturedTable, Snapshot
from ...loaders.errors import quoted, suggest
from ...loaders.records import Name
from ..questions.tags import describes_values, inherited_by
from ..store.rows.captured import Shape
from ..store.rows.reading import RowReader
from ..store.view.reader import View
from .capture_options import CaptureOptions

Column = tuple[Name, str]  # its name is folded


@dataclass
class _Known:
    """What the catalog says of the tables."""

    keys: dict[Name, tuple[str, ...]] = field(default_factory=dict)
    personal: set[Column] = field(default_factory=set)
    stopped: set[Column] = field(default_factory=set)  # the tag does not follow values to here
    masked: set[Column] = field(default_factory=set)  # as by a hash or a count


class Shaper:
    """It is asked once the job has run, so a mistake in an option is a warning and no error."""

    def __init__(
        self,
        tables: Sequence[CapturedTable],
        lineage: Mapping[Name, Lineage],
        options: CaptureOptions,
    ) -> None:
        self._tables = {table.dataset: table for table in tables}
        self._lineage = lineage
        self._options = options
        self._headers = {
            table.dataset: list(
                dict.fromkeys(h for s in _snapshots(table) for h in s.table.headers)
            )
            for table in tables
        }
        self.warnings: list[str] = []

    def shapes(self, view: View, *, code_is_known: bool) -> dict[Name, Shape]:
        """With `code_is_known`, the catalog has this run's column lineage, masks included."""
        self.warnings.clear()
        known, asked = self._look(view), self._asked()
        omitted = self._spread(asked or set(), set())
        if not self._options.keep_pii:
            spared = known.stopped | (known.masked if code_is_known else set())
            personal = self._spread(known.personal, spared)
            if listed := self._listed(personal - omitted):
                self.warnings.append(
                    f"Values that are tagged pii, or come from such, are left out: {listed}."
                )
            omitted |= personal
        given, shapes = self._given_keys(), {}
        for dataset, headers in self._headers.items():
            hidden = frozenset(h for h in headers if (dataset, h.casefold()) in omitted)
            key = given.get(dataset) or self._own_key(dataset, known, hidden)
            everything = self._options.keys_only or asked is None
            shapes[dataset] = Shape(key, frozenset(headers) if everything else hidden)
        return shapes

    def _look(self, view: View) -> _Known:
        known, rows = _Known(), RowReader(view)
        for name, headers in self._headers.items():
            if (dataset := view.datasets.get(view.names.dataset(name))) is None:
                continue
            batches = rows.state(dataset.id).batches
            known.keys[name] = batches[-1].key if batches else ()
            inherited = inherited_by(view, dataset)
            if any(map(_is_pii, dataset.tags)):
                known.personal.update((name, each.casefold()) for each in headers)
            columns = view.columns_of[dataset.id]
            into = view.edges_into([each.id for each in columns])
            holders = {each.name: each.parent for each in columns}
            for column in columns:
                top = column.name
                while holders.get(top):
                    top = holders[top] or top
                own = name, top.casefold()
                if any(map(_is_pii, (*column.tags, *(e["tag"] for e in inherited.of(column.id))))):
                    known.personal.add(own)
                if any(map(_is_pii, (*column.stops, *dataset.stops))):
                    known.stopped.add(own)
                if any(edge.masking for edge in into[column.id]):
                    known.masked.add(own)
        return known

    def _asked(self) -> set[Column] | None:
        """None if a column is not found, since the one that was meant must not be stored."""
        found = set[Column]()
        for text in self._options.omit:
            table, _, column = text.rpartition(".")
            wanted = [(name, text) for name in self._headers]
            wanted += ((name, column) for name in self._named(table))
            matches = {(name, c.casefold()) for name, c in wanted if self._header(name, c)}
            if not matches:
                every = [header for headers in self._headers.values() for header in headers]
                self.warnings.append(
                    f"--omit {quoted(text)} is no column of this run.{suggest(column, every)} "
                    "To be safe, only keys are stored."
                )
                return None
            found |= matches
        return found

    def _spread(self, start: set[Column], spared: set[Column]) -> set[Column]:
        """These columns, and those that take values from them or may do."""
        found = set(start)
        while more := {e for n in self._lineage for e in self._fed(n, found)} - found - spared:
            found |= more
        return found

    def _fed(self, dataset: Name, by: set[Column]) -> Iterator[Column]:
        lineage, own = self._lineage[dataset], self._tables[dataset].left
        assert own
        for link in lineage.links:
            parent: Snapshot = getattr(self._tables[link.parent.dataset], link.parent.when)
            for to, flows in link.flows.cells.items():
                sources = (parent.header(f.column) for f in flows if f.column and not f.influence)
                if any((link.parent.dataset, each.casefold()) in by for each in sources):
                    yield dataset, own.header(to).casefold()
        unsure = {side.dataset for side in lineage.unsure} or set(self._tables)
        if any(name in unsure for name, _ in by):
            unknown = (own.header(to) for hole in lineage.holes for to in hole.columns)
            yield from ((dataset, each.casefold()) for each in unknown)

    def _given_keys(self) -> dict[Name, tuple[str, ...]]:
        keys = {}
        for text, columns in self._options.keys.items():
            if not (named := self._named(text)):
                tails = [name.name.rpartition(".")[2] for name in self._headers]
                hint = suggest(text, tails, noun="tables")
                self.warnings.append(f"--key: this run has no table {quoted(text)}.{hint}")
            for name in named:
                if missing := [each for each in columns if not self._header(name, each)]:
                    hint = suggest(missing[0], self._headers[name], noun="columns")
                    self.warnings.append(f"--key: {name.name} has no {quoted(missing[0])}.{hint}")
                else:
                    keys[name] = tuple(self._header(name, each) or "" for each in columns)
        return keys

    def _own_key(self, dataset: Name, known: _Known, hidden: frozenset[str]) -> tuple[str, ...]:
        """Its primary key, else the key that its stored rows have."""
        wanted = self._tables[dataset].key or known.keys.get(dataset, ())
        key = tuple(filter(None, (self._header(dataset, each) for each in wanted)))
        if secret := sorted(hidden.intersection(key)):
            self.warnings.append(
                f"{quoted(secret[0])} is left out of {dataset.name}, so it is not used as the key. "
                "The rows go by position, unless --key says otherwise."
            )
        return key if len(key) == len(wanted) and not secret else ()

    def _named(self, tail: str) -> list[Name]:
        ends = re.compile(rf"(?:^|[./]){re.escape(tail)}$", re.IGNORECASE)
        return [name for name in self._headers if tail and ends.search(name.name)]

    def _header(self, dataset: Name, column: str) -> str | None:
        return next((h for h in self._headers[dataset] if h.casefold() == column.casefold()), None)

    def _listed(self, columns: set[Column]) -> str:
        names = [f"{n.name}.{h}" for n, c in sorted(columns) if (h := self._header(n, c))]
        return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if names[8:] else "")


def _snapshots(table: CapturedTable) -> list[Snapshot]:
    return [each for each in (table.left, table.found) if each]


def _is_pii(tag: str) -> bool:
    return "pii" in re.findall(r"[^\W_]+", tag.casefold()) and describes_values(tag)
