"""Why a walk over rows stops where it does, and what is not known there."""

from collections.abc import Iterator, Sequence

from ..store.rows.keys import RowRef
from ..store.rows.loads import Load, Read
from ..store.rows.reading import RowEdge, RowReader
from ..store.transaction import Record
from ..store.view.model import Edge as ViewEdge
from . import nodes
from .cells import Cell, CellSteps
from .schema_trace import column_end, undeclared
from .shapes import Discard, End, Gap, Node
from .walk import reachable


class RowEnds:
    def __init__(self, rows: RowReader, cells: CellSteps) -> None:
        self._rows = rows
        self._view = rows.view
        self._cells = cells
        self.is_about_present = False  # the walk down starts from current rows
        self._tracked: dict[str, set[str]] = {}
        self._readers: dict[str, list[tuple[ViewEdge, str | None]]] = {}
        self.untracked: list[tuple[str, ViewEdge]] = []  # rows, and readers with no row lineage

    def upstream(self, cell: Cell, node: Node) -> tuple[End, list[Gap]]:
        """Why the walk would stop here if it found no step, and what is unknown either way."""
        rows, load = self._rows, self._rows.loads[cell.row.batch]
        dataset, notes = self._rows.dataset_of(cell.row), rows.notes[cell.row.handle]
        gaps: list[Gap] = [_row_gap(gap, node) for gap in notes.gaps if _concerns(gap, cell.column)]
        if load.captured:
            has_sources = any(self._view.names.dataset(e.dataset) != dataset for e in load.reads)
            has_parents = bool(rows.edges([cell.row], down=False, cap=1)[cell.row])
            return "gap" if gaps else "generated" if has_sources or has_parents else "source", gaps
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
            for edge, unfollowed in self._unfollowed(dataset):
                self.untracked.append((cell.id, edge))
                gap = self._untracked_gap(edge, cell)
                if unfollowed:
                    gap = {**gap, "code": "not_captured", "message": unfollowed}
                gaps.append(gap)
        if discards := self.discards(cell.row, is_current=bool(node.get("current"))):
            unique = {(e["job"], e["run"], e["reason"], self._missed(e)): e for e in discards}
            node["discards"] = [_discard(*each) for each in unique]
            gaps += [_unsure_discard(node, e["job"]) for e in unique.values() if not e["exact"]]
            return "discarded", gaps
        return "gap" if gaps else None, gaps

    def _missed(self, discard: Record) -> str | None:
        """The dataset that a captured run kept the row out of."""
        load = self._rows.loads[discard["load"]]
        return nodes.label(self._view, self._rows.dataset(load)) if load.captured else None

    def _unfollowed(self, dataset: str) -> list[tuple[ViewEdge, str | None]]:
        """The readers of a dataset whose rows may come from it unseen, and why, where known."""
        if dataset not in self._readers:
            found = self._readers[dataset] = []
            pending, seen = list(self._view.edges_from[dataset]), {dataset}
            for edge in pending:
                batches = self._rows.state(edge.target).batches
                reads = list(self._reads(batches, edge.target))
                reads = [e for e in reads if self._view.names.dataset(e.dataset) == dataset]
                inherited = {self._view.names.dataset(e) for b in batches for e in b.inherits}
                is_own = edge.target == dataset and any(e.captured for e in batches)
                if reads or is_own or dataset in inherited:
                    found += [(edge, gap) for gap in dict.fromkeys(e.gap for e in reads) if gap]
                elif not self._is_read_through(edge.target, dataset):
                    found.append((edge._replace(source=dataset), None))
                elif edge.target not in seen:
                    seen.add(edge.target)
                    pending += self._view.edges_from[edge.target]
        return self._readers[dataset]

    def _is_read_through(self, between: str, source: str) -> bool:
        """Whether it has no rows, as a view has none, and captured rows beyond it skip it."""

        def onward(dataset: str) -> list[str]:
            has_rows = any(batch.rows for batch in self._rows.state(dataset).batches)
            return [] if has_rows else [edge.target for edge in self._view.edges_from[dataset]]

        if not any(load.captured for load in self._users(source)):
            return False
        return any(
            source in self._inputs([b for b in self._rows.state(each).batches if b.captured], each)
            for each in reachable([between], onward) - {source}
        )

    def _users(self, dataset: str) -> Iterator[Load]:
        for batch in reversed(self._rows.state(dataset).batches):
            yield from self._rows.touching(batch.id)

    def discards(self, row: RowRef, *, is_current: bool) -> list[Record]:
        """A row's discards, less those that a later load of the same job has taken the place of.

        A superseded row's explains the present only while the load that left it out leads on.
        `store/pruning/rows.py` keeps what this shows, and the templates follow it too.
        """
        rows = self._rows
        if not (discards := rows.notes[row.handle].discards):
            return []
        if self.is_about_present and not is_current:
            discards = [e for e in discards if "batch" not in e or rows.leads_on(e["batch"])]
        children = rows.edges([row], down=True, cap=1)[row]
        users = {edge.load.job.name for edge in children if rows.is_current(edge.far.batch)}
        current = [e for e in discards if "batch" not in e or rows.is_current(e["batch"])]
        users |= {each["job"] for each in current}
        standing = (each for each in discards if each in current or each["job"] not in users)
        return [each for each in standing if not self._came_later(each, children)]

    def _came_later(self, discard: Record, children: Sequence[RowEdge]) -> bool:
        """Whether a later run of an incremental job took the row after all."""
        rows, load = self._rows, self._rows.loads[discard["load"]]
        later = (e.load for e in children if e.load.order > load.order and not e.influence)
        return load.captured and any(rows.dataset(each) == rows.dataset(load) for each in later)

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
        cure = (
            "Capture it with `headwater run`, load them with --from, or give `rows link` a bridge."
        )
        if any(
            e.captured and e.job.name == edge.job for e in self._rows.state(edge.target).batches
        ):
            cure = "They may only keep rows out, as behind NOT IN, which leaves no edge."
        return {
            "code": "no_row_lineage",
            "message": f"{edge.job} makes {target} from {source}, but no rows of {target} point "
            f"into {source}. {cure}",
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


def _discard(job: str, run: str, reason: str, target: str | None) -> Discard:
    told: Discard = {"job": job, "run": run, "reason": reason}
    return {**told, "missing_from": target} if target else told


def _concerns(gap: Record, column: str | None) -> bool:
    if column is None or "columns" not in gap:
        return True
    return any(f"{column}.".casefold().startswith(f"{e}.".casefold()) for e in gap["columns"])


def _row_gap(gap: Record, node: Node) -> Gap:
    message = ": ".join(filter(None, (node["name"], gap.get("at"), gap["message"])))
    return {"code": gap["code"], "message": message, "at": node["id"]}


def _unsure_discard(node: Node, job: str) -> Gap:
    message = f"{job} discarded a row with the key of {node['name']}, but several have that key."
    return {"code": "ambiguous_discard", "message": message, "at": node["id"]}
