"""Erasing what was reached: one transaction, while no load is running."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from ....loaders.records import Name
from ..connection import Database
from ..publishing import Publication, publish
from ..rows.leases import Progress, hold_every_lease
from ..transaction import Transaction
from ..view.reader import view_at
from .beyond import Beyond, look_beyond
from .blanking import blanked, blanked_gap, key_cells, sealed_columns
from .person import Person, find_person
from .quoting import ERASED, Phrases, phrase, quoted_in, redacted
from .reach import Reach
from .stored import Row, StoredRows
from .tombstones import Tombstones, is_token, loosely

_NODES_A_QUERY = 10_000


class Erasure:
    """All that is to be written, worked out before any of it is."""

    def __init__(self, stored: StoredRows, person: Person) -> None:
        self._stored = stored
        self._person = person
        self._phrases = person.phrases
        self._tombstones: dict[str, Tombstones] = {}
        self._rows: dict[str, Mapping[str, object]] = {}  # each node's new properties, by handle
        self.gaps: dict[str, Mapping[str, object]] = {}
        self.discards: dict[str, Mapping[str, object]] = {}
        self.kept_keys: Counter[str] = Counter()  # by dataset
        self.reach = reach = Reach(stored, person)
        self.was_forgotten = bool(person.dataset) and (
            any(row.is_forgotten for row in person.rows)
            or self._of(person.dataset).stop(person.where)
            or any(self._of(person.dataset).stop_key(key) for _, key in person.keys)
        )
        keys: dict[str, set[str]] = defaultdict(set)  # those that are erased, by dataset
        shared = reach.shared_keys
        for row in reach.erased:
            is_label = bool(row.load.key) and not is_token(row.key)
            if is_label and (row.series, row.key) in shared:
                self.kept_keys[row.dataset] += 1
                is_label = False
            keys[row.dataset].update([row.key] * is_label)
            self._blank(row, self._of(row.dataset).token(row.key) if is_label else row.key)
        for dataset, own in reach.keys.items():
            keys[dataset].update(key for _, key in own)
        self._blank_notes()
        for dataset, erased in keys.items():
            self._blank_mentions(dataset, erased)
        if self:
            self._bury(keys)

    def __bool__(self) -> bool:
        return bool(self._rows or self.gaps or self.discards)

    def _of(self, dataset: str) -> Tombstones:
        if dataset not in self._tombstones:
            view = self._stored.view
            self._tombstones[dataset] = Tombstones(view.tx, view.names, dataset)
        return self._tombstones[dataset]

    def _blank(self, row: Row, key: str) -> None:
        tombstones, cells = self._of(row.dataset), row.cells
        self._rows[row.handle] = blanked(row.load, row.properties, key, tombstones)
        is_named = row.dataset == self._person.dataset
        # Otherwise a row of someone else may be just like it.
        if any(cells.values()) and (
            row.load.key or is_named or quoted_in(cells.values(), self._phrases)
        ):
            tombstones.add("row", sealed_columns(row.load), cells)

    def _blank_notes(self) -> None:
        """The gaps and discards of erased rows. A captured run's discards are shared by many."""
        for handle, note, is_gap in self._stored.each("notes", self._rows):
            load = self._stored.reader.loads.get(note["load"])
            if is_gap and note.get("key", ERASED) != ERASED:
                self.gaps[handle] = blanked_gap(note)
            elif load and load.kind == "discard" and not is_gap:
                self.discards[handle] = {**note, "reason": ERASED}

    def _blank_mentions(self, dataset: str, keys: set[str]) -> None:
        """Pointers that missed these keys, and other rows' discards, as in "duplicate of 17"."""
        stored = self._stored
        for each in self.reach.dangling(dataset):
            if each.key in keys:
                self.gaps[each.handle] = blanked_gap(each.gap)
        batches = [batch.id for batch in stored.batches[dataset]]
        attached = stored.reader.attached(batches).values()
        files = {load.id for each in attached for load in each if load.kind == "discard"}
        for words in self._redact(files, Phrases.of([*keys, *self._person.values])):
            self._of(dataset).add_quote(None, words)
        # A captured run's reasons quote its code, where a short key is likelier just a number.
        users = (load for each in batches for load in stored.reader.touching(each))
        self._redact({load.id for load in users if load.captured}, self._phrases)

    def _redact(self, loads: set[str], sought: Phrases) -> set[str]:
        """Take these phrases out of the discards of these loads. Which of them were there?"""
        tx, ids = self._stored.view.tx, sorted(loads)
        reasons = tx.values("forgetting/reasons", loads=ids) if ids and sought else []
        if quoting := [each for each in reasons if redacted(each, sought) != each]:
            for handle, note in tx.values("forgetting/discards", loads=ids, reasons=quoting):
                so_far = {**note, **self.discards.get(handle, {})}
                self.discards[handle] = so_far | {"reason": redacted(so_far["reason"], sought)}
        return quoted_in(quoting, sought)

    def _bury(self, keys: Mapping[str, set[str]]) -> None:
        person = self._person
        if person.where:
            columns = sorted(person.where)
            for cells in (person.where, *(row.cells for row in person.rows)):
                if _agree(cells, person.where):
                    self._of(person.dataset).add("values", columns, cells)
        for dataset, own in self.reach.keys.items():
            for columns, key in own:
                self._of(dataset).add("key", columns, key_cells(columns, key))
        for dataset, erased in keys.items():
            for key in erased:
                self._of(dataset).add_quote(None, phrase(key))
        for dataset, column, words in self.reach.quotes:
            self._of(dataset).add_quote(column, words)

    def write(self, tx: Transaction) -> None:
        nodes = [list(each) for each in (self._rows | self.gaps | self.discards).items()]
        for start in range(0, len(nodes), _NODES_A_QUERY):
            tx.run("forgetting/overwrite", nodes=nodes[start : start + _NODES_A_QUERY])
        for tombstones in self._tombstones.values():
            tombstones.save(tx)


def _agree(cells: Mapping[str, str], where: Mapping[str, str]) -> bool:
    """Whether a row is one that --where matched, which in a typed file may spell 7.0 as 7."""
    return all(
        column in cells and loosely(cells[column]) == loosely(text)
        for column, text in where.items()
    )


@dataclass
class Outcome:
    erasure: Erasure
    beyond: Beyond
    names: Mapping[str, Name]  # of all the datasets that those two speak of
    ingest: int | None = None
    at: int | None = None

    def summary(self) -> Iterator[str]:
        """What `ingests` shows. It holds no value."""
        reach, beyond = self.erasure.reach, self.beyond
        for what, rows in (
            ("erased", reach.erased),
            ("kept as shared", reach.shared.values()),
            ("not reached", [*beyond.upstream, *beyond.downstream]),
        ):
            counts = Counter(self.names[row.dataset].name for row in rows)
            yield from (f"{name}: {count:,} {what}" for name, count in sorted(counts.items()))
        for what, notes in (("gaps", self.erasure.gaps), ("discards", self.erasure.discards)):
            yield from [f"{what}: {len(notes):,} erased"] * bool(notes)
        yield from sorted(f"{self.names[e].name}: no row lineage" for e in beyond.no_row_lineage)
        yield from [f"jobs that quote a value: {len(beyond.jobs):,}"] * bool(beyond.jobs)


def forget(
    db: Database,
    dataset: Name,
    key: str | None,
    where: Mapping[str, str],
    progress: Progress,
    *,
    apply: bool,
) -> Outcome:
    def find(stored: StoredRows) -> Person:
        return find_person(stored, stored.view.names.dataset(dataset), key, where)

    return _erase(db, find, progress) if apply else db.read(lambda tx: _plan(tx, find, progress))


def forget_linked(db: Database, link: str, progress: Progress) -> tuple[int, list[str]]:
    """Erase the rows that a link shows to be copies of forgotten ones. How many, and a warning."""

    def find(stored: StoredRows) -> Person:
        return Person(rows=stored.at(stored.view.tx.values("forgetting/linked", link=link)))

    if not db.read(lambda tx: _plan(tx, find, progress)).erasure:
        return 0, []
    outcome = _erase(db, find, progress)
    count = len(outcome.erasure.reach.erased)
    warning = (
        f"These links show {count:,} row{'s' * (count != 1)} to come from someone who was "
        f"forgotten, so ingest {outcome.ingest} has blanked what they hold."
    )
    return count, [warning] * bool(count)


def _plan(tx: Transaction, find: Callable[[StoredRows], Person], progress: Progress) -> Outcome:
    stored = StoredRows(view_at(tx, None))
    progress("Finding the rows, and their copies")
    erasure = Erasure(stored, find(stored))
    progress("Looking for what is not reached")
    reach = erasure.reach
    beyond = look_beyond(reach)
    rows = [*reach.rows.values(), *reach.shared.values(), *beyond.upstream, *beyond.downstream]
    datasets = {reach.person.dataset, *beyond.no_row_lineage, *(row.dataset for row in rows)}
    return Outcome(erasure, beyond, {each: stored.name(each) for each in datasets if each})


def _erase(db: Database, find: Callable[[StoredRows], Person], progress: Progress) -> Outcome:
    # Loads read their tombstones under a lease, so each comes wholly before this or wholly after.
    with hold_every_lease(db, progress) as lease:
        outcome = db.read(lambda tx: _plan(tx, find, progress))

        def work(publication: Publication) -> tuple[int, int]:
            lease.renew(publication.tx)
            outcome.erasure.write(publication.tx)
            now = publication.now
            return publication.begin("forget", list(outcome.summary()), now), now

        if outcome.erasure:
            outcome.ingest, outcome.at = publish(db, work)
        return outcome
