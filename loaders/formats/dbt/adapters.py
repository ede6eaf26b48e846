"""What differs between dbt's adapters: the dialect, the case of names, and the namespace.

Namespaces are those that dbt's OpenLineage integration gives, so that the two meet.
"""

import re
from collections.abc import Collection, Iterable
from typing import Any

from ..tables.values import clean_text

_SAME_NAME = (
    "athena bigquery clickhouse databricks doris dremio duckdb exasol fabric hive materialize "
    "mysql oracle postgres presto redshift risingwave snowflake spark sqlite starrocks teradata "
    "trino"
)
DIALECTS = {name: name for name in _SAME_NAME.split()} | {
    "alloydb": "postgres",
    "glue": "spark",
    "greenplum": "postgres",
    "mariadb": "mysql",
    "sqlserver": "tsql",
    "synapse": "tsql",
    "timescaledb": "postgres",
    "watsonx_presto": "presto",
}

_NAMESPACES = {
    "athena": "awsathena://athena.{region_name}.amazonaws.com",
    "clickhouse": "clickhouse://{host}:{port}",
    "databricks": "databricks://{host}",
    "dremio": "dremio://{software_host}:{port}",
    "duckdb": "duckdb://{path}",
    "glue": "arn:aws:glue:{region}:{account_id}",
    "postgres": "postgres://{host}:{port}",
    "presto": "presto://{host}:{port}",
    "redshift": "redshift://{host}:{port}",
    "snowflake": "snowflake://{account}",
    "spark": "spark://{host}:{port}",
    "sqlserver": "mssql://{server}:{port}",
    "trino": "trino://{host}:{port}",
}
_USUAL_PORTS = {"postgres": 5432, "redshift": 5439, "sqlserver": 1433}
_SPARK_PORTS = {"http": 443, "odbc": 443, "thrift": 10001}


def folded(name: str, dialect: str | None) -> str:
    """A name that is written without quotes, as the database keeps it."""
    if dialect in ("snowflake", "oracle", "exasol"):
        return name.upper()
    return name.lower() if dialect in ("postgres", "redshift") else name


def unquoted(name: str) -> str:
    return name[1:-1] if re.fullmatch(r'"[^"]+"|`[^`]+`|\[[^]]+\]', name) else name


def namespace_from_profile(
    adapter: str, outputs: Iterable[dict[str, Any]], databases: Collection[str]
) -> str | None:
    """The namespace on which all the targets agree that could have made the manifest."""
    built_in = {each.casefold() for each in databases}
    found = {_namespace(adapter, each) for each in outputs if _could_be(each, adapter, built_in)}
    return found.pop() if len(found) == 1 else None


def namespace_from_adapter(adapter: str, database: str | None) -> str | None:
    if adapter == "duckdb" and database:  # DuckDB names a database after its file
        return "duckdb://:memory:" if database == "memory" else f"duckdb://{database}.duckdb"
    return "bigquery" if adapter == "bigquery" else None


def _could_be(output: dict[str, Any], adapter: str, databases: Collection[str]) -> bool:
    database = _literal(output.get("dbname") or output.get("database") or output.get("catalog"))
    if adapter == "duckdb" and not database and (path := _literal(output.get("path"))):
        database = re.split(r"[/\\:]", path.strip(":"))[-1].partition(".")[0]
    if database and databases and database.casefold() not in databases:
        return False
    return _literal(output.get("type")) in (adapter, None)


def _namespace(adapter: str, output: dict[str, Any]) -> str | None:
    pattern = _NAMESPACES.get(adapter, "")
    port = _USUAL_PORTS.get(adapter) or _SPARK_PORTS.get(_literal(output.get("method")) or "")
    usual = {"port": port, "server": output.get("host")}
    keys = re.findall(r"\{(\w+)\}", pattern)
    values = {key: _literal(output.get(key, usual.get(key))) for key in keys}
    if not pattern or not all(values.values()):
        return None
    if account := values.get("account"):
        values["account"] = _snowflake_account(account)
    return pattern.format_map(values)


def _literal(value: object) -> str | None:
    """None if it takes Jinja to tell. A login or a query, where a token may be, is cut off."""
    if not isinstance(value, str | int) or "{" in str(value):
        return None
    return clean_text(str(value)).partition("?")[0].rpartition("@")[2]


def _snowflake_account(given: str) -> str:
    """A locator is completed with its region and cloud. An organization's account has neither."""
    parts = given.split(".")
    if "-" in parts[0]:
        return parts[0]
    return ".".join([*parts, *("us-west-1", "aws")[len(parts) - 1 :]])
