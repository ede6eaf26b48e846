"""Names of SQL dialects, and whether a text is SQL at all. Importing this loads no parser."""

import re
from functools import cache

from ..errors import InputError, quoted, suggest

_OTHER_NAMES = {
    "postgresql": "postgres",
    "pg": "postgres",
    "greenplum": "postgres",
    "cockroachdb": "postgres",
    "mssql": "tsql",
    "sqlserver": "tsql",
    "t-sql": "tsql",
    "synapse": "tsql",
    "mariadb": "mysql",
    "plsql": "oracle",
    "sparksql": "spark",
    "awsathena": "athena",
    "unitycatalog": "databricks",
}
_NOT_SQL = frozenset({"dax", "prql", "tableau"})
# Schemes that are a dialect's own name. Listed, so that a look-up imports no parser.
_SCHEMES = frozenset(
    "athena bigquery clickhouse databricks doris dremio drill druid duckdb exasol fabric hive "  # noqa: SIM905
    "materialize mysql oracle postgres presto redshift risingwave singlestore snowflake spark "
    "sqlite starrocks teradata trino tsql".split()
)

_PREAMBLE = re.compile(
    r"(?:[\s\ufeff(;]+|--.*|/\*(?s:.*?)\*/|\{#(?s:.*?)#\}|\{%(?s:.*?)%\}|\\[a-z].*|#(?:\s|!).*"
    r"|\{\{\s*config\b(?s:.*?)\}\})*+"
)
_OBJECT = (
    r"(?:table|view|schema|database|function|proc|procedure|index|trigger|sequence|type|extension"
    r"|user|role|macro|package|stage|task)\b"
)
_OPENING = re.compile(
    rf"""(?: select (?: \s*[*(] | \s+[^\s:,] )
      | with \s+ (?:recursive\s+)? [^\s(]+ \s* (?:\([^)]*\)\s*)? as \b
      | (?:insert|replace) \s+ (?:into|overwrite|ignore|all|first|or|[^\s(]+\s*(?:\(|select|values))
      | update \s+ \S+ (?:\s+\S+){{0,12}}? \s+ set \b
      | delete \s+ (?:\S+\s+)? (?:from|where) \b
      | merge \s+ (?:\S+\s+){{1,4}} using \b
      | (?:create|alter|drop) \s+ (?:\S+\s+){{0,6}}? {_OBJECT}
      | truncate \s+ (?:table\b|\S+\s*(?:;|$))
      | copy \s+ (?:into\b|\(|[^\s(]+\s*(?:\(|from\b|to\b))
      | (?:begin|commit|rollback) \s* (?:;|\Z|(?:tran|transaction|work|try)\b|\n)
      | start \s+ transaction \b
      | use \s+ (?:(?:database|schema|catalog|role|warehouse)\s+)? \S+ \s* (?:;|$)
      | set \s+ [@\w.]+ (?:\s+\w+)? \s* (?:=|(?:to|on|off)\b)
      | declare \s+ [@\w]+ \s+ \w
      | do \s+ \$ | delimiter \s+ \S | pragma \s+ \w | comment \s+ on \b | unload \s* \(
      | call \s+ [\w.]+ \s* \( | grant \s+ .+ \s+ to \b | show \s+ \w+ \s* (?:;|\Z)
      | if \s+ (?:object_id|(?:not\s+)?exists) \s* \(
    )""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)


def check_dialect(name: str) -> str:
    """sqlglot's name for a dialect that the user named."""
    word = name.strip().lower()
    word = _OTHER_NAMES.get(word, word)
    if word in _SCHEMES or word in _all_dialects():
        return word
    hint = suggest(word, [*_all_dialects(), *_OTHER_NAMES])
    hint = hint or f" The dialects are {', '.join(sorted(_all_dialects()))}."
    raise InputError(f"Unknown SQL dialect {quoted(name)}.{hint}")


def dialect_of(namespace: str) -> str | None:
    """The dialect of the platform that a namespace such as `postgres://host:5432` names."""
    scheme = re.split(r"[:+]", namespace.lower(), maxsplit=1)[0]
    scheme = _OTHER_NAMES.get(scheme, scheme)
    return scheme if scheme in _SCHEMES else None


def looks_like_sql(head: str) -> bool:
    """Whether a text opens, after any comments, as a statement does."""
    head = head[:65_536]
    preamble = _PREAMBLE.match(head)
    return bool(_OPENING.match(head, preamble.end() if preamble else 0))


@cache
def _all_dialects() -> frozenset[str]:
    from sqlglot.dialects import DIALECT_MODULE_NAMES

    return frozenset(DIALECT_MODULE_NAMES) - _NOT_SQL


def quote(name: str) -> str:
    """A name as standard SQL quotes it."""
    return '"' + name.replace('"', '""') + '"'
