"""Which input columns each output column comes from, as far as the declarations tell."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from .graph import Port, Table
from .mappings import Same, names_in


class Sources(NamedTuple):
    columns: frozenset[Hashable]
    same: bool = False  # a copy of its one source
    exact: bool = True
    explained: bool = True  # false: nothing was declared, so it may come from any column


def column_sources(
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
