"""How each dialect folds names, resolves them and converts values."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from sqlglot import Dialect, exp

Folding = Literal["lower", "upper", "exact", "ignore"]

_POSTGRES = {"postgres", "materialize", "risingwave"}
_MYSQL = {"mysql", "doris", "starrocks", "singlestore"}
_SPARK = {"hive", "spark", "spark2", "databricks"}
_TRINO = {"presto", "trino", "athena", "dune"}
_TSQL = {"tsql", "fabric"}
_ALIASES_ANYWHERE = {"", "duckdb", "snowflake", "redshift", "clickhouse", "teradata", "exasol"}
_COERCING = {"sqlite", "snowflake", "oracle", "redshift", "teradata", "exasol"}


@dataclass(frozen=True, eq=False)
class Rules:
    name: str  # blank for no dialect
    tables: Folding
    columns: Folding
    two_levels: bool  # a table's name has a database or a schema, never both
    aliases_in_select: bool
    aliases_in_where: bool
    short_inserts: bool  # an INSERT by position may leave out the last columns
    lenient: bool  # it numbers repeated names, ignores unused CTEs and leaves USING keys in place
    recursion_unmarked: bool  # a CTE may name itself without RECURSIVE
    coerces: bool  # it converts between text, numbers and dates unasked
    integer_division: bool
    postgres: bool
    mysql: bool
    tsql: bool

    def column(self, identifier: exp.Expr) -> str:
        """The spelling that an identifier gives a column."""
        return fold(identifier, self.columns)

    def key(self, name: str) -> str:
        """Equal for two spellings of one column."""
        return name.lower() if self.columns == "ignore" else name

    def key_of(self, identifier: exp.Expr) -> str:
        return self.key(fold(identifier, self.columns))


def fold(identifier: exp.Expr, folding: Folding) -> str:
    if type(identifier) is exp.Column:
        identifier = identifier.this
    text = identifier.args.get("this")
    text = text if isinstance(text, str) else identifier.name
    if folding in ("exact", "ignore") or identifier.args.get("quoted"):
        return text
    return text.upper() if folding == "upper" else text.lower()


@lru_cache(64)
def rules_of(dialect: str | None) -> Rules:
    try:
        found = Dialect.get_or_raise(dialect)
    except ValueError:
        found = Dialect()
    name = "" if type(found) is Dialect else type(found).__name__.lower()
    foldings: dict[str, Folding] = {
        "LOWERCASE": "lower",
        "UPPERCASE": "upper",
        "CASE_SENSITIVE": "exact",
    }
    folding = foldings.get(found.normalization_strategy.name, "ignore") if name else "ignore"
    return Rules(
        name,
        tables="exact" if name == "bigquery" else folding,
        columns="ignore" if name in _MYSQL else folding,
        two_levels=name in _MYSQL | {"clickhouse", "hive", "teradata", "exasol"},
        aliases_in_select=name in _ALIASES_ANYWHERE | {"spark", "databricks"},
        aliases_in_where=name in _ALIASES_ANYWHERE | {"sqlite"},
        short_inserts=name in _POSTGRES | {"redshift"},
        lenient=name in ("duckdb", "sqlite"),
        recursion_unmarked=name in _TSQL | {"oracle", "snowflake", "sqlite"},
        coerces=name in _COERCING | _MYSQL | _SPARK | _TSQL,
        integer_division=name in _POSTGRES | _TRINO | _TSQL | {"sqlite", "redshift", "teradata"},
        postgres=name in _POSTGRES,
        mysql=name in _MYSQL,
        tsql=name in _TSQL,
    )
