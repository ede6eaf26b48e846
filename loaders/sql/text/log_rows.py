"""Finds the statements in a query log's rows, by the columns that databases give their logs."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from ...errors import InputError
from ...formats.tables import Table, Value, key_text
from ...times import parse_time
from ..dialects import looks_like_sql

# Without case or punctuation, and the best first.
_COLUMNS = {
    "text": "querytext querytxt statementtext sqlfulltext sqltext querystring query sql statement "
    "digesttext argument text",
    "time": "endtime starttime creationtime querystarttime eventtime logtime timestamp executedat "
    "lastexecutiontime time ts at",
    "database": "databasename database datname dbname db catalogname catalog projectid",
    "schema": "schemaname schema parsingschemaname",
    "session": "sessionid sessioninfosessionid sessioninfo session parentjobid connectionid "
    "threadid pid",
    "user": "username user useremail usename executedby userid",
    "status": "executionstatus status state",
    "error": "errorresult errorresultreason errormessage errorcode error aborted exception",
    "destination": "destinationtable",
    "severity": "errorseverity",
    "message": "message",
}
_LOGGED = re.compile(r"(?:duration: [\d.]+ ms\s+)?(?:statement|execute [^:]*): ")
_FAILED = re.compile(r"fail|error|cancel|abort|incident|exception|timeout|kill", re.IGNORECASE)
_NOTHING = frozenset({"", "0", "false", "f", "null", "none", "\\n", "{}"})
_TIME = re.compile(r"(\d{4}-\d\d-\d\d[ T][\d:.]+) ?(?:UTC|GMT|Z|([+-][\d:]+))?")
_SAMPLE = 200


class Entry(NamedTuple):
    line: int
    text: str
    time: int | None
    database: str | None
    schema: str | None
    session: tuple[str, str]
    failed: bool
    destination: str | None  # where BigQuery put the result
    bad_time: bool


def find_columns(table: Table, *, insist: bool = False) -> dict[str, int] | None:
    """The position of each column that it has. With `insist`, a likely header is enough."""
    headers = _headers(table)
    found = {
        role: [headers[name] for name in names.split() if name in headers]
        for role, names in _COLUMNS.items()
    }
    columns = {role: positions[0] for role, positions in found.items() if positions}
    if "severity" in columns and "message" in columns:
        columns.pop("text", None)
        return columns
    sample = [row for _, row in islice(_rows(table), _SAMPLE)] if found["text"] else []
    for position in found["text"]:
        texts = [row[position] for row in sample if row[position]]
        if texts and 3 * sum(looks_like_sql(str(text)) for text in texts) >= len(texts):
            return columns | {"text": position}
    return columns if insist and "text" in columns else None


def entries(table: Table, columns: dict[str, int]) -> list[Entry]:
    found: list[Entry] = []
    latest: dict[tuple[str, str], int] = {}
    for line, row in _rows(table):
        given = {role: key_text(row[position]).strip() for role, position in columns.items()}
        entry = _entry(line, given)
        if "text" not in columns:  # PostgreSQL logs a statement, and then its error
            if given["severity"] == "ERROR" and entry.session in latest:
                position = latest.pop(entry.session)
                found[position] = found[position]._replace(failed=True)
            logged = _LOGGED.match(given["message"])
            if not logged:
                continue
            entry = entry._replace(text=given["message"][logged.end() :])
            if logged[0].startswith("duration"):  # logged when it was over, so it did not fail
                latest.pop(entry.session, None)
            else:
                latest[entry.session] = len(found)
        if entry.text:
            found.append(entry)
    return found


def _entry(line: int, given: dict[str, str]) -> Entry:
    def value(role: str) -> str | None:
        text = given.get(role, "")
        return None if text.lower() in _NOTHING else text

    time = _time(value("time"))
    return Entry(
        line,
        given.get("text", ""),
        time,
        given.get("database") if given.get("database", "").lower() not in ("", "null") else None,
        given.get("schema") if given.get("schema", "").lower() not in ("", "null") else None,
        (given.get("session", ""), given.get("user", "")),
        bool(value("error") or _FAILED.search(given.get("status", ""))),
        _destination(value("destination")),
        bad_time=time is None and value("time") is not None,
    )


def _time(text: str | None) -> int | None:
    try:
        if text and re.fullmatch(r"\d{10}(?:\d{3}){0,3}(?:\.\d+)?", text):  # since 1970
            seconds = float(text) / 10 ** (len(text.partition(".")[0]) - 10)
            return parse_time(datetime.fromtimestamp(seconds, UTC))
        written = _TIME.fullmatch(text or "")
        return parse_time(written[1] + (written[2] or "")) if written else None
    except InputError:
        return None


def _destination(text: str | None) -> str | None:
    try:
        given = json.loads(text or "")
        parts = [given[part] for part in ("project_id", "dataset_id", "table_id")]
        return None if parts[1].startswith("_") else ".".join(parts)  # `_` marks a cached result
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def _headers(table: Table) -> dict[str, int]:
    return {re.sub(r"[\W_]", "", name.lower()): at for at, name in enumerate(table.headers)}


def _rows(table: Table) -> Iterator[tuple[int, list[Value]]]:
    for chunk in table.chunks(_SAMPLE):
        yield from zip(chunk.lines, chunk.rows, strict=True)
