"""The dataset that `<jdbc url>:<table>` names."""

import re
from typing import NamedTuple

from ...naming import REDSHIFT_HOST
from ...records import Name


class _Platform(NamedTuple):
    scheme: str
    port: int | None = None
    schema: str | None = None  # the usual default; None where names have only two parts


_PLATFORMS = {
    "postgresql": _Platform("postgres", 5432, "public"),
    "redshift": _Platform("redshift", 5439, "public"),
    "mysql": _Platform("mysql", 3306),
    "mariadb": _Platform("mysql", 3306),
    "sqlserver": _Platform("sqlserver", 1433, "dbo"),
    "jtds": _Platform("sqlserver", 1433, "dbo"),
    "oracle": _Platform("oracle", 1521, ""),
    "snowflake": _Platform("snowflake", None, "PUBLIC"),
    "db2": _Platform("db2", 50000, ""),
    "teradata": _Platform("teradata", 1025),
    "trino": _Platform("trino", None, ""),
    "presto": _Platform("presto", None, ""),
    "hive2": _Platform("hive", 10000),
}
_QUERY = re.compile(r":[\s(]*(?:select|with|values)[\s(*]", re.IGNORECASE)
_OF_A_URL = re.compile(r'[^"`[]*[/=]')
_PART = re.compile(r'"([^"]+)"|`([^`]+)`|\[([^\][]+)\]|([^.]+)')
_SETTING = re.compile(r"[?&;,/(](\w+)\s*=\s*([^&;,()]*)")
_SERVER = re.compile(r"(?:[^/?;@]*@)?([^/?;]*)(?:/([^?;]*))?")


def with_closed_settings(uri: str) -> str:
    """Ends a URL's last setting, so that masking a password there leaves the table alone."""
    url, table = _split(uri)
    if "=" not in url or "=" in table.partition(" ")[0] or url.endswith(("&", ";", ")")):
        return uri
    return f"{url}{'&' if '?' in url else ';'}:{table}"


def jdbc_name(uri: str) -> Name | None:
    """None for a query, which names no one table, and for a URL with no table after it."""
    url, table = _split(uri)
    if _QUERY.search(uri) or ":" not in url or not table.strip(". ") or _OF_A_URL.match(table):
        return None
    driver, _, address = url[len("jdbc:") :].partition(":")
    platform = _PLATFORMS.get(driver := driver.lower(), _Platform(driver))
    parts = _parts(table.strip(), platform)
    settings = {key.lower(): value for key, value in _SETTING.findall(address)}
    if driver == "oracle":
        host, database = _oracle_server(address, settings)
    elif "//" in address and (server := _SERVER.match(address.partition("//")[2])):
        host, database = server[1].split(",")[0], "" if "=" in (server[2] or "") else server[2]
    else:  # a database in a file or in memory
        return Name(f"{driver}:{re.split('[?;]', address)[0]}", ".".join(parts))
    database, _, schema = (database or "").partition("/")
    database = database or _first(settings, "databasename", "database", "db")
    schema = schema or _first(settings, "currentschema", "schema")
    if not schema and driver in ("oracle", "db2"):
        schema = settings.get("user", "")
    defaults = [database] if platform.schema is None else [database, schema or platform.schema]
    if driver == "snowflake":
        defaults = [each.upper() for each in defaults]
    missing = defaults[: max(len(defaults) + 1 - len(parts), 0)]
    name = ".".join(filter(None, [*missing, *parts]))
    return Name(f"{platform.scheme}://{_authority(host, platform, settings)}", name)


def _split(uri: str) -> tuple[str, str]:
    query = _QUERY.search(uri)
    colon = query.start() if query else uri.rindex(":")
    return uri[:colon], uri[colon + 1 :]


def _parts(table: str, platform: _Platform) -> list[str]:
    fold = {"postgres": str.lower, "snowflake": str.upper}.get(platform.scheme, str)
    return ["".join(quoted) or fold(plain) for *quoted, plain in _PART.findall(table)]


def _oracle_server(address: str, settings: dict[str, str]) -> tuple[str, str]:
    """From `@host:port:sid`, `@//host:port/service` or a descriptor in parentheses."""
    if "host" in settings:
        return settings["host"], _first(settings, "service_name", "sid")
    server = address.rpartition("@")[2].rpartition("//")[2].partition("?")[0]
    if "/" not in server and server.count(":") == 2:
        server = "/".join(server.rsplit(":", 1))
    host, _, service = server.partition("/")
    return host, service


def _authority(host: str, platform: _Platform, settings: dict[str, str]) -> str:
    host = host.lower() or _first(settings, "servername") or "localhost"
    if platform.scheme == "snowflake":
        return host.partition(".snowflakecomputing.")[0]
    if cluster := REDSHIFT_HOST.match(host):
        host = f"{cluster[1]}.{cluster[2]}{host[cluster.end() :]}"
    port = _first(settings, "port", "portnumber", "dbs_port") or platform.port
    return host if not port or re.search(r":\d+$", host) else f"{host}:{port}"


def _first(settings: dict[str, str], *keys: str) -> str:
    return next((settings[key] for key in keys if settings.get(key)), "")
