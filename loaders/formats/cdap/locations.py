"""The dataset that a source or sink names in its properties, as OpenLineage would name it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ...errors import quoted
from ...records import Gap, Name
from .nodes import is_name, storable

Properties = Mapping[str, str]

MACRO = "${"

# Nothing else of a plugin's properties is ever stored, and of a URL only its host and path.
_PLACING = ("path", "dataset", "table", "tableName", "topic", "host", "database", "bucket")
_SCHEMES = {"s3a": "s3", "s3n": "s3", "postgresql": "postgres", "sqlserver": "mssql"}
_PORTS = {"postgres": "5432", "mysql": "3306", "mssql": "1433", "oracle": "1521"}
_DEFAULT_SCHEMAS = {"postgres": "public", "mssql": "dbo"}
_DATABASE_PLUGINS = {
    "postgres": "postgres",
    "mysql": "mysql",
    "mariadb": "mysql",
    "sqlserver": "mssql",
    "oracle": "oracle",
}
_URL = re.compile(r"([a-zA-Z]\w*)://([^/]*)(.*)")
_JDBC = re.compile(r"jdbc:(\w+)://(?:[^/;?]*@)?([\w.-]+(?::\d+)?)(?:/([^/;?@]*))?(?:[;?]|$)")
_JDBC_DATABASE = re.compile(r";database(?:Name)?=([^;]+)", re.IGNORECASE)
_WHOLE_TABLE = re.compile(
    r"select (?:\*|\w+(?: ?, ?\w+)*) from ([\w.${}]+)(?: where \$CONDITIONS)? ?;?", re.IGNORECASE
)


class Location(NamedTuple):
    dataset: Name
    gap: Gap | None = None


def locate(plugin: str, properties: Properties, job: Name, stage: str) -> Location:
    found = _physical(plugin.lower(), properties)
    placing = [properties.get(key, "") for key in _PLACING]
    if found is None and not any(MACRO in each for each in [*placing, _server(properties)]):
        reference = properties.get("referenceName") or properties.get("name")
        found = Name(job.namespace, reference) if reference else None
    if found and all(is_name(part) and MACRO not in part for part in found):
        return Location(found, _query_gap(found, properties, job, stage))
    shown = f" ({quoted(storable(found.name))})" if found else ""
    message = (
        f"The stage {quoted(stage)} of {quoted(job.name)} names its dataset{shown} by a macro, or "
        "not at all. Join it to the real one with `headwater alias`."
    )
    return Location(Name(job.namespace, f"{job.name}/{stage}"), Gap("unresolved_name", message))


def _query_gap(found: Name, properties: Properties, job: Name, stage: str) -> Gap | None:
    if not properties.get("importQuery") or found.namespace != job.namespace:
        return None
    message = (
        f"{quoted(found.name)} is the result of a query in the stage {quoted(stage)}, whose "
        "tables are not known. A catalog file can declare them."
    )
    return Gap("unresolved_name", message)


def _physical(plugin: str, properties: Properties) -> Name | None:
    get = properties.get
    if plugin.startswith("bigquery") and get("dataset") and get("table"):
        project = get("datasetProject") or get("project")
        parts = (None if project == "auto-detect" else project, get("dataset"), get("table"))
        return Name("bigquery", ".".join(filter(None, parts)))
    if "kafka" in plugin and (brokers := get("kafkaBrokers") or get("brokers")) and get("topic"):
        return Name(f"kafka://{brokers.split(',')[0].strip()}", properties["topic"])
    if path := get("path"):
        return _file(plugin, path)
    return _table(plugin, properties)


def _file(plugin: str, path: str) -> Name | None:
    if path.startswith(MACRO):
        return None
    if plugin.startswith("gcs") and "://" not in path:
        path = f"gs://{path.lstrip('/')}"
    if path.startswith(("/", "file:")):
        return Name("file", "/" + path.removeprefix("file:").strip("/"))
    if not (url := _URL.fullmatch(path)):
        return None
    scheme = _SCHEMES.get(url[1].lower(), url[1].lower())
    rest = url[2] + url[3]
    if not scheme.startswith(("abfs", "wasb")):  # there, a container stands before the @
        # A key in a login may hold a slash, so the host is what follows the last @.
        rest = rest.rpartition("@")[2] if ":" in url[2] or "@" in url[2] else rest
    host, _, key = rest.partition("?")[0].partition("/")
    key = key.strip("/")
    return Name(f"{scheme}://{host}", f"/{key}" if scheme == "hdfs" or not key else key)


def _server(properties: Properties) -> str:
    """A connection string without its options, where a macro stands for a password."""
    return re.split("[;?]", properties.get("connectionString", ""))[0].rpartition("@")[2]


def _table(plugin: str, properties: Properties) -> Name | None:
    query = _WHOLE_TABLE.fullmatch(" ".join(properties.get("importQuery", "").split()))
    table = properties.get("tableName") or (query[1] if query else None)
    connection = properties.get("connectionString", "")
    if url := _JDBC.match(connection):
        scheme, host = _SCHEMES.get(url[1], url[1]), url[2]
        option = _JDBC_DATABASE.search(connection)
        database = url[3] or (option[1] if option else None)
    else:
        scheme, host = _DATABASE_PLUGINS.get(plugin), properties.get("host")
        host = f"{host}:{properties['port']}" if host and properties.get("port") else host
        database = properties.get("database")
    if not (table and scheme and host):
        return None
    if ":" not in host and scheme in _PORTS:
        host = f"{host}:{_PORTS[scheme]}"
    parts = table.split(".")
    schema = properties.get("dbSchemaName") or _DEFAULT_SCHEMAS.get(scheme)
    if len(parts) == 1 and schema:
        parts.insert(0, schema)
    if database and len(parts) < (2 if scheme == "mysql" else 3):
        parts.insert(0, database)
    return Name(f"{scheme}://{host}", ".".join(parts))
