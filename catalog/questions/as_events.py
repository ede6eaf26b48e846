"""Current lineage as OpenLineage's static events: one for each dataset, then one for each job."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from ...loaders.times import format_time, now
from ..store.facts.standing import LATEST
from ..store.ids import dataset_of, is_column
from ..store.view.model import ColumnInfo, DatasetInfo, Edge, JobInfo
from ..store.view.reader import View, view_at

Json = dict[str, Any]

_PAGE = 100
_SPEC = "https://openlineage.io/spec"
_FACET_VERSIONS = {
    "ColumnLineage": "1-2-0",
    "Documentation": "1-1-0",
    "Lineage": "1-0-0",
    "Ownership": "1-0-1",
    "Schema": "1-2-0",
    "Symlinks": "1-0-1",
    "Tags": "1-0-0",
}


def current_events(view: View, namespace: str | None) -> Iterator[Json]:
    """With a `namespace`, its datasets and the jobs that write them, or that only read them.

    It reads as it goes, so it is to be used up within the view's transaction.
    """
    time = format_time(now())
    outputs: dict[str, set[str]] = defaultdict(set)  # of each job
    readers: set[str] = set()
    for page, ids in _pages(view, view.tx.values("names/datasets")):
        datasets = {k: e for k, e in page.datasets(ids).items() if namespace in (None, e.name[0])}
        columns, users = page.columns_of(datasets), page.users(datasets)
        for key, edges in page.edges_into(datasets).items():
            writers = {use.job for use in users[key] if use.access == "write"}
            for job in writers | {edge.job_id for edge in edges}:
                outputs[job].add(key)
            readers.update(use.job for use in users[key])
            if not datasets[key].dropped:
                yield _event("DatasetEvent", time, dataset=_dataset(datasets[key], columns[key]))
    for page, ids in _pages(view, view.tx.values("facts/labels")):
        uses = page.uses(ids)
        for key, job in page.jobs(ids).items():
            only_reads = all(use.access != "write" for use in uses[key])
            if namespace is None or key in outputs or (key in readers and only_reads):
                reads = {use.node for use in uses[key] if use.access in ("read", "unknown")}
                yield _event("JobEvent", time, **_job(page, job, reads, sorted(outputs[key])))


def _pages(view: View, ids: Iterable[str]) -> Iterator[tuple[View, list[str]]]:
    """A view keeps all that it has read, so each page has its own."""
    ids = sorted(set(ids))
    for start in range(0, len(ids), _PAGE):
        yield view_at(view.tx, None if view.at == LATEST else view.at), ids[start : start + _PAGE]


def _dataset(info: DatasetInfo, columns: list[ColumnInfo]) -> Json:
    tags = [_tag(tag) | {"field": column.name} for column in columns for tag in column.tags]
    facets = _schema(columns) | _described("Dataset", info, tags)
    if info.aliases:
        others = [name._asdict() | {"type": "TABLE"} for name in info.aliases]
        facets |= _facet("Symlinks", identifiers=others)
    return info.name._asdict() | {"facets": facets}


def _schema(columns: list[ColumnInfo]) -> Json:
    top: list[Json] = []
    fields: dict[str, Json] = {}
    for column in (each for each in columns if each.declared):
        holder = fields.get(column.parent or "")
        name = column.name.removeprefix(f"{column.parent}.") if holder else column.name
        field = _given(name=name, type=column.type, description=column.description)
        (holder.setdefault("fields", []) if holder else top).append(field)
        fields[column.name] = field
    return _facet("Schema", fields=top) if top else {}


def _described(kind: str, info: DatasetInfo | JobInfo, column_tags: Iterable[Json] = ()) -> Json:
    facets = {}
    if info.description:
        facets |= _facet("Documentation", kind, description=info.description)
    if info.owners:
        facets |= _facet("Ownership", kind, owners=[{"name": each} for each in info.owners])
    if tags := [*map(_tag, info.tags), *column_tags]:
        facets |= _facet("Tags", kind, tags=tags)
    return facets


def _tag(tag: str) -> Json:
    key, _, value = tag.partition("=")
    return {"key": key, "value": value} if key and value else {"key": tag, "value": "true"}


def _job(view: View, job: JobInfo, reads: set[str], written: list[str]) -> Json:
    columns = view.columns_of(written)
    nodes = [*written, *(column.id for each in columns.values() for column in each)]
    edges: dict[str, list[Edge]] = {key: [] for key in written}
    for edge in (edge for each in view.edges_into(nodes).values() for edge in each):
        if edge.job_id == job.id:
            edges[dataset_of(edge.target)].append(edge)
    sources = {edge.source for each in edges.values() for edge in each}
    view.columns(filter(is_column, [*sources, *nodes]))
    inputs = view.datasets(sorted(reads | set(map(dataset_of, sources))))
    outputs = [
        info.name._asdict()
        | {"facets": _schema(columns[key]) | _lineage(view, edges[key], set(inputs))}
        for key, info in view.datasets(written).items()
    ]
    return {
        "job": job.name._asdict() | {"facets": _described("Job", job)},
        "inputs": [info.name._asdict() for info in inputs.values()],
        "outputs": outputs,
    }


def _lineage(view: View, edges: list[Edge], inputs: set[str]) -> Json:
    """Every input of a job is taken to feed every output, unless a `lineage` facet says which."""
    feeding: dict[str, dict[str, list[Json]]] = defaultdict(lambda: defaultdict(list))
    for edge in (each for each in edges if is_column(each.source)):
        if (how := _transformation(edge)) not in feeding[edge.target][edge.source]:
            feeding[edge.target][edge.source].append(how)
    fields, whole = {}, []
    for target, sources in feeding.items():
        listed = [
            view.datasets[dataset_of(source)].name._asdict()
            | {"field": view.columns[source].name, "transformations": hows}
            for source, hows in sources.items()
        ]
        if is_column(target):
            fields[view.columns[target].name] = listed
        else:
            whole = listed
    facets = {}
    if feeding:
        by_column = {name: {"inputFields": listed} for name, listed in fields.items()}
        facets |= _facet("ColumnLineage", fields=by_column, dataset=whole)
    if (own := {dataset_of(edge.source) for edge in edges}) != inputs:
        tables = [view.datasets[key].name._asdict() for key in sorted(own)]
        by_column = {name: {"inputs": _typed(listed)} for name, listed in fields.items()}
        facets |= _facet("Lineage", inputs=_typed([*tables, *whole]), fields=by_column)
    return facets


def _typed(inputs: list[Json]) -> list[Json]:
    return [each | {"type": "DATASET"} for each in inputs]


def _transformation(edge: Edge) -> Json:
    return _given(
        type="INDIRECT" if edge.indirect else "DIRECT",
        subtype=edge.subtype.upper() if edge.subtype and edge.subtype != "other" else None,
        description=edge.expression,
        masking=edge.masking,
    )


def _given(**values: object) -> Json:
    return {key: value for key, value in values.items() if value is not None}


def _event(kind: str, time: str, **content: object) -> Json:
    url = f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/{kind}"
    return {"eventTime": time, "producer": _producer(), "schemaURL": url, **content}


def _facet(name: str, of: str = "Dataset", /, **content: object) -> Json:
    """The facet under its key."""
    title = f"{name}{of}Facet"
    file = "LineageFacet" if name == "Lineage" else title
    url = f"{_SPEC}/facets/{_FACET_VERSIONS[name]}/{file}.json#/$defs/{title}"
    return {name[0].lower() + name[1:]: {"_producer": _producer(), "_schemaURL": url, **content}}


@cache
def _producer() -> str:
    from importlib.metadata import version

    return f"urn:headwater:{version('headwater')}"
