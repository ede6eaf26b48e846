"""Traces of rows and of cells."""

from collections.abc import Iterator, Sequence

from ..store.facts.horizons import horizons_of
from ..store.rows.keys import RowRef
from ..store.rows.listing import parents_in
from ..store.rows.reading import RowEdge, RowReader, SetContents
from . import nodes
from .answer import Found
from .cells import Cell, CellSteps, Link
from .row_ends import RowEnds
from .row_nodes import PARENTS_IN, row_edge, row_node, set_node
from .shapes import Gap
from .walk import Bounds, Step, Walk, reachable, walk

_READ_AHEAD = 1000
_EARLIER_ROWS = 20
_FEW_PARENTS = 20  # under so low a limit, some of a row's parents say more than their number


class RowTrace:
    """With `origins`, it follows every absolute pointer, and otherwise only a row's sole one."""

    def __init__(self, rows: RowReader, *, down: bool, indirect: bool, origins: bool) -> None:
        self._rows = rows
        self._view = rows.view
        self._down = down
        self._indirect = indirect
        self._origins = origins
        self._cells = CellSteps(rows, down=down, indirect=indirect)
        self._current: set[RowRef] = set()
        self._own: set[RowRef] = set()  # the starts, in each version that has them
        self._crowds: dict[RowRef, SetContents] = {}  # sets that pass the limit, and stay unread
        self.ends = RowEnds(rows, self._cells)

    def trace(self, starts: Sequence[Cell], bounds: Bounds, key: str | None) -> Found:
        """`key` is that of the starts, where they are current and were chosen by it."""
        if key is not None and bounds.depth is None:
            self._read_ahead(starts[0].row, key, bounds)
        self.ends.is_about_present = self._down and bool(self._rows.current([starts[0].row]))
        if not self.ends.is_about_present:
            found = self._found(self._walk(starts, bounds))
            found.gaps += self._pruned(starts[0]) if self._down else ()
            return found
        # What was made from a row before its table was stored anew still comes from that row.
        selves = self._rows.selves([cell.row for cell in starts])
        self._own = {cell.row for cell in starts}.union(selves)
        columns = dict.fromkeys(cell.column for cell in starts)
        earlier = [Cell(row, column) for row in selves for column in columns]
        if earlier:
            walked = self._walk(earlier, bounds)
            earlier = [cell for cell in earlier if walked.steps[cell] or cell in walked.cut]
        found = self._found(self._walk([*starts, *earlier], bounds))
        found.gaps += self._earlier_rows(starts)
        return found

    def _pruned(self, start: Cell) -> Iterator[Gap]:
        """What a superseded row feeds is all there. What was dropped on its way may not be."""
        load = self._rows.loads[start.row.batch]
        names = self._view.names.ids(self._rows.dataset(load))
        if any(each.removed >= load.at for each in horizons_of(self._view.tx, names)):
            message = (
                f"Loads since version {load.version} have been pruned. "
                "If one of them discarded what came from this row, that is not shown."
            )
            yield {"code": "pruned", "message": message, "at": start.id}

    def _earlier_rows(self, starts: Sequence[Cell]) -> Iterator[Gap]:
        """A pointer binds once, so what was loaded from a key's earlier row is not reached."""
        rows, dataset = self._rows, self._rows.dataset_of(starts[0].row)
        if not rows.loads[starts[0].row.batch].key:
            return
        earlier = rows.earlier(dataset, [cell.row for cell in starts], _EARLIER_ROWS)
        cells = [Cell(row, None) for row in earlier if row not in self._own]
        walked = self._walk(cells, Bounds(limit=2 * _EARLIER_ROWS))
        fed = (cell for cell in walked.depths if cell.row in self._current or cell in walked.cut)
        feeding = [cell.row for cell in walked.leading_to(fed).intersection(walked.starts)]
        if versions := sorted({rows.loads[row.batch].version or 0 for row in feeding}):
            name, latest = nodes.label(self._view, dataset), versions[-1]
            message = (
                f"Earlier rows of {name} with the same key still feed current rows. "
                f"Follow the latest of them with --version {latest}."
            )
            yield {"code": "earlier_rows", "message": message, "at": starts[0].id}

    def _walk(self, starts: Sequence[Cell], bounds: Bounds) -> Walk[Cell, Link]:
        self._current |= self._rows.current(cell.row for cell in starts)
        if self._down:
            walked = walk(starts, self._expand, bounds, self._if_current, _is_set)
            return self._without_dead_ends(walked, bounds)
        # Upstream a set stands for its members, so it says more than some of them would.
        walked = walk(starts, self._expand, bounds, is_junction=_is_set, all_or_none=True)
        walked.cut.update(cell for cell in walked.depths if cell.row in self._crowds)
        walked.truncated |= bool(walked.cut)
        return walked

    def _if_current(self, cell: Cell) -> Cell | None:
        """Superseded rows may turn out to lead nowhere, so they do not use up the limit."""
        return cell if cell.row in self._current else None

    def _read_ahead(self, start: RowRef, key: str, bounds: Bounds) -> None:
        """Let the public template find the rows in one query, where the walk takes one a level."""
        namespace, name = self._view.datasets[self._rows.dataset_of(start)].name
        template = "row_downstream" if self._down else "row_upstream"
        reached = self._rows.reached(
            template, namespace=namespace, dataset=name, key=key, limit=_READ_AHEAD
        )
        if len(reached) < _READ_AHEAD:
            self._rows.edges(reached, down=self._down, cap=bounds.cap)

    def _expand(self, frontier: Sequence[Cell], cap: int | None) -> dict[Cell, list[Step]]:
        frontier = [cell for cell in frontier if cell.row not in self._crowds]
        sets = self._rows.sets([cell.row for cell in frontier if cell.row.is_set])
        if not self._down and cap is not None and cap > 1:  # 1: it only asks if there are any
            self._crowds |= {
                row: each
                for row, each in sets.items()
                if each.size >= cap and not (each.nested or self._is_whole_source(row))
            }
        frontier = [
            cell
            for cell in frontier
            if not (cell.row in self._crowds or self._is_whole_source(cell.row))
        ]
        edges = self._rows.edges([cell.row for cell in frontier], down=self._down, cap=cap)
        self._current |= self._rows.current({e.far for each in edges.values() for e in each})
        steps = {cell: list(self._steps(cell, edges[cell.row])) for cell in frontier}
        if self._down or cap is None or cap <= _FEW_PARENTS:
            return steps
        return {cell: self._gathered(cell, each) for cell, each in steps.items()}

    def _gathered(self, cell: Cell, steps: list[Step[Cell, Link]]) -> list[Step[Cell, Link]]:
        """Direct parents that pass the limit are shown as a set, which says how many they are."""
        if cell.row.is_set:
            return steps
        kept, sets = [], {}
        for step in steps:
            edge, batch = step.edge.rows, step.far.row.batch
            if not step.more or edge.influence or edge.absolute or step.far.row.is_set:
                kept.append(step)
                continue
            key = f"{cell.row.id}{PARENTS_IN}{batch}"
            far = Cell(RowRef(batch, 0, key, key), step.far.column)
            if far.row not in self._crowds:
                size = parents_in(self._rows, cell.row, self._rows.loads[batch]).size
                self._crowds[far.row] = SetContents(size, whole=False)
            sets.setdefault(far, Step(far, step.edge))
        return [*sets.values(), *kept]

    def _is_whole_source(self, row: RowRef) -> bool:
        """A row set that is all of a source says more as one node than as its rows."""
        if self._down or not row.is_set or not self._rows.sets([row])[row].whole:
            return False
        dataset = self._rows.dataset_of(row)
        return not (self._view.edges_into[dataset] or self._rows.loads[row.batch].reads)

    def _steps(self, cell: Cell, edges: list[RowEdge]) -> Iterator[Step[Cell, Link]]:
        direct = {edge.far for edge in edges if not edge.influence}
        for edge in edges:
            is_implied = cell.column is None and edge.far in direct
            if edge.influence and (is_implied or not self._indirect):
                continue
            if edge.is_copy and edge.far in self._own:
                continue
            skips_steps = edge.absolute and not edge.sole
            if (edge.far if self._down else cell.row).is_set:  # between a set and its member
                yield Step(Cell(edge.far, cell.column), Link(edge, None), edge.more)
            elif cell.column is None and (self._origins or not skips_steps):
                yield Step(Cell(edge.far, None), Link(edge, None), edge.more)
            elif cell.column is not None and not skips_steps:
                for each in self._cells.narrow(self._rows.loads[cell.row.batch], cell.column, edge):
                    yield Step(Cell(edge.far, each.column), Link(edge, each), edge.more)

    def _without_dead_ends(self, walked: Walk[Cell, Link], bounds: Bounds) -> Walk[Cell, Link]:
        """Keep the paths that end at a current row or a discard."""
        self._rows.notes(cell.row.handle for cell in walked.depths)
        live = walked.leading_to(
            cell
            for cell in walked.depths
            if cell.row in self._current
            or cell in walked.cut
            or self.ends.discards(cell.row, is_current=False)
        )

        def expand(frontier: Sequence[Cell], _: int | None) -> dict[Cell, list[Step]]:
            return {cell: [s for s in walked.steps[cell] if s.far in live] for cell in frontier}

        kept: Walk[Cell, Link] = walk(walked.starts, expand, bounds, is_junction=_is_set)
        kept.cut |= walked.cut
        kept.truncated |= walked.truncated
        return kept

    def _found(self, walked: Walk[Cell, Link]) -> Found:
        refs = list({cell.row: None for cell in walked.depths if cell.row not in self._crowds})
        contents = self._rows.contents(refs)
        self._rows.notes(row.handle for row in refs)
        found = Found(truncated=walked.truncated)
        for cell, depth in walked.depths.items():
            steps = walked.steps[cell]
            if cell.row.is_set:
                node = set_node(self._rows, cell, depth, self._crowds.get(cell.row))
                end, gaps = "source", []
            else:
                node = row_node(
                    self._rows, cell, depth, contents[cell.row], current=cell.row in self._current
                )
                end, gaps = (self.ends.downstream if self._down else self.ends.upstream)(cell, node)
            found.nodes[cell.id] = node
            found.gaps += gaps
            if cell in walked.cut:
                node["end"] = "limit"
            elif end == "discarded" or not steps:
                node["end"] = end
            for step in steps:
                found.edges.append(row_edge(self._rows, cell, step, down=self._down))
                if step.edge.columns and not (step.far.column or step.edge.columns.subtype):
                    found.gaps.append(self.ends.whole_row_gap(cell, step.far))
        if self._origins and not self._down and not walked.truncated:
            found.gaps += _disagreements(walked, found)
        return found


def _is_set(cell: Cell) -> bool:
    return cell.row.is_set


def _disagreements(walked: Walk[Cell, Link], found: Found) -> Iterator[Gap]:
    """Absolute pointers that name another row than the relative ones lead to."""

    def known(cell: Cell) -> list[Step[Cell, Link]]:
        return [step for step in walked.steps[cell] if not step.edge.rows.load.inferred]

    for near, steps in list(walked.steps.items()):
        origins = [s.far for s in steps if s.edge.rows.absolute and not s.edge.rows.sole]
        if not origins:
            continue
        parents = [step.far for step in known(near) if not step.edge.rows.absolute]
        reached = reachable(parents, lambda cell: (step.far for step in known(cell)))
        datasets = {found.nodes[cell.id]["dataset"] for cell in reached}
        for origin in origins if reached.isdisjoint(origins) else ():
            if found.nodes[origin.id]["dataset"] in datasets:
                row, named = found.nodes[near.id]["name"], found.nodes[origin.id]["name"]
                message = f"{row} names {named} as its origin, but its parents lead elsewhere."
                yield {"code": "origin_disagrees", "message": message, "at": near.id}
