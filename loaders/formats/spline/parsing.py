"""Checks a plan of any version, and builds its graph."""

from typing import Any, Literal

from ...errors import InputError, quoted
from .checks import (
    Json,
    identifier,
    items,
    loose,
    loose_text,
    mapping,
    new_identifier,
    objects,
    refuse,
    text,
)
from .expressions import Expressions
from .graph import Graph, Node, Operator, upstream_first

_MOST_SCHEMA_ENTRIES = 5_000_000

_Type = Literal["read", "transform", "write"]


def api_version(plan: Json) -> tuple[int, int]:
    """A plan of 1.2 that has no labels is the same as one of 1.1."""
    if "attributes" not in plan and (
        type(loose(plan, "operations", "write", "id")) is int
        or isinstance(loose(plan, "extraInfo", "attributes"), list)
    ):
        return 1, 0
    return (1, 2) if "labels" in plan else (1, 1)


def parse(plan: Json) -> Graph:
    """The graph takes over parts of `plan`, and changes them."""
    first_version = api_version(plan) == (1, 0)
    expressions = Expressions(plan, inline=first_version)
    entries = _entries(mapping(plan.get("operations"), "operations", required=True))
    operators: dict[str, Operator] = {}
    for entry, place, type_ in entries:
        operators[new_identifier(entry, place, operators)] = Operator(
            type_,
            place,
            text(entry.get("name"), f"{place}.name", loose_text(entry, "extra", "name") or type_),
            expressions.resolved(
                mapping(entry.get("params"), f"{place}.params"), f"{place}.params"
            ),
            _uris(entry, place, type_),
            _schema(entry, expressions) if first_version else _output(entry, place, expressions),
        )
    for (entry, place, type_), operator in zip(entries, operators.values(), strict=True):
        if type_ != "read":
            children = items(entry.get("childIds"), f"{place}.childIds")
            operator.children = [_known(*each, operators, "operation") for each in children]
    write = next(iter(operators.values()))
    roots = [write, *(operators[key] for key in sorted(operators))]
    ordered = upstream_first(roots, lambda each: each.children)
    _inherit_outputs(ordered)
    append = entries[0][0].get("append")
    if not isinstance(append, bool | None):
        refuse("operations.write.append", append, "true or false")
    return Graph(_name(plan), ordered, write, bool(append))


def _entries(operations: Json) -> list[tuple[Json, str, _Type]]:
    """The write comes first."""
    write = mapping(operations.get("write"), "operations.write", required=True)
    entries: list[tuple[Json, str, _Type]] = [(write, "operations.write", "write")]
    for entry, place in objects(operations.get("reads"), "operations.reads"):
        entries.append((entry, place, "read"))
    for entry, place in objects(operations.get("other"), "operations.other"):
        entries.append((entry, place, "transform"))
    return entries


def _name(plan: Json) -> str:
    fallback = loose_text(plan, "extraInfo", "appName") or loose_text(plan, "systemInfo", "name")
    return text(plan.get("name"), "name", fallback).strip() or "spark"


def _uris(entry: Json, place: str, type_: _Type) -> list[str]:
    if type_ == "write":
        return [text(entry.get("outputSource"), f"{place}.outputSource")]
    given = entry.get("inputSources") if type_ == "read" else None
    return [text(*each) for each in items(given, f"{place}.inputSources")]


def _output(entry: Json, place: str, expressions: Expressions) -> list[Node]:
    keys = items(entry.get("output"), f"{place}.output")
    return [_known(*each, expressions.attributes, "attribute") for each in keys]


def _schema(entry: Json, expressions: Expressions) -> list[Node]:
    """Version 1 lets a producer put anything there. Only Spark's list of ids has a meaning."""
    keys = entry.get("schema")
    if isinstance(keys, list) and all(str(key) in expressions.attributes for key in keys):
        return [expressions.attributes[str(key)] for key in keys]
    return []


def _known(value: Any, place: str, known: dict[str, Any], noun: str) -> Any:
    key = identifier(value, place)
    if key not in known:
        raise InputError(
            f"`{place}` names {quoted(key)}, and no {noun} has that id. "
            f"Add the {noun}, or correct the id."
        )
    return known[key]


def _inherit_outputs(operators: list[Operator]) -> None:
    room = _MOST_SCHEMA_ENTRIES
    for operator in operators:
        if operator.children and (operator.type == "write" or not operator.output):
            first, *others = (child.output for child in operator.children)
            operator.output = first if all(each == first for each in others) else []
        room -= len(operator.output)
        if room < 0:
            raise InputError(
                f"The outputs of `operations` have more than {_MOST_SCHEMA_ENTRIES:,} attributes "
                "in all. Split the job by writing a result halfway."
            )
