"""Stores runs and versions, and binds each read to the version that was the latest at its time.

A write may be reported after the runs that read it, so those reads are then bound again.
"""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from ....loaders.records import Run, digest
from ....loaders.times import parse_time
from ..facts.standing import LATEST, Fact, in_order
from ..ids import job_id, name_id
from ..transaction import Transaction
from . import properties
from .properties import Properties
from .resolver import Resolver
from .runs import joined

Added = dict[str, dict[str, Fact[Run]]]  # the facts that this publication added, by run

_CHUNK = 1000
_EARLIEST = -(2**63)


class _Read(NamedTuple):
    run: str
    use: Properties  # with the name that was read in `_name`, and its time in `_at`


class History:
    def __init__(self, tx: Transaction, resolver: Resolver, added: Added) -> None:
        self._added = added
        self._tx = tx
        self._resolver = resolver
        self._names = resolver.names
        self._reads: list[_Read] = []
        self._parents: set[tuple[str, str]] = set()
        self._orphans: set[tuple[str, str]] = set()
        self._rewritten: set[str] = set()
        self._loosened: set[str] = set()  # versions that may now be of no use
        self._since: dict[str, int] = {}  # when the first version of a name came or went

    def refresh(self, keys: set[str], regrouped: set[str]) -> None:
        tx, ordered = self._tx, sorted(keys)
        stored = dict(tx.values("view/run_hashes", keys=ordered)[0]) if keys else {}
        for start in range(0, len(ordered), _CHUNK):
            self._write(ordered[start : start + _CHUNK], stored)
        # A child that was itself rewritten has named its own parent, which may be another now.
        self._parents |= {pair for pair in self._orphans if pair[0] not in self._rewritten}
        if self._parents:
            tx.send("view/add_parents", pairs=list(map(list, sorted(self._parents))))
        if regrouped:
            tx.run("view/move_versions", names=sorted(regrouped))
        self._since.update(dict.fromkeys(regrouped, _EARLIEST))
        self._unbind()
        self._bind()
        if self._loosened:
            tx.run("view/remove_versions", ids=sorted(self._loosened))

    def _write(self, keys: list[str], stored: dict[str, str]) -> None:
        # A run that is not in the view has no facts but those just added, so none need be read.
        added = {key: self._added[key] for key in keys if key in self._added and key not in stored}
        runs = {key: joined(in_order(facts.values()), LATEST) for key, facts in added.items()}
        runs |= self._resolver.runs(key for key in keys if key not in added)
        hashes = {key: digest(repr(run)) for key, run in runs.items()}
        if outdated := [key for key in keys if key in stored and stored[key] != hashes.get(key)]:
            self._rewritten.update(outdated)
            for each in self._tx.run("view/remove_runs", keys=outdated):
                self._loosened.update(each["versions"])
                self._orphans.update((child, each["key"]) for child in each["children"])
                for name, at in each["written"]:
                    self._changed(name, at)
        new = {key: run for key, run in runs.items() if stored.get(key) != hashes[key]}
        self._names.load(name_id(e.dataset) for r in new.values() for e in (*r.reads, *r.writes))
        if nodes := [self._node(key, run, hashes[key]) for key, run in new.items()]:
            self._tx.send("view/add_runs", runs=nodes)

    def _node(self, key: str, run: Run, hashed: str) -> Properties:
        node = properties.run(key, run)
        node["properties"]["_hash"] = hashed
        began, written = times_of(run)
        for version in (*node["writes"], *node["reads"]):
            version.append(self._names.dataset(version[0]))
        for name, *_ in node["writes"]:
            self._changed(name, written)
        for version in run.reads:
            if version.id is None:
                use = properties.use(version) | {"_name": name_id(version.dataset), "_at": began}
                self._reads.append(_Read(key, use))
        if parent := node.pop("parent"):
            self._parents.add((key, parent))
        return node | {"job": job_id(run.job), "written": written}

    def _changed(self, name: str, at: int | None) -> None:
        if at is not None:
            self._since[name] = min(at, self._since.get(name, at))

    def _unbind(self) -> None:
        self._names.load(self._since)
        since: dict[str, int] = {}
        for name, at in self._since.items():
            dataset = self._names.dataset(name)
            since[dataset] = min(at, since.get(dataset, at))
        if not since:
            return
        named = ((self._names.ids(key), at) for key, at in since.items())
        datasets = [
            {"since": at, "names": ids, "unseen": list(map(unseen_version, ids))}
            for ids, at in named
        ]
        for each in self._tx.run("view/unbind", datasets=datasets, loosened=sorted(self._loosened)):
            self._reads.append(_Read(each["run"], each["use"]))
            self._loosened.add(each["version"])

    def _bind(self) -> None:
        self._names.load(read.use["_name"] for read in self._reads)
        times: dict[str, list[int]] = defaultdict(list)
        for _, use in self._reads:
            if use["_at"] is not None:
                times[self._names.dataset(use["_name"])].append(use["_at"])
        spans = [[key, self._names.ids(key), min(each), max(each)] for key, each in times.items()]
        found = self._tx.run("view/versions_between", spans=spans) if spans else []
        versions = {each["dataset"]: sorted(each["versions"]) for each in found}
        bound, unseen = [], {}
        for run, use in self._reads:
            name, at = use["_name"], use["_at"]
            dataset = self._names.dataset(name)
            known = [] if at is None else versions.get(dataset, [])
            if position := bisect_right(known, at, key=lambda each: each[0]):
                bound.append([run, known[position - 1][1], use])
            else:
                unseen[name] = [name, unseen_version(name), dataset]
                bound.append([run, unseen_version(name), use])
        for start in range(0, len(bound), _CHUNK):
            reads = bound[start : start + _CHUNK]
            self._tx.send("view/bind", unseen=[] if start else list(unseen.values()), reads=reads)


def times_of(run: Run) -> tuple[int | None, int | None]:
    """When a run counts as having read, and as having written."""
    if run.state == "declared":
        return None, None
    started, ended = (parse_time(each) if each else None for each in (run.started, run.ended))
    written = started if ended is None else ended  # a stream writes from its start
    began = started if started is not None and started != written else written and written - 1
    return began, written


def unseen_version(name: str) -> str:
    """The id of the version that a dataset had before any run was known to write it."""
    return "u" + name
