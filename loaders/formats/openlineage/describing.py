"""What facets say of a dataset or a job, apart from lineage."""

from collections.abc import Iterator
from typing import Any, Literal

import orjson

from ...naming import split_partition
from ...records import Alias, Column, Dataset, Gap, Job, Name
from . import models
from .envelope import Json

_FACET_OF = {"description": "documentation", "owners": "ownership", "tags": "tags"}
_SESSION_NAME = "default_catalog.default_database."  # Flink's, which any job may reuse


def describe_dataset(name: Name, facets: Json, coverage: Literal["complete", "adds"]) -> Dataset:
    """A schema with no types was written by hand, as in dbt, and may leave columns out."""
    gaps: list[Gap] = []
    schema = models.Schema.among(facets, gaps)
    columns = tuple(
        {each.name: each for each in _columns(schema.fields if schema else [])}.values()
    )
    tags = models.Tags.among(facets, gaps)
    models.Symlinks.among(facets, gaps)
    known = coverage if any(each.type for each in columns) else "adds" if columns else "seen"
    return Dataset(
        name,
        columns,
        "complete" if models.is_deleted(facets, "schema") else known,
        column_tags=tuple(sorted({(e.field, _tag(e)) for e in tags.tags if e.field}))
        if tags
        else (),
        **_metadata(facets, tags, gaps),
        gaps=tuple(gaps),
    )


def describe_job(name: Name, facets: Json) -> Job:
    gaps: list[Gap] = []
    said = _metadata(facets, models.Tags.among(facets, gaps), gaps)
    return Job(name, "named", **said, gaps=tuple(gaps))


def symlinks(name: Name, facets: Json) -> list[Alias]:
    found = models.Symlinks.among(facets, [])
    others = {
        split_partition(Name(each.namespace or name.namespace, each.name))[0]
        for each in (found.identifiers if found else ())
        if each.name.strip() and not each.name.startswith(_SESSION_NAME)
    }
    return [Alias(other, name) for other in sorted(others - {name})]


def _columns(fields: list[models.SchemaField], parent: str | None = None) -> Iterator[Column]:
    if all(each.ordinal_position is not None for each in fields):
        fields = sorted(fields, key=lambda each: each.ordinal_position or 0)
    for each in fields:
        if each.name:
            name = f"{parent}.{each.name}" if parent else each.name
            kind = (
                each.type if isinstance(each.type, str | None) else orjson.dumps(each.type).decode()
            )
            yield Column(name, kind or None, each.description or None, parent=parent)
            yield from _columns(each.fields, name)


def _metadata(facets: Json, tags: models.Tags | None, gaps: list[Gap]) -> dict[str, Any]:
    documentation = models.Documentation.among(facets, gaps)
    ownership = models.Ownership.among(facets, gaps)
    said = {
        "description": documentation and (documentation.description or None),
        "owners": tuple(sorted({each.name for each in ownership.owners})) if ownership else (),
        "tags": tuple(sorted({_tag(each) for each in tags.tags if not each.field})) if tags else (),
    }
    present = {"description": documentation, "owners": ownership, "tags": tags}
    withdrawn = (
        part
        for part, key in _FACET_OF.items()
        if models.is_deleted(facets, key) or (present[part] and not said[part])
    )
    return said | {"withdrawn": tuple(withdrawn)}


def _tag(tag: models.Tag) -> str:
    value = str(tag.value).lower() if isinstance(tag.value, bool) else tag.value
    return tag.key if value.lower() in ("", "true") else f"{tag.key}={value}"
