"""A plan for a job that told its lineage and not its operations, as OpenLineage events do."""

import json
from collections import defaultdict
from dataclasses import replace

from ...loaders.records import Field, Operation, Plan
from ..store.ids import dataset_of, is_column
from ..store.view.model import Edge
from ..store.view.reader import View
from .nodes import label


def outline(view: View, job: str) -> Plan:
    """A read of each input, and for each output a transform and a write."""
    return _Outline(view, job).plan()


class _Outline:
    def __init__(self, view: View, job: str) -> None:
        self._view, self._job = view, job
        self._fields: list[Field] = []
        self._operations: list[Operation] = []
        self._read: dict[str, int] = {}  # a column's field, or a dataset's operation

    def plan(self) -> Plan:
        view, uses = self._view, self._view.uses.get(self._job) or []
        read, written = (
            view.datasets(use.node for use in uses if use.access in kinds).values()
            for kinds in (("read", "unknown"), ("write",))
        )
        for dataset in sorted(read, key=lambda each: each.name):
            columns = view.columns_of[dataset.id]
            self._read |= {each.id: self._field(each.name, each.type) for each in columns}
            fields = tuple(self._read[each.id] for each in columns)
            name = dataset.name
            operation = Operation(f"read {name.name}", "read", (), fields, name, schema=fields)
            self._read[dataset.id] = self._add(operation)
        for dataset in sorted(written, key=lambda each: each.name):
            self._write(dataset.id)
        return Plan(tuple(self._operations), tuple(self._fields))

    def _write(self, dataset: str) -> None:
        view, name = self._view, self._view.datasets[dataset].name
        columns = view.columns_of[dataset]
        into = view.edges_into([dataset, *(each.id for each in columns)])
        edges = [e for each in into.values() for e in each if e.source in self._read]
        # Sibling jobs that report one write leave a single edge.
        own = [edge for edge in edges if edge.job_id == self._job]
        edges = own or [edge for edge in edges if edge.family]
        sources = {self._read[dataset_of(edge.source)] for edge in edges}
        follows = tuple(sorted(sources or (e for k, e in self._read.items() if not is_column(k))))
        flowing, roles = defaultdict(list), defaultdict(list)
        for edge in (each for each in edges if is_column(each.source)):
            (roles[edge.subtype] if edge.indirect else flowing[edge.target]).append(edge)
        made = tuple(self._made(each.name, each.type, flowing[each.id]) for each in columns)
        influences = {role: self._names(each) for role, each in sorted(roles.items())}
        inputs = tuple(sorted({self._read[e.source] for e in edges if is_column(e.source)}))
        if follows:
            transform = Operation(
                f"make {name.name}",
                "transform",
                inputs,
                made,
                follows=follows,
                schema=made,
                parameters=json.dumps(influences) if influences else None,
            )
            follows = (self._add(transform),)
        taken, given = (made, ()) if follows else ((), made)
        operation = Operation(f"write {name.name}", "write", taken, given, name, follows=follows)
        self._add(replace(operation, schema=made))

    def _names(self, edges: list[Edge]) -> list[str]:
        return sorted({label(self._view, edge.source) for edge in edges})

    def _made(self, name: str, type: str | None, edges: list[Edge]) -> int:
        expression = next((edge.expression for edge in edges if edge.expression), None)
        inputs = tuple(sorted({self._read[edge.source] for edge in edges}))
        self._fields.append(Field(len(self._fields), name, type, expression, inputs))
        return len(self._fields) - 1

    def _field(self, name: str, type: str | None) -> int:
        return self._made(name, type, [])

    def _add(self, operation: Operation) -> int:
        self._operations.append(operation)
        return len(self._operations) - 1
