"""Aliases join the spellings of one dataset. They have no time: they apply to all history."""

from collections.abc import Iterable

from ....loaders.records import Name
from ..connection import Transaction
from ..ids import name_id

Pair = tuple[Name, Name]  # another name, and the name that is preferred to it


def standing_aliases(tx: Transaction, names: Iterable[str] | None = None) -> set[Pair]:
    """The aliases among the datasets that have these names, or all of them."""
    said = tx.run("aliases/all") if names is None else tx.run("aliases/around", names=list(names))
    latest: dict[frozenset[Name], Pair | None] = {}
    for each in sorted(said, key=lambda each: each["ingest"]):
        pair = Name(*each["other"]), Name(*each["preferred"])
        latest[frozenset(pair)] = None if each["removed"] else pair
    return {pair for pair in latest.values() if pair}


def add(tx: Transaction, ingest: int, pair: Pair, *, removed: bool) -> set[str]:
    """Say that an alias holds, or no longer does. Returns the names that it regroups."""
    other, preferred = ends = list(map(name_id, pair))
    tx.run("aliases/add", other=other, preferred=preferred, removed=removed, ingest=ingest)
    return _regroup(tx, ends)


def remove(tx: Transaction, ingest: int) -> set[str]:
    """Unsay what an ingest said of aliases. Returns the names that it regroups."""
    return _regroup(tx, tx.values("aliases/remove", ingest=ingest))


def _regroup(tx: Transaction, ends: list[str]) -> set[str]:
    pairs = standing_aliases(tx, ends)
    groups = {name: {name} for pair in pairs for name in pair}
    for other, preferred in pairs:
        joined = groups[other] | groups[preferred]
        groups.update(dict.fromkeys(joined, joined))
    yielded = {other for other, _ in pairs}
    datasets = {end: end for end in ends} | {
        name_id(name): name_id(min(group - yielded or group)) for name, group in groups.items()
    }
    tx.run("aliases/regroup", datasets=datasets)
    return set(datasets)
