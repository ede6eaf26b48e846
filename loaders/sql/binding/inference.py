"""The type of an operation's result. Its text is given only where it is certain."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from . import operators
from .dialects import Rules
from .sqltypes import (
    BOOLEAN,
    DATE,
    DECIMAL,
    FLOAT,
    INTEGER,
    INTERVAL,
    NULL,
    TEXT,
    TIMESTAMP,
    UNKNOWN,
    SqlType,
    holds,
    parse_type,
)

_TRUTHS = operators.EQUALITY | operators.ORDERING | {exp.And, exp.Or, exp.Not, exp.Is, exp.Like}
_TEXTS = operators.JOINING_TEXT | {exp.Lower, exp.Upper, exp.Trim, exp.Substring}
_NUMBERS = operators.ARITHMETIC | {exp.Sum, exp.Abs, exp.Round}
_OF_MOMENTS = (exp.Add, exp.Sub, exp.DateTrunc, exp.TimestampTrunc, exp.Extract)
_FIXED: dict[type, SqlType] = {
    exp.CurrentDate: DATE,
    exp.CurrentTimestamp: TIMESTAMP,
    exp.Interval: INTERVAL,
    **dict.fromkeys((exp.Length, exp.Year, exp.Month, exp.Day), INTEGER),
}
_COUNTS_IN_BIGINT = frozenset(
    {"duckdb", "postgres", "redshift", "bigquery", "spark", "databricks", "trino", "presto"}
)


def result_type(kind: type, arguments: Sequence[SqlType], rules: Rules) -> SqlType:
    now = _result(kind, arguments, rules)
    if any(each.was for each in arguments):
        return replace(now, was=None).since(_result(kind, [e.before for e in arguments], rules))
    return now


def _result(kind: type, arguments: Sequence[SqlType], rules: Rules) -> SqlType:
    if kind in _TRUTHS:
        return BOOLEAN
    if kind in operators.CHOOSING:
        return _common(arguments)
    if kind in operators.KEEPING:
        return arguments[0] if arguments else UNKNOWN
    if kind in _FIXED:
        return _FIXED[kind]
    if kind in _OF_MOMENTS and any(each.group == "moment" for each in arguments):
        return _of_moment(kind, {each.family for each in arguments}, rules)
    if kind in _NUMBERS:
        families = {each.family for each in arguments}
        if families == {"integer"}:
            if kind is exp.Div and not rules.integer_division:
                return DECIMAL
            big = [each.size for each in arguments if each.is_big and kind is not exp.Sum]
            return SqlType("integer", size=max(big)) if big else INTEGER
        if families <= {"integer", "decimal", "float"}:
            return FLOAT if "float" in families else DECIMAL
        return UNKNOWN
    if kind in operators.COUNTING:
        certain = kind in (exp.Count, exp.RowNumber) and rules.name in _COUNTS_IN_BIGINT
        name = "INT64" if rules.name == "bigquery" else "BIGINT"
        return parse_type(name, rules) if certain else INTEGER
    if kind is exp.Avg:
        return FLOAT if any(each.family == "float" for each in arguments) else DECIMAL
    return TEXT if kind in _TEXTS else UNKNOWN


def _of_moment(kind: type, families: set[str], rules: Rules) -> SqlType:
    if kind is exp.Extract:
        return INTEGER if rules.name == "duckdb" else DECIMAL if rules.postgres else UNKNOWN
    if kind not in (exp.Add, exp.Sub) or "interval" in families:
        return TIMESTAMP
    return DATE if families == {"date", "integer"} and not rules.mysql else UNKNOWN


def _common(types: Sequence[SqlType]) -> SqlType:
    given = [replace(each, was=None) if each.was else each for each in types if each is not NULL]
    if len(set(given)) <= 1:
        return given[0] if given else NULL
    typed = [each for each in given if each.family != "literal"]
    if len({each.group for each in typed}) != 1:
        return UNKNOWN if typed else TEXT
    widest = next((a for a in typed if all(holds(a, b) for b in typed)), None)
    return SqlType(widest.family) if widest else DECIMAL if typed[0].group == "number" else UNKNOWN
