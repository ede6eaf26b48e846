"""Files, DataFrames and the tables of databases, read whole for the search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from ..errors import InputError
from ..folders import walk
from ..formats.tables import ReadOptions, Value, is_table_file, open_table, to_value
from ..records import Column, Dataset, Name, digest
from ..sql.dialects import quote
from .model import Input

if TYPE_CHECKING:
    from ..sql.live.address import Address
    from ..sql.live.model import Relation

Kind = Literal["file", "frame", "database", "catalog"]
Rows = Sequence[Sequence[Value]]


@dataclass(frozen=True, eq=False)
class Data:
    """A table, and where it was read. `content` differs whenever its rows or their order do."""

    input: Input
    kind: Kind
    origin: str  # for people, so it holds no login
    content: str
    columns: tuple[Column, ...]
    cut: bool = False  # it has more rows than were read
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> Name:
        return self.input.name


def frame_of(headers: Sequence[str], rows: Rows) -> pd.DataFrame:
    """Values stay as they were read, so `0101` is text, and no null makes floats of integers."""
    return pd.DataFrame(rows or None, columns=pd.Index(headers), dtype=object)


def stem_of(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def table_files(folder: Path) -> list[Path]:
    """The data files in a folder, at any depth, less hidden ones."""
    return [path for *_, files in walk(folder) for path in files if is_table_file(path)]


def read_table(source: Path | pd.DataFrame, name: Name, options: ReadOptions, most: int) -> Data:
    is_file = isinstance(source, Path)
    options = _applying(options, source) if is_file else ReadOptions(nulls=options.nulls)
    with open_table(source, options) as table:
        rows = list(islice(table.rows(), most + 1))
        return Data(
            Input(name, frame_of(table.headers, rows[:most])),
            "file" if is_file else "frame",
            str(source) if is_file else table.label,
            digest(table.checksum, table.sheet),
            table.columns,
            len(rows) > most,
            tuple(table.notes),
        )


def _applying(options: ReadOptions, path: Path) -> ReadOptions:
    """One set of options serves files of several formats, and each takes those that it can."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if options.format or not is_table_file(path):
        return options
    if suffix in (".xlsx", ".xlsm"):
        return replace(options, delimiter=None, encoding=None)
    if suffix in (".parquet", ".pq"):
        return ReadOptions(nulls=options.nulls)
    if suffix in (".jsonl", ".ndjson"):
        return ReadOptions(encoding=options.encoding, nulls=options.nulls)
    return replace(options, sheet=None)


def shown_url(url: str) -> str:
    """A URL to paste into a command, with `***` for its password and for each of its settings."""
    from ..sql.live.address import parse_url

    address = parse_url(url)
    if address.path:
        return address.shown()
    login = address.url.username or ""
    login += ":***" if address.url.password else ""
    settings = "&".join(f"{key}=***" for key in address.url.query)
    place = address.shown().partition("://")[2]
    scheme = url.strip().partition("://")[0]
    return f"{scheme}://{login}{'@' * bool(login)}{place}{'?' * bool(settings)}{settings}"


def read_tables(
    url: str,
    namespace: str | None,
    schemas: Sequence[str],
    most: int,
    progress: Callable[[str], None],
) -> tuple[list[Data], list[str]]:
    """A database's tables under the names that `ingest` gives them, and notes on the reading.

    Views are left out, since their definitions tell their lineage.
    """
    from ..sql.live.address import parse_url
    from ..sql.live.describing import described

    address = parse_url(url)
    if address.platform.scheme == "duckdb":
        from ..sql.live.from_duckdb import inventory
    else:
        from ..sql.live.reflection import inventory
    found = inventory(address, schemas)
    found.relations = [each for each in found.relations if each.columns and not each.is_view]
    live = described(found, address, namespace or address.namespace)
    datasets = [each for each in live.records if isinstance(each, Dataset)]
    tables, notes = [], list(live.warnings)
    for relation, dataset in zip(found.relations, datasets, strict=True):
        progress(f"Reading {dataset.dataset.name}")
        headers = [each.name for each in dataset.columns if not each.parent]
        try:
            rows = _select(address, relation, headers, most + 1)
        except InputError as error:
            notes.append(f"{dataset.dataset.name} was left out. {error}")
            continue
        frame = frame_of(headers, rows[:most])
        table = Input(dataset.dataset, frame, dataset.key, dataset.foreign_keys)
        content = digest(headers, rows[:most])
        tables.append(
            Data(table, "database", live.name, content, dataset.columns, len(rows) > most)
        )
    return tables, notes


def _select(address: "Address", relation: "Relation", headers: list[str], most: int) -> Rows:
    """The first rows in the order of the key, so that two tables are cut at like places."""
    import sqlalchemy as sa

    from ..sql.live.connecting import with_connection
    from ..sql.live.native import begin

    if address.platform.scheme == "duckdb":
        return _select_from_duckdb(address, relation, headers, most)
    table = sa.table(relation.name, *map(sa.column, headers), schema=relation.schema)
    query = sa.select(table).order_by(*(table.c[each] for each in relation.key)).limit(most)

    def read(connection: sa.Connection) -> Rows:
        begin(connection)
        return list(_plain(connection.execute(query).fetchall()))

    return with_connection(address, read)


def _select_from_duckdb(
    address: "Address", relation: "Relation", headers: list[str], most: int
) -> Rows:
    import duckdb

    types = {each.name: each.type or "" for each in relation.columns or ()}
    # Its client needs pytz for a time that has a zone.
    columns = (quote(each) + "::VARCHAR" * ("TIME ZONE" in types[each]) for each in headers)
    order = f"ORDER BY {', '.join(map(quote, relation.key))}" if relation.key else ""
    offline: dict[str, Any] = {"autoinstall_known_extensions": False}
    try:
        with duckdb.connect(str(address.path), read_only=True, config=offline) as connection:
            [(database,)] = connection.execute("SELECT current_database()").fetchall()
            table = ".".join(map(quote, (database, relation.schema, relation.name)))
            query = f"SELECT {', '.join(columns)} FROM {table} {order} LIMIT {most}"
            return list(_plain(connection.execute(query).fetchall()))
    except duckdb.Error as error:
        raise InputError(f"Cannot read {address.shown()}: {address.reason(error)}.") from None


def _plain(rows: Sequence[Sequence[Any]]) -> Iterator[list[Value]]:
    return ([to_value(each) for each in row] for row in rows)
