"""One column's whole path, both ways."""

from collections import defaultdict
from collections.abc import Sequence

from ...store.ids import dataset_of
from ...store.view.links import Link
from ...store.view.model import ColumnInfo
from ...store.view.reader import View
from ..schema_trace import column_steps, trace_columns
from ..shapes import Gap
from ..walk import Bounds


class Light:
    def __init__(self) -> None:
        self.columns: set[str] = set()
        self.edges: set[object] = set()  # the identities of edges between columns
        self.arrows: dict[tuple[str, str], bool] = {}  # between nodes: whether a value flows
        self.gaps: list[Gap] = []
        self.truncated = False
        self.steps: dict[bool, dict[str, set[Link]]] = {
            down: defaultdict(set) for down in (False, True)
        }

    def add(
        self, view: View, starts: Sequence[ColumnInfo], limit: int | None, *, indirect: bool
    ) -> None:
        for down in (False, True):
            found = trace_columns(view, starts, Bounds(limit=limit), down=down, indirect=indirect)
            self.columns.update(found.nodes)
            self.gaps += found.gaps
            self.truncated |= found.truncated
            for near in found.nodes:
                for far, edge, _ in column_steps(view, near, down, indirect):
                    if far not in found.nodes:
                        continue
                    job = edge.job_id
                    self.edges.add(edge.identity)
                    self.steps[down][dataset_of(near)].add(Link(job, dataset_of(far)))
                    for ends in ((dataset_of(edge.source), job), (job, dataset_of(edge.target))):
                        self.arrows[ends] = self.arrows.get(ends, False) or not edge.indirect

    def nodes(self) -> set[str]:
        return {*map(dataset_of, self.columns), *(end for ends in self.arrows for end in ends)}
