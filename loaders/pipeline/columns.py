"""Which input columns each output column comes from, as far as the declarations tell."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .frames import RowIndex, column, data
from .graph import Port, Table
from .lineage import PipelineRun
from .mappings import Same, names_in
from .planning import Hop, Layout


class Sources(NamedTuple):
    columns: frozenset[Hashable]
    same: bool = False  # a copy of its one source
    exact: bool = True
    explained: bool = True  # false: nothing was declared, so it may come from any column


def feeding_columns(run: PipelineRun, hops: Sequence[Hop]) -> list[dict[Hashable, Sources]]:
    """For each of the hops into one table, the input columns that feed each of its columns.

    A column that one input explains is guessed to come from another too only if that one has a
    column of its name, or gives rows of its own in which it has a value, as in a union.
    """
    columns, frame = run._results.columns, data(run._results.frames[hops[0].target])
    found = [_through(hop.ports, columns) for hop in hops]
    for hop, each in zip(hops, found, strict=True):
        for name in (name for name, sources in each.items() if not sources.exact):
            if name in columns[hop.source] and _is_copied(run, hop, name):
                each[name] = Sources(frozenset([name]), same=True, exact=False)
    fed = [np.isin(np.arange(len(frame)), run._hops.whole(hop).outputs) for hop in hops]
    for name in frame.columns:
        explaining = [rows for rows, each in zip(fed, found, strict=True) if each[name].explained]
        if not explaining:
            continue
        elsewhere = ~np.logical_or.reduce(explaining) & column(frame, name).notna().to_numpy()
        for hop, rows, each in zip(hops, fed, found, strict=True):
            if each[name].explained:
                continue
            if name in columns[hop.source]:
                each[name] = each[name]._replace(columns=frozenset([name]))
            elif not (rows & elsewhere).any():
                del each[name]
    return found


def _is_copied(run: PipelineRun, hop: Hop, name: Hashable) -> bool:
    """Whether every output row has the same value in this column as all the rows behind it."""
    links, frames = run._hops.whole(hop), run._results.frames
    index = RowIndex.of(data(frames[hop.source]), [name])
    made = index.find([column(data(frames[hop.target]), name)], len(frames[hop.target]))
    groups = np.concatenate([links.input_groups, links.output_groups])
    values = np.concatenate([index.groups[links.inputs], made[links.outputs]])
    pairs = np.unique(np.column_stack([groups, values]), axis=0)
    return len(pairs) > 0 and len(pairs) == len(np.unique(groups))


def named_columns(ports: Sequence[Port], columns: Mapping[Table, list[Hashable]]) -> set[Hashable]:
    """The first input's columns that a declaration names. Others merely pass through."""
    found: set[Hashable] = set()
    for position, port in enumerate(ports):
        properties = port.declared.properties
        names = {
            *properties.backward,
            *(n for each in port.declared.derives.values() for n in each),
        }
        names.update(name for each in properties.forward.values() for name in names_in(each))
        names &= set(columns[port.source])
        if position:
            earlier = _through(ports[:position], columns)
            names = {n for name in names if earlier[name].exact for n in earlier[name].columns}
        found |= names
    return found


def grouping_columns(
    ports: Sequence[Port], layout: Layout, columns: Mapping[Table, list[Hashable]]
) -> list[Hashable]:
    """The first input's columns by which these transformations group rows, if all are known."""
    found: set[Hashable] = set()
    for position, port in enumerate(ports):
        properties = layout.singles[port].properties
        if properties.groups_rows:
            sources = _through(ports[: position + 1], columns)
            keys = [sources[name] for name in properties.forward_key or ()]
            if not keys or not all(each.exact for each in keys):
                return []
            found.update(name for each in keys for name in each.columns)
    return sorted(found, key=str)


def _through(
    ports: Sequence[Port], columns: Mapping[Table, list[Hashable]]
) -> dict[Hashable, Sources]:
    """For each column that the last transformation gives, its columns before the first one."""
    found = _of_one(ports[0], columns)
    for port in ports[1:]:
        earlier, found = found, {}
        for name, own in _of_one(port, columns).items():
            parts = [earlier[each] for each in own.columns]
            found[name] = Sources(
                frozenset().union(*(each.columns for each in parts)),
                own.same and all(each.same for each in parts),
                own.exact and all(each.exact for each in parts),
            )
    return found


def _of_one(port: Port, columns: Mapping[Table, list[Hashable]]) -> dict[Hashable, Sources]:
    declared, inputs = port.declared, frozenset(columns[port.source])
    properties = declared.properties
    backward = {name: formula for name in inputs if (formula := properties.backward_of(name))}
    found = {}
    for name in columns[port.target]:
        formula = properties.forward.get(name)
        recovered = frozenset(each for each, of in backward.items() if name in names_in(of))
        if name in declared.derives:
            found[name] = Sources(frozenset(declared.derives[name]) & inputs)
        elif formula is not None:
            found[name] = Sources(names_in(formula) & inputs, isinstance(formula, Same))
        elif copied := frozenset(each for each in recovered if backward[each] == Same(name)):
            found[name] = Sources(copied, same=True)
        elif recovered and properties.total and len(inputs) == 1:
            found[name] = Sources(recovered)
        else:  # that an input can be worked out from it does not rule out other inputs
            found[name] = Sources(inputs, exact=False, explained=False)
    return found
