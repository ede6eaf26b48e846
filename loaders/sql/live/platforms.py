"""How each kind of database is reached, and how OpenLineage names what it holds."""

from typing import NamedTuple


class Platform(NamedTuple):
    scheme: str  # of its namespace
    dialect: str | None = None  # sqlglot's name for it
    port: int | None = None
    parts: int = 3  # of a table's name: database.schema.table, schema.table, or the table alone
    system: tuple[str, ...] = ()  # schemas, besides information_schema
    package: str | None = None  # what to install for it

    def is_system(self, schema: str) -> bool:
        return schema.lower() in ("information_schema", *self.system)


_MYSQL = Platform("mysql", "mysql", 3306, 2, ("mysql", "performance_schema", "sys"), "mysqlclient")
_MSSQL_SCHEMAS = (
    *("sys", "guest", "db_owner", "db_accessadmin", "db_securityadmin", "db_ddladmin"),
    *("db_backupoperator", "db_datareader", "db_datawriter", "db_denydatareader"),
    "db_denydatawriter",
)
_ORACLE_SCHEMAS = (
    *("sys", "system", "xdb", "outln", "dbsnmp", "appqossys", "audsys", "ctxsys", "dvsys"),
    *("gsmadmin_internal", "lbacsys", "mdsys", "ojvmsys", "olapsys", "ordsys", "wmsys"),
)

# By SQLAlchemy's name for each.
_PLATFORMS = {
    "postgresql": Platform("postgres", "postgres", 5432, package="'headwater[postgres]'"),
    "duckdb": Platform("duckdb", "duckdb"),
    "sqlite": Platform("sqlite", "sqlite", parts=1),
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "mssql": Platform("mssql", "tsql", 1433, system=_MSSQL_SCHEMAS, package="pyodbc"),
    "oracle": Platform("oracle", "oracle", 1521, system=_ORACLE_SCHEMAS, package="oracledb"),
    "snowflake": Platform("snowflake", "snowflake", package="snowflake-sqlalchemy"),
    "redshift": Platform("redshift", "redshift", 5439, package="sqlalchemy-redshift"),
    "bigquery": Platform("bigquery", "bigquery", package="sqlalchemy-bigquery"),
    "trino": Platform("trino", "trino", 8080, package="'trino[sqlalchemy]'"),
    "hive": Platform("hive", "hive", 10000, 2, ("sys",), "'pyhive[hive]'"),
    "clickhouse": Platform("clickhouse", "clickhouse", 8123, 2, ("system",)),
}
SPELLINGS = {"postgres": "postgresql", "sqlserver": "mssql", "sqlite3": "sqlite"}
SCHEMES = (*_PLATFORMS, *SPELLINGS)


def platform_of(backend: str) -> Platform:
    return _PLATFORMS.get(backend, Platform(backend))
