"""Where DuckDB and PostgreSQL take or refuse a type that its group alone does not explain."""

from collections.abc import Sequence
from typing import Literal

from sqlglot import exp

from . import operators as ops
from .dialects import Rules
from .sqltypes import SqlType

Answer = Literal["refuses", "converts"] | None  # None: the general rules hold

_TESTS = (exp.And, exp.Or, exp.Not, exp.Is)


def answer(kind: type, new: SqlType, peers: Sequence[SqlType], at: int, rules: Rules) -> Answer:
    """What an operation does with an argument of a new type."""
    if not (rules.postgres or rules.name == "duckdb"):
        return None
    if new.is_big and kind in (exp.Add, exp.Sub) and any(e.family == "date" for e in peers):
        return "refuses"
    if rules.postgres:
        return _postgres(kind, new, peers, at)
    if kind in _TESTS and new.group in ("number", "text") and tests_truth(kind, peers):
        return "converts"
    return "converts" if kind is exp.Sum and new.family == "boolean" else None


def _postgres(kind: type, new: SqlType, peers: Sequence[SqlType], at: int) -> Answer:
    if kind is exp.Substring and at == 1 and len(peers) == 1:  # a position, or a pattern
        swapped = {new.family, new.before.family} == {"integer", "text"}
        if swapped and not new.is_big:
            return "converts"
    if kind is exp.Concat and {new.family, new.before.family} == {"boolean", "text"}:
        return "converts"  # it prints `t`, where a cast gave `true`
    refused = (
        (new.is_big and is_count(kind, at))
        or (new.family == "float" and (kind is exp.Mod or (kind is exp.Round and peers)))
        or (new.family == "boolean" and kind in (exp.Min, exp.Max))
        or (new.family not in ("text", "binary") and kind is exp.GroupConcat)
    )
    return "refuses" if refused else None


def has_cast(value: SqlType, into: SqlType, rules: Rules) -> bool:
    """PostgreSQL casts a boolean only to and from text and a four-byte integer."""
    if not rules.postgres or (value.family == "boolean") == (into.family == "boolean"):
        return True
    other = into if value.family == "boolean" else value
    plain = other.family == "integer" and not other.is_big and other.size >= 2**31
    return plain or other.family in ("text", "json")


def is_count(kind: type, at: int) -> bool:
    """Whether an integer in this place is a length, an offset or a number of digits."""
    return (
        kind is exp.Ntile or (at > 0 and kind in ops.TEXTUAL) or (at == 1 and kind in ops.STEPPED)
    )


def tests_truth(kind: type, peers: Sequence[SqlType]) -> bool:
    """IS TRUE asks for a truth value, and IS NULL for none."""
    return kind is not exp.Is or any(each.family == "boolean" for each in peers)
