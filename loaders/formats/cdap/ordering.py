"""Putting operations or stages after those that feed them."""

from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter

from ...errors import quoted
from .nodes import Node


def in_order(feeders: Mapping[str, Collection[str]], at: Node, noun: str) -> list[str]:
    """The same order however the file lists them."""
    sorter = TopologicalSorter({name: sorted(feeders[name]) for name in sorted(feeders)})
    try:
        return list(sorter.static_order())
    except CycleError as error:
        cycle = " -> ".join(map(quoted, error.args[1][:12]))
        at.fail(f"the {noun} form a cycle: {cycle}. Remove one of these links.")
