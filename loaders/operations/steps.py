"""What each read, transform and write does to a job's fields.

Each one makes all its checks before it changes anything, so a job that catches a recorder's
error can go on recording.
"""

from collections.abc import Iterable
from dataclasses import replace

from ..errors import quoted
from ..records import ColumnName, Name, Operation
from .datasets import Datasets, Schema, check_column
from .fields import Group, Value
from .flows import Flow
from .names import STAR, holders, is_wildcard, splits, tails, unqualified
from .origins import Read, Route, Source, derive
from .plan import PlanBuilder
from .problems import SpecError
from .scope import Scope, Stage
from .specs import FieldSpec, ReadSpec, TransformSpec, WriteSpec
from .targets import Target

_EVERYTHING = [FieldSpec(name=STAR)]

Resolved = list[tuple[FieldSpec, list[Value]]]


class Steps:
    def __init__(self, datasets: Datasets) -> None:
        self.plan = PlanBuilder()
        self.scope = Scope(self.plan.name_at)
        self.stage: Stage | None = None
        self.reads: list[Read] = []
        self.targets: dict[Name, Target] = {}
        self.uses: set[ColumnName] = set()
        self._datasets = datasets

    def read(self, spec: ReadSpec, operation: Operation, dataset: Name) -> None:
        if spec.alias and self.scope.has_alias(spec.alias):
            raise SpecError(f"two reads are called {quoted(spec.alias)}. Change one `as`.")
        schema = self._datasets.schema(dataset)
        fields = _EVERYTHING if spec.fields is None else spec.fields
        # `raw.*` names this read `raw`, unless `raw` is a column with others nested in it.
        prefixes = (each.name[:-2] for each in fields if is_wildcard(each.name))
        names = {prefix for prefix in prefixes if prefix and prefix not in (schema or ())}
        names |= {operation.name, spec.name or operation.name}
        own = {*names, dataset.name, *tails(dataset.name), spec.alias or "", operation.stage or ""}
        columns = [_read_column(each.name, own, schema) for each in fields]
        for column in columns:
            if column != STAR:
                check_column(dataset, schema, column)

        read = Read(dataset, self.scope.now, spec.alias or operation.name, schema)
        reread = bool(self.scope.groups(dataset.name))
        group = Group(spec.alias or (operation.name if reread else dataset.name), read)
        self.reads.append(read)
        self.plan.add(operation)
        self.scope.add_group(group, spec.alias, names)
        self._datasets.see(dataset)
        if self.stage:
            self.stage.reads = True
        flow = Flow()
        for column, each in dict(zip(columns, fields, strict=True)).items():
            source = Source(read, None if column == STAR else column)
            type = each.type or _declared_type(schema, column)
            self._datasets.see(dataset, source.column, type)
            origins = ((source, Route()),)
            self._produce(Value(column, read.position, origins, flow, group, source, type))

    def transform(self, spec: TransformSpec, operation: Operation) -> None:
        _check_transform(spec)
        resolved = [(each, self._inputs_for(each)) for each in spec.inputs]
        inputs = [value for _, values in resolved for value in values]
        self.plan.add(operation, self._consume(resolved))
        if not spec.outputs and not spec.indirect:
            for each, values in resolved:
                for value in values:
                    self.scope.drop(value, each.name)
            return

        self._use(resolved)
        step = Route("aggregation" if spec.aggregate else "transformation", spec.indirect)
        named = [each for each in spec.outputs if not is_wildcard(each.name)]
        for output in dict.fromkeys(filter(is_wildcard, (each.name for each in spec.outputs))):
            self._map_each(inputs, output, step, operation)
        if spec.outputs and not named:
            return
        origins = derive((value.origins for value in inputs), step)
        flow = Flow.join(value.flow for value in inputs)
        if flow and not named:
            flow.influences[origins, operation.expression] = None
        homes: dict[str, set[Group]] = {}
        for value in inputs:
            homes.setdefault(value.name, set()).add(value.group)
        for each in named:
            group, name = self._place(each.name, homes)
            value = Value(name, self.scope.now, origins, flow, group)
            self._produce(replace(value, type=each.type or None, expression=operation.expression))

    def write(self, spec: WriteSpec, operation: Operation, dataset: Name) -> None:
        schema = self._datasets.schema(dataset)
        fields = _EVERYTHING if spec.fields is None else spec.fields
        named: list[tuple[str, Value]] = []
        implied: list[tuple[str, Value]] = []
        resolved: Resolved = []
        types: dict[str, str | None] = {}
        for each in fields:
            values, column = self._to_write(each.name, dataset, schema)
            resolved.append((each, values))
            if column is None:
                implied += [(value.name, value) for value in values]
                continue
            check_column(dataset, schema, column)
            outer, *inner = values
            named.append((column, outer))
            types[column] = each.type or None
            implied += [(column + value.name.removeprefix(outer.name), value) for value in inner]
        columns = named + _remaining(implied, set(types), schema)

        flows = list(dict.fromkeys(value.flow.root for _, value in columns if value.flow))
        target = self.targets.get(dataset) or Target(dataset)
        target.add(columns, flows, self.scope.now)
        target.modes.add(spec.mode)
        self.targets[dataset] = target
        for flow in flows:
            flow.written_at = flow.written_at or self.scope.now
        self._use(resolved)
        consumed = []
        for column, value in columns:
            type = types.get(column) or value.type or _declared_type(schema, column)
            consumed.append(self._field(replace(value, name=column), type))
            self._datasets.see(dataset, None if column == STAR else column, types.get(column))
        self._datasets.see(dataset)
        self.plan.add(operation, consumed)

    def _to_write(
        self, reference: str, dataset: Name, schema: Schema | None
    ) -> tuple[list[Value], str | None]:
        """The values that a write's field means, and its column unless it is a wildcard."""
        own = {dataset.name, *tails(dataset.name)}
        bare = reference if reference in (schema or ()) else unqualified(reference, own)
        head = reference.removesuffix(f".{bare}")
        if bare != reference and not self.scope.is_qualifier(head):
            if self.scope.has_field(head):
                bare = reference
            elif self.scope.has_field(reference):
                return self.scope.resolve(reference), bare
            reference = bare
        values = self.scope.resolve(reference)
        return values, None if is_wildcard(reference) else values[0].name

    def _inputs_for(self, field: FieldSpec) -> list[Value]:
        values = self.scope.resolve(field.name)
        if is_wildcard(field.name):
            return values
        outer, *inner = values
        return [outer, *(value for value in inner if value.producer > outer.producer)]

    def _map_each(
        self, inputs: list[Value], output: str, step: Route, operation: Operation
    ) -> None:
        """A wildcard to a wildcard: each field goes to its own name."""
        qualifier = output[:-2]
        known = set(self.scope.groups(qualifier))
        group = None
        if qualifier and not all(value.group in known for value in inputs):
            self.scope.add_group(group := Group(qualifier), qualifier, set())
        for value in inputs:
            self.scope.pass_on(value, group or value.group)
        for value in inputs:
            self._produce(
                replace(
                    value,
                    producer=self.scope.now,
                    origins=derive([value.origins], step),
                    flow=Flow.join([value.flow]),
                    group=group or value.group,
                    type=None,
                    expression=operation.expression,
                    in_wildcard=False,
                )
            )

    def _place(self, output: str, homes: dict[str, set[Group]]) -> tuple[Group, str]:
        """An output takes the place of the one input of its name, so `raw.*` sees the change."""
        if output in homes:
            return (
                next(iter(homes[output])) if len(homes[output]) == 1 else self.scope.loose
            ), output
        if not any(map(self.scope.has_field, [output, *holders(output)])):
            for head, rest in splits(output):
                if groups := self.scope.groups(head):
                    return groups[-1], rest
                if self.stage and head == self.stage.name:
                    return self.scope.loose, rest
        return self.scope.loose, output

    def _produce(self, value: Value) -> None:
        self.plan.output(value.producer, value.name, value.type)
        self.scope.bind(value)

    def _consume(self, resolved: Resolved) -> list[int]:
        return [
            self._field(value, (each.type if value is values[0] else None) or value.type)
            for each, values in resolved
            for value in values
        ]

    def _field(self, value: Value, type: str | None) -> int:
        if self.stage and value.producer < self.stage.start:
            self.stage.continues = True
        if value.source:
            self._datasets.see(value.source.read.dataset, value.source.column)
        if value.in_wildcard or value.name == STAR:
            return self.plan.output(value.producer, STAR)
        return self.plan.output(value.producer, value.name, type)

    def _use(self, resolved: Resolved) -> None:
        for each, (value, *_) in resolved:
            if not is_wildcard(each.name) and value.source and value.source.column:
                self.uses.add(ColumnName(value.source.read.dataset, value.source.column))


def _read_column(field: str, qualifiers: set[str], schema: Schema | None) -> str:
    if field in (schema or ()):
        return field
    column = unqualified(field, qualifiers)
    return column.removesuffix(".*") or column


def _declared_type(schema: Schema | None, column: str) -> str | None:
    return schema[column].type if schema and column in schema else None


def _remaining(
    implied: Iterable[tuple[str, Value]], named: set[str], schema: Schema | None
) -> list[tuple[str, Value]]:
    """What wildcards and nested fields add to a write: nothing that it names or cannot hold."""
    return [
        (column, value.without(named) if column == STAR else value)
        for column, value in implied
        if column == STAR or (column not in named and (schema is None or column in schema))
    ]


def _check_transform(spec: TransformSpec) -> None:
    if not spec.inputs and not spec.outputs:
        raise SpecError("this transform has neither `inputs` nor `outputs`. Give one or both.")
    if spec.indirect and not spec.inputs:
        raise SpecError(f"`indirect: {spec.indirect}` needs `inputs`: the fields that it looks at.")
    wildcard = next((each.name for each in spec.outputs if is_wildcard(each.name)), None)
    if wildcard and spec.indirect:
        raise SpecError(
            f"`indirect` cannot have the output {quoted(wildcard)}. "
            "Leave `outputs` out to influence the whole dataset.",
            wildcard,
        )
    if wildcard and not (spec.inputs and all(is_wildcard(each.name) for each in spec.inputs)):
        raise SpecError(
            f"the output {quoted(wildcard)} takes each column to its own name, so the inputs "
            "must be wildcards too. Otherwise name the outputs.",
            wildcard,
        )
