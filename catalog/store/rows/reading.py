"""Reading published rows, and the edges between them, as of one time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

from ....loaders.formats.tables import Value
from ....loaders.records import Run
from ..facts.standing import LATEST
from ..forgetting.quoting import ERASED
from ..forgetting.tombstones import Tombstones
from ..guesses import admits_links
from ..ids import job_id, run_key
from ..transaction import Record
from ..view.reader import Lookup, View
from .keys import RowRef, find_keys, property_name
from .loads import Load, State, read_loads, state_of


class RowEdge(NamedTuple):
    far: RowRef
    load: Load  # the one that made the edge
    absolute: bool
    sole: bool  # an absolute pointer on a row that has no relative one
    basis: str
    exact: bool
    via: str | None
    steps: tuple[int, ...]  # positions in the load's plan
    run: str
    more: bool  # further edges to the same batch were left unread
    confidence: float | None = None
    influence: str | None = None  # how the parent bore on the row, if it gave it nothing
    flow: int | None = None  # which of its load's `flows` it carries
    is_copy: bool = False  # between two versions of the very same row


class Notes(NamedTuple):
    """What loads have said of a row, other than its values and its edges."""

    generated: bool
    gaps: list[Record]
    discards: list[Record]


class Contents(NamedTuple):
    values: dict[str, Value]
    line: int | None
    run: str
    forgotten: bool = False


class SetContents(NamedTuple):
    size: int
    whole: bool  # it is all the rows of a version
    nested: bool = False  # it holds other sets, so `size` may count a row twice


class RowReader:
    """It shows nothing of a load that is staged, undone, or later than the view's time."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._tx = view.tx
        self._nodes: dict[str, Mapping[str, Any]] = {}
        self._edges: dict[tuple[str, bool], list[RowEdge]] = {}
        self._states: dict[tuple[str, int], State] = {}
        self._leading: dict[str, bool] = {}
        self.loads = Lookup(self._loads)
        self.attached = Lookup(self._attached)  # the links and discards of each batch
        self.plans = Lookup(view.resolver.plans)
        self.notes = Lookup(self._notes)  # by handle

    def dataset(self, load: Load) -> str:
        return self.view.names.dataset(load.name or "")

    def dataset_of(self, row: RowRef) -> str:
        return self.dataset(self.loads[row.batch])

    def state_at(self, version: Load) -> State:
        """A dataset's batches when this was its latest."""
        dataset = self.dataset(version)
        state = self.state(dataset, version.ingest)
        if version.id not in state.ids:  # the run that found it so has also replaced it
            earlier = self.state(dataset, version.ingest - 1).batches if version.series else ()
            return State((*earlier, version))
        return State(state.batches[: state.ids.index(version.id) + 1])

    def state(self, dataset: str, ingest: int = LATEST) -> State:
        if (dataset, ingest) not in self._states:
            state = state_of(self._tx, self.view.names, dataset, at=self.view.at, ingest=ingest)
            self._states[dataset, ingest] = state
        return self._states[dataset, ingest]

    def versions(self, dataset: str, limit: int, only: str | None = None) -> tuple[list[Load], int]:
        """A dataset's latest batches, or those with a number or id, and how many there are."""
        names = self.view.names.ids(dataset)
        found = self._tx.run(
            "rows/versions", names=names, at=self.view.at, version=only, limit=limit
        )
        return [Load.of(node) for node in found[0]["latest"]], found[0]["count"]

    def datasets(self) -> list[str]:
        """Those into which rows have ever been loaded."""
        return self._tx.values("rows/datasets")

    def of_run(self, run: Run) -> list[Load]:
        ids = {"key": run_key(run.job, run.id), "job": job_id(run.job), "run": run.id}
        loads = read_loads(self._tx, "rows/of_run", at=self.view.at, **ids)
        return sorted(loads, key=lambda load: (load.ingest, load.summary))

    def is_current(self, batch: str) -> bool:
        load = self.loads.get(batch)
        state = load and self.state(self.dataset(load))
        return bool(load and state and state.batches and load.order >= state.batches[0].order)

    def count(self, state: State) -> int:
        total = sum(batch.rows for batch in state.batches)
        if upserts := state.upserts_after(state.batches[0]):
            order = {batch.id: position for position, batch in enumerate(state.batches)}
            series = sorted({batch.series or batch.id for batch in state.batches})
            query = "rows/count_superseded"
            total -= self._tx.values(query, upserts=upserts, order=order, series=series)[0]
        return total

    def with_key(self, state: State, key: str) -> list[RowRef]:
        """Failing that, the rows from which it was erased."""
        found = find_keys(self._tx, state, [key])
        if not found and state.batches:
            tokens = Tombstones(self._tx, self.view.names, state.latest.name or "").tokens(key)
            found = find_keys(self._tx, state, tokens) if tokens else {}
        return sorted(row for rows in found.values() for row in rows)

    def at(self, places: Sequence[tuple[str, int]]) -> list[RowRef]:
        """The rows at these positions of these batches, where there are any."""
        published = self.loads({batch for batch, _ in places})
        groups = [
            [batch, [position for _, position in each]]
            for batch, each in groupby(places, key=lambda place: place[0])
            if batch in published
        ]
        nodes = dict(self._tx.values("rows/at_positions", places=groups)[0])
        self._nodes |= nodes
        return [RowRef(n["_batch"], n["_position"], n["_key"], key) for key, n in nodes.items()]

    def earlier(self, dataset: str, rows: Sequence[RowRef], limit: int) -> list[RowRef]:
        """Superseded rows that have the keys of these, and that something points at."""
        keys = sorted({row.key for row in rows})
        given = {"names": self.view.names.ids(dataset), "keys": keys, "at": self.view.at}
        found = [RowRef(*each) for each in self._tx.values("rows/earlier", limit=limit, **given)]
        return sorted(set(found) - self.current(found))

    def selves(self, rows: Sequence[RowRef]) -> list[RowRef]:
        """The same rows in earlier versions, where something was made from them."""
        handles = [row.handle for row in rows if (self.loads[row.batch].version or 0) > 1]
        found = self._tx.values("rows/selves", handles=handles) if handles else []
        selves = {RowRef(*each) for each in found} - set(rows)
        return sorted(row for row in selves if self.loads.get(row.batch))

    def touching(self, batch: str) -> list[Load]:
        """The batches that point into this one, by their own pointers or through links."""
        return read_loads(self._tx, "rows/touching", batch=batch, at=self.view.at)

    def leads_on(self, batch: str) -> bool:
        """Whether it is current, or a current batch was made from it in any number of steps."""
        if batch not in self._leading:
            pending, seen = [batch], {batch}
            while pending and not any(self._leading.get(e) or self.is_current(e) for e in pending):
                unknown = (each for each in pending if each not in self._leading)
                pending = sorted({e.id for each in unknown for e in self.touching(each)} - seen)
                seen.update(pending)
            self._leading |= {batch: True} if pending else dict.fromkeys(seen, False)
        return self._leading[batch]

    def with_values(self, state: State, wanted: Mapping[str, str], limit: int) -> list[RowRef]:
        """Rows whose columns hold these texts. It reads every row: values are not indexed."""
        batches = [
            {"id": e.id, "tests": value_tests(e, wanted), "upserts": state.upserts_after(e)}
            for e in state.batches
        ]
        found = self._tx.values("rows/with_values", batches=batches, limit=limit)
        return [RowRef(*row) for row in found]

    def current(self, rows: Iterable[RowRef]) -> set[RowRef]:
        """Those of these rows that no later load has replaced or superseded."""
        by_batch = defaultdict(list)
        for row in (each for each in rows if not each.is_set):
            by_batch[row.batch].append(row)
        current: set[RowRef] = set()
        for load in self.loads(by_batch).values():
            state, candidates = self.state(self.dataset(load)), by_batch[load.id]
            if not self.is_current(load.id):
                continue
            if state.upserts_after(load):
                found = find_keys(self._tx, state, {row.key for row in candidates})
                candidates = set(candidates) & {row for each in found.values() for row in each}
            current.update(candidates)
        return current

    def reached(self, template: str, **parameters: object) -> list[RowRef]:
        """The rows that a public template reaches. Templates see only the present."""
        if self.view.at != LATEST:
            return []
        nodes = [record["row"] for record in self._tx.template(template, **parameters)]
        self._nodes |= {node.element_id: node for node in nodes}
        return [RowRef(n["_batch"], n["_position"], n["_key"], n.element_id) for n in nodes]

    def edges(
        self, rows: Sequence[RowRef], *, down: bool, cap: int | None
    ) -> dict[RowRef, list[RowEdge]]:
        """Each row's edges, with at most `cap` to any one batch."""
        unread = {row.handle: row for row in rows if (row.handle, down) not in self._edges}
        query = "rows/children" if down else "rows/parents"
        given = {"handles": list(unread), "cap": cap, "present": self.view.at == LATEST}
        groups = self._tx.values(query, **given)[0] if unread else []
        self._edges |= {(handle, down): [] for handle in unread}
        loads = self.loads({key for group in groups for key in group[1:3] if key})
        loads |= self.loads({row.batch for row in unread.values()})
        for handle, batch, link, more, edges in groups:
            load = loads.get(link or (batch if down else unread[handle].batch))
            if load is None or batch not in loads:
                continue
            for *far, absolute, edge, run in edges:
                self._edges[handle, down].append(
                    RowEdge(
                        RowRef(batch, *far),
                        load,
                        absolute,
                        edge.get("sole", False),
                        edge["basis"],
                        edge["exact"],
                        edge.get("via"),
                        tuple(edge.get("steps", ())),
                        run if run and not link else load.run,
                        more,
                        edge.get("confidence"),
                        edge.get("subtype"),
                        edge.get("_flow"),
                        edge.get("copy", False),
                    )
                )
        for handle in unread:
            self._edges[handle, down].sort(
                key=lambda e: (e.far, e.absolute, e.via or "", e.load.id, e.flow or 0)
            )
        self._drop_overridden(list(unread.values()), down)
        return {row: self._edges[row.handle, down] for row in rows}

    def _drop_overridden(self, rows: Sequence[RowRef], down: bool) -> None:
        """An inferred link gives way to what is known, however late that came.

        That is a parent in the same dataset, or column lineage that leaves that dataset out.
        """
        found = {row: self._edges[row.handle, down] for row in rows}
        guessed = {row: each for row, each in found.items() if any(e.load.inferred for e in each)}
        if down and guessed:
            children = {e.far for each in guessed.values() for e in each if e.load.inferred}
            above = self.edges(sorted(children), down=False, cap=1)
            for row, edges in guessed.items():
                edges[:] = [
                    edge
                    for edge in edges
                    if not edge.load.inferred
                    or any(e.load.inferred and e.far == row for e in above[edge.far])
                ]
            return
        for row, edges in guessed.items():
            sources = {self.dataset_of(e.far) for e in edges if e.load.inferred}
            sources -= {self.dataset_of(e.far) for e in edges if not e.load.inferred}
            held = {e for e in sources if admits_links(self.view, e, self.dataset_of(row))}
            edges[:] = [e for e in edges if not e.load.inferred or self.dataset_of(e.far) in held]

    def sets(self, rows: Sequence[RowRef]) -> dict[RowRef, SetContents]:
        self._fetch(rows)
        nodes = {row: self._nodes[row.handle] for row in rows}
        return {
            row: SetContents(node["count"], node["whole"], "_nested" in node)
            for row, node in nodes.items()
        }

    def _fetch(self, rows: Sequence[RowRef]) -> None:
        if unread := [row.handle for row in rows if row.handle not in self._nodes]:
            self._nodes |= dict(self._tx.values("rows/contents", handles=unread)[0])

    def contents(self, rows: Sequence[RowRef]) -> dict[RowRef, Contents]:
        self._fetch(rows)
        found = {}
        for row in rows:
            node, load = self._nodes[row.handle], self.loads[row.batch]
            gone = "_forgotten" in node
            values = {e: ERASED if gone else node.get(property_name(e)) for e in load.columns}
            found[row] = Contents(values, node.get("_line"), node.get("_run") or load.run, gone)
        return found

    def _loads(self, ids: list[str]) -> dict[str, Load]:
        loads = read_loads(self._tx, "rows/loads", ids=ids)
        self.view.names.load(load.name for load in loads if load.name)
        return {load.id: load for load in loads if load.at <= self.view.at}

    def _attached(self, batches: list[str]) -> dict[str, list[Load]]:
        found: dict[str, list[Load]] = {batch: [] for batch in batches}
        for each in self._tx.run("rows/attached", batches=batches, at=self.view.at):
            found[each["batch"]].append(Load.of(each["load"]))
        return found

    def _notes(self, handles: list[str]) -> dict[str, Notes]:
        found = dict.fromkeys(handles, Notes(False, [], []))
        for handle, generated, *notes in self._tx.values("rows/notes", handles=handles)[0]:
            marks, gaps, discards = (
                [note for note in each if self.loads.get(note["load"])] for each in notes
            )
            gaps.sort(key=lambda gap: gap["message"])
            discards.sort(key=lambda discard: (discard["job"], discard["reason"], discard["run"]))
            found[handle] = Notes(bool(generated or marks), gaps, discards)
        return found


def value_tests(batch: Load, wanted: Mapping[str, str]) -> list[list[Value]]:
    """For each column: its property in this batch, the text, and the same as a typed value."""
    stored = {column.casefold(): property_name(column) for column in batch.columns}
    return [
        [stored.get(column.casefold(), "_absent"), text, _typed(text)]
        for column, text in wanted.items()
    ]


def _typed(text: str) -> Value:
    """What a typed file would hold for `text`."""
    for convert in (int, float):
        with suppress(ValueError):
            number = convert(text)
            if abs(number) < 2**63:
                return number
    return {"true": True, "false": False}.get(text.lower(), text)
