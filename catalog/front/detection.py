"""Which format a file given to `ingest` is in. Its content decides, wherever it can."""

from pathlib import Path

from ...loaders.errors import InputError, quoted, suggest
from ...loaders.formats.catalog_file import looks_like_catalog_file
from ...loaders.formats.cdap import is_cdap
from ...loaders.formats.dbt import artifact_kind
from ...loaders.formats.event_files import head_of, holds_events
from ...loaders.formats.tables import is_table_file
from ...loaders.payloads import MOST_BYTES, parse
from ...loaders.sql.dialects import looks_like_sql
from ..store.transfer.parts import BEGINNING

EVENT_FORMATS = ("openlineage", "spline")
TABLE_FORMATS = ("csv", "tsv", "excel", "parquet", "jsonl")
FORMATS = ("catalog", "sql", "query-log", "dbt", *EVENT_FORMATS, "cdap", *TABLE_FORMATS)

_CATALOG_SUFFIXES = (".yaml", ".yml", ".json")
_SQL_SUFFIXES = (".sql", ".ddl", ".hql", ".psql", ".pgsql", ".tsql")
_MOST_READ = 256 * 2**20  # past the catalog file's own limit, which then gives the message


def check_format(name: str | None) -> None:
    if name is not None and name not in FORMATS:
        raise InputError(f"{quoted(name)} is not a format.{suggest(name, FORMATS, noun='formats')}")


def kind_of(format: str) -> str:
    """`events`, `table`, or the format itself."""
    if format in (*TABLE_FORMATS, "query-log"):
        return "table"
    return "events" if format in EVENT_FORMATS else format


def evident_kind(path: Path) -> str | None:
    """What a file in a folder is. None: it is none of ours."""
    suffix = path.suffix.lower()
    if suffix in _SQL_SUFFIXES:
        return "sql"
    if kind := tools_kind(path):
        return None if kind == "dbt" and dbt_kind(path) != "manifest" else kind
    if suffix in _CATALOG_SUFFIXES and looks_like_catalog_file(content_of(path)):
        return "catalog"
    return "table" if is_table_file(path) and suffix != ".txt" and not _is_export(path) else None


def likeliest_kind(path: Path) -> str:
    """What a file that was named is. The reader of that kind explains what it cannot read."""
    if path.suffix.lower() in _SQL_SUFFIXES:
        return "sql"
    if kind := tools_kind(path):
        return kind
    if _is_export(path):
        raise InputError(f"{path} is an export of a catalog. Read it with `headwater import`.")
    if path.suffix.lower() in _CATALOG_SUFFIXES:
        return "catalog"
    if is_table_file(path) and path.suffix.lower() != ".txt":
        return "table"
    if _is_sql(path):
        return "sql"
    is_catalog = not is_table_file(path) and looks_like_catalog_file(content_of(path))
    return "catalog" if is_catalog else "table"


def piped_kind(path: Path) -> str:
    return tools_kind(path) or ("sql" if _is_sql(path) else "catalog")


def dbt_kind(path: Path) -> str | None:
    return artifact_kind(head_of(path))


def _is_export(path: Path) -> bool:
    return head_of(path).startswith(BEGINNING)


def _is_sql(path: Path) -> bool:
    with path.open("rb") as file:
        return looks_like_sql(file.read(2**16).decode("utf-8-sig", "replace"))


def tools_kind(path: Path) -> str | None:
    """Whether it is JSON that another tool wrote."""
    head = head_of(path)
    if head and artifact_kind(head):
        return "dbt"
    if holds_events(head):
        return "events"
    if not head or is_table_file(path) or path.stat().st_size > MOST_BYTES:
        return None
    try:
        return "cdap" if is_cdap(parse(content_of(path))) else None
    except InputError:
        return None


def content_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_MOST_READ)
