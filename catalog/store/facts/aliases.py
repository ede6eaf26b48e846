"""Aliases join the spellings of one dataset. They have no time: they apply to all history.

Most follow from the names themselves, or from what a tool reports. A user's word outranks those.
"""

from collections.abc import Iterable

from ....loaders.records import Name
from ..ids import name_id
from ..transaction import Transaction

Pair = tuple[Name, Name]  # another name, and the name that is preferred to it


def standing_aliases(tx: Transaction, names: Iterable[str] | None = None) -> dict[Pair, str]:
    """The aliases among the datasets that have these names, or all, each with its reason."""
    said = tx.run("aliases/all") if names is None else tx.run("aliases/around", names=list(names))
    latest: dict[frozenset[Name], tuple[Pair, str] | None] = {}
    for each in sorted(said, key=lambda each: (each["ingest"], each["why"], each["other"])):
        pair = Name(*each["other"]), Name(*each["preferred"])
        latest[frozenset(pair)] = None if each["removed"] else (pair, each["why"])
    return dict(filter(None, latest.values()))


def respell(tx: Transaction, spellings: set[str]) -> set[str]:
    """Join the names that have one canonical spelling. Returns those that this concerns."""
    groups = tx.run("aliases/spelled_alike", spellings=sorted(spellings)) if spellings else []
    stars = []
    for group in groups:
        ids = [each[2] for each in sorted(group["names"])]
        preferred = group["spelling"] if group["spelling"] in ids else ids[0]
        stars += [[each, preferred] for each in ids]
    if stars:
        tx.run("aliases/respell", names=stars)
    return {name for name, _ in stars}


def regroup(tx: Transaction, ends: set[str]) -> set[str]:
    """Note which dataset these names, and all that are joined to them, stand for. Returns them."""
    if not ends:
        return set()
    datasets = grouped(tx, ends)
    tx.run("aliases/regroup", datasets=datasets)
    return set(datasets)


def grouped(tx: Transaction, ends: set[str]) -> dict[str, str]:
    """The dataset that each of these names, and each that is joined to them, stands for."""
    pairs = standing_aliases(tx, sorted(ends))
    groups = {name: {name} for pair in pairs for name in pair}
    for other, preferred in pairs:
        small, large = sorted((groups[other], groups[preferred]), key=len)
        large |= small
        groups.update(dict.fromkeys(small, large))
    given = [pair for pair, why in pairs.items() if why == "given"]
    chosen = {preferred for _, preferred in given} - {other for other, _ in given}
    yielded = {other for other, _ in pairs}
    datasets = {end: end for end in ends}
    for group in {id(group): group for group in groups.values()}.values():
        preferred = name_id(min(group & chosen or group - yielded or group))
        datasets.update(dict.fromkeys(map(name_id, group), preferred))
    return datasets
