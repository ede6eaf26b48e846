"""Reads what a trigger's heading says of the rows that its code is given."""

from typing import NamedTuple

from .lexing import Lexeme, made
from .scanning import dotted_end, find, items, key_at, variable_name


class Trigger(NamedTuple):
    table: list[Lexeme]
    rows: frozenset[str]  # its names for the row
    tables: frozenset[str]  # and for the set of changed rows
    watched: list[Lexeme]  # the columns of UPDATE OF
    function: str | None  # that it executes, if its code is not its own


def trigger(heading: list[Lexeme]) -> Trigger | None:
    """`heading` runs from after its name to the first semicolon."""
    on = find(heading, 0, ("ON",))
    if on + 1 >= len(heading) or key_at(heading, on + 1) in ("DATABASE", "ALL", "SCHEMA"):
        return None
    if heading[on + 1].text.lower() in ("ddl_command_start", "ddl_command_end", "sql_drop"):
        return None
    rows, tables = {"new", "old"}, set[str]()
    at = find(heading, on, ("REFERENCING",)) + 1
    while key_at(heading, at) in ("NEW", "OLD"):
        names = tables if key_at(heading, at + 1) == "TABLE" else rows
        at += 1 + (key_at(heading, at + 1) in ("TABLE", "ROW"))
        at += key_at(heading, at) == "AS"
        names.update(map(variable_name, heading[at : at + 1]))
        at += 1
    of = find(heading, find(heading, 0, ("UPDATE",)), ("OF",))
    watched = [each[0] for each in items(heading[of + 1 : on])]
    call = find(heading, on, ("EXECUTE",))
    function = None
    if key_at(heading, call + 1) in ("FUNCTION", "PROCEDURE"):
        function = variable_name(heading[dotted_end(heading, call + 2) - 1])
    table = heading[on + 1 : dotted_end(heading, on + 1)]
    return Trigger(table, frozenset(rows), frozenset(tables), watched, function)


def selecting(values: list[list[Lexeme]], like: Lexeme) -> list[Lexeme]:
    """A query that does no more than name these."""
    query = []
    for value in values:
        query += made(", " if query else "SELECT ", like), *value
    return query
