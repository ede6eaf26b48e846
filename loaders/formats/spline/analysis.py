"""All that a plan says, worked out once for all of its runs."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from ...messages import Message
from ...naming import job_name
from ...records import (
    Alias,
    Column,
    ColumnEdge,
    ColumnName,
    Dataset,
    Gap,
    Name,
    Plan,
    Version,
    WriteMode,
)
from .checks import Json, loose
from .datatypes import columns_of
from .functions import SUBQUERIES
from .graph import Graph, Node, Operator, nodes_in, upstream_first
from .lineage import Lineage
from .linking import link
from .names import datasets_of, table_alias
from .operations import plan_of
from .parsing import api_version, parse

_IN_PLACE = ("MergeInto", "UpdateCommand", "DeleteCommand")

_Named = dict[Operator, dict[Name, tuple[str, ...]]]


@dataclass(frozen=True)
class Analysis:
    version: tuple[int, int]
    job: str
    plan: Plan
    plan_id: str
    reads: tuple[Version, ...]
    sole_scan: bool  # the event's read metrics, a sum over all scans, are those of its one input
    output: Version
    mode: WriteMode | None
    descriptions: tuple[Dataset | Alias, ...]
    edges: tuple[ColumnEdge, ...] | None
    generated: tuple[str, ...]
    unexplained: tuple[str, ...]
    gaps: tuple[Gap, ...]
    uses: tuple[ColumnName, ...]
    facets: Json


@lru_cache(64)
def analysis_of(message: Message) -> Analysis:
    """Raises InputError for a plan that does not hold together."""
    body = message.body
    graph = parse(body)
    link(graph)
    roots = (n for each in graph.operators for n in (*each.output, *nodes_in(each.params)))
    nodes = upstream_first(roots, lambda node: node.children)
    named = {each: found for each in graph.operators if (found := datasets_of(each))}
    names = {operator: list(found) for operator, found in named.items()}
    lineage = Lineage(graph, nodes, {k: v for k, v in names.items() if k.type == "read"})
    plan = plan_of(graph, nodes, names)
    [(output, partitions)] = named[graph.write].items()
    in_place = any(each.name.startswith(_IN_PLACE) for each in (graph.write, *graph.write.children))
    mode = "append" if graph.append else "overwrite"
    is_partial = in_place or _replaces_a_part(graph.write)
    version = Version(
        output, mode=None if is_partial and not graph.append else mode, partitions=partitions
    )
    if is_partial or partitions:  # the rows that it leaves alone still come from earlier writes
        mode = "append"
    reads = _reads(named)
    return Analysis(
        version=api_version(body),
        job=job_name(graph.name),
        plan=plan,
        plan_id=plan.id,
        reads=reads,
        sole_scan=len(reads) == 1 and _scans_once(graph, nodes),
        output=version,
        mode=mode,
        descriptions=(*_datasets(graph, named, mode), *_aliases(named)),
        edges=lineage.edges,
        generated=tuple(lineage.generated),
        unexplained=tuple(lineage.unexplained),
        gaps=tuple(lineage.gaps),
        uses=lineage.uses,
        facets={key: body.get(key) for key in ("labels", "systemInfo", "agentInfo")},
    )


def _replaces_a_part(write: Operator) -> bool:
    given = loose(write.params, "writeOptions")
    options = {**write.params, **(given if isinstance(given, dict) else {})}
    options = {key.lower(): value for key, value in options.items()}
    deleted = options.get("deleteexpr", True)
    return (
        write.name == "OverwritePartitionsDynamic"
        or str(options.get("partitionoverwritemode")).lower() == "dynamic"
        or bool(options.get("replacewhere"))
        or str(deleted.value if isinstance(deleted, Node) else deleted).lower() != "true"
    )


def _reads(named: _Named) -> tuple[Version, ...]:
    parts: dict[Name, list[tuple[str, ...]]] = {}
    for read in (each for each in named if each.type == "read"):
        for name, partitions in named[read].items():
            parts.setdefault(name, []).append(partitions)
    return tuple(
        Version(name, partitions=tuple(sorted(set().union(*each))) if all(each) else ())
        for name, each in sorted(parts.items())
    )


def _scans_once(graph: Graph, nodes: list[Node]) -> bool:
    leaves = [each for each in graph.operators if not each.children]
    takers = Counter(child for each in graph.operators for child in each.children)
    return (
        len(leaves) == 1
        and bool(leaves[0].output)  # under an RDD, what is counted is the RDD's rows
        and max(takers.values(), default=1) == 1
        and not any(node.spark_class in SUBQUERIES for node in nodes)
    )


def _datasets(graph: Graph, named: _Named, mode: WriteMode | None) -> list[Dataset]:
    [output] = named[graph.write]
    written = columns_of(graph.write.output)
    read: dict[Name, dict[str, Column]] = {}
    for operator in (each for each in named if each.type == "read"):
        columns = {column.name: column for column in columns_of(operator.output)}
        for name in named[operator]:
            read[name] = read[name] | columns if name in read else columns
    complete = mode == "overwrite" and bool(written)
    # A job that rewrites its input has read the schema that it replaces.
    before = {} if complete else read.get(output, {})
    written = tuple((before | {column.name: column for column in written}).values())
    inputs = (name for name in sorted(read) if name != output)
    return [
        *(Dataset(name, tuple(read[name].values()), "adds") for name in inputs),
        Dataset(output, written, "complete" if complete else "adds"),
    ]


def _aliases(named: _Named) -> list[Alias]:
    found = (table_alias(each, *names) for each, names in named.items() if len(names) == 1)
    return list(dict.fromkeys(filter(None, found)))
