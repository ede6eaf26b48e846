"""Turns a database's log of queries into scripts. Importing this loads no parser."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from .. import records
from ..errors import InputError
from ..formats.tables import Table
from ..records import Name, Script, digest
from ..times import format_time
from .dialects import check_dialect
from .text.log_rows import Entry, entries, find_columns
from .text.redaction import redacted

if TYPE_CHECKING:
    from .text.sessions import Logged

_MAX_PADDING = 1000  # blank lines between two statements of a script


def is_query_log(table: Table) -> bool:
    """Whether it has a column that is named as a log's statements are, and that holds SQL."""
    return find_columns(table) is not None


def read_log(table: Table, template: Script) -> tuple[list[Script], list[str]]:
    """The latest run of each distinct statement, and warnings.

    `template` gives the file, the dialect, the defaults and the namespaces.
    """
    columns = find_columns(table, insist=True)
    if columns is None:
        raise InputError(
            f"{table.label}: no column holds the statements of a query log. "
            "Name that column query_text, query, sql or statement."
        )
    found = entries(table, columns)
    dialect = check_dialect(template.dialect) if template.dialect else ""
    latest: dict[str, list[Logged]] = {}
    for group in _groups([entry for entry in found if not entry.failed], dialect):
        identity = _identity(group, template)
        if identity not in latest or _order(group[-1].entry) > _order(latest[identity][-1].entry):
            latest[identity] = group
    short = {identity: f"{_label(group)} {identity[:6]}" for identity, group in latest.items()}
    taken = Counter(short.values())
    scripts = [
        _script(group, short[key] + (key[6:] if taken[short[key]] > 1 else ""), template)
        for key, group in latest.items()
    ]
    scripts.sort(key=lambda script: (script.first_line, script.job))
    return scripts, _warnings(table, found, scripts)


def _order(entry: Entry) -> tuple[int, int]:
    return entry.time or 0, entry.line


def _groups(found: list[Entry], dialect: str) -> "list[list[Logged]]":
    from .text.likeness import Likeness, likeness
    from .text.sessions import Logged, groups

    @lru_cache(10_000)
    def described(text: str) -> tuple[str, Likeness]:
        text = redacted(text.replace("\r\n", "\n"))
        return text, likeness(text, dialect)

    sessions: dict[tuple[str, str], list[Logged]] = defaultdict(list)
    for entry in sorted(found, key=_order):
        text, like = described(entry.text)
        destination = entry.destination if like.verb == "select" else None
        entry = entry._replace(text=text, destination=destination)
        sessions[entry.session].append(Logged(entry, like))
    return [_distinct(group) for each in sessions.values() for group in groups(each, dialect)]


def _distinct(group: "list[Logged]") -> "list[Logged]":
    """A statement that a loop repeats stands where it first ran, as it last ran."""
    return list({each.like.shape: each for each in group}.values())


def _identity(group: "list[Logged]", template: Script) -> str:
    entry = group[0].entry
    place = (entry.database or template.database or "", entry.schema or template.schema or "")
    shapes = [each.like.shape for each in group]
    return digest(template.namespace, [part.lower() for part in place], entry.destination, shapes)


def _label(group: "list[Logged]") -> str:
    """After the last statement that writes a lasting table."""
    temporary = {name for each in group for name in each.like.temporary}
    lasting = [x for x in group if x.like.subject.rpartition(".")[2] not in temporary]
    writes = [each for each in lasting if each.like.verb != "select"]
    entry, like = (writes or lasting or group)[-1]
    return f"{like.verb} {entry.destination or like.subject}".strip()


def _script(group: "list[Logged]", name: str, template: Script) -> Script:
    first = group[0].entry
    times = [each.entry.time for each in group if each.entry.time is not None]
    script = replace(
        template,
        job=Name(template.job.namespace, name),
        text=_joined([each.entry for each in group]),
        database=first.database or template.database,
        schema=first.schema or template.schema,
        first_line=first.line,
        at=format_time(max(times)) if times else template.at,
    )
    if first.destination and len(group) == 1:
        return replace(script, target=records.Table(Name(template.namespace, first.destination)))
    return script


def _joined(statements: list[Entry]) -> str:
    """Each statement starts on its row's line, where the rows' order and distance allow."""
    parts, line = [statements[0].text], statements[0].line
    for entry in statements[1:]:
        last_line = parts[-1].rpartition("\n")[2]
        ending = "\n;" if any(mark in last_line for mark in ("--", "#", "//")) else ";"
        line += parts[-1].count("\n") + ending.count("\n")
        padding = entry.line - line if 0 < entry.line - line <= _MAX_PADDING else 1
        parts += [ending + "\n" * padding, entry.text]
        line += padding
    return "".join(parts)


def _warnings(table: Table, found: list[Entry], scripts: list[Script]) -> list[str]:
    warnings = []
    if failed := sum(entry.failed for entry in found):
        noun = "statement" if failed == 1 else "statements"
        warnings.append(f"{table.label}: skipped {failed:,} {noun} that failed.")
    if untimed := [entry.line for entry in found if entry.bad_time]:
        others = f", nor are {len(untimed) - 1:,} more" if len(untimed) > 1 else ""
        warnings.append(
            f"{table.place(untimed[0])}: the time is not understood{others}. "
            "Export times as ISO 8601, in UTC or with an offset."
        )
    if not scripts:
        warnings.append(f"{table.label}: no statement in the log reads or writes a table.")
    return warnings
