"""Parsing so that what is written out again keeps the user's own words.

sqlglot turns a call that it knows into another that it takes to be the same, as `log10(x)` into
`log(10, x)`. Here such a call is parsed as that of an unknown function, which is left alone.
"""

from sqlglot import Dialect, exp
from sqlglot.tokenizer_core import Token, TokenType

from .queries.functions import is_renamable

_MARK = "_headwater_call_"
# Their nodes do not say where they stand.
_UNPLACED = ("string_agg", "group_concat", "substring", "mod")
_SYNTAX = {"FROM", "FOR", "IN", "PLACING", "AS", "USING", "BOTH", "LEADING", "TRAILING", "SELECT"}


def parse(text: str, dialect: str) -> list[exp.Expr]:
    """Raises SqlglotError."""
    grammar = Dialect.get_or_raise(dialect)
    vars(grammar).update(NORMALIZE_NOT_NULL=False, to_json_path=lambda path: path)
    tokens = _with_pivot_enclosed(grammar.tokenize(text))
    trees = [each for each in grammar.parser().parse(tokens, text) if each]
    calls = {node.meta_get("start"): node for tree in trees for node in tree.find_all(exp.Func)}
    marked = [
        token
        for at, token in enumerate(tokens)
        if _is_renamable(token, calls.get(token.start)) and _has_plain_arguments(tokens, at + 1)
    ]
    if not marked:
        return trees
    for token in marked:
        token.text, token.token_type = _MARK + token.text, TokenType.VAR
    trees = [each for each in grammar.parser().parse(tokens, text) if each]
    for node in [each for tree in trees for each in tree.find_all(exp.Anonymous, exp.Identifier)]:
        if node.name.startswith(_MARK):
            node.set("this", node.name.removeprefix(_MARK))
            _narrow_distinct(node)
    return trees


def _with_pivot_enclosed(tokens: list[Token]) -> list[Token]:
    """sqlglot reads `CREATE TABLE t AS PIVOT ...` only with parentheses around the query."""
    kinds = [token.token_type for token in tokens]
    at = kinds.index(TokenType.ALIAS) + 1 if TokenType.ALIAS in kinds else len(kinds)
    if kinds[:1] != [TokenType.CREATE] or not {TokenType.PIVOT, TokenType.UNPIVOT} & {
        *kinds[at:][:1]
    }:
        return tokens
    end = len(tokens) - (kinds[-1] == TokenType.SEMICOLON)
    opening, closing = Token(TokenType.L_PAREN, "("), Token(TokenType.R_PAREN, ")")
    return [*tokens[:at], opening, *tokens[at:end], closing, *tokens[end:]]


def _narrow_distinct(call: exp.Expr) -> None:
    """`f(DISTINCT a, b ORDER BY c)` has two arguments, and not one that is a pair."""
    first = next(iter(call.expressions), None)
    distinct = first.this if isinstance(first, exp.Order) else first
    if isinstance(distinct, exp.Distinct) and len(distinct.expressions) > 1:
        head, *rest = distinct.expressions
        if isinstance(first, exp.Order):
            rest[-1] = exp.Order(this=rest[-1], expressions=first.expressions)
        call.set("expressions", [exp.Distinct(expressions=[head]), *rest])


def _is_renamable(token: Token, call: exp.Expr | None) -> bool:
    name = token.text.lower()
    if call is None:
        return name in _UNPLACED and token.token_type == TokenType.VAR
    return is_renamable(call, name)


def _has_plain_arguments(tokens: list[Token], start: int) -> bool:
    depth = 0
    for token in tokens[start:]:
        depth += (token.token_type == TokenType.L_PAREN) - (token.token_type == TokenType.R_PAREN)
        if depth <= 0:
            return token is not tokens[start]
        if depth == 1 and token.token_type != TokenType.STRING and token.text.upper() in _SYNTAX:
            return False
    return False
