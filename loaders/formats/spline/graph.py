"""A plan as two graphs: one of operations, and one of attributes and expressions."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeVar

from ...errors import InputError
from .checks import Json


@dataclass(eq=False, slots=True)
class DataType:
    place: str
    name: str = ""
    element: "DataType | None" = None
    fields: "list[tuple[str, DataType | None]]" = field(default_factory=list)


@dataclass(eq=False, slots=True, repr=False)
class Node:
    """An attribute or an expression. A `missing` one is referred to, but was not sent."""

    kind: Literal["attribute", "function", "constant", "missing"]
    place: str
    name: str = ""
    type: DataType | None = None
    children: "list[Node]" = field(default_factory=list)
    spark_class: str = ""  # such as `aggregate.Sum`; `Union` for values from any of its children
    symbol: str = ""  # of a binary operator
    params: Json = field(default_factory=dict)
    value: Any = None


@dataclass(eq=False, slots=True, repr=False)
class Operator:
    """One of Spark's operations. Its `params` hold nodes where the plan has references."""

    type: Literal["read", "transform", "write"]
    place: str
    name: str
    params: Json
    uris: list[str]
    output: list[Node]  # empty where it is not known
    children: "list[Operator]" = field(default_factory=list)  # upstream


@dataclass
class Graph:
    name: str
    operators: list[Operator]  # upstream first
    write: Operator
    append: bool


class _Placed(Protocol):
    place: str


_T = TypeVar("_T", bound=_Placed)


def upstream_first(roots: Iterable[_T], children: Callable[[_T], Iterable[_T]]) -> list[_T]:
    """All that `roots` lead to, each after its children. A cycle is refused."""
    done: dict[_T, None] = {}
    for root in (each for each in roots if each not in done):
        path = {root: iter(children(root))}
        while path:
            current, rest = path.popitem()
            child = next((each for each in rest if each not in done), None)
            if child is None:
                done[current] = None
                continue
            path[current] = rest
            if child in path:
                raise InputError(
                    f"`{current.place}` depends on itself, by way of `{child.place}`. "
                    "Remove the reference that closes the cycle."
                )
            path[child] = iter(children(child))
    return list(done)


def nodes_in(value: Any) -> Iterator[Node]:
    """The references at any depth of a parameter, in order."""
    pending = [value]
    while pending:
        each = pending.pop()
        if isinstance(each, Node):
            yield each
        elif isinstance(each, dict | list):
            pending += reversed(each.values() if isinstance(each, dict) else each)
