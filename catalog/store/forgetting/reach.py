"""From a person's rows to all of their copies.

A row is a copy if, in some one of its reads of a dataset, all of its parents are forgotten. So
a join with a dimension is one, and so is a group with no other member. Any other row that has a
forgotten parent is shared, and stays unless it gives the person away.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ....loaders.formats.rows import key_as_stored
from ..rows.loads import Load
from .blanking import folded
from .person import Key, Person
from .quoting import Phrases, is_telling, phrase, quoted_in
from .stored import Row, StoredRows


class Dangling(NamedTuple):
    handle: str
    gap: dict[str, Any]
    key: str  # as it would be stored
    carriers: list[str]  # the rows whose pointer it was


class Reach:
    def __init__(self, stored: StoredRows, person: Person) -> None:
        self.stored = stored
        self.person = person
        self.rows: dict[str, Row] = {}  # with those on the way that are forgotten already
        self.shared: dict[str, Row] = {}
        self.keys: dict[str, set[Key]] = defaultdict(set)  # the person's own, by dataset
        self.quotes: set[tuple[str, str, str]] = set()  # dataset, column and phrase
        self.quoting: set[str] = set()  # those of `rows` that come from others too
        self._kept_keys: dict[str, Row] = {}  # rows that have the key of an erased one
        self._gone: set[str] = set()  # `rows`, and the sets that hold no others
        self._passed: set[str] = set()  # sets whose holders have been looked at
        self._phrases = person.phrases
        self._texts = {phrase(each): each for each in person.values}  # each phrase, as it is spelt
        self._copied: dict[str, Load] = {}  # the phrases that only their copies hold, and where
        self._common: dict[str, bool] = {}
        self._dangling: dict[str, list[Dangling]] = {}
        rows = [*person.rows, *self._claim(person.dataset, person.keys)]
        while rows := [row for row in {e.handle: e for e in rows}.values() if self._is_new(row)]:
            self.rows |= {row.handle: row for row in rows}
            self._gone.update(row.handle for row in rows)
            self._learn(rows)
            rows = [*self._selves(rows), *self._same_key(rows), *self._below(rows)]
        self.shared = {handle: row for handle, row in self.shared.items() if self._is_new(row)}

    def _is_new(self, row: Row) -> bool:
        return row.handle not in self.rows

    @property
    def erased(self) -> list[Row]:
        return [row for row in self.rows.values() if not row.is_forgotten]

    @property
    def shared_keys(self) -> set[tuple[str, str]]:
        """Each series and key that a row which stays has too. An upsert needs them equal."""
        return {(row.series, row.key) for row in self._kept_keys.values() if self._is_new(row)}

    def _learn(self, rows: list[Row]) -> None:
        """Copies hold more of the person, such as where an order went."""
        for row in (each for each in rows if each.dataset != self.person.dataset):
            for text in filter(is_telling, row.cells.values()):
                if (words := phrase(text)) not in self._texts:
                    self._texts[words], self._copied[words] = text, row.load

    def _selves(self, rows: list[Row]) -> list[Row]:
        """A captured row's earlier versions, whose other copies are then found below them."""
        return self.stored.at(self.stored.each("originals", (row.handle for row in rows)))

    def _same_key(self, rows: list[Row]) -> Iterator[Row]:
        """Rows of other versions, which may have been loaded with no pointers."""
        groups: dict[tuple[str, tuple[str, ...], str | None], list[Row]] = defaultdict(list)
        for row in (each for each in rows if each.key and not each.is_forgotten):
            series = None if row.load.key else row.series  # a position holds only within one
            groups[row.dataset, tuple(folded(row.load.key)), series].append(row)
        for (dataset, columns, series), found in groups.items():
            is_derived = dataset != self.person.dataset
            own = {(columns, e.key) for e in found if is_derived and self.person.owns_key_of(e)}
            yield from self._claim(dataset, own)
            batches = [
                each
                for each in self.stored.batches[dataset]
                if tuple(folded(each.key)) == columns and series in (None, each.series or each.id)
            ]
            others = []
            for row in filter(self._is_new, self.stored.with_keys(batches, {e.key for e in found})):
                if (columns, row.key) in self.keys.get(dataset, ()) or (series and not is_derived):
                    yield row
                else:
                    others.append(row)
            quoted = self._quoted(others, self._phrases)
            yield from (row for row in others if row.handle in quoted)
            self._kept_keys |= {row.handle: row for row in others if row.handle not in quoted}

    def _claim(self, dataset: str, keys: set[Key]) -> list[Row]:
        """Note keys as the person's own. Which rows pointed at them when no row had them?"""
        if not (texts := {text for _, text in keys - self.keys.get(dataset, set())}):
            return []
        self.keys[dataset] |= keys
        gaps = (each for each in self.dangling(dataset) if each.key in texts)
        return self.stored.at(row for each in gaps for row in each.carriers)

    def dangling(self, dataset: str) -> list[Dangling]:
        """The keys that were sought in any version of a dataset, and matched nothing."""
        if dataset not in self._dangling:
            view, batches = self.stored.view, self.stored.batches[dataset]
            names = [each.name for each in view.names.spellings(dataset)]
            found = view.tx.values(
                "forgetting/dangling", batches=[each.id for each in batches], names=names
            )
            width = len(batches[0].key)
            self._dangling[dataset] = [
                Dangling(handle, gap, key_as_stored(gap["key"], width), carriers)
                for handle, gap, carriers in found
            ]
        return self._dangling[dataset]

    def _below(self, rows: list[Row]) -> Iterator[Row]:
        handles, phrases = [row.handle for row in rows], Phrases.of(self._texts)
        while handles:  # sets may hold sets
            children = dict(self.stored.each("children", handles))
            fresh = children.keys() - self._gone
            copies = self._copies(fresh)
            sets = {each for each in fresh if children[each]}
            handles = sorted(sets & copies | sets - self._passed)
            self._passed |= sets
            self._gone |= sets & copies
            others = []
            for row in self.stored.at(fresh - sets):
                if row.handle in copies:
                    self.quoting.discard(row.handle)
                    yield row
                elif row.is_forgotten or self.person.owns_key_of(row):
                    self.quoting.add(row.handle)
                    yield row
                else:
                    others.append(row)
            quoted = self._quoted(others, phrases)
            for row in others:
                if row.handle in quoted:
                    self.quotes.update((row.dataset, *each) for each in quoted[row.handle])
                    self.quoting.add(row.handle)
                    yield row
                else:
                    self.shared[row.handle] = row

    def _copies(self, handles: Iterable[str]) -> set[str]:
        living: dict[tuple[str, object], bool] = defaultdict(bool)
        reads = self.stored.each("reads", handles, most=len(self._gone) + 1)
        for handle, batch, how, parents in reads:
            if load := self.stored.reader.loads.get(batch):
                read = self.stored.reader.dataset(load), *how
                living[handle, read] |= not self._gone.issuperset(parents)
        return {handle for (handle, _), is_living in living.items() if not is_living}

    def _quoted(self, rows: list[Row], phrases: Phrases) -> dict[str, list[tuple[str, str]]]:
        """By row, the columns that hold a phrase of the person's, which no other parent has."""
        found = [
            (row.handle, column, words, self._texts[words].lower())
            for row in rows
            for column, text in row.cells.items()
            for words in quoted_in([text], phrases)
        ]
        self._find_common({words for _, _, words, _ in found})
        found = [each for each in found if not self._common.get(each[2])]
        texts, quoted = defaultdict(list), defaultdict(list)
        for handle, _, _, text in found:
            texts[handle].append(text)
        asked = map(list, texts.items())
        held = dict(self.stored.each("held_by_parents", asked, but=list(self._gone)))
        for handle, column, words, text in found:
            if text not in held[handle]:
                quoted[handle].append((column, words))
        return dict(quoted)

    def _find_common(self, phrases: set[str]) -> None:
        """Note which values of copies others have too. It is asked seldom, for it reads a batch."""
        by_batch = defaultdict(list)
        for words in (phrases & self._copied.keys()) - self._common.keys():
            by_batch[self._copied[words].id].append(words)
        for sought in by_batch.values():
            texts = [self._texts[words] for words in sought]
            held = self.stored.held(self._copied[sought[0]], texts, but=self._gone)
            self._common |= {words: self._texts[words].lower() in held for words in sought}
