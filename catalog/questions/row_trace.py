"""Traces of rows and of cells."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...loaders.records import digest
from ..store.connection import Record
from ..store.rows.keys import RowRef
from ..store.rows.loads import Load, Read
from ..store.rows.reading import Contents, RowEdge, RowReader, SetContents
from ..store.view.model import Edge as ViewEdge
from . import nodes
from .answer import Found
from .cells import CellSteps, Narrowed, value_of
from .schema_trace import column_end, undeclared
from .shapes import Edge, End, Gap, Node
from .show import step_details
from .walk import Bounds, Step, Walk, reachable, walk

_READ_AHEAD = 1000
_EARLIER_ROWS = 20


class Cell(NamedTuple):
    row: RowRef
    column: str | None  # None: the whole row

    @property
    def id(self) -> str:
        return self.row.id if self.column is None else f"{self.row.id}:{digest(self.column)[:12]}"


class Link(NamedTuple):
    rows: RowEdge
    columns: Narrowed | None


class RowTrace:
    """With `origins`, it follows every absolute pointer, and otherwise only a row's sole one."""

    def __init__(self, rows: RowReader, *, down: bool, indirect: bool, origins: bool) -> None:
        self._rows = rows
        self._view = rows.view
        self._down = down
        self._origins = origins
        self._cells = CellSteps(rows, down=down, indirect=indirect)
        self._current: set[RowRef] = set()
        self._sets: dict[RowRef, SetContents] = {}
        self._tracked: dict[str, set[str]] = {}
        self.untracked: list[tuple[str, ViewEdge]] = []  # rows, and readers with no row lineage

    def trace(self, starts: Sequence[Cell], bounds: Bounds, key: str | None) -> Found:
        """`key` is that of the starts, where they are current and were chosen by it."""
        if key is not None and bounds.depth is None:
            self._read_ahead(starts[0].row, key, bounds)
        found = self._found(self._walk(starts, bounds))
        if self._down and starts[0].row in self._current:
            found.gaps += self._earlier_rows(starts)
        return found

    def _earlier_rows(self, starts: Sequence[Cell]) -> Iterator[Gap]:
        """A pointer binds once, so what was loaded from a key's earlier row is not reached."""
        rows, dataset = self._rows, self._dataset(starts[0].row)
        if not rows.loads[starts[0].row.batch].key:
            return
        earlier = rows.earlier(dataset, [cell.row for cell in starts], _EARLIER_ROWS)
        walked = self._walk([Cell(row, None) for row in earlier], Bounds(limit=2 * _EARLIER_ROWS))
        feeding = [cell.row for cell in walked.starts if walked.steps[cell] or cell in walked.cut]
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
        return walk(starts, self._expand, bounds, is_junction=_is_set)

    def _if_current(self, cell: Cell) -> Cell | None:
        """Superseded rows may turn out to lead nowhere, so they do not use up the limit."""
        return cell if cell.row in self._current else None

    def _read_ahead(self, start: RowRef, key: str, bounds: Bounds) -> None:
        """Let the public template find the rows in one query, where the walk takes one a level."""
        namespace, name = self._view.datasets[self._dataset(start)].name
        template = "row_downstream" if self._down else "row_upstream"
        reached = self._rows.reached(
            template, namespace=namespace, dataset=name, key=key, limit=_READ_AHEAD
        )
        if len(reached) < _READ_AHEAD:
            self._rows.edges(reached, down=self._down, cap=bounds.cap)

    def _expand(self, frontier: Sequence[Cell], cap: int | None) -> dict[Cell, list[Step]]:
        self._sets |= self._rows.sets([cell.row for cell in frontier if cell.row.is_set])
        frontier = [cell for cell in frontier if not self._is_whole_source(cell.row)]
        edges = self._rows.edges([cell.row for cell in frontier], down=self._down, cap=cap)
        self._current |= self._rows.current({e.far for each in edges.values() for e in each})
        return {cell: list(self._steps(cell, edges[cell.row])) for cell in frontier}

    def _is_whole_source(self, row: RowRef) -> bool:
        """A row set that is all of a source says more as one node than as its rows."""
        if self._down or not row.is_set or not self._sets[row].whole:
            return False
        dataset = self._dataset(row)
        return not (self._view.edges_into[dataset] or self._rows.loads[row.batch].reads)

    def _steps(self, cell: Cell, edges: list[RowEdge]) -> Iterator[Step[Cell, Link]]:
        for edge in edges:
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
            if cell.row in self._current or cell in walked.cut or self._discards(cell.row)
        )

        def expand(frontier: Sequence[Cell], _: int | None) -> dict[Cell, list[Step]]:
            return {cell: [s for s in walked.steps[cell] if s.far in live] for cell in frontier}

        kept: Walk[Cell, Link] = walk(walked.starts, expand, bounds, is_junction=_is_set)
        kept.cut |= walked.cut
        kept.truncated |= walked.truncated
        return kept

    def _found(self, walked: Walk[Cell, Link]) -> Found:
        refs = list({cell.row: None for cell in walked.depths})
        contents = self._rows.contents(refs)
        self._rows.notes(row.handle for row in refs)
        found = Found(truncated=walked.truncated)
        for cell, depth in walked.depths.items():
            steps = walked.steps[cell]
            if cell.row.is_set:
                node, end, gaps = self._set_node(cell, depth), "source", []
            else:
                node = self._node(cell, depth, contents[cell.row])
                end, gaps = (self._downstream_end if self._down else self._upstream_end)(cell, node)
            found.nodes[cell.id] = node
            found.gaps += gaps
            if cell in walked.cut:
                node["end"] = "limit"
            elif end == "discarded" or not steps:
                node["end"] = end
            for step in steps:
                found.edges.append(self._edge(cell, step))
                if step.edge.columns and step.far.column is None:
                    found.gaps.append(self._whole_row_gap(cell, step.far))
        if self._origins and not self._down and not walked.truncated:
            found.gaps += _disagreements(walked, found)
        return found

    def _node(self, cell: Cell, depth: int, contents: Contents) -> Node:
        row, load = cell.row, self._rows.loads[cell.row.batch]
        namespace, dataset = self._view.datasets[self._dataset(row)].name
        name, values = f"{dataset}[{row.key}]", contents.values
        if cell.column is not None:
            name, values = f"{name}.{cell.column}", value_of(cell.column, values)
        return {
            "id": cell.id,
            "type": "row",
            "namespace": namespace,
            "dataset": dataset,
            "column": cell.column,
            "name": name,
            "version": load.version,
            "key": row.key,
            "values": values,
            "current": row in self._current,
            "file": load.file,
            "sheet": load.sheet,
            "line": contents.line,
            "job": load.job.name,
            "run": contents.run,
            "depth": depth,
            "end": None,
        }

    def _set_node(self, cell: Cell, depth: int) -> Node:
        load, (count, whole) = self._rows.loads[cell.row.batch], self._sets[cell.row]
        namespace, dataset = self._view.datasets[self._dataset(cell.row)].name
        name = f"{dataset}[{'all ' * whole}{count:,} row{'s' * (count != 1)}]"
        return {
            "id": cell.id,
            "type": "rowset",
            "namespace": namespace,
            "dataset": dataset,
            "column": cell.column,
            "name": name if cell.column is None else f"{name}.{cell.column}",
            "version": load.version,
            "count": count,
            "file": load.file,
            "sheet": load.sheet,
            "run": load.run,
            "depth": depth,
            "end": None,
        }

    def _edge(self, near: Cell, step: Step[Cell, Link]) -> Edge:
        rows, narrowed = step.edge
        columns = narrowed.edge if narrowed else None
        source, target = (near, step.far) if self._down else (step.far, near)
        edge: Edge = {
            "source": source.id,
            "target": target.id,
            "kind": "indirect" if columns and columns.indirect else "direct",
            "subtype": columns.subtype if columns else "origin" if rows.absolute else None,
            "basis": rows.basis,
            "confidence": None,
            "exact": rows.exact and (narrowed is None or narrowed.exact),
            "expression": columns and columns.expression,
            "job": rows.load.job.name,
            "run": rows.run,
        }
        if rows.steps and rows.load.plan:
            steps = step_details(self._rows.plans[rows.load.plan])
            edge["steps"] = [steps[position - 1] for position in rows.steps]
        return edge

    def _upstream_end(self, cell: Cell, node: Node) -> tuple[End, list[Gap]]:
        """Why the walk would stop here if it found no step, and what is unknown either way."""
        rows, load = self._rows, self._rows.loads[cell.row.batch]
        dataset, notes = self._dataset(cell.row), rows.notes[cell.row.handle]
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

    def _downstream_end(self, cell: Cell, node: Node) -> tuple[End | None, list[Gap]]:
        dataset, gaps = self._dataset(cell.row), []
        if cell.row in self._current:
            for edge in self._view.edges_from[dataset]:
                if dataset not in self._tracked_inputs(edge.target):
                    self.untracked.append((cell.id, edge))
                    gaps.append(self._untracked_gap(edge, cell))
        if discards := self._discards(cell.row):
            unique = {(each["job"], each["run"], each["reason"]): each for each in discards}
            node["discards"] = [{"job": j, "run": run, "reason": why} for j, run, why in unique]
            gaps += [_unsure_discard(node, e["job"]) for e in unique.values() if not e["exact"]]
            return "discarded", gaps
        return "gap" if gaps else None, gaps

    def _discards(self, row: RowRef) -> list[Record]:
        """A row's discards, less those that a later load of the same job has taken the place of."""
        rows = self._rows
        if not (discards := rows.notes[row.handle].discards):
            return []
        children = rows.edges([row], down=True, cap=1)[row]
        users = {edge.load.job.name for edge in children if rows.is_current(edge.far.batch)}
        current = [e for e in discards if "batch" not in e or rows.is_current(e["batch"])]
        users |= {each["job"] for each in current}
        return [each for each in discards if each in current or each["job"] not in users]

    def _dataset(self, row: RowRef) -> str:
        return self._rows.dataset(self._rows.loads[row.batch])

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

    def _whole_row_gap(self, near: Cell, far: Cell) -> Gap:
        here, there = (nodes.label(self._view, self._dataset(each.row)) for each in (near, far))
        return {
            "code": "no_column_lineage",
            "message": f"No column lineage joins {here} and {there}, so whole rows are shown "
            "from there on. Declare the job's operations in a catalog file.",
            "at": near.id,
        }


def _is_set(cell: Cell) -> bool:
    return cell.row.is_set


def _unsure_discard(node: Node, job: str) -> Gap:
    message = f"{job} discarded a row with the key of {node['name']}, but several have that key."
    return {"code": "ambiguous_discard", "message": message, "at": node["id"]}


def _disagreements(walked: Walk[Cell, Link], found: Found) -> Iterator[Gap]:
    """Absolute pointers that name another row than the relative ones lead to."""
    for near, steps in list(walked.steps.items()):
        origins = [s.far for s in steps if s.edge.rows.absolute and not s.edge.rows.sole]
        if not origins:
            continue
        parents = [step.far for step in steps if not step.edge.rows.absolute]
        reached = reachable(parents, lambda cell: (step.far for step in walked.steps[cell]))
        datasets = {found.nodes[cell.id]["dataset"] for cell in reached}
        for origin in origins if reached.isdisjoint(origins) else ():
            if found.nodes[origin.id]["dataset"] in datasets:
                names = found.nodes[near.id]["name"], found.nodes[origin.id]["name"]
                message = "{} names {} as its origin, but its parents lead elsewhere.".format(
                    *names
                )
                yield {"code": "origin_disagrees", "message": message, "at": near.id}
