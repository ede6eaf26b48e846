"""Why a walk over rows stops where it does, and what is not known there."""

from collections.abc import Iterator, Sequence

from ..store.rows.keys import RowRef
from ..store.rows.loads import Load, Read
from ..store.rows.reading import RowReader
from ..store.transaction import Record
from ..store.view.model import Edge as ViewEdge
from . import nodes
from .cells import Cell, CellSteps
from .schema_trace import column_end, undeclared
from .shapes import End, Gap, Node


class RowEnds:
    def __init__(self, rows: RowReader, cells: CellSteps) -> None:
        self._rows = rows
        self._view = rows.view
        self._cells = cells
        self._tracked: dict[str, set[str]] = {}
        self.untracked: list[tuple[str, ViewEdge]] = []  # rows, and readers with no row lineage

    def upstream(self, cell: Cell, node: Node) -> tuple[End, list[Gap]]:
        """Why the walk would stop here if it found no step, and what is unknown either way."""
        rows, load = self._rows, self._rows.loads[cell.row.batch]
        dataset, notes = self._rows.dataset_of(cell.row), rows.notes[cell.row.handle]
        gaps: list[Gap] = [
            {"code": gap["code"], "message": f"{node['name']}: {gap['message']}", "at": cell.id}
            for gap in notes.gaps
        ]
        if cell.column is not None:
            gaps += self._undeclared(load, dataset, cell)
        if notes.generated:
            return "generated", gaps
        own = self._inputs([load], dataset)
        known = own | self._tracked_inputs(dataset)
        for edge in self._view.edges_into[dataset]:
            if not edge.indirect and edge.source not in known:
                gaps.append(self._untracked_gap(edge, cell))
        has_parents = bool(rows.edges([cell.row], down=False, cap=1)[cell.row])
        if cell.column is not None and (has_parents or not own):
            end, unknown = self._cell_end(load, dataset, cell)
            if end == "generated":
                return end, []
            if end == "gap" and has_parents:
                return end, gaps + unknown
        if not (gaps or has_parents) and self._expects_parents(load, dataset):
            message = f"No link gives {node['name']} a parent."
            gaps.append({"code": "unlinked_row", "message": message, "at": cell.id})
        # With parents but no step, a cell's source is a row that this one has no pointer to.
        return "gap" if gaps else "generated" if has_parents else "source", gaps

    def _undeclared(self, load: Load, dataset: str, cell: Cell) -> list[Gap]:
        stored = (cell.column or "").casefold() in map(str.casefold, load.columns)
        column = None if stored else self._cells.column(self._view, dataset, cell.column or "")
        return [{**gap, "at": cell.id} for gap in undeclared(self._view, column)] if column else []

    def _cell_end(self, load: Load, dataset: str, cell: Cell) -> tuple[End | None, list[Gap]]:
        view = self._cells.view_for(load, dataset)
        column = self._cells.column(view, dataset, cell.column or "")
        end, gaps = column_end(view, column) if column else (None, [])
        return end, [{**gap, "at": cell.id} for gap in gaps]

    def downstream(self, cell: Cell, node: Node) -> tuple[End | None, list[Gap]]:
        dataset, gaps = self._rows.dataset_of(cell.row), []
        if node.get("current"):
            for edge in self._view.edges_from[dataset]:
                if dataset not in self._tracked_inputs(edge.target):
                    self.untracked.append((cell.id, edge))
                    gaps.append(self._untracked_gap(edge, cell))
        if discards := self.discards(cell.row):
            unique = {(each["job"], each["run"], each["reason"]): each for each in discards}
            node["discards"] = [{"job": j, "run": run, "reason": why} for j, run, why in unique]
            gaps += [_unsure_discard(node, e["job"]) for e in unique.values() if not e["exact"]]
            return "discarded", gaps
        return "gap" if gaps else None, gaps

    def discards(self, row: RowRef) -> list[Record]:
        """A row's discards, less those that a later load of the same job has taken the place of."""
        rows = self._rows
        if not (discards := rows.notes[row.handle].discards):
            return []
        children = rows.edges([row], down=True, cap=1)[row]
        users = {edge.load.job.name for edge in children if rows.is_current(edge.far.batch)}
        current = [e for e in discards if "batch" not in e or rows.is_current(e["batch"])]
        users |= {each["job"] for each in current}
        return [each for each in discards if each in current or each["job"] not in users]

    def _reads(self, batches: Sequence[Load], dataset: str) -> Iterator[Read]:
        """What these batches point into, by themselves or through links."""
        names = self._view.names
        attached = self._rows.attached(batch.id for batch in batches).values()
        yield from (read for batch in batches for read in batch.reads)
        for read in (read for loads in attached for load in loads for read in load.reads):
            if read.into and names.dataset(read.into) == dataset:
                yield read

    def _inputs(self, batches: Sequence[Load], dataset: str) -> set[str]:
        return {self._view.names.dataset(read.dataset) for read in self._reads(batches, dataset)}

    def _tracked_inputs(self, dataset: str) -> set[str]:
        if dataset not in self._tracked:
            self._tracked[dataset] = self._inputs(self._rows.state(dataset).batches, dataset)
        return self._tracked[dataset]

    def _expects_parents(self, load: Load, dataset: str) -> bool:
        return any(read.role != "lookup" for read in self._reads([load], dataset))

    def _untracked_gap(self, edge: ViewEdge, at: Cell) -> Gap:
        source, target = nodes.label(self._view, edge.source), nodes.label(self._view, edge.target)
        return {
            "code": "no_row_lineage",
            "message": f"{edge.job} makes {target} from {source}, but no rows of {target} point "
            f"into {source}. Load them with --from, or give `rows link` a bridge.",
            "at": at.id,
        }

    def whole_row_gap(self, near: Cell, far: Cell) -> Gap:
        here, there = (
            nodes.label(self._view, self._rows.dataset_of(each.row)) for each in (near, far)
        )
        return {
            "code": "no_column_lineage",
            "message": f"No column lineage joins {here} and {there}, so whole rows are shown "
            "from there on. Declare the job's operations in a catalog file.",
            "at": near.id,
        }


def _unsure_discard(node: Node, job: str) -> Gap:
    message = f"{job} discarded a row with the key of {node['name']}, but several have that key."
    return {"code": "ambiguous_discard", "message": message, "at": node["id"]}
