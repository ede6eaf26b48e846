"""Staging what a captured batch says of its rows: edges, row sets, gaps and discards."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from .....loaders.capture.composing import Hole, Lineage, Link
from .....loaders.capture.edges import Pairs
from .....loaders.capture.homes import Side
from .....loaders.capture.model import Positions
from ..leases import Lease
from ..loads import Load
from ..sets import CHUNK, set_node, stage_set_nodes
from ..staging import stage
from .placing import Placed


class Linker:
    def __init__(
        self, lease: Lease, load: Load, own: Placed, placed: Mapping[Side, Placed]
    ) -> None:
        self._lease = lease
        self._load = load
        self._own = own
        self._placed = placed
        self.bound: set[str] = set()  # the batches that it points into

    def copies(self) -> None:
        """A replace has copies of the rows that it keeps, and each points at its original."""
        own = self._own
        rows = own.new[own.old[own.new] >= 0]
        pairs = Pairs(rows, own.old[rows])
        properties = {"basis": "captured", "exact": True, "copy": True}
        query = "rows/stage_copies" if self._load.captured else "rows/stage_selves"
        self._edges(query, own.rows.handles, own.base.handles, pairs, properties)
        if self._load.captured:
            self._bind(own.base.batches, pairs.far)

    def lineage(self, lineage: Lineage, links: Sequence[Link]) -> None:
        for number, link in enumerate(links):
            siblings = [each for each in links if each.parent.dataset == link.parent.dataset]
            self._link(number, link, siblings)
        self.holes(lineage.holes)
        for side, fates in lineage.fates.items():
            for reason, rows in fates.dropped.items():
                self._discards(self._placed[side], reason, rows)

    def _link(self, number: int, link: Link, siblings: list[Link]) -> None:
        parent, (rows, sets, _) = self._placed[link.parent], link.edges
        handles, own = self._sets(number, link), self._own.rows.handles
        properties: dict[str, object] = {"basis": "captured", "exact": link.exact, "_flow": number}
        if len({each.via for each in siblings}) > 1:
            properties["via"] = link.via
        if link.influence:
            properties["subtype"] = link.influence
        elif any(_fed(each) != _fed(link) for each in siblings if not each.influence):
            properties["columns"] = [self._own.column(each) for each in _fed(link)]
        query = "rows/stage_influences" if link.influence else "rows/stage_edges"
        member = {"basis": "captured", "exact": True, "link": self._load.id}
        for pairs, far in ((rows, parent.rows.handles), (sets, handles)):
            self._edges(query, own, far, pairs.where(pairs.near >= 0), properties)
            inside = pairs.where(pairs.near < 0)
            self._edges("rows/stage_edges", handles, far, Pairs(~inside.near, inside.far), member)
        self._bind(parent.rows.batches, rows.far)

    def _sets(self, number: int, link: Link) -> list[str]:
        parent, (_, sets, sizes) = self._placed[link.parent], link.edges
        total, batch = len(parent.contents), parent.state.latest.id
        nested = set((~sets.near[sets.near < 0]).tolist())
        is_all = not parent.contents.snapshot.partial
        nodes = [
            set_node(
                self._load.id,
                f"{number}.{n + 1}",
                batch,
                min(size, total),
                whole=is_all and size == total and n not in nested,
            )
            | ({"_nested": True} if n in nested else {})
            for n, size in enumerate(sizes.tolist())
        ]
        return stage_set_nodes(self._lease, nodes)

    def _edges(
        self,
        query: str,
        near: Sequence[str],
        far: Sequence[str],
        pairs: Pairs,
        properties: Mapping[str, object],
    ) -> None:
        chunks = zip(_chunks(near, pairs.near), _chunks(far, pairs.far), strict=True)
        given = ({"children": a, "parents": b, "properties": properties} for a, b in chunks)
        stage(self._lease, query, given)

    def holes(self, holes: Sequence[Hole]) -> None:
        for gap, rows, columns in holes:
            about = {
                "code": gap.code,
                "message": gap.message,
                "at": gap.at,
                "columns": list(map(self._own.column, columns)),
                "load": self._load.id,
            }
            chunks = _chunks(self._own.rows.handles, rows)
            stage(self._lease, "rows/stage_shared_gap", ({"rows": e, "gap": about} for e in chunks))

    def _discards(self, parent: Placed, reason: str, rows: Positions) -> None:
        load = self._load
        about = {"job": load.job.name, "run": load.run, "load": load.id, "batch": load.id}
        given = {
            "discard": {**about, "reason": reason, "exact": True},
            # An incremental job passes over what it took, or turned down, on an earlier night.
            "earlier": self._own.before.ids if load.series and parent is not self._found() else [],
        }
        chunks = _chunks(parent.rows.handles, rows)
        stage(self._lease, "rows/stage_shared_discard", ({"rows": e, **given} for e in chunks))
        self._bind(parent.rows.batches, rows)

    def _found(self) -> Placed | None:
        return self._load.dataset and self._placed.get(Side(self._load.dataset, "found"))

    def _bind(self, batches: list[str], rows: Positions) -> None:
        self.bound.update(batches[row] for row in np.unique(rows).tolist())


def _fed(link: Link) -> list[str]:
    return [to for to, flows in link.flows.cells.items() if any(not f.influence for f in flows)]


def _chunks(handles: Sequence[str], rows: Positions) -> Iterator[list[str]]:
    for start in range(0, len(rows), CHUNK):
        chosen: list[int] = rows[start : start + CHUNK].tolist()
        yield [handles[row] for row in chosen]
