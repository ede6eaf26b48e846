"""The data files that DuckDB reads, as datasets with their lines."""

import pickle
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sqlglot import exp

from ...errors import InputError
from ...formats.tables import Table, Value, is_table_file, open_table
from ...formats.tables.names import fold
from ...formats.tables.table import Rows
from ...formats.tables.values import text_size
from ...records import Name
from ..model import Flow, Hop, Relation, Snapshot, Unknown
from ..naming import file_dataset
from .ledger import Ledger

_READERS = ("read_csv", "read_csv_auto", "read_parquet", "parquet_scan", "read_json")
_READERS += ("read_json_auto", "read_ndjson", "read_ndjson_auto", "read_xlsx")
_CHUNK = 10_000


def file_read(table: exp.Table) -> tuple[str, str] | None:
    """If it stands for files: their alias if none is given, and the path if there is only one."""
    source = table.this
    if isinstance(source, exp.Identifier):
        path = table.name
        return (Path(path).name.partition(".")[0], path) if is_table_file(Path(path)) else None
    if not isinstance(source, exp.Func):
        return None
    name = (source.name if isinstance(source, exp.Anonymous) else source.sql_name()).lower()
    if name not in _READERS:
        return None
    first = source.this if isinstance(source.this, exp.Expr) else source.expressions[0]
    return name, first.name if first.is_string else ""


def loaded(ledger: Ledger, path: str, names: Sequence[str], got: Table, at: str) -> Relation:
    """Rows that a database has read from a file. `names` are those of `got`'s columns to follow."""
    with ledger.timing():
        file = _spooled(Path(path).expanduser())
        rows = list(got.rows())
        name = Name(
            ledger.file_namespace, file_dataset(Path(path).expanduser().resolve(), ledger.root)
        )
        known = ledger.books.found.get(name)
        if file and known and known[0].table.checksum != file.checksum:
            file = None  # another file has its name
        places = file and _aligned(file, got.headers, rows)
    if not (file and places):
        what = Path(path).name if file else "a file"
        gap = ledger.gap(f"The rows that it read could not be placed in {what}.", at)
        return Relation(len(rows), tuple(names), unknowns=(Unknown(gap),))
    ledger.books.files[path] = name
    own = Snapshot(Relation(len(rows), file.headers), file)
    source = ledger.books.found.setdefault(name, (own, ()))[0].relation
    cells = {a: (Flow(file.headers[b]),) for a, b in zip(names, places, strict=True)}
    return Relation(len(rows), tuple(names), (Hop(source, cells=cells),))


def _aligned(file: Table, names: Sequence[str], rows: list[list[Value]]) -> list[int] | None:
    """The file's column for each of the database's, if their rows are the same, in order."""
    written = list(file.rows())
    if len(written) != len(rows) or len(names) > len(file.headers):
        return None
    headers = [fold(each) for each in file.headers]
    by_name = [headers.index(fold(each)) for each in names if fold(each) in headers]
    for places in (by_name, list(range(len(headers)))):
        if len(places) != len(names):
            continue
        verdicts = [
            _agree([row[ours] for row in rows], [row[theirs] for row in written])
            for ours, theirs in enumerate(places)
        ]
        if False not in verdicts and (True in verdicts or not rows):
            return places
    return None


def _agree(ours: list[Value], theirs: list[Value]) -> bool | None:
    """None if it cannot be told, as of dates and decimals, which loading may have reworded."""
    pairs = [(_plain(a), _plain(b)) for a, b in zip(ours, theirs, strict=True) if a is not None]
    if all(a == b for a, b in pairs):
        return True if pairs else None
    left, right = ({pair[side] for pair in pairs} for side in (0, 1))
    return False if left == right else None


def _plain(value: Value) -> str | float:
    text = str(value).strip().lower()
    try:
        return text if text == "nan" else float(text)
    except ValueError:
        return text


def _spooled(path: Path) -> Table | None:
    """A copy of a file's rows, since the script may go on to write over it."""
    if not path.is_file():
        return None
    spool, offsets = tempfile.TemporaryFile(), []  # noqa: SIM115
    try:
        with open_table(path) as table:
            for chunk in table.chunks(_CHUNK):
                offsets.append(spool.tell())
                pickle.dump(tuple(chunk), spool)
    except InputError:
        spool.close()
        return None

    def read() -> Rows:
        for offset in offsets:
            spool.seek(offset)
            for line, row in zip(*pickle.load(spool), strict=True):
                yield line, row, text_size(row)

    weakref.finalize(read, spool.close)
    return replace(table, read=read, verify=None)
