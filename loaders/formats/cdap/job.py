"""One job's plan and lineage, built from operations whose inputs have been found."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...operations.names import STAR
from ...operations.origins import Read, Route, Source, derive, sources_of
from ...records import (
    Access,
    Basis,
    Column,
    ColumnName,
    Field,
    Job,
    Name,
    Operation,
    Plan,
    Record,
    Run,
    Version,
    Write,
    digest,
)
from .held import Held, Influences
from .output import Output
from .schemas import Schemas


class JobLineage:
    """`partial` is for a reply, which adds to what other files say of the same job."""

    def __init__(self, name: Name, basis: Basis, schemas: Schemas, *, partial: bool) -> None:
        self.name = name
        self.description: str | None = None
        self.outputs: dict[Name, Output] = {}
        self.accesses: set[Access] = set()
        self.operations: list[Operation] = []
        self._basis: Basis = basis
        self._schemas = schemas
        self._partial = partial
        self._fields: list[Field] = []
        self._uses: set[ColumnName] = set()
        self._markers: dict[Read, str | None] = {}
        self._codes: dict[str, str] = {}

    def doubt(self, code: str, message: str) -> Route:
        """A route that makes its edges inexact, and gives their columns a gap."""
        self._codes[message] = code
        return Route(doubt=message)

    def access(self, access: Access) -> None:
        self.accesses.add(access)
        self._schemas.add(access.dataset)

    def output(self, dataset: Name) -> Output:
        self.access(Access(dataset, "write"))
        return self.outputs.setdefault(dataset, Output(dataset))

    def use(self, fields: Iterable[Held]) -> None:
        self._uses.update(each.column for each in fields if each.column)

    def read(
        self, operation: Operation, columns: Sequence[Column], marker: str | None = None
    ) -> list[Held]:
        dataset = operation.dataset
        assert dataset
        read = Read(dataset, len(self.operations), operation.name, None)
        self._markers[read] = marker
        self.access(Access(dataset, "read"))
        self._schemas.add(dataset, columns)
        fields = []
        for column in (each for each in columns if each.parent is None):
            name = None if column.name == STAR else column.name
            origins = ((Source(read, name), Route()),)
            as_read = ColumnName(dataset, name) if name else None
            fields.append(Held(column.name, None, origins, type=column.type, column=as_read))
        return self._add(operation, (), [(each, ()) for each in fields])

    def transform(
        self,
        operation: Operation,
        inputs: Sequence[Held],
        outputs: Sequence[str],
        route: Route,
        unknown: str | None = None,
    ) -> list[Held]:
        """Each output derives from all the inputs or, given why, from `unknown` ones of them."""
        origins = () if unknown else derive((each.origins for each in inputs), route)
        unknown = unknown or next((each.unknown for each in inputs if each.unknown), None)
        made = Held("", None, origins, unknown, expression=operation.expression)
        return self._add(operation, inputs, [(replace(made, name=name), ()) for name in outputs])

    def rename(
        self, operation: Operation, inputs: Sequence[Held], outputs: Sequence[str]
    ) -> list[Held]:
        """Each output is the input in the same place."""
        pairs = zip(inputs, outputs, strict=True)
        made = [(replace(each, name=name, column=None), _ids([each])) for each, name in pairs]
        return self._add(operation, inputs, made)

    def write(
        self,
        operation: Operation,
        fields: Sequence[Held],
        influences: Influences | None = None,
        marker: str | None = None,
    ) -> Output:
        dataset = operation.dataset
        assert dataset
        if marker:
            fields = [self._paired(each, marker) for each in fields]
        output = self.output(dataset)
        output.add(fields, influences or {}, len(self.operations))
        self._schemas.add(dataset, (Column(each.name, each.type) for each in fields))
        self.use(fields)
        self._add(operation, fields, [])
        return output

    def set_schema(self, fields: Iterable[Held]) -> None:
        """These are all the fields after the latest operation."""
        fields = list(fields)
        for each in fields:
            if each.id is not None and each.type and not self._fields[each.id].type:
                self._fields[each.id] = replace(self._fields[each.id], type=each.type)
        self.operations[-1] = replace(self.operations[-1], schema=_ids(fields))

    def records(self) -> Iterator[Record]:
        plan = Plan(tuple(self.operations), tuple(self._fields)) if self.operations else None
        plan_id, accesses = plan.id if plan else None, tuple(sorted(self.accesses))
        if plan:
            yield plan
        yield Job(
            self.name,
            part=digest(plan_id, accesses) if self._partial else "",
            description=self.description,
            accesses=accesses,
            uses=tuple(sorted(self._uses)),
            plan=plan_id,
        )
        yield Run(
            self.name,
            digest("run", self.name, plan_id, accesses),
            "declared",
            reads=tuple(map(Version, self.accessed("read"))),
            writes=tuple(map(Version, self.accessed("write"))),
            plan=plan_id,
        )
        yield from self._writes()

    def accessed(self, type: str) -> list[Name]:
        return sorted(each.dataset for each in self.accesses if each.type == type)

    def _writes(self) -> Iterator[Write]:
        counts = Counter(dataset for dataset, _ in {(r.dataset, r.via) for r in self._markers})
        reread = {dataset for dataset, count in counts.items() if count > 1}
        placed = set().union(*(output.inputs for output in self.outputs.values()))
        unplaced = {*self.accessed("read"), *self.accessed("unknown")}
        unplaced -= placed.difference(self.accessed("unknown"))
        for dataset, output in sorted(self.outputs.items()):
            write = Write(
                self.name,
                dataset,
                self._basis,
                mode="append" if self._partial else output.mode,  # an append retires nothing
                possible_inputs=tuple(sorted(unplaced - output.inputs - {dataset})),
                partial=self._partial,
            )
            yield output.described(write, reread, self._codes)

    def _paired(self, field: Held, marker: str) -> Held:
        """A multi-table sink takes each table from the source's table with the same marker."""
        origins = tuple(
            (source, route)
            for source, route in sources_of(field.origins)
            if self._markers[source.read] in (None, marker)
        )
        if field.origins and not origins:
            return Held(field.name, field.id, unknown="no read with the write's marker has it")
        return replace(field, origins=origins)

    def _add(
        self,
        operation: Operation,
        inputs: Iterable[Held],
        outputs: Iterable[tuple[Held, tuple[int, ...]]],
    ) -> list[Held]:
        made = []
        for field, computed_from in outputs:
            made.append(replace(field, id=(id := len(self._fields))))
            self._fields.append(Field(id, field.name, field.type, inputs=computed_from))
        self.operations.append(replace(operation, inputs=_ids(inputs), outputs=_ids(made)))
        return made


def _ids(fields: Iterable[Held]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(each.id for each in fields if each.id is not None))
