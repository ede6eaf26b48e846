"""Expressions and statements as short text."""

from sqlglot import ErrorLevel, exp
from sqlglot.errors import SqlglotError

from ...errors import shortened
from ..text.redaction import redacted
from .dialects import Rules

_LONGEST_EXPRESSION = 300
_LONGEST_STATEMENT = 2000

_INFIX: dict[type, str] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.And: "AND",
    exp.Or: "OR",
}


def expression_text(node: exp.Expr, rules: Rules) -> str:
    try:
        text = _plain(node) or node.sql(
            rules.name or None, comments=False, unsupported_level=ErrorLevel.IGNORE
        )
    except (SqlglotError, RecursionError, ValueError):
        text = "..."
    return shortened(redacted(text) if "'" in text else text, _LONGEST_EXPRESSION)


def statement_text(text: str) -> str:
    """COPY and its kin may hold credentials, which are left out."""
    return shortened(redacted(text.strip()), _LONGEST_STATEMENT)


def _plain(node: exp.Expr) -> str | None:
    """The commonest expressions, for which sqlglot's generator would first copy the tree."""
    kind, this = type(node), node.args.get("this")
    if isinstance(node, exp.Column):
        parts = [_plain(each) for each in node.parts]
        return ".".join(filter(None, parts)) if all(parts) else None
    if kind is exp.Identifier:
        return None if node.args.get("quoted") else this
    if kind is exp.Literal:
        return str(this) if not node.is_string else None if "'" in str(this) else f"'{this}'"
    if kind is exp.Star:
        return None if any(node.args.values()) else "*"
    if kind in _INFIX:
        left = _plain(node.this)
        right = left and _plain(node.expression)
        return right and f"{left} {_INFIX[kind]} {right}"
    if kind in (exp.Paren, exp.Sum):
        inner = _plain(node.this)
        return inner and f"{'SUM' if kind is exp.Sum else ''}({inner})"
    return None
