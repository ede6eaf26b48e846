"""From a pipeline's graph to what is traced: sequences, their normalized steps, and hops."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from .frames import RowIndex, data
from .graph import Call, Graph, Port, Table
from .normalize import Step, normalize
from .properties import Key


@dataclass(frozen=True, eq=False)
class Hop:
    """The steps from one kept table to the next. Only the first of them reads its input."""

    steps: tuple[Step[Port], ...]

    @property
    def ports(self) -> list[Port]:
        return [port for step in self.steps for port in step.parts]

    @property
    def source(self) -> Table:
        return self.steps[0].parts[0].source

    @property
    def target(self) -> Table:
        return self.steps[-1].parts[-1].target


@dataclass
class Layout:
    calls: list[Call]  # those that lead to an output, in order
    singles: dict[Port, Step[Port]]  # each transformation before any was combined
    hops: list[Hop]  # each after those that lead to its source
    influences: list[Port]  # inputs that decide which rows there are, but give none
    kept: set[Table]


def lay_out(graph: Graph, sources: Mapping[Table, pd.DataFrame], *, combine: bool) -> Layout:
    """Without `combine`, every transformation is a step of its own and every result is kept."""
    needed = {table for table in graph.named.values() if table._call}
    for call in reversed(graph.calls):
        if not needed.isdisjoint(call.outputs.values()):
            needed.update(table for _, table in call.inputs)
    ports = [
        Port(call, number, output)
        for call in graph.calls
        for output, table in sorted(call.outputs.items())
        for number in range(len(call.inputs))
        if table in needed
    ]
    traced = [port for port in ports if not port.declared.indirect]
    singles = _singles(traced, sources)
    hops = []
    for sequence in _sequences(traced, Counter(port.source for port in ports)):
        steps = [singles[port] for port in sequence]
        for position, step in enumerate(normalize(steps) if combine else steps):
            if position == 0 or not combine or step.properties.needs_input:
                hops.append(Hop((step,)))
            else:
                hops[-1] = Hop((*hops[-1].steps, step))
    influences = [port for port in ports if port.declared.indirect]
    ends = {table for each in (*hops, *influences) for table in (each.source, each.target)}
    calls = list(dict.fromkeys(port.call for port in ports))
    return Layout(
        calls, singles, hops, influences, ends | set(sources) if combine else needed | set(sources)
    )


def _singles(ports: list[Port], sources: Mapping[Table, pd.DataFrame]) -> dict[Port, Step[Port]]:
    """Each transformation's properties, with the keys that its input is known to have."""
    keys: dict[Table, tuple[Key, ...]] = {
        table: (table._key,) for table, frame in sources.items() if _is_key(frame, table._key)
    }
    singles = {}
    for port in ports:
        properties = port.declared.properties.given_keys(
            keys.get(port.source, ()), alone=port.alone
        )
        keys[port.target] = (*keys.get(port.target, ()), *properties.output_keys)
        singles[port] = Step((port,), properties)
    return singles


def _is_key(frame: pd.DataFrame, key: Key) -> bool:
    """A dataset's key is only a label, and may repeat."""
    if not key:
        return False
    frame = data(frame)
    # For objects, `duplicated` cannot hash a list, and tells None from NaN.
    if any(frame[name].dtype.kind == "O" and frame[name].dtype != "str" for name in key):
        return not len(RowIndex.of(frame, key).repeated())
    if len(key) == 1:
        return pd.Index(frame[key[0]]).is_unique  # at once, if it is sorted
    return not frame.duplicated(list(key)).any()


def _sequences(ports: list[Port], readers: Counter[Table]) -> list[list[Port]]:
    """A sequence ends at a dataset, where the graph branches, and at a call with several inputs."""
    open_ends: dict[Table, list[Port]] = {}
    sequences: list[list[Port]] = []
    for port in ports:
        sequence = open_ends.pop(port.source, None) if port.alone else None
        if sequence is None:
            sequences.append(sequence := [])
        sequence.append(port)
        if port.alone and port.target._name is None and readers[port.target] == 1:
            open_ends[port.target] = sequence
    order = {port: position for position, port in enumerate(ports)}
    return sorted(sequences, key=lambda sequence: order[sequence[-1]])
