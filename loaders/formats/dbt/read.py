"""From a manifest and its companions to records and messages."""

from dataclasses import dataclass
from pathlib import Path

from ...errors import InputError, quoted
from ...messages import Message
from ...records import DEFAULT_NAMESPACE, Record
from ..openlineage import event_message
from .adapters import DIALECTS, namespace_from_adapter, namespace_from_profile
from .artifacts import Catalog, Manifest, RunResults, load
from .finding import companions
from .graph import Graph, databases, project_name
from .nodes import Nodes
from .results import Invocation
from .settings import profile_outputs


@dataclass(frozen=True)
class Project:
    name: str  # dbt's own, which is the same wherever the manifest lies
    records: list[Record]
    messages: list[Message]
    warnings: list[str]


def read_dbt(
    path: Path,
    *,
    namespace: str | None,
    dialect: str | None,
    catalog: Path | None = None,
    run_results: Path | None = None,
) -> Project:
    """`path` is a manifest. The catalog and the results are those beside it, unless given."""
    manifest, beside = load(path, Manifest), companions(path)
    catalog = catalog or beside.get("catalog")
    run_results = run_results or beside.get("run_results")
    adapter, warnings = manifest.metadata.adapter_type, []
    if not (namespace := namespace or _namespace(manifest, path)):
        warnings.append(
            f"{path} does not say which server its tables are on, so they are in the namespace "
            f"'{DEFAULT_NAMESPACE}'. To meet lineage from elsewhere, give --namespace, "
            "such as postgres://db:5432 or snowflake://ACCOUNT."
        )
    if not (dialect := dialect or DIALECTS.get(adapter)):
        warnings.append(
            f"{path}: no dialect is known for the adapter {quoted(adapter)}, "
            "so its SQL is read as generic. Give the nearest with --dialect."
        )
    graph = Graph(manifest, namespace or DEFAULT_NAMESPACE, dialect)
    nodes = Nodes(graph, load(catalog, Catalog) if catalog else None)
    records = list(dict.fromkeys(nodes.records()))
    if nodes.uncompiled:
        warnings.append(
            f"{path} has no compiled SQL for {_some([e.unique_id for e in nodes.uncompiled])}, "
            "and so no lineage between columns there. Run `dbt compile` or `dbt docs generate`, "
            "and ingest it again."
        )
    messages = _messages(run_results, graph, warnings) if run_results else []
    return Project(graph.project, records, messages, warnings)


def _namespace(manifest: Manifest, path: Path) -> str | None:
    adapter, built_in = manifest.metadata.adapter_type, databases(manifest)
    outputs = profile_outputs(path, project_name(manifest))
    stated = namespace_from_profile(adapter, outputs, built_in)
    return stated or namespace_from_adapter(adapter, next(iter(built_in), None))


def _messages(path: Path, graph: Graph, warnings: list[str]) -> list[Message]:
    invocation = Invocation(load(path, RunResults), graph)
    if invocation.unknown:
        warnings.append(
            f"{path}: the manifest does not hold {_some(invocation.unknown)}, "
            "whose results are left out. Keep each run's results with its own manifest."
        )
    try:
        return [event_message(each) for each in invocation.events()]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _some(names: list[str]) -> str:
    return names[0] + (f" and {len(names) - 1:,} more" if len(names) > 1 else "")
