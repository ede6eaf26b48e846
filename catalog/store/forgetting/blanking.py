"""What a forgotten row is, and how a load makes one before anything is written."""

import json
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ....loaders.formats.rows import CHUNK_ROWS, composite_key
from ....loaders.formats.tables import Table, key_text
from ..rows.keys import property_name
from ..rows.loads import Load
from .quoting import ERASED, Phrases, is_telling, phrase, quoted_in
from .tombstones import Cells, Tombstones

Properties = Mapping[str, Any]

_SHAPE = ("_batch", "_position", "_series", "_line", "_run", "_generated")


def folded(columns: Iterable[str]) -> list[str]:
    return [each.casefold() for each in columns]


def sealed_columns(load: Load) -> list[str]:
    return sorted({*folded(load.key), *folded(load.columns)})


def cells_of(load: Load, row: Properties) -> dict[str, str]:
    """A row's stored values, and the parts of its key, which may be columns that are left out."""
    values = {each.casefold(): key_text(row.get(property_name(each))) for each in load.columns}
    return key_cells(load.key, row["_key"]) | values


def key_cells(columns: Sequence[str], key: str) -> dict[str, str]:
    """A token, or a composite key that was mistyped, goes whole into each of the columns."""
    if len(columns) > 1:
        with suppress(ValueError, TypeError, RecursionError):
            return dict(zip(folded(columns), map(key_text, json.loads(key)), strict=True))
    return dict.fromkeys(folded(columns), key)


def cells_in(table: Table) -> Iterator[dict[str, str]]:
    headers = folded(table.headers)
    for _, rows in table.chunks(CHUNK_ROWS):
        for row in rows:
            yield dict(zip(headers, map(key_text, row), strict=True))


def key_in(columns: Sequence[str], cells: Cells) -> str | None:
    parts = [cells[each] for each in folded(columns) if each in cells]
    if not parts or len(parts) < len(columns):
        return None
    return parts[0] if len(parts) == 1 else composite_key(parts)


def blanked(load: Load, row: Properties, key: str, tombstones: Tombstones) -> dict[str, Any]:
    """All that is kept of a forgotten row, which has `key` from now on."""
    seal = tombstones.seal(sealed_columns(load), cells_of(load, row))
    kept = {name: row[name] for name in _SHAPE if name in row}
    return kept | {"_key": key, "_forgotten": True, "_seal": seal}


def blank(
    load: Load,
    rows: list[dict[str, Any]],
    forgotten: Container[int],
    tombstones: Tombstones,
    series: Container[str] = (),
) -> None:
    """Blank these of the rows that a load is about to stage, and count them.

    `series` has the keys of the rows that it adds to. A key is spelt as it is there, be that
    plain or as a token, for otherwise an upsert would not supersede them.
    """
    for index, row in enumerate(rows):
        key = row["_key"]
        spellings = (*tombstones.tokens(key), key) if load.key and series else ()
        known = next((each for each in spellings if each in series), None)
        if index in forgotten:
            if load.key:  # with no key, a row of someone else may be just like it
                tombstones.add("row", sealed_columns(load), cells_of(load, row))
                if known != key:
                    tombstones.add_quote(None, phrase(key))
                key = known or tombstones.token(key)
            rows[index] = blanked(load, row, key, tombstones)
            load.blanked += 1
        elif known:
            row["_key"] = known


def blanked_gap(gap: Properties) -> dict[str, Any]:
    """A dangling pointer's gap, without its key."""
    message = f"No row of {gap['dataset']} had a key that is forgotten."
    return {**gap, "key": ERASED, "message": message}


def blanked_warning(load: Load) -> list[str]:
    if not (load.blanked and load.dataset):
        return []
    what = "rows of" if load.kind == "rows" else "discards from"
    return [
        f"{load.blanked:,} of the {what} {load.dataset.name} concern someone who was forgotten, "
        "and are stored blank. Delete them at their source too."
    ]


class Sieve:
    """Finds the rows to blank in the tables of a run, which still has their values at hand."""

    def __init__(self) -> None:
        self._sources: list[tuple[Table, Container[int]]] = []
        self._personal: Phrases | None = None

    def add_source(self, table: Table, forgotten: Container[int]) -> None:
        self._sources.append((table, forgotten))
        self._personal = None

    def stopped(self, table: Table, key: Sequence[str], tombstones: Tombstones) -> set[int]:
        """The positions of the rows that have a tombstone."""
        rows = enumerate(cells_in(table)) if tombstones else ()
        return {n for n, cells in rows if tombstones.stop(cells, key_in(key, cells))}

    def quoting(self, table: Table) -> set[int]:
        """Those of the rows that quote a value which only forgotten rows of the sources hold."""
        if self._personal is None:
            self._personal = self._personal_values()
        personal = self._personal
        rows = enumerate(cells_in(table)) if personal else ()
        return {n for n, cells in rows if quoted_in(cells.values(), personal)}

    def _personal_values(self) -> Phrases:
        def texts(*, of_forgotten: bool) -> Iterator[str]:
            for table, forgotten in self._sources:
                rows = enumerate(cells_in(table)) if forgotten or not of_forgotten else ()
                for position, cells in rows:
                    if (position in forgotten) == of_forgotten:
                        yield from filter(is_telling, cells.values())

        theirs = Phrases.of(map(phrase, texts(of_forgotten=True)))
        return Phrases.of(theirs - quoted_in(texts(of_forgotten=False), theirs) if theirs else ())
