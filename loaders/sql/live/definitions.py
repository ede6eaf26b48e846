"""From a view's definition, as its database prints it, to the query alone."""

from collections.abc import Callable

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import SqlglotError

_NESTING = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}


def query_of(definition: str, dialect: str | None) -> str:
    """Text that cannot be split is left whole, and becomes a gap when it is parsed."""
    try:
        tokens = sqlglot.tokenize(definition, read=dialect)
    except SqlglotError:
        return definition
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        tokens.pop()
    if not tokens:
        return definition
    end = tokens[-1].end + 1
    if tokens[0].token_type != TokenType.CREATE:
        return definition[:end].strip()
    depth, names, opened = 0, [], None
    for token in tokens:
        if depth == 0 and token.token_type == TokenType.ALIAS:
            query = definition[token.end + 1 : end].strip()
            return f"SELECT * FROM ({query}) AS _view({', '.join(names)})" if names else query
        if depth == 1 and opened:  # a name starts each item, and a comment may follow it
            names.append(definition[token.start : token.end + 1])
        depth += _NESTING.get(token.token_type, 0)
        starts_list = token.token_type == TokenType.L_PAREN and not names
        opened = depth == 1 and (starts_list or token.token_type == TokenType.COMMA)
    return definition


def with_schemas(sql: str, dialect: str, missing: Callable[[str, str], str | None]) -> str:
    """Write before each table the schema that is `missing`, given its qualifier and its name."""
    try:
        query = sqlglot.parse_one(sql, read=dialect).expression
    except (SqlglotError, RecursionError):
        return sql
    if not isinstance(query, exp.Query):
        return sql
    local = {each.alias.lower() for each in query.find_all(exp.CTE)}
    places = [
        (table.this.meta["start"], schema)
        for table in query.find_all(exp.Table)
        if isinstance(table.this, exp.Identifier) and "start" in table.this.meta
        if not table.catalog and (table.db or table.name.lower() not in local)
        if (schema := missing(table.db, table.name))
    ]
    for start, schema in sorted(places, reverse=True):
        sql = f"{sql[:start]}{schema}.{sql[start:]}"
    return sql
