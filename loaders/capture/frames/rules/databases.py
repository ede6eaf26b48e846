"""Readers and writers of SQL tables."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd
import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from ....records import Name, digest
from ....sql.text.redaction import redacted
from ...model import Origin
from ..calls import Call, follows
from ..connections import Database, database
from ..journal import Place, Read, Write
from ..shadows import Shadow

_ONE_TABLE = {"expressions", "from_", "where", "order", "limit", "offset"}
_STAR = ("replace", "rename")


class _Selection(NamedTuple):
    schema: str | None
    name: str
    partial: bool
    aliases: Mapping[str, str] = {}


@follows("pandas", "read_sql read_sql_query read_sql_table")
def read_sql(call: Call) -> Generator[None, None, Shadow | None]:
    sql = str(call.args[0] if call.args else call.arg("sql", call.arg("table_name")))
    with database(call.arg("con")) as db:  # first, since a chunked read keeps its connection busy
        own = Name(db.namespace, f"query_{digest(redacted(sql), repr(call.arg('params')))[:8]}")
        is_name = call.method == "read_sql_table" or len(sql.split()) == 1
        table = _only_table(sql, db) if not is_name else None
        if is_name:
            table = _Selection(call.arg("schema"), sql, call.arg("columns") is not None)
        if table:
            place = db.place(table.schema, table.name)
            read = Read(
                place, call.site, partial=table.partial, aliases=table.aliases, fallback=own
            )
        else:
            what = "A query that is more than a selection from one table is a dataset of its own"
            origin = Origin(call.site.gap(what), _tables_in(sql, db))
            read = Read(Place(own), call.site, origin=origin)
    yield
    call.journal.events.append(read)
    if isinstance(call.result, pd.DataFrame):
        return read.add(call.result)
    read.unfinished = True
    call.result = _chunks(call, read, call.result)
    return None


def _chunks(call: Call, read: Read, chunks: Iterator[Any]) -> Iterator[Any]:
    for chunk in chunks:
        with call.thought(), suppress(Exception):  # it is then a frame of unknown origin
            call.ledger.put(chunk, read.add(chunk))
        yield chunk
    read.unfinished = False


def _only_table(sql: str, db: Database) -> _Selection | None:
    """The table of a query that gives some of one table's rows and columns."""
    try:
        query = sqlglot.parse_one(sql, db.platform.dialect)
    except SqlglotError:
        return None
    if not isinstance(query, exp.Select) or len(list(query.find_all(exp.Select))) > 1:
        return None
    clauses = {name for name, value in query.args.items() if value}
    plain = all(
        isinstance(each, exp.Column | exp.Star) and not any(each.args.get(x) for x in _STAR)
        for each in (each.unalias() for each in query.expressions)
    )
    aliases = {e.alias.lower(): e.this for e in query.expressions if isinstance(e, exp.Alias)}
    names = [each.unalias().name.lower() for each in query.expressions]
    plain &= not (aliases and (_stars(query) or len(set(names)) < len(names)))
    table = query.args["from_"].this if "from_" in clauses else None
    if not (plain and clauses <= _ONE_TABLE and isinstance(table, exp.Table) and table.name):
        return None
    if db.platform.scheme == "postgres":
        normalize_identifiers(query, "postgres")
    if table.catalog not in ("", db.name):
        return None
    whole = (
        clauses <= {"expressions", "from_", "order"}
        and any(not any(star.args.values()) for star in _stars(query))
        and not any(table.args.get(each) for each in ("sample", "only", "partition", "when"))
    )
    own = {alias: column.name for alias, column in aliases.items()}
    return _Selection(table.db or None, table.name, not whole, own)


def _tables_in(sql: str, db: Database) -> tuple[Name, ...]:
    try:
        query = sqlglot.parse_one(sql, db.platform.dialect)
    except SqlglotError:
        return ()
    if db.platform.scheme == "postgres":
        normalize_identifiers(query, "postgres")
    common = {each.alias.lower() for each in query.find_all(exp.CTE)}
    tables = (
        e for e in query.find_all(exp.Table) if e.name and (e.db or e.name.lower() not in common)
    )
    return tuple(sorted(filter(None, {db.place(e.db or None, e.name).dataset for e in tables})))


def _stars(query: exp.Select) -> list[exp.Star]:
    return [star for each in query.expressions for star in each.find_all(exp.Star)]


@follows("DataFrame Series", "to_sql")
def write_sql(call: Call) -> Generator[None, None, None]:
    schema, table, before = call.arg("schema"), call.arg("name"), None
    appends = call.arg("if_exists") == "append"
    with database(call.arg("con")) as db:
        place = db.place(schema, table)
        last = call.journal.last(place)
        written = any(isinstance(e, Write) and e.place == place for e in call.journal.events)
        if appends and not written:
            before = db.rows(schema, table)
        unseen = appends and not written and type(db) is Database
    yield
    if call.arg("if_exists") == "replace":  # the new table has no primary key
        place = Place(place.dataset)
    write = Write(place, call.site, appends=appends, before=before, partial=unseen)
    if appends and isinstance(last, Write):
        write = last
    else:
        call.journal.events.append(write)
    frame = call.subject.to_frame() if call.subject.ndim == 1 else call.subject.copy(deep=False)
    index = frame.index
    if not call.arg("index", True):
        frame.index = pd.RangeIndex(len(frame))
    elif labels := call.arg("index_label"):
        frame.index = index.set_names([labels] if isinstance(labels, str) else labels)
    elif index.nlevels == 1 and index.name is None and "index" not in frame.columns:
        frame.index = index.rename("index")
    else:
        names = [f"level_{i}" if name is None else name for i, name in enumerate(index.names)]
        frame.index = index.set_names(names)
    write.add(frame, call.me)
