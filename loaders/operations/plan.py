"""A job's plan, as it grows."""

from collections.abc import Iterable
from dataclasses import replace

from ..records import Field, Operation, Plan


class PlanBuilder:
    def __init__(self) -> None:
        self._operations: list[Operation] = []
        self._outputs: list[dict[str, int]] = []
        self._fields: list[Field] = []

    def __len__(self) -> int:
        return len(self._operations)

    def add(self, operation: Operation, inputs: Iterable[int] = ()) -> None:
        self._operations.append(replace(operation, inputs=tuple(dict.fromkeys(inputs))))
        self._outputs.append({})

    def output(self, position: int, name: str, type: str | None = None) -> int:
        """The id of an operation's output. A name taken from its wildcard is added on demand."""
        id = self._outputs[position].setdefault(name, len(self._fields))
        if id == len(self._fields):
            self._fields.append(Field(id, name, type))
        elif type and not self._fields[id].type:
            self._fields[id] = Field(id, name, type)
        return id

    def name_at(self, position: int) -> str:
        return self._operations[position].name

    def build(self) -> Plan | None:
        operations = tuple(
            replace(operation, outputs=tuple(outputs.values()))
            for operation, outputs in zip(self._operations, self._outputs, strict=True)
        )
        return Plan(operations, tuple(self._fields)) if operations else None
