"""Fields as they flow through a graph of stages."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...errors import quoted, suggest
from ...operations.names import STAR
from ...operations.origins import Route, derive
from ...records import Column, Gap, Name, Operation
from .avro import Schema, top_level
from .entities import OperationType
from .held import Held, Influences
from .job import JobLineage
from .nodes import Node
from .steps import Step


def named_stages(stages: Iterable[tuple[str, Node]]) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for name, node in stages:
        if found.setdefault(name, node) is not node:
            node.fail(f"two stages are called {quoted(name)}. Rename one.")
    return found


def connected(stages: Iterable[str], connections: Node) -> dict[str, list[str]]:
    """The stages that feed each one."""
    feeders: dict[str, set[str]] = {name: set() for name in stages}
    for connection in connections.items():
        for end in (connection["from"], connection["to"]):
            if (name := end.name()) not in feeders:
                hint = suggest(name, feeders, noun="stages")
                end.fail(f"no stage is called {quoted(name)}.{hint} Correct the connection.")
        feeders[connection["to"].name()].add(connection["from"].name())
    return {name: sorted(names) for name, names in feeders.items()}


class Stage:
    """One stage as its steps are applied. The latest producer of a name wins."""

    def __init__(self, name: str, job: JobLineage, feeders: Sequence["Stage"]) -> None:
        self.name = name
        self.fields: dict[str, Held] = {}
        self.feeders = [each for each in feeders if each.fields or each.datasets]
        self.datasets: set[Name] = set().union(*(each.datasets for each in feeders))
        self.influences: Influences = {key: None for each in feeders for key in each.influences}
        self.gaps: dict[Gap, None] = {gap: None for each in feeders for gap in each.gaps}
        self._job = job
        self._start = len(job.operations)
        self._follows: tuple[int, ...] = tuple(sorted({n for f in feeders for n in f._follows}))

    def take_inputs(self, *, joins: bool) -> None:
        """Fields of one name from several stages are merged, unless this stage joins them."""
        names = dict.fromkeys(name for each in self.feeders for name in each.fields)
        stages, before = ",".join(each.name for each in self.feeders), self._follows
        merges = []
        for name in names:
            found = [held for each in self.feeders if (held := each._own(name))]
            if len(found) == 1:
                self.fields[name] = found[0]
            elif joins:
                self.fields[name] = self._either(found)
            else:
                merge = Operation(
                    f"{stages}.merge.{name}", "transform", stage=self.name, follows=before
                )
                merges.append(len(self._job.operations))
                [made] = self._job.transform(merge, found, [name], Route())
                self.fields[name] = replace(made, type=found[0].type)
        self._follows = tuple(merges) or before

    def find(self, name: str) -> Held:
        found = self.fields.get(name) or self.qualified(name)
        found = found or (None if "." in name else self._own(name))
        why = f"no stage before {quoted(self.name)} is known to output {quoted(name)}"
        return found or Held(name, unknown=why)

    def qualified(self, name: str) -> Held | None:
        """A joiner's `stage.field`. Both parts may hold dots."""
        stages = (each for each in self.feeders if name.startswith(f"{each.name}."))
        return next(filter(None, (each._own(name[len(each.name) + 1 :]) for each in stages)), None)

    def apply(self, step: Step, schema: Schema | None = None) -> None:
        """`schema` has the types and nested fields of what a read outputs."""
        inputs, outputs = list(map(self.find, step.inputs)), []
        operation = self._operation(step.name, "transform" if step.type == "rename" else step.type)
        operation = replace(
            operation,
            dataset=step.dataset,
            description=step.description,
            expression=step.expression,
            influence=step.influence,
        )
        if step.type == "read":
            outputs = self._read(step, operation, schema or {})
        elif step.type == "write":
            self._write(step, operation, inputs)
        elif step.type == "rename":
            outputs = self._job.rename(operation, inputs, step.outputs)
        else:
            route = Route(step.subtype)
            outputs = self._job.transform(operation, inputs, step.outputs, route, step.unknown)
        if step.influence:
            self._influence(step, inputs)
        if (outputs or step.influence) and not step.unknown:
            self._job.use(inputs)
        for name in step.drops:
            self.fields.pop(name, None)
        self.fields.update((each.name, each) for each in outputs)

    def mix(self, outputs: Sequence[str]) -> None:
        """What CDAP assumes of a stage that records nothing: every output is from every input."""
        message = (
            f"The stage {quoted(self.name)} records no field operations, so each of its outputs "
            "is taken to come from all its inputs. A catalog file can declare what it does."
        )
        route = self._job.doubt("unrecorded_stage", message)._replace(subtype="transformation")
        inputs = [held for each in self.feeders for held in each.fields.values()]
        unknown = None if inputs else f"the stage {quoted(self.name)} records no field operations"
        operation = self._operation("Transform", "transform")
        made = self._job.transform(operation, inputs, outputs, route, unknown)
        self.fields = {each.name: each for each in made}

    def finish(self, schema: Schema | None) -> None:
        """Pass on only the fields of the output schema, where that is known."""
        if schema:
            why = f"the stage {quoted(self.name)} does not say where it comes from"
            self.fields = {
                name: replace(self._own(name) or Held(name, unknown=why), type=schema[name].type)
                for name in top_level(schema)
            }
            if len(self._job.operations) > self._start:
                self._job.set_schema(self.fields.values())

    def end_flow(self) -> None:
        """Stages that are connected after this one wait for it, but take no data from it."""
        self.fields, self.datasets, self.influences, self.gaps = {}, set(), {}, {}

    def _influence(self, step: Step, inputs: list[Held]) -> None:
        origins = derive((each.origins for each in inputs), Route(influence=step.influence))
        self.influences[origins, step.expression] = None
        if lost := next((each for each in inputs if each.unknown), None):
            message = (
                f"The rows depend on {quoted(lost.name)} in the stage {quoted(self.name)}, and its "
                f"source is not known: {lost.unknown}. A catalog file can declare it."
            )
            self.gaps[Gap("unreported_source", message)] = None

    def _own(self, name: str) -> Held | None:
        if name in self.fields:
            return self.fields[name]
        return self.fields[STAR].member(name) if STAR in self.fields else None

    def _either(self, rivals: list[Held]) -> Held:
        name = rivals[0].name
        message = (
            f"The stage {quoted(self.name)} joins several inputs that have {quoted(name)}, and "
            "does not say which it passes on. A catalog file can declare it."
        )
        route = self._job.doubt("ambiguous_field", message)
        unknown = next((each.unknown for each in rivals if each.unknown), None)
        return Held(name, None, derive((each.origins for each in rivals), route), unknown)

    def _operation(self, name: str, type: OperationType) -> Operation:
        """The next operation. It must be added to the job before another is asked for."""
        follows, self._follows = self._follows, (len(self._job.operations),)
        return Operation(f"{self.name}.{name}", type, stage=self.name, follows=follows)

    def _read(self, step: Step, operation: Operation, schema: Schema) -> list[Held]:
        assert step.dataset
        self.datasets.add(step.dataset)
        fields = self._job.read(operation, columns_of(step.outputs, schema), step.marker)
        if not step.marker:
            return fields
        # The tables of a multi-table source flow side by side, and a write picks its own.
        earlier = {name: each.origins for name, each in self.fields.items()}
        return [replace(f, origins=earlier.get(f.name, ()) + f.origins) for f in fields]

    def _write(self, step: Step, operation: Operation, inputs: list[Held]) -> None:
        output = self._job.write(operation, inputs, self.influences, step.marker)
        output.gaps += self.gaps
        output.mode = output.mode or step.mode
        if not step.marker:
            output.inputs |= self.datasets


def columns_of(names: Iterable[str], schema: Schema) -> list[Column]:
    """These fields as a schema describes them, with those nested in them."""
    columns = {name: replace(schema.get(name, Column(name)), parent=None) for name in names}
    for name, column in schema.items():
        if column.parent in columns:
            columns.setdefault(name, column)
    return list(columns.values())
