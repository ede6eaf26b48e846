"""The ways in which tools spell one dataset's name. docs/concepts.md lists the rules."""

import re
from functools import lru_cache

from .records import Name

_SCHEMES = {
    "s3a": "s3",
    "s3n": "s3",
    "gcs": "gs",
    "abfs": "abfss",
    "wasb": "wasbs",
    "postgresql": "postgres",
    "sqlserver": "mssql",
}
_PORTS = {
    "postgres": 5432,
    "mysql": 3306,
    "mssql": 1433,
    "oracle": 1521,
    "redshift": 5439,
    "hdfs": 8020,
    "hive": 9083,
    "kafka": 9092,
}
_FILE_STORES = frozenset({"s3", "gs", "abfss", "wasbs", "adl", "oss", "hdfs", "dbfs", "file"})
_CASE_BLIND = frozenset(
    "awsathena databricks db2 duckdb glue hive mssql oracle presto redshift snowflake spark "  # noqa: SIM905
    "sqlite teradata trino unitycatalog".split()
)

# A cluster's name and its region.
REDSHIFT_HOST = re.compile(r"([^.]+)\.[^.]+\.([^.]+)\.redshift\.amazonaws\.com")

_NAMESPACE = re.compile(r"([A-Za-z][\w+.-]*)(?::(?://([^/]*))?(/.*)?)?", re.DOTALL)
_GLUE = re.compile(r"(?:arn:)?aws:glue:(.*)", re.DOTALL)
_GLUE_RUN = re.compile(r"[-_.]?jr_[0-9a-f]{32,64}(?:_attempt_\d+)?")
_PARTITION = re.compile(r"[A-Za-z_][\w.-]*=.*", re.DOTALL)
_NAMELESS_FILE = re.compile(r"(?:data|part|file)?(?:[-_]?(?:\d|[0-9a-f]{8})[-_0-9a-f]*)?(?:\.\w+)*")
_STAMP = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:\d{4}[-_/]\d\d|\d{6})[\d:T_/-]*"
)
_PART_FILE = re.compile(r"part-(?:[rm]-)?\d{4,}[\w.-]*|\*[\w.*]*")


@lru_cache(4096)
def canonical(name: Name) -> Name:
    """The same for all spellings of one dataset. It is for comparing, never for showing."""
    if glue := _GLUE.fullmatch(name.namespace):
        table = name.name if "/" in name.name else "table/" + name.name.replace(".", "/", 1)
        return Name(f"arn:aws:glue:{glue[1]}", table.lower())
    scheme, host, path = _parts(name.namespace)
    if not scheme:
        return name
    if scheme in _PORTS and host and not re.search(r":\d+$", host):
        host = f"{host}:{_PORTS[scheme]}"
    if scheme in _FILE_STORES:
        host = "" if (scheme, host) == ("file", "localhost") else host
        whole = "/".join(filter(None, f"{path}/{name.name}".split("/")))
        rooted = scheme in ("hdfs", "dbfs", "file") and (path or name.name).startswith("/")
        return Name(f"{scheme}://{host}" if host else scheme, f"/{whole}" if rooted else whole)
    namespace = f"{scheme}://{host}{path.rstrip('/')}"
    folds = scheme in _CASE_BLIND and '"' not in name.name
    return Name(namespace, name.name.lower() if folds else name.name)


@lru_cache(4096)
def split_partition(name: Name) -> tuple[Name, str | None]:
    """A table's folder, and the `day=...` partition of it that a path names, if it names one.

    A part file or a final `*` stands for its folder.
    """
    if _parts(name.namespace)[0] not in _FILE_STORES:
        return name, None
    steps, file = name.name.rstrip("/").split("/"), []
    size = len(steps)
    in_partition = (
        size > 1 and _PARTITION.fullmatch(steps[-2]) and not _PARTITION.fullmatch(steps[-1])
    )
    if _PART_FILE.fullmatch(steps[-1]) or (in_partition and _NAMELESS_FILE.fullmatch(steps[-1])):
        steps.pop()
    elif in_partition and "." in steps[-1]:  # a landing folder may hold several kinds of file
        file = [steps.pop()]
    first = len(steps)
    while first and _PARTITION.fullmatch(steps[first - 1]):
        first -= 1
    if first == size or not any(steps[:first]):
        return name, None
    return Name(name.namespace, "/".join(steps[:first] + file)), "/".join(steps[first:]) or None


def undated(name: str) -> str:
    """The same for all the names of a series, such as those of a job's daily files."""
    return _STAMP.sub("#", name)


def ignores_case(name: Name) -> bool:
    """Whether its platform takes two names of a table, or of a column, in any case as one."""
    return bool(_GLUE.fullmatch(name.namespace)) or _parts(name.namespace)[0] in _CASE_BLIND


def job_name(given: str) -> str:
    """A job's name without the run id that AWS Glue puts in it."""
    name = _GLUE_RUN.sub("", given)
    if name != given:
        name = re.sub(r"^nativespark[-_]", "", name)
    return name or given


def _parts(namespace: str) -> tuple[str, str, str]:
    """The scheme, host and path of a namespace. A plain word has none of them."""
    found = _NAMESPACE.fullmatch(namespace)
    if not found or (":" not in namespace and namespace not in ("file", "dbfs")):
        return "", "", ""
    scheme, host = found[1].lower(), found[2] or ""
    scheme = _SCHEMES.get(scheme, scheme)
    if scheme in ("duckdb", "sqlite"):  # the host is a file's name
        return scheme, host, found[3] or ""
    if scheme not in ("abfss", "wasbs"):  # there, a container stands before the @
        host = host.rpartition("@")[2]
    return scheme, host.lower(), found[3] or ""
