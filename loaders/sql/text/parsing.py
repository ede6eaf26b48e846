"""Parses each statement of a script by itself, so that a bad one costs no other."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping

from sqlglot import exp

from ...errors import InputError
from ...records import Gap, Script
from ..dialects import check_dialect
from . import gaps
from .blocks import pieces
from .gaps import Fault
from .grammar import parse_statement
from .inert import is_dispensable
from .lexing import Lexeme
from .limits import CACHED_CHARACTERS, MAX_NESTING, MAX_TOKENS, SAMPLE_ROWS
from .parsed import Parsed
from .placeholders import (
    HiddenError,
    replace_markers,
    replace_trigger_tables,
    replace_variables,
    trigger_table,
)
from .rendering import render
from .rollbacks import forward, is_rollback
from .rows import replace_rows
from .taking import Piece

# What a stray word or two parses as.
_NO_STATEMENTS = (exp.Condition, exp.Alias, exp.Aliases, exp.Tuple, exp.Star, exp.DataType)
_LIKELY_DIALECTS = "postgres mysql tsql snowflake bigquery oracle spark duckdb redshift clickhouse"
_MAX_SEARCHES = 10  # for a dialect, in one script
_MAX_SEARCHED = 50_000  # characters

Outcome = tuple[exp.Expr | None, Fault | None]
_Key = tuple[str, str, str | None, int]


class _Recent:
    """The statements of the scripts that were last asked for."""

    def __init__(self) -> None:
        self._kept: OrderedDict[_Key, list[Parsed]] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: _Key) -> list[Parsed] | None:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
            return self._kept.get(key)

    def put(self, key: _Key, statements: list[Parsed]) -> None:
        with self._lock:
            if key not in self._kept:
                self._size += len(key[0]) + 100
            self._kept[key] = statements
            while self._size > CACHED_CHARACTERS and len(self._kept) > 1:
                self._size -= len(self._kept.popitem(last=False)[0][0]) + 100

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()
            self._size = 0


_recent = _Recent()
forget_parses = _recent.clear


def parse_script(script: Script) -> list[Parsed]:
    """The statements that may carry lineage, in order. Bad SQL gives gaps, never an error."""
    if script.target is None and is_rollback(script.file):
        return []
    key = (script.text, script.file, script.dialect, script.first_line)
    statements = _recent.get(key)
    if statements is None:
        statements = list(_statements(script))
        _recent.put(key, statements)
    return list(statements)


def _statements(script: Script) -> Iterator[Parsed]:
    try:
        dialect = check_dialect(script.dialect) if script.dialect else ""
    except InputError as error:
        gap = Gap("sql_syntax", str(error), f"{script.file}:{script.first_line}")
        yield Parsed(None, script.text, script.first_line, gap)
        return
    text = forward(script.text.replace("\r\n", "\n").replace("\r", "\n"), dialect)
    queries: dict[int, exp.Expr] = {}  # by their pieces' ids
    searches = 0 if dialect else _MAX_SEARCHES
    for piece in _without_repeats(pieces(text, dialect, script.first_line)):
        tree, fault = _parse(piece, dialect, queries)
        if isinstance(tree, exp.Query) and not fault:
            queries[id(piece)] = tree
        parsed = piece.fault is None
        if parsed and fault and fault.code in ("sql_syntax", "sql_unsupported") and searches:
            searches -= 1
            fault = fault._replace(message=fault.message + _dialect_hint(piece.text))
        if tree is not None or fault:
            gap = fault and Gap(fault.code, fault.message, f"{script.file}:{fault.line}")
            yield Parsed(tree, piece.text, piece.lexemes[0].line, gap)


def _without_repeats(found: list[Piece]) -> Iterator[Piece]:
    """Of a dump's run of INSERTs that differ only in their literals, the first few."""
    previous, count = None, 0
    for piece in found:
        dumps = piece.lexemes[-1].kind == "rows" and piece.lexemes[0].key == "INSERT"
        opening = [each.text for each in piece.lexemes[:-1]] if dumps else None
        count = count + 1 if dumps and opening == previous else 0
        previous = opening
        if count < SAMPLE_ROWS:
            yield piece


def _parse(piece: Piece, dialect: str, queries: Mapping[int, exp.Expr]) -> Outcome:
    """Neither a tree nor a fault: the statement does not matter."""
    statement, line = piece.lexemes, piece.lexemes[0].line
    if fault := piece.fault or _over_limit(statement):
        return None, fault
    sql, marked, tags = render(statement, dialect)
    tree = parse_statement(sql, dialect, line)
    if isinstance(tree, exp.Command):
        tree = gaps.unsupported(statement)
    elif isinstance(tree, _NO_STATEMENTS) and not isinstance(tree, exp.Query):
        tree = gaps.syntax("it does not start as a statement does", line)
    if isinstance(tree, Fault):
        templates = tags or [each for each in marked if each.kind == "template"]
        if is_dispensable(statement):
            return None, None
        if templates and tree.code != "sql_limit":
            return None, gaps.hidden(
                "control flow" if tags else "part of a statement", templates[0]
            )
        return None, tree
    try:
        caveat = replace_markers(tree, marked) if marked else None
    except HiddenError as error:
        return None, None if is_dispensable(statement) else error.fault
    scope = piece.scope
    origins = {name: queries[id(x)] for name, x in scope.loops.items() if id(x) in queries}
    if scope.trigger:
        replace_trigger_tables(tree, scope.trigger)
        origins |= dict.fromkeys(scope.trigger.rows, trigger_table(scope.trigger))
    if scope.variables:
        reads = set(map(id, replace_rows(tree, origins)))
        tree, carried = replace_variables(tree, scope, reads, dialect, line)
        caveat = carried or caveat
    if tags:
        caveat = gaps.hidden("control flow, so only first branches were read", tags[0])
    return tree, caveat


def _over_limit(statement: list[Lexeme]) -> Fault | None:
    if len(statement) > MAX_TOKENS:
        return gaps.too_long(statement[0].line)
    depth = 0
    for each in statement:
        if each.key in ("(", "[", "CASE"):
            depth += 1
            if depth > MAX_NESTING:
                return gaps.too_deep(each.line)
        elif each.key in (")", "]", "END"):
            depth -= 1
    return None


def _dialect_hint(text: str) -> str:
    if len(text) <= _MAX_SEARCHED:
        for dialect in _LIKELY_DIALECTS.split():
            outcomes = [_parse(piece, dialect, {}) for piece in pieces(text, dialect, 1)]
            if outcomes and all(tree is not None for tree, _ in outcomes):
                return f" It parses as {dialect}: if that is its dialect, give --dialect {dialect}."
    return " Name its dialect with --dialect."
