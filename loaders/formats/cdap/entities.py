"""The ways in which CDAP names datasets and programs."""

from typing import Literal

from ...errors import quoted
from ...records import Name
from .nodes import Node

OperationType = Literal["read", "transform", "write"]

_TYPES: dict[str, OperationType] = {"READ": "read", "TRANSFORM": "transform", "WRITE": "write"}
# Every pipeline's programs have these names, so its application names the job, as in an export.
_OF_PIPELINES = ("DataPipelineWorkflow", "DataStreamsSparkStreaming", "phase-")


def endpoint(node: Node, namespace: str) -> Name:
    if not node:
        node.fail('the dataset is missing. Add it, as {"namespace": ..., "name": ...}.')
    return Name(node["namespace"].name_or(namespace), node["name"].name())


def marker(node: Node) -> str | None:
    return node["properties"]["marker"].text()


def dataset_id(node: Node, namespace: str) -> Name:
    return Name(node["namespace"].name_or(namespace), node.first("dataset", "stream").name())


def program_id(node: Node, namespace: str) -> Name:
    if isinstance(node.value, str):
        return Name(namespace, node.name())
    application = node["application"].name_or("")
    name = node["program"].name_or("") if application else node["program"].name()
    return program(node["namespace"].name_or(namespace), application, name)


def program(namespace: str, application: str, name: str) -> Name:
    if application and name.startswith(_OF_PIPELINES):
        return Name(namespace, application)
    return Name(namespace, ".".join(filter(None, (application, name))))


def wrapped_job(root: Node, fallback: Name) -> Name:
    """The job that the mapping around a list of operations or stages names."""
    if not isinstance(root.value, dict):
        return fallback
    namespace = root["namespace"].name_or(fallback.namespace)
    named = root.first("program", "programId", "name")
    return program_id(named, namespace) if named else Name(namespace, fallback.name)


def operation_type(node: Node) -> OperationType:
    given = node["type"].raw()
    if given.upper() not in _TYPES:
        node["type"].fail(f"the type is {quoted(given)}. Make it READ, TRANSFORM or WRITE.")
    return _TYPES[given.upper()]
