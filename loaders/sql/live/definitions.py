"""From a view's definition, as its database prints it, to the query alone."""

import re
from collections.abc import Callable, Sequence

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import SqlglotError

_NESTING = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}


def query_of(definition: str, dialect: str | None, columns: Sequence[str] = ()) -> str:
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
            return _renamed(query, names or _made_up(columns, dialect))
        if depth == 1 and opened:  # a name starts each item, and a comment may follow it
            names.append(definition[token.start : token.end + 1])
        depth += _NESTING.get(token.token_type, 0)
        starts_list = token.token_type == TokenType.L_PAREN and not names
        opened = depth == 1 and (starts_list or token.token_type == TokenType.COMMA)
    return definition


def _renamed(query: str, names: Sequence[str]) -> str:
    return f"SELECT * FROM ({query}) AS _view({', '.join(names)})" if names else query


def _made_up(columns: Sequence[str], dialect: str | None) -> list[str]:
    """All the columns' names, if the database made one from an expression that had none."""
    if all(re.fullmatch(r"[^\W\d][\w ]*", name) for name in columns):
        return []
    return [exp.to_identifier(name, quoted=True).sql(dialect) for name in columns]


def without_schema(sql: str, dialect: str, schema: str) -> str:
    """Leave out a schema wherever it qualifies a table."""
    if schema not in sql.lower() or (query := _parsed(sql, dialect)) is None:
        return sql
    spans = [
        (each.args["db"].meta["start"], each.args.get("table", each.this).meta["start"])
        for each in query.find_all(exp.Table, exp.Column)
        if each.text("db").lower() == schema and "start" in each.args["db"].meta
    ]
    for start, end in sorted(spans, reverse=True):
        sql = sql[:start] + sql[end:]
    return sql


def with_schemas(sql: str, dialect: str, missing: Callable[[str, str], str | None]) -> str:
    """Write before each table the schema that is `missing`, given its qualifier and its name."""
    if (query := _parsed(sql, dialect)) is None:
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


def _parsed(definition: str, dialect: str) -> exp.Query | None:
    try:
        query = sqlglot.parse_one(definition, read=dialect).expression
    except (SqlglotError, RecursionError):
        return None
    return query if isinstance(query, exp.Query) else None
