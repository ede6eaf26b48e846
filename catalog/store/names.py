"""Names of datasets: which dataset each stands for, and finding one from what a user typed."""

from collections.abc import Iterable

from ...loaders.naming import canonical
from ...loaders.records import Name
from .facts.journal import tail_key
from .ids import INDEXED_LENGTH, name_id
from .transaction import Record, Transaction

_SUGGESTION_POOL = 20_000


class Names:
    """Reads each dataset's spellings once."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._dataset: dict[str, str] = {}
        self._spellings: dict[str, list[Name]] = {}

    def load(self, ids: Iterable[str]) -> None:
        unread = sorted({each for each in ids if each not in self._dataset})
        if not unread:
            return
        self._dataset.update({each: each for each in unread})
        for found in self._tx.run("names/spellings", ids=unread):
            dataset: str = found["dataset"]
            names = [Name(*name) for name in found["names"]]
            names.sort(key=lambda name: (name_id(name) != dataset, name))
            self._spellings[dataset] = names
            self._dataset.update(dict.fromkeys(map(name_id, names), dataset))

    def dataset(self, name: Name | str) -> str:
        """The id of the dataset that a name, or a name's id, stands for."""
        key = name if isinstance(name, str) else name_id(name)
        if key not in self._dataset:
            self.load([key])
        return self._dataset[key]

    def spellings(self, name: Name | str) -> list[Name]:
        """All of a dataset's names, the preferred one first. Empty if the name is unknown."""
        return self._spellings.get(self.dataset(name), [])

    def ids(self, name: Name | str) -> list[str]:
        return [name_id(each) for each in self.spellings(name)]

    def ending_in(self, text: str) -> list[Name]:
        """Names that are `text`, or end in it after a dot or slash, ignoring case."""
        key = tail_key(text)
        starts = [(key + separator)[:INDEXED_LENGTH] for separator in "./"]
        return _names(self._tx.run("names/ending_in", key=key, starts=starts))

    def spelled_like(self, name: Name) -> list[Name]:
        return _names(self._tx.run("names/spelled_like", spelling=name_id(canonical(name))))

    def like(self, names: Iterable[Name]) -> dict[Name, list[Name]]:
        """For each of these, the names in any namespace that differ from it at most in case."""
        keys = {name: tail_key(name.name) for name in names}
        found = self._tx.run("names/like", keys=sorted(set(keys.values())))
        known = {each["key"]: sorted(Name(*name) for name in each["names"]) for each in found}
        return {name: known[key] for name, key in keys.items() if key in known}

    def with_ids(self, ids: Iterable[str]) -> list[Name]:
        return _names(self._tx.run("names/with_ids", ids=list(ids)))

    def resembling(self, text: str) -> list[Name]:
        """Names that share a beginning or an end with `text`, as a misspelling of it would."""
        half = max(1, min(len(text) // 2 - 1, INDEXED_LENGTH))
        found = self._tx.run("names/resembling", start=text[:half], end=tail_key(text)[:half])
        return _names(found)

    def some(self) -> list[Name]:
        """The names to suggest from when a look-up fails."""
        return _names(self._tx.run("names/some", limit=_SUGGESTION_POOL))


def _names(records: list[Record]) -> list[Name]:
    return sorted({Name(each["namespace"], each["name"]) for each in records})
