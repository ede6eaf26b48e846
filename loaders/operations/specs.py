"""Datasets, jobs and operations as people state them. The docstrings go into the JSON Schema."""

from typing import Annotated, Literal

from pydantic import Discriminator, Field, Tag

from ..records import Influence, WriteMode
from .values import AnyCase, Many, Moment, NameText, OrDataset, OrName, Spec, Text, lower_case

AccessType = Literal["read", "write", "unknown"]


class ColumnSpec(Spec):
    """A column of a dataset."""

    name: NameText
    type: Text | None = None
    description: Text | None = None
    tags: Many[NameText] = Field(default_factory=list)
    fields: Many[OrName["ColumnSpec"]] = Field(default_factory=list)
    """The columns nested in this one."""


class DatasetSpec(Spec):
    """A table, file or stream."""

    name: NameText
    namespace: NameText | None = None
    description: Text | None = None
    owners: Many[NameText] = Field(default_factory=list)
    tags: Many[NameText] = Field(default_factory=list)
    columns: Many[OrName[ColumnSpec]] = Field(default_factory=list)
    """The whole schema, if given."""


class FieldSpec(Spec):
    """A field by its name, which may be qualified (orders.id) or a wildcard (*, orders.*)."""

    name: NameText
    type: Text | None = None


class StepSpec(Spec):
    name: NameText | None = None
    """Unique within the job, or within its stage."""
    description: Text | None = None
    expression: Text | None = None
    at: Moment | None = None
    """When it ran, in ISO 8601; UTC unless it says otherwise."""


class ReadSpec(StepSpec):
    """Brings fields of a dataset into the job."""

    type: AnyCase[Literal["read"]]
    dataset: NameText
    namespace: NameText | None = None
    fields: Many[OrName[FieldSpec]] | None = None
    """Every column, if absent."""
    alias: NameText | None = Field(None, alias="as")
    """A name that qualifies this read's fields."""


class TransformSpec(StepSpec):
    """Derives each output from all inputs. No inputs: generates. No outputs: drops."""

    type: AnyCase[Literal["transform"]]
    inputs: Many[OrName[FieldSpec]] = Field(default_factory=list)
    outputs: Many[OrName[FieldSpec]] = Field(default_factory=list)
    indirect: AnyCase[Influence] | None = None
    """The inputs influence the outputs or, with no outputs, each dataset written from them."""
    aggregate: bool = False
    """The outputs sum up many rows."""


class WriteSpec(StepSpec):
    """Writes fields to the dataset's columns of the same names."""

    type: AnyCase[Literal["write"]]
    dataset: NameText
    namespace: NameText | None = None
    fields: Many[OrName[FieldSpec]] | None = None
    """Every field, if absent."""
    mode: AnyCase[WriteMode] | None = None


def _operation_type(given: object) -> str | None:
    kind = lower_case(given.get("type")) if isinstance(given, dict) else None
    return kind if isinstance(kind, str) else None


OperationSpec = Annotated[
    Annotated[ReadSpec, Tag("read")]
    | Annotated[TransformSpec, Tag("transform")]
    | Annotated[WriteSpec, Tag("write")],
    Discriminator(_operation_type),
]


class StageSpec(Spec):
    """A named run of operations."""

    name: NameText
    operations: list[OperationSpec] = Field(default_factory=list)


class InputSpec(Spec):
    """A dataset that the job reads, with no word on its fields."""

    name: NameText
    namespace: NameText | None = None


class OutputSpec(InputSpec):
    """A dataset that the job writes, with no word on its fields."""

    mode: AnyCase[WriteMode] | None = None


class AccessSpec(Spec):
    """A dataset that the job touches, perhaps in a way that nobody knows."""

    dataset: NameText
    namespace: NameText | None = None
    type: AnyCase[AccessType] = "unknown"


class JobSpec(Spec):
    """A program that reads and writes datasets."""

    name: NameText
    namespace: NameText | None = None
    description: Text | None = None
    owners: Many[NameText] = Field(default_factory=list)
    tags: Many[NameText] = Field(default_factory=list)
    operations: list[OperationSpec] = Field(default_factory=list)
    stages: list[StageSpec] = Field(default_factory=list)
    """These follow `operations`, if the job has both."""
    reads: Many[OrName[InputSpec]] = Field(default_factory=list)
    writes: Many[OrName[OutputSpec]] = Field(default_factory=list)
    accesses: Many[OrDataset[AccessSpec]] = Field(default_factory=list)
