"""What a stage does, as steps on fields that are known by name."""

from dataclasses import dataclass
from typing import Literal

from ...operations.origins import Subtype
from ...records import Influence, Name, WriteMode


@dataclass(frozen=True)
class Step:
    """A `rename` takes each input to the output in the same place. An output outlives `drops`."""

    name: str
    type: Literal["read", "transform", "rename", "write"] = "transform"
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    drops: tuple[str, ...] = ()
    subtype: Subtype = "transformation"
    influence: Influence | None = None  # on all that is written from here on
    expression: str | None = None
    description: str | None = None
    dataset: Name | None = None
    marker: str | None = None
    mode: WriteMode | None = None
    unknown: str | None = None  # why it is not known which inputs feed the outputs


class NotUnderstoodError(Exception):
    """A stage's properties do not make its lineage certain. The message is a clause on why."""
