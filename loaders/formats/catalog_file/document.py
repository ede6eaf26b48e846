"""The top level of a catalog file, and its JSON Schema."""

from typing import Any

from pydantic import Field
from pydantic.json_schema import GenerateJsonSchema

from ...operations.specs import DatasetSpec, JobSpec
from ...operations.values import Many, NameText, OrName, Spec


class Document(Spec):
    """Datasets and jobs for the Headwater lineage catalog."""

    namespace: NameText | None = None
    """The namespace of every dataset and job that gives none of its own."""
    datasets: Many[OrName[DatasetSpec]] = Field(default_factory=list)
    jobs: list[JobSpec] = Field(default_factory=list)


def is_extra(key: str) -> bool:
    """Top-level keys that are not ours: an editor's schema, and places to put anchors."""
    return key == "$schema" or key.startswith("x-")


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    schema = Document.model_json_schema(schema_generator=_Untitled)
    return {
        "$schema": _Untitled.schema_dialect,
        **schema,
        "title": "Headwater catalog file",
        "patternProperties": {r"^(x-|\$schema$)": {}},
    }
