"""Spline's URIs as OpenLineage names them, so that both of Spark's agents, SQL and dbt meet."""

import re

from ...naming import split_partition
from ...records import DEFAULT_NAMESPACE, Alias, Name
from .checks import Json, loose, loose_text
from .graph import Operator
from .jdbc import jdbc_name

_URI = re.compile(r"([A-Za-z][\w+.-]+):(?://([^/]*))?(.*)", re.DOTALL)
_TABLE = re.compile(r"(?:spark_catalog\.)?((?:\w+\.){1,2}\w+)")
_ROOTED = frozenset({"file", "hdfs", "dbfs", "viewfs", "webhdfs", "maprfs"})
_CONTAINERS = frozenset({"abfs", "abfss", "wasb", "wasbs"})  # named before the @, as a user is
_BUCKETS = frozenset({"s3", "s3a", "s3n", "gs", "gcs", "adl", "oss", *_CONTAINERS})


def datasets_of(operator: Operator) -> dict[Name, tuple[str, ...]]:
    """What a read or a write names, each with the partitions of it that are named."""
    found: dict[Name, set[str]] = {}
    for uri in operator.uris:
        name = _dataset_name(uri.strip(), operator.params)
        if name is None and operator.type == "write":
            name = Name(DEFAULT_NAMESPACE, uri)
        if name is not None:
            name, partition = split_partition(name)
            found.setdefault(name, set()).update([partition] if partition else [])
    return {name: tuple(sorted(found[name])) for name in sorted(found)}


def table_alias(operator: Operator, dataset: Name) -> Alias | None:
    """The catalog's name for a folder, in the namespace of the warehouse that holds it.

    The plan does not name the warehouse, but Spark keeps a table in `WAREHOUSE/DB.db/TABLE`, and
    one of the default database in `WAREHOUSE/TABLE`.
    """
    given = loose(operator.params, "table", "identifier")
    if isinstance(given, dict):
        given = f"{loose_text(given, 'database')}.{loose_text(given, 'table')}"
    table = _TABLE.fullmatch(given.replace("`", "")) if isinstance(given, str) else None
    if not table or dataset.namespace.partition(":")[0] not in _ROOTED | _BUCKETS:
        return None
    folders = dataset.name.strip("/").split("/")[:-1]
    if folders and folders[-1].lower() == f"{table[1].split('.')[-2]}.db".lower():
        folders.pop()
    if ":" in dataset.namespace:
        return Alias(Name("/".join([dataset.namespace, *folders]), table[1]), dataset)
    return Alias(Name(f"{dataset.namespace}:/{'/'.join(folders)}", table[1]), dataset)


def _dataset_name(uri: str, params: Json) -> Name | None:
    found = _URI.fullmatch(uri)
    if not found:
        return Name("file", _path(uri)) if uri[0] == "/" else Name(DEFAULT_NAMESPACE, uri)
    scheme, host, rest = found[1].lower(), found[2] or "", found[3]
    if scheme == "jdbc":
        return jdbc_name(uri)
    if scheme == "memory":  # the rest names the JVM, which is new in every run
        return Name(scheme, "driver")
    if scheme == "bigquery" and host:
        return Name(scheme, ".".join(filter(None, host.rsplit(":", 1))) or host)
    if scheme == "kafka" and not host:
        host = _server(params, "kafka.bootstrap.servers", 9092)
    elif scheme == "cassandra" and not host:
        port = loose_text(params, "spark.cassandra.connection.port") or 9042
        host, rest = (
            _server(params, "spark.cassandra.connection.host", port),
            rest.replace(":", "."),
        )
    elif scheme.startswith("mongodb"):  # the connection's URL may have a database and options
        scheme, host, rest = "mongodb", host.rpartition("@")[2].split(",")[0], rest.split("/")[-1]
    elif scheme not in _CONTAINERS:
        host = host.rpartition("@")[2]
    name = _path(rest) if scheme in _ROOTED else _path(rest).lstrip("/") or "/"
    return Name(f"{scheme}://{host}" if host else scheme, name)


def _path(path: str) -> str:
    """Some of the agent's plugins escape spaces, and others do not."""
    return "/" + path.replace("%20", " ").strip("/")


def _server(params: Json, key: str, port: int | str) -> str:
    host = loose_text(params, key).split(",")[0].strip().rpartition("//")[2]
    return f"{host}:{port}" if host and ":" not in host else host
