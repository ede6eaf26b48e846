"""The platform form: a set of operations, in which each input names its origin."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ...errors import quoted, suggest
from ...operations.origins import Route
from ...records import Column, Operation
from .entities import OperationType, endpoint, marker, operation_type, wrapped_job
from .findings import Findings
from .held import Held
from .job import JobLineage
from .nodes import Node
from .ordering import in_order


@dataclass(frozen=True)
class Linked:
    operation: Operation
    inputs: tuple[tuple[str, str], ...]  # each one's origin and name
    outputs: tuple[str, ...]
    marker: str | None = None


def read_platform_form(root: Node, findings: Findings) -> None:
    job = findings.job(wrapped_job(root, findings.fallback_job))
    listed = root["operations"] if isinstance(root.value, dict) else root
    nodes = listed.items()
    operations = by_name((node, _typed(node, job.name.namespace)) for node in nodes)
    for type in ("read", "write"):
        if all(each.operation.type != type for each in operations.values()):
            listed.fail(f"there is no {type.upper()} operation. Add one, as CDAP requires.")
    for node in nodes:
        for origin in (each["origin"] for each in node["inputs"].items()):
            if (name := origin.name()) not in operations:
                hint = suggest(name, operations)
                origin.fail(f"no operation is called {quoted(name)}.{hint} Correct it, or add one.")
    apply(operations, job, listed)
    if len(job.outputs) == 1:  # what was read, if only to be dropped, was read for this
        next(iter(job.outputs.values())).inputs.update(job.accessed("read"))


def from_reply(node: Node, namespace: str) -> Linked:
    """An operation as /operations gives it: with no type, and an endpoint on one side."""
    source, sink = node["inputs"]["endPoint"], node["outputs"]["endPoint"]
    if source and sink:
        node.fail("an operation has an `endPoint` on both sides. Split it into a read and a write.")
    type = "read" if source else "write" if sink else "transform"
    inputs, outputs = node["inputs"]["fields"], node["outputs"]["fields"]
    return _linked(node, type, source or sink, inputs, outputs, namespace)


def by_name(operations: Iterable[tuple[Node, Linked]]) -> dict[str, Linked]:
    found: dict[str, Linked] = {}
    for node, each in operations:
        if found.setdefault(each.operation.name, each) is not each:
            node.fail(f"two operations are called {quoted(each.operation.name)}. Rename one.")
    return found


def apply(operations: dict[str, Linked], job: JobLineage, at: Node) -> None:
    """Add the operations to a job. An input that no origin outputs has an unknown source."""
    feeders = {
        name: {origin for origin, _ in each.inputs if origin in operations}
        for name, each in operations.items()
    }
    positions: dict[str, int] = {}
    made: dict[tuple[str, str], Held] = {}
    for name in in_order(feeders, at, "operations"):
        each, positions[name] = operations[name], len(job.operations)
        follows = tuple(sorted(positions[origin] for origin in feeders[name]))
        operation = replace(each.operation, follows=follows)
        inputs = [made.get(key) or _lost(*key, key[0] in operations) for key in each.inputs]
        outputs = []
        if operation.type == "read":
            outputs = job.read(operation, list(map(Column, each.outputs)), each.marker)
        elif operation.type == "write":
            job.write(operation, inputs, marker=each.marker)
        else:
            outputs = job.transform(operation, inputs, each.outputs, Route("transformation"))
            job.use(inputs if outputs else ())
        made.update(((name, field.name), field) for field in outputs)


def _typed(node: Node, namespace: str) -> Linked:
    type = operation_type(node)
    place = node["source" if type == "read" else "destination"]
    return _linked(node, type, place, node["inputs"], node["outputs"], namespace)


def _linked(
    node: Node, type: OperationType, place: Node, inputs: Node, outputs: Node, namespace: str
) -> Linked:
    operation = Operation(
        node["name"].name(),
        type,
        dataset=None if type == "transform" else endpoint(place, namespace),
        description=node["description"].text(),
    )
    pairs = tuple((each["origin"].name(), each["name"].name()) for each in inputs.items())
    return Linked(operation, pairs, outputs.names(), marker(place))


def _lost(origin: str, name: str, is_listed: bool) -> Held:
    why = "does not output it" if is_listed else "is not in the reply"
    return Held(name, unknown=f"{quoted(name)} is from the operation {quoted(origin)}, which {why}")
