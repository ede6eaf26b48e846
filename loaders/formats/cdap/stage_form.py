"""The stage form: each stage's operations in order, with inputs known by name alone."""

from itertools import pairwise

from ...errors import quoted
from .avro import Schema, schemas_by_name, top_level
from .detect import STAGE_KEYS
from .entities import endpoint, marker, operation_type, wrapped_job
from .findings import Findings
from .nodes import Node
from .ordering import in_order
from .stages import Stage, columns_of, connected, named_stages
from .steps import Step

_ASK_FOR_CONNECTIONS = 'Add "connections": [{"from": STAGE, "to": STAGE}] beside "stages".'
_WITHOUT_FIELDS = ("condition", "action", "postaction")


def read_stage_form(root: Node, findings: Findings) -> None:
    name, nodes, connections = findings.fallback_job, {}, Node(None, root.label)
    holder = root["config"] if isinstance(root.value, dict) and root["config"] else root
    if isinstance(holder.value, dict) and (listed := holder.first(*STAGE_KEYS)):
        name, nodes, connections = wrapped_job(root, name), _stages(listed), holder["connections"]
    elif _is_one_stage(root):
        name = wrapped_job(root, name)
        nodes = {name.name: root}
    else:
        nodes = _stages(root)
    steps = {stage: _steps(node, name.namespace) for stage, node in nodes.items()}
    if not any(step.dataset for each in steps.values() for step in each):
        root.fail("no operation reads or writes a dataset. Add the pipeline's source and sink.")

    feeders = connected(nodes, connections) if connections else _implied(steps, root)
    job, done = findings.job(name), dict[str, Stage]()
    for each in in_order(feeders, connections or root, "stages"):
        stage = done[each] = Stage(each, job, [done[feeder] for feeder in feeders[each]])
        _run(stage, nodes[each], steps[each], findings)


def _run(stage: Stage, node: Node, steps: list[Step], findings: Findings) -> None:
    details = node if isinstance(node.value, dict) else Node(None, node.label)
    kind = (details["plugin"]["type"] or details["type"]).raw().lower()
    schema = _schema(details["outputSchema"])
    qualifies = any(stage.qualified(name) for step in steps for name in step.inputs)
    stage.take_inputs(joins=qualifies or kind.endswith("joiner"))
    for step in steps:
        if step.type == "write" and step.dataset:
            written = _schema(details["inputSchema"]) or schema or {}
            columns = columns_of((stage.find(name).name for name in step.inputs), written)
            findings.schemas.add(step.dataset, columns)
        stage.apply(step, schema)
    if not steps and kind not in _WITHOUT_FIELDS:
        stage.mix(top_level(schema) if schema else list(stage.fields))
    stage.finish(schema)


def _is_one_stage(root: Node) -> bool:
    if isinstance(root.value, dict):
        return bool(root["operations"])
    return not any(each["operations"] for each in root.items())


def _stages(listed: Node) -> dict[str, Node]:
    if isinstance(listed.value, dict):
        return named_stages(listed.pairs())
    return named_stages((each["name"].name(), each) for each in listed.items())


def _schema(node: Node) -> Schema | None:
    schemas = filter(None, schemas_by_name(node).values())
    return {name: column for each in schemas for name, column in each.items()} or None


def _steps(stage: Node, namespace: str) -> list[Step]:
    listed = stage["operations"] if isinstance(stage.value, dict) else stage
    return [_step(node, namespace) for node in listed.items()]


def _step(node: Node, namespace: str) -> Step:
    type = operation_type(node)
    if stray := node.first("inputs", "outputs", "destination"):
        stray.fail(
            "this key is of the platform form, but other operations are in the stage form. "
            "Use inputFields, outputFields and sink throughout."
        )
    place = node["source" if type == "read" else "sink"]
    return Step(
        node["name"].name(),
        type,
        () if type == "read" else node["inputFields"].names(),
        node["outputFields"].names(),
        description=node["description"].text(),
        dataset=None if type == "transform" else endpoint(place, namespace),
        marker=marker(place),
    )


def _implied(steps: dict[str, list[Step]], root: Node) -> dict[str, list[str]]:
    """With no connections, a stage follows those that it joins, else the one listed before it."""
    feeders: dict[str, list[str]] = {}
    reading = {name for name, own in steps.items() if any(step.type == "read" for step in own)}
    for before, name in pairwise([None, *steps]):
        assert name
        inputs = [field for step in steps[name] for field in step.inputs if "." in field]
        joined = [each for each in feeders if any(f.startswith(f"{each}.") for f in inputs)]
        feeders[name] = sorted(joined) or ([] if name in reading or not before else [before])
    followed = {each for names in feeders.values() for each in names}
    for name, own in steps.items() if len(steps) > 1 else ():
        has_start = feeders[name] or name in reading
        has_end = name in followed or any(step.type == "write" for step in own)
        if not (has_start and has_end):
            problem = f"the order of the stages does not tell how {quoted(name)} is connected."
            root.fail(f"{problem} {_ASK_FOR_CONNECTIONS}")
    return feeders
