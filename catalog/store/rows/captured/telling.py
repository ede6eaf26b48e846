"""What a written table's load says of its lineage, apart from the edges themselves."""

from collections.abc import Iterator, Mapping
from hashlib import sha256

import numpy as np

from .....loaders.capture.composing import Lineage, Link
from .....loaders.capture.homes import Side
from .....loaders.records import Name
from .. import flows
from ..loads import Read, State
from .placing import Placed


def parents_of(lineage: Lineage) -> list[Side]:
    """A table that only keeps rows out, as behind NOT IN, is none: no edge could tell which."""
    linked = (e.parent for e in lineage.links if len(e.edges.rows.near) or not e.influence)
    return list(dict.fromkeys([*linked, *lineage.fates, *lineage.unsure]))


def stored_links(lineage: Lineage) -> list[Link]:
    return [each for each in lineage.links if len(each.edges.rows.near)]


def evidence(
    lineage: Lineage, placed: Mapping[Side, Placed], states: Mapping[Name, State]
) -> object:
    """All that the lineage says, so that a run which repeats the last one stores nothing."""
    hashed, words = sha256(), []
    for side in parents_of(lineage):
        if parent := placed.get(side):
            words.append(parent.state.ids)
            kept = parent.load is None or parent.load.series
            hashed.update((parent.old if kept else parent.new).tobytes())
        else:  # it is fed by this table in turn, so this one counts as changed
            words.append([state.ids for state in states.values()])
    arrays = [lineage.kept]
    for link in lineage.links:
        words.append([link.parent, link.flows.cells, link.flows.decides, link.influence])
        for near, far in (link.edges.rows, link.edges.sets):
            order = np.lexsort((far, near))  # a database may list a group's rows in any order
            arrays += near[order], far[order]
    for hole in lineage.holes:
        words.append([hole.gap.message, hole.gap.at, hole.columns])
        arrays.append(hole.rows)
    for fates in lineage.fates.values():
        words.append(list(fates.dropped))
        arrays += fates.dropped.values()
    for array in arrays:
        hashed.update(array.tobytes())
    return words, hashed.hexdigest()


def reads_of(dataset: Name, lineage: Lineage, placed: Mapping[Side, Placed]) -> Iterator[Read]:
    for side in parents_of(lineage):
        latest, fates = placed[side].state.latest, lineage.fates.get(side)
        gap = lineage.unsure.get(side)
        whole = fates and fates.whole and not placed[side].contents.snapshot.partial
        yield Read(
            side.dataset,
            "from" if whole and side.dataset != dataset else "lookup",
            latest.id,
            latest.version or 0,
            gap=gap and ": ".join(filter(None, (gap.at, gap.message))),
        )


def flows_of(own: Placed, lineage: Lineage, placed: Mapping[Side, Placed]) -> str:
    def of_link(link: Link) -> Iterator[flows.StoredFlow]:
        parent = placed[link.parent]
        for to, flow in link.flows.each():
            ends = flow.column and parent.column(flow.column), to and own.column(to)
            yield flows.StoredFlow(*ends, flow.influence, flow.subtype, flow.expression, flow.exact)

    return flows.written([list(of_link(link)) for link in stored_links(lineage)])
