"""Which values of a captured run stay out of the catalog. In doubt, a value stays out."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ....loaders.capture.composing import Lineage, compose_one
from ....loaders.capture.homes import Side, ancestry
from ....loaders.capture.model import CapturedTable, Flow, Hop, Relation, Snapshot
from ....loaders.errors import quoted, suggest
from ....loaders.formats.rows import CHUNK_ROWS
from ....loaders.formats.tables import key_text
from ....loaders.records import Name
from ...questions.tags import describes_values, inherited_by
from ...store.ids import is_column
from ...store.rows.reading import RowReader
from ...store.view.model import DatasetInfo
from ...store.view.reader import View
from .headers import Headers
from .options import CaptureOptions

Column = tuple[Name, str]  # its name is folded

_LISTED = 8


class Withholding:
    """With `code_is_known`, the catalog has this run's column lineage, and so knows its masks."""

    def __init__(
        self,
        view: View,
        tables: Sequence[CapturedTable],
        lineage: Mapping[Name, Lineage],
        options: CaptureOptions,
        *,
        code_is_known: bool,
    ) -> None:
        self._tables = {table.dataset: table for table in tables}
        self._lineage = lineage
        self._headers = Headers(tables)
        self.warnings: list[str] = []
        self.everything = options.keys_only
        self._columns = self._spread(self._asked(options.omit), set())
        if not options.keep_pii:
            self._add_personal(view, code_is_known)

    def of(self, dataset: Name) -> frozenset[str]:
        headers = self._headers[dataset]
        return frozenset(each for each in headers if (dataset, each.casefold()) in self._columns)

    def names_columns(self, table: CapturedTable) -> bool:
        """Whether values that are withheld may have become its columns' names, as in a pivot."""
        relations = ancestry(table.left.relation) if table.left and self._columns else ()
        for parent, column in (each for relation in relations for each in relation.labels_from):
            labels = Relation(parent.size, ("",), (Hop(parent, cells={"": (Flow(column),)}),))
            lineage = compose_one(labels, list(self._tables.values()))
            if any(True for _ in self._fed(lineage, self._columns)):
                return True
        if not relations:
            return False
        lineage = self._lineage[table.dataset]
        sides = set(lineage.unsure)
        if any(each.names_from_values for each in relations):
            sides.update(link.parent for link in lineage.links)
        return self._has_values_as_names(table.dataset, sides)

    def _has_values_as_names(self, dataset: Name, sides: set[Side]) -> bool:
        """Where it is not known what named the columns, the values themselves are compared."""
        read = [(side.dataset, self._snapshot(*side)) for side in sides]
        old = {header for _, snapshot in read for header in snapshot.table.headers}
        names = [each for each in self._snapshot(dataset, "left").table.headers if each not in old]
        starts = {name[: cut.start()] for name in names for cut in re.finditer("(?<=.)(_|$)", name)}
        for name, table in ((name, snapshot.table) for name, snapshot in read if names):
            places = [n for n, each in enumerate(table.headers) if each in self.of(name)]
            rows = (row for chunk in table.chunks(CHUNK_ROWS) for row in chunk.rows)
            if places and any(key_text(row[n]) in starts for row in rows for n in places):
                return True
        return False

    def _asked(self, omit: Sequence[str]) -> set[Column]:
        found, headers = set[Column](), self._headers
        for text in omit:
            table, _, column = text.rpartition(".")
            wanted = [(name, text) for name in headers]
            wanted += ((name, column) for name in headers.named(table))
            matches = {(name, c.casefold()) for name, c in wanted if headers.spelt(name, c)}
            if not matches:
                hint = suggest(column, (header for each in headers.values() for header in each))
                self.everything = True
                self.warnings.append(
                    f"--omit {quoted(text)} is no column of this run.{hint} "
                    "To be safe, only keys are stored."
                )
            found |= matches
        return found

    def _add_personal(self, view: View, code_is_known: bool) -> None:
        """Those that are tagged, or that an earlier run withheld, and all that they feed."""
        rows, personal, earlier, spared = (
            RowReader(view),
            set[Column](),
            set[Column](),
            set[Column](),
        )
        for name, table in self._tables.items():
            for source in table.origin.inputs if table.origin else ():
                personal.update((name, each) for each in self._maybe_personal(view, name, source))
            if (dataset := view.datasets.get(view.names.dataset(name))) is None:
                continue
            for batch in rows.state(dataset.id).batches if table.found else ():
                earlier.update((name, each.casefold()) for each in batch.withheld)
            if any(map(_is_pii, dataset.tags)):
                personal.update((name, each.casefold()) for each in self._headers[name])
            for column, verdict in _verdicts(view, dataset):
                if verdict != "masked" or code_is_known:
                    (personal if verdict == "tagged" else spared).add((name, column.casefold()))
        more = self._spread(personal | (earlier - spared), spared) - self._columns
        self._columns |= more
        names = [f"{n.name}.{h}" for n, c in sorted(more) if (h := self._headers.spelt(n, c))]
        if names:
            rest = f" and {len(names) - _LISTED:,} more" if names[_LISTED:] else ""
            self.warnings.append(
                f"No values are stored of {', '.join(names[:_LISTED])}{rest}. They are tagged pii, "
                "were left out before, or come from such. --keep-pii stores them."
            )

    def _maybe_personal(self, view: View, name: Name, source: Name) -> set[str]:
        """Of a query's result, the columns that are not plainly harmless ones of its source."""
        if (dataset := view.datasets.get(view.names.dataset(source))) is None:
            return set()
        known = {each.name.casefold() for each in view.columns_of[dataset.id]}
        secret = {c.casefold() for c, verdict in _verdicts(view, dataset) if verdict == "tagged"}
        batches = RowReader(view).state(dataset.id).batches
        secret.update(each.casefold() for batch in batches for each in batch.withheld)
        secret |= known if any(map(_is_pii, dataset.tags)) else set()
        own = {each.casefold() for each in self._headers[name]}
        return own - (known - secret) if secret else set()

    def _spread(self, start: set[Column], spared: set[Column]) -> set[Column]:
        """These columns, and those that take values from them or may do."""
        found, more = set[Column](), start
        while more:
            found |= more
            fed = (
                (name, self._snapshot(name, "left").header(column).casefold())
                for name, lineage in self._lineage.items()
                for column in self._fed(lineage, found)
            )
            more = set(fed) - found - spared
        return found

    def _fed(self, lineage: Lineage, by: set[Column]) -> Iterator[str]:
        for link in lineage.links:
            parent = self._snapshot(*link.parent)
            for to, flows in link.flows.cells.items():
                sources = (parent.header(f.column) for f in flows if f.column and not f.influence)
                if any((link.parent.dataset, each.casefold()) in by for each in sources):
                    yield to
        unsure = {side.dataset for side in lineage.unsure} or set(self._tables)
        if any(name in unsure for name, _ in by):
            yield from (to for hole in lineage.holes for to in hole.columns)

    def _snapshot(self, dataset: Name, when: str) -> Snapshot:
        return getattr(self._tables[dataset], when)


def _verdicts(view: View, dataset: DatasetInfo) -> Iterator[tuple[str, str]]:
    """What the catalog says of each column. A nested field speaks for the column that holds it."""
    columns, inherited = view.columns_of[dataset.id], inherited_by(view, dataset)
    into = view.edges_into([each.id for each in columns])
    holders = {each.name: each.parent for each in columns}
    for column in columns:
        top = column.name
        while holder := holders.get(top):
            top = holder
        if any(map(_is_pii, (*column.tags, *(each["tag"] for each in inherited.of(column.id))))):
            yield top, "tagged"
        elif any(map(_is_pii, (*column.stops, *dataset.stops))):
            yield top, "stopped"
        elif (values := [e for e in into[column.id] if not e.indirect]) and all(
            edge.masking for edge in values
        ):
            yield top, "masked"


def withholds_values(view: View, options: CaptureOptions) -> bool:
    """For a job that failed, of which it is not known what tables it read."""
    if options.keys_only or options.omit or options.keep_pii:
        return options.keys_only or bool(options.omit)
    datasets, columns, _ = view.candidates("pii")
    tagged = (*view.datasets(datasets).values(), *view.columns(filter(is_column, columns)).values())
    return any(_is_pii(tag) for each in tagged for tag in each.tags)


def _is_pii(tag: str) -> bool:
    return "pii" in re.findall(r"[^\W_]+", tag.casefold()) and describes_values(tag)
