"""What a value's new type does to the operation that takes it."""

import re
from collections.abc import Sequence
from typing import Literal

from sqlglot import exp

from . import operators as ops
from .dialects import Rules
from .signatures import answer, has_cast, is_count, tests_truth
from .sqltypes import SqlType, holds

Verdict = tuple[Literal["breaks", "changes", "unknown"], str] | None

_COMPARING = ops.EQUALITY | ops.ORDERING | ops.CHOOSING
# Where DuckDB converts text to the type of the other side.
_LAX = (ops.EQUALITY - {exp.SubqueryPredicate}) | {exp.Nullif, exp.Union, exp.Intersect, exp.Except}
_NEEDS = (
    (ops.ARITHMETIC | ops.NUMERIC | ops.BITWISE, "number"),
    (ops.TEXTUAL, "text"),
    (ops.TEMPORAL, "moment"),
    (ops.LOGICAL, "boolean"),
)
_LITERALS = {
    "number": re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*"),
    "moment": re.compile(r"\s*(\d{1,4}[-/.]\w+[-/.]\d.*|\d{8}|now|today|-?infinity)"),
    "boolean": re.compile(r"(?i)t|f|true|false|y|n|yes|no|on|off|0|1"),
}
_NEVER_TO_TEXT = ("bigquery", "trino", "presto", "athena")
_GRAVEST_FIRST = ("breaks", "changes", "unknown")


def judge(kind: type, label: str, arguments: Sequence[SqlType], rules: Rules) -> Verdict:
    """The gravest effect on one operation. None: it does as before."""
    verdicts = [
        _judge(kind, label, each.was, each, [*arguments[:at], *arguments[at + 1 :]], at, rules)
        for at, each in enumerate(arguments)
        if each.was and each.family != "unknown"
    ]
    return min(filter(None, verdicts), key=lambda v: _GRAVEST_FIRST.index(v[0]), default=None)


def judge_conversion(
    value: SqlType, into: SqlType, label: str, rules: Rules, cast: bool
) -> Verdict:
    """A cast, or a value that is stored in a column, where either type is new."""
    old, new = value.before, value
    if not (value.was or into.was) or new.family in ("unknown", "null"):
        return None
    if into.family == "unknown":
        return "unknown", f"The type of {label} is not known, and it now takes {new}."
    if new.family == "literal":
        return _literal(into, new, label, rules)
    if cast and not has_cast(new, into, rules):
        return "breaks", f"{label} cannot convert {new} to {into}."
    if new.group != into.group and (old.group, into.before.group) != (new.group, into.group):
        if into.family == "text":
            if not cast and rules.name in _NEVER_TO_TEXT:
                return "breaks", f"{label} is {into}, and cannot take {new}."
            if old.family == "text" or (into.was and holds(into, new)):
                return None
            return "changes", f"{label} now takes the text of {new}, not of {old}."
        converts = cast or rules.coerces or rules.name == "duckdb"
        if rules.name == "sqlite" or (converts and {new.group, into.group} != {"number", "moment"}):
            return "changes", f"{label} converts {new} to {into}, which fails for some values."
        return "breaks", f"{label} is {into}, and cannot take {new}."
    if into.family == "text" and _prints_otherwise(old, new):
        return "changes", f"{label} now takes the text of {new}, not of {old}."
    if value.was and new.text and not holds(into, new) and not holds(old, new):
        return "changes", f"{label} is {into}, which cannot hold every {new}."
    return None


def _judge(
    kind: type, label: str, old: SqlType, new: SqlType, peers: list[SqlType], at: int, rules: Rules
) -> Verdict:
    if kind is exp.Anonymous:
        return "unknown", f"It is not known what {label} does with {new}."
    if found := answer(kind, new, peers, at, rules):
        if found == "converts":
            return "changes", f"{label} takes {new} too, but may fail or give other values."
        if not answer(kind, old, [each.before for each in peers], at, rules):
            return "breaks", f"{label} cannot take {new}."
    if old.family == "integer" and is_count(kind, at):
        return None if new.family == "integer" else _refused(label, new, rules)
    if kind is exp.Is and tests_truth(kind, peers):
        kind = exp.Not
    if kind in ops.JOINING_TEXT or (kind in ops.HASHES and rules.coerces):
        if new.family != "text" and rules.name in _NEVER_TO_TEXT:
            return _refused(label, new, rules)
        differs = new.family != "text" and _prints_otherwise(old, new)
        return ("changes", f"{label} gives other text for {new}.") if differs else None
    if old.group == new.group:
        return _within_group(kind, label, old, new, peers, rules)
    if kind in _COMPARING and (verdict := _compared(kind, label, new, peers, rules)):
        return verdict
    if kind in ops.ORDERING or kind in ops.EXTREMES:
        sure = old.family != "unknown"
        return ("changes", f"{label} orders {new} otherwise than {old}.") if sure else None
    if kind in _COMPARING or kind in ops.KEEPING or kind in ops.INDIFFERENT:
        return None
    if kind in (exp.Add, exp.Sub) and new.group == "number":
        others = {each.family for each in peers}
        subtracts_date = kind is exp.Sub and at == 0 and "date" in others
        if subtracts_date or others & {"timestamp", "instant", "interval"}:
            return _refused(label, new, rules)
    for kinds, group in _NEEDS:
        if kind not in kinds:
            continue
        # Past the first argument, functions of text and dates also take counts and units.
        needed = old.group if at and group in ("text", "moment") else group
        if new.group == needed or needed == "unknown":
            return None
        if kind in (exp.Add, exp.Sub) and new.group in ("moment", "interval"):
            return "changes", f"{label} now computes with {new}."
        if rules.tsql and kind in (exp.Sum, exp.Avg):
            return "breaks", f"{label} cannot take {new}."
        return _refused(label, new, rules)
    return "unknown", f"It is not known what {label} does with {new}."


def _within_group(
    kind: type, label: str, old: SqlType, new: SqlType, peers: list[SqlType], rules: Rules
) -> Verdict:
    if old.family == new.family:
        return None
    if new.group == "moment":
        if kind in (exp.Add, exp.Sub) and any(each.family == "integer" for each in peers):
            return _refused(label, new, rules) if old.family == "date" else None
        if kind is exp.Sub and all(each.group == "moment" for each in peers):
            return "changes", f"{label} gives another kind of difference for {new}."
        return None
    if "integer" not in (old.family, new.family):
        return None
    dated = kind in ops.ARITHMETIC and any(each.family == "date" for each in peers)
    if old.family == "integer" and (kind in ops.BITWISE or dated):
        return _refused(label, new, rules)
    truncates = kind is exp.Div and rules.integer_division
    if (truncates or (kind is exp.Avg and rules.tsql)) and all(
        each.before.family in ("integer", "unknown") for each in peers
    ):
        sure = all(each.family != "unknown" for each in peers)
        why = f"{label} drops the fraction for integers only, and now takes {new}."
        return "changes" if sure else "unknown", why
    return None


def _compared(kind: type, label: str, new: SqlType, peers: list[SqlType], rules: Rules) -> Verdict:
    for peer in peers:
        if peer.family == "literal":
            if verdict := _literal(new, peer, label, rules):
                return verdict
        elif peer.family == "unknown":
            return "unknown", f"{label} sets {new} against a value whose type is not known."
        elif peer.family != "null" and peer.group != new.group:
            groups = {new.group, peer.group}
            casts = groups == {"boolean", "number"} or (kind in _LAX and "text" in groups)
            if rules.coerces or (casts and rules.name == "duckdb"):
                return "changes", f"{label} converts between {new} and {peer} in silence."
            return "breaks", f"{label} cannot set {new} against {peer}."
    return None


def _literal(type: SqlType, literal: SqlType, label: str, rules: Rules) -> Verdict:
    pattern = _LITERALS.get(type.group)
    if pattern is None or pattern.fullmatch(literal.literal or ""):
        return None
    effect = "changes" if rules.mysql or rules.name in ("sqlite", "hive", "spark") else "breaks"
    return effect, f"{label} takes the text '{literal.literal}', which is no {type}."


def _refused(label: str, new: SqlType, rules: Rules) -> Verdict:
    if rules.coerces and new.group in ("text", "number", "moment", "boolean", "json"):
        return "changes", f"{label} converts {new} in silence, and may fail or give other values."
    return "breaks", f"{label} cannot take {new}."


def _prints_otherwise(old: SqlType, new: SqlType) -> bool:
    if {old.family, new.family} <= {"integer", "decimal"}:
        return old.scale != new.scale
    return old.family != new.family and "unknown" not in (old.family, new.family)
