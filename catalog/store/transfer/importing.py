"""Reading an export into a catalog, all or nothing.

Rows are staged first, as a load's are. Into a catalog that holds other work, the facts are then
published in one transaction, as any ingest is. An empty one takes them in many, so that a backup
of any size can be restored (see `restoring.py`).
"""

import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ....loaders.errors import HeadwaterError
from ....loaders.records import Dataset, Gap, Name
from ....loaders.times import now
from ..connection import Database
from ..facts.journal import Journal, Source
from ..publishing import Publication, publish
from ..rows.leases import Lease, Progress, hold_every_lease
from ..rows.loads import mark_current
from ..transaction import Transaction
from ..view.rebuilding import rebuild
from .file import Reader
from .parts import FACTS, NOTES, ROWS, Item, ingest_fields
from .restoring import take_back
from .surveying import Survey

_CHUNK_LINES = 10_000
_CHUNK_BYTES = 2**21
_PLAIN = {"ingest", "fact", "revision", "story", "message", "repeats", "import"}


@dataclass
class Imported:
    survey: Survey
    repeat: bool = False
    offset: int = 0  # added to the numbers of its ingests
    border: int | None = None  # the ingest that holds the gaps at its border


def import_(db: Database, file: Reader, progress: Progress) -> Imported:
    survey = Survey(file)

    def is_new(tx: Transaction) -> bool:
        if not (repeat := survey.is_imported(tx)):
            survey.admit(tx)
        return not repeat

    if not db.snapshot(is_new):
        return Imported(survey, repeat=True)
    with hold_every_lease(db, progress) as lease:
        take_back(lease, progress)
        if not lease.write(is_new):  # much may have happened while it waited
            return Imported(survey, repeat=True)
        importer = _Importer(file, survey, lease, progress)
        importer.stage_rows()
        try:
            if lease.write(importer.close_if_empty):
                importer.restore(db)
            else:
                publish(db, importer.merge)
        except BaseException:
            with suppress(HeadwaterError):  # then whoever next opens the catalog does it
                take_back(lease, progress)
            raise
        return importer.outcome


class _Importer:
    def __init__(self, file: Reader, survey: Survey, lease: Lease, progress: Progress) -> None:
        self._file, self._survey, self._lease, self._progress = file, survey, lease, progress
        self.outcome = Imported(survey)

    def stage_rows(self) -> None:
        self._lease.cover(*self._survey.loads)
        for kind, items in self._chunks(ROWS):
            self._lease.write(partial(self._stage, kind, items))

    def _stage(self, kind: str, items: list[Item], tx: Transaction) -> None:
        if kind == "note":
            tx.run("transfer/add_note", items=items, types=NOTES)
        elif kind != "edge":
            tx.run("transfer/add_nodes", label=ROWS[kind][0], items=items)
        elif tx.values("transfer/add_edge", items=items) != [len(items)]:
            raise self._file.damaged("an edge does not lead to exactly one row")

    def close_if_empty(self, tx: Transaction) -> bool:
        tx.run("catalog/hold")
        if empty := not tx.run("transfer/counters")[0]["ingests"]:
            self._count(tx, self._file.header["ingests"], restoring=True)
        return empty

    def restore(self, db: Database) -> None:
        def add(kind: str, items: list[Item], tx: Transaction) -> None:
            self._add(journal := Journal(tx), kind, items)
            journal.regroup()

        def finish(tx: Transaction) -> None:
            self._mark(tx)
            self._count(tx, tx.run("transfer/counters")[0]["ingests"], restoring=False)

        for kind, items in self._chunks(FACTS):
            self._lease.write(partial(add, kind, items))
        self._lease.write(lambda tx: self._add_border(Journal(tx)))
        rebuild(db, self._progress)
        self._lease.write(finish)

    def merge(self, publication: Publication) -> None:
        tx, journal, loads = publication.tx, publication.journal, self._survey.loads
        self._lease.renew(tx)
        self._survey.admit(tx)
        self.outcome.offset = offset = tx.run("transfer/counters")[0]["ingests"]
        self._count(tx, offset + self._file.header["ingests"], restoring=False)
        for kind, items in self._chunks(FACTS):
            self._add(journal, kind, items)
        self._add_border(journal)
        self._progress("Joining it to the catalog")
        names = publication.refresh(hints=False).names
        tx.run("transfer/add_versions", batches=[key for key, name in loads.items() if name])
        mark_current(tx, names, filter(None, loads.values()))
        self._mark(tx)
        publication.keep = True

    def _count(self, tx: Transaction, ingests: int, *, restoring: bool) -> None:
        clock = self._file.header["clock"]
        tx.run("transfer/set_counters", ingests=ingests, clock=clock, restoring=restoring)

    def _mark(self, tx: Transaction) -> None:
        self._file.check_unchanged()
        tx.run("transfer/add_nodes", label="_Import", items=[{"checksum": self._file.checksum}])

    def _add(self, journal: Journal, kind: str, items: list[Item]) -> None:
        """It leaves `items` as they are, since a transaction may be tried again."""
        tx, items = journal.tx, [self._renumbered(kind, each) for each in items]
        mentions = []
        match kind:
            case "name":
                journal.add_names(Name(each["namespace"], each["name"]) for each in items)
                return
            case "alias":
                items = [
                    {"other": e.pop("other"), "preferred": e.pop("preferred"), "said": e}
                    for e in items
                ]
                journal.rejoin(each[end] for each in items for end in ("other", "preferred"))
            case "statement":
                mentions = [[each["id"], name] for each in items for name in each.pop("mentions")]
                journal.subjects.update(each["subject"] for each in items)
            case "message":
                for each in items:
                    each["packed"] = zlib.compress(each.pop("text").encode(), 1)
        if kind in _PLAIN:
            tx.run("transfer/add_nodes", label=FACTS[kind][0], items=items)
        else:
            tx.run(f"transfer/add_{kind}", items=items)
        if mentions:
            tx.run("facts/add_mentions", mentions=mentions)

    def _renumbered(self, kind: str, item: Item) -> Item:
        """What belongs to no ingest has no number, or 0."""
        fields = (each for each in ingest_fields(kind) if item.get(each))
        return item | {each: item[each] + self.outcome.offset for each in fields}

    def _add_border(self, journal: Journal) -> None:
        """The gaps are an ingest of their own, to be undone once the rest has arrived."""
        if not (border := self._survey.border):
            return
        tx, namespace, at = journal.tx, self._file.header["namespace"], self._survey.earliest
        name = f"the border of {namespace}, in export {self._file.checksum[:12]}"
        [ingest] = tx.values("ingests/create", kind="border", what=[name], at=at, ingested=now())
        message = (
            f"It is outside the export of {namespace}, so its lineage and rows are not all here."
        )
        gaps = (Gap("not_exported", message),)
        journal.add_run(0, at, "", map(Dataset, border))  # so that they outlast that undo
        journal.add_sources(ingest, at, [Source.of(name, [Dataset(e, gaps=gaps) for e in border])])
        self.outcome.border = ingest

    def _chunks(self, kinds: Collection[str]) -> Iterator[tuple[str, list[Item]]]:
        """Lines of one kind at a time, in the file's order, and few enough for a transaction."""
        chunk: list[Item] = []
        last, weight, done = "", 0, 0
        for kind, item, size in self._file.lines():
            if chunk and (kind != last or weight > _CHUNK_BYTES or len(chunk) == _CHUNK_LINES):
                yield last, chunk
                done += len(chunk)
                self._progress(f"Imported {done:,} lines, up to {last}s")
                chunk, weight = [], 0
            if kind in kinds:
                chunk.append(item)
                last, weight = kind, weight + size
            elif kind in ROWS:  # they come after all the facts
                return
        if chunk:
            yield last, chunk
