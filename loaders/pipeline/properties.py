"""What is known of how a transformation's output rows come from one of its inputs."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from .mappings import Formula, Same

Key = tuple[Hashable, ...]
Property = Literal[
    "filter",
    "procedure_without_input",
    "backward_total_map",
    "procedure_with_input",
    "backward_key_map",
    "forward_key_map",
    "dispatcher",
    "key_preserving_aggregator",
    "context_free_aggregator",
    "aggregator",
    "black_box",
]

# Best first. Tracing costs about the same within a group, and much more in the next.
GROUPS: dict[Property, int] = {
    "filter": 1,
    "procedure_without_input": 1,
    "backward_total_map": 1,
    "procedure_with_input": 2,
    "backward_key_map": 2,
    "forward_key_map": 2,
    "dispatcher": 2,
    "key_preserving_aggregator": 2,
    "context_free_aggregator": 3,
    "aggregator": 4,
    "black_box": 5,
}


@dataclass(frozen=True)
class Properties:
    """With none of these, it is a black box.

    `forward` gives output columns from the input, and `backward` input columns from the output.
    Each also says that rows which differ in it are transformed apart from each other.
    """

    filter: bool = False
    dispatcher: bool = False
    complete: bool = False  # every input row contributes to some output row
    aggregator: bool = False
    context_free: bool = False
    preserved_key: Key | None = None
    grouped_by: Key | None = None  # as a forward key-map that may drop whole groups
    forward: Mapping[Hashable, Formula] = field(default_factory=dict)
    backward: Mapping[Hashable, Formula] = field(default_factory=dict)
    total: bool = False  # every input column that `backward` lacks is in the output as it was
    input_keys: tuple[Key, ...] = ()
    output_keys: tuple[Key, ...] = ()
    procedure: Callable[..., Any] | None = None
    procedure_needs_input: bool = False

    def forward_of(self, name: Hashable) -> Formula | None:
        return self.forward.get(name) or (Same(name) if self.filter else None)

    def backward_of(self, name: Hashable) -> Formula | None:
        return self.backward.get(name) or (Same(name) if self.total else None)

    @cached_property
    def backward_key(self) -> Key | None:
        return next((key for key in self.input_keys if all(map(self.backward_of, key))), None)

    @cached_property
    def forward_key(self) -> Key | None:
        keys = self.output_keys if self.complete else ()
        return next((key for key in keys if all(map(self.forward_of, key))), self.grouped_by)

    @cached_property
    def best(self) -> Property:
        holds: dict[Property, object] = {
            "filter": self.filter,
            "procedure_without_input": self.procedure and not self.procedure_needs_input,
            "backward_total_map": self.total,
            "procedure_with_input": self.procedure,
            "backward_key_map": self.backward_key,
            "forward_key_map": self.forward_key,
            "dispatcher": self.dispatcher,
            "key_preserving_aggregator": self.preserved_key,
            "context_free_aggregator": self.context_free,
            "aggregator": self.aggregator,
            "black_box": True,
        }
        return next(name for name in GROUPS if holds[name])

    @cached_property
    def group(self) -> int:
        return GROUPS[self.best]

    @property
    def needs_input(self) -> bool:
        return self.group > 1

    @property
    def groups_rows(self) -> bool:
        return bool(self.aggregator or self.grouped_by) and not self.dispatcher

    @property
    def is_provided(self) -> bool:
        return self.best in ("procedure_with_input", "procedure_without_input")

    @property
    def is_opaque(self) -> bool:
        """Nothing at all narrows its lineage."""
        return self.best == "black_box" and not self.forward and not self.backward

    def given_keys(self, keys: tuple[Key, ...], *, alone: bool) -> "Properties":
        """The same, knowing keys of its input. A filter of one input (`alone`) passes them on."""
        inputs = tuple(dict.fromkeys((*self.input_keys, *keys)))
        outputs = (*self.output_keys, *(inputs if self.filter and alone else ()))
        return replace(self, input_keys=inputs, output_keys=outputs)
