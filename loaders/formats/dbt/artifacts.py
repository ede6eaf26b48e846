"""The parts of dbt's artifacts that are read, in one shape for all their versions."""

from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from pydantic import AliasChoices, Field, ValidationError

from ...errors import InputError
from ...payloads import JsonError, parse
from ..lenient import Lenient
from .finding import kind_of


def _either(*keys: str) -> Any:
    return Field("", validation_alias=AliasChoices(*keys))


class Metadata(Lenient):
    adapter_type: str = ""
    project_name: str = ""
    project_id: str = ""
    invocation_id: str = ""
    generated_at: datetime | None = None


class Config(Lenient):
    enabled: bool = True
    materialized: str = ""
    group: str = ""
    tags: list[str] | str = ""
    meta: dict[str, Any] = Field(default_factory=dict)
    where: str = ""
    column_types: dict[str, str] = Field(default_factory=dict)
    quote_columns: bool = False
    unique_key: list[str] | str = ""
    strategy: str = ""
    updated_at: str = ""
    check_cols: list[str] | str = ""
    hard_deletes: str = ""
    snapshot_meta_column_names: dict[str, str | None] = Field(default_factory=dict)


class Constraint(Lenient):
    type: str = ""
    columns: list[str] = Field(default_factory=list)


class Described(Lenient):
    """A node or a column."""

    name: str
    description: str = ""
    tags: list[str] | str = ""
    meta: dict[str, Any] = Field(default_factory=dict)
    config: Config = Field(default_factory=Config)
    constraints: list[Constraint] = Field(default_factory=list)


class DocumentedColumn(Described):
    data_type: str = ""
    quote: bool = False


class Owner(Lenient):
    name: str = ""
    email: list[str] | str = ""


class Dependencies(Lenient):
    nodes: list[str] = Field(default_factory=list)


class GenericTest(Lenient):
    name: str = ""
    kwargs: dict[str, Any] = Field(default_factory=dict)


class Node(Described):
    unique_id: str
    resource_type: str
    package_name: str = ""
    original_file_path: str = ""
    compiled_path: str = ""
    database: str = ""
    schema_name: str = _either("schema")
    table: str = _either("identifier", "alias")
    relation_name: str = ""
    language: str = "sql"
    raw: str = _either("raw_code", "raw_sql")
    code: str = _either("compiled_code", "compiled_sql")
    columns: dict[str, DocumentedColumn] = Field(default_factory=dict)
    depends_on: Dependencies = Field(default_factory=Dependencies)
    group: str = ""
    owner: Owner | None = None
    source_meta: dict[str, Any] = Field(default_factory=dict)
    url: str = ""
    test_metadata: GenericTest | None = None
    column_name: str = ""
    attached_node: str = ""


class Group(Lenient):
    name: str
    owner: Owner | None = None


class Manifest(Lenient):
    metadata: Metadata = Field(default_factory=Metadata)
    nodes: dict[str, Node]
    sources: dict[str, Node] = Field(default_factory=dict)
    exposures: dict[str, Node] = Field(default_factory=dict)
    groups: dict[str, Group] = Field(default_factory=dict)
    parent_map: dict[str, list[str]] = Field(default_factory=dict)


class BuiltColumn(Lenient):
    name: str
    type: str = ""
    index: int = 0
    comment: str = ""


class Relation(Lenient):
    name: str = ""
    comment: str = ""


class BuiltTable(Lenient):
    metadata: Relation = Field(default_factory=Relation)
    columns: dict[str, BuiltColumn] = Field(default_factory=dict)


class Catalog(Lenient):
    nodes: dict[str, BuiltTable]
    sources: dict[str, BuiltTable] = Field(default_factory=dict)


class Timing(Lenient):
    started_at: datetime | None = None
    completed_at: datetime | None = None


class Result(Lenient):
    unique_id: str
    status: str
    message: str = ""
    timing: list[Timing] = Field(default_factory=list)
    adapter_response: dict[str, Any] = Field(default_factory=dict)


class Invocation(Lenient):
    invocation_id: str = ""
    generated_at: datetime


class Arguments(Lenient):
    command: str = _either("which", "rpc_method")


class RunResults(Lenient):
    metadata: Invocation
    results: list[Result]
    args: Arguments = Field(default_factory=Arguments)


Artifact = TypeVar("Artifact", Manifest, Catalog, RunResults)

_KIND_AND_COMMAND: dict[type, tuple[str, str]] = {
    Manifest: ("manifest", "dbt compile"),
    Catalog: ("catalog", "dbt docs generate"),
    RunResults: ("run_results", "dbt build"),
}


def load(path: Path, shape: type[Artifact]) -> Artifact:
    kind, command = _KIND_AND_COMMAND[shape]
    cure = f"`{command}` writes a new {kind}.json."
    if kind_of(path) not in (kind, None):
        raise InputError(f"{path} is another of dbt's artifacts, and not its {kind}.json. {cure}")
    try:
        return shape.model_validate(parse(path.read_bytes()))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. {cure}") from None
    except JsonError as error:
        raise InputError(f"{path} line {error.line}: {error} {cure}") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = " > ".join(map(str, first["loc"])) or "its top level"
        problem = "is missing" if first["type"] == "missing" else "is not as dbt writes it"
        raise InputError(f"{path}: {place} {problem}. {cure}") from None
