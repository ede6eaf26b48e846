"""The plan of a script: for each statement its reads, a transform and its writes."""

from dataclasses import replace

from ...records import ColumnName, Field, Operation, Plan
from .context import Context, Step
from .edges import Writes
from .rendering import statement_text
from .tables import TableState
from .values import Value


class Planner:
    def __init__(self, ctx: Context, writes: Writes) -> None:
        self._ctx, self._writes = ctx, writes
        self._operations: list[Operation] = []
        self._fields: list[Field] = []
        self._filled: dict[TableState, list[int]] = {}  # the operations that fill each table

    def plan(self) -> Plan | None:
        for step in self._ctx.steps:
            if step.reads or step.result or any(step.writes.values()):
                self._add(step)
        return Plan(tuple(self._operations), tuple(self._fields)) if self._operations else None

    def _add(self, step: Step) -> None:
        number, follows = step.position + 1, list[int]()
        read: dict[ColumnName, int] = {}
        for state in step.reads:
            if state.temporary:
                follows += self._filled.get(state, ())
                continue
            names = sorted(each.column for each in step.uses if each.dataset == state.name)
            for name in names if names and not state.whole else [*names, "*"]:
                slot = state.slot(name)
                read[ColumnName(state.name, name)] = self._field(name, slot and slot.type.text)
            outputs = tuple(id for column, id in read.items() if column.dataset == state.name)
            name = f"{number}: read {state.name.name}"
            follows.append(self._operation(Operation(name, "read", (), outputs, state.name)))
        inputs = tuple(id for at in follows for id in self._operations[at].outputs)
        direct = {} if any(each.temporary for each in step.reads) else read
        results: list[tuple[TableState | None, dict[str, Value]]] = list(step.writes.items())
        if step.result and not results:
            results = [(None, {each.name: each.value for each in step.result.fields})]
        for state, columns in results or [(None, {})]:
            outputs = tuple(self._output(name, value, direct) for name, value in columns.items())
            outputs += (self._field("*", None),) if state and state.rests else ()
            verb = step.statement.tree.key if step.statement.tree else "statement"
            transform = Operation(
                f"{number}: {verb} {state.name.name}" if state else f"{number}: {verb}",
                "transform",
                inputs,
                outputs,
                description="Fills a temporary table." if state and state.temporary else None,
                expression=statement_text(step.statement.text),
                follows=tuple(follows),
            )
            at = self._operation(transform)
            if state and state.temporary:
                self._filled.setdefault(state, []).append(at)
            elif state:
                name = f"{number}: write {state.name.name}"
                self._operation(Operation(name, "write", outputs, (), state.name, follows=(at,)))

    def _output(self, name: str, value: Value, read: dict[ColumnName, int]) -> int:
        id = self._field(name, value.type.text)
        flowing = [(source, link) for source, link in value.links.items() if not source.role]
        site = next((link.site for _, link in flowing if link.rank and link.site), None)
        inputs = (
            read.get(
                ColumnName(each.table, each.column or "*"), read.get(ColumnName(each.table, "*"))
            )
            for each, _ in flowing
        )
        self._fields[id] = replace(
            self._fields[id],
            expression=self._writes.site(site)[0] if site else None,
            inputs=tuple(sorted({each for each in inputs if each is not None})),
        )
        return id

    def _field(self, name: str, type: str | None) -> int:
        self._fields.append(Field(len(self._fields), name, type))
        return len(self._fields) - 1

    def _operation(self, operation: Operation) -> int:
        self._operations.append(operation)
        return len(self._operations) - 1
