"""The standard facets that Headwater reads, with only the keys that it reads."""

# ruff: noqa: RUF012  (pydantic copies a mutable default)

from typing import Any, ClassVar, Self

from pydantic import ValidationError

from ...records import Gap
from ..lenient import Lenient
from .envelope import Json


class Facet(Lenient):
    key: ClassVar[str]

    @classmethod
    def among(cls, facets: Json, gaps: list[Gap]) -> Self | None:
        """None if it is absent, deleted or malformed. The last adds to `gaps`."""
        if cls.key not in facets or is_deleted(facets, cls.key):
            return None
        try:
            return cls.model_validate(facets[cls.key])
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            place = ".".join(map(str, (cls.key, *first["loc"])))[:200]
            problem = "is missing" if first["type"] == "missing" else "has the wrong form"
            message = f"A reported `{cls.key}` facet was not read, because `{place}` {problem}."
            gaps.append(Gap("unreadable_facet", message))
            return None


def is_deleted(facets: Json, key: str) -> bool:
    facet = facets.get(key)
    return isinstance(facet, dict) and facet.get("_deleted") is True


class Named(Lenient):
    namespace: str = ""
    name: str


class SchemaField(Lenient):
    name: str
    type: Any = None
    description: str | None = None
    ordinal_position: int | None = None
    fields: list["SchemaField"] = []


class Schema(Facet):
    key = "schema"
    fields: list[SchemaField] = []


class Documentation(Facet):
    key = "documentation"
    description: str | None = None


class Ownership(Facet):
    key = "ownership"
    owners: list[Named] = []


class Tag(Lenient):
    key: str
    value: str | bool = ""
    field: str | None = None


class Tags(Facet):
    key = "tags"
    tags: list[Tag] = []


class Symlinks(Facet):
    key = "symlinks"
    identifiers: list[Named] = []


class Lifecycle(Facet):
    key = "lifecycleStateChange"
    lifecycleStateChange: str
    previousIdentifier: Named | None = None


class Transformation(Lenient):
    type: str = "DIRECT"
    subtype: str = ""
    description: str = ""
    masking: bool = False


class Input(Lenient):
    type: str = "DATASET"
    namespace: str = ""
    name: str = ""
    field: str | None = None
    transformations: list[Transformation] = []


class InputField(Input):
    name: str  # pyright: ignore[reportGeneralTypeIssues]


class OutputField(Lenient):
    inputFields: list[InputField] = []
    transformationType: str = ""
    transformationDescription: str = ""


class ColumnLineage(Facet):
    key = "columnLineage"
    fields: dict[str, OutputField] = {}
    dataset: list[InputField] = []


class FieldInputs(Lenient):
    inputs: list[Input] = []


class DatasetLineage(Facet):
    key = "lineage"
    inputs: list[Input] | None = None
    fields: dict[str, FieldInputs] = {}


class Entry(DatasetLineage):
    type: str = "DATASET"
    namespace: str = ""
    name: str = ""


class JobLineage(Facet):
    key = "lineage"
    entries: list[Entry] = []


class JobType(Facet):
    key = "jobType"
    processingType: str = ""
    integration: str = ""


class ExtractionError(Facet):
    key = "extractionError"
    failedTasks: int = 0
    errors: list[Any] = []
