"""An outline of the whole catalog, read a page at a time and with no lock.

It holds ids and times, but no row, message or statement. Writers may be at work meanwhile, so
each step of a prune checks under the lock that what it relies on still holds.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from sys import intern
from typing import NamedTuple

from ....loaders.records import Name
from ....loaders.times import now, parse_time
from ..connection import Database
from ..facts.standing import Revision
from ..rows.loads import Load
from ..transaction import Record
from .model import Telling, Unit

_PAGE = 2000
_INGESTS_A_PAGE = 200
_NEVER_BLANK = ("id", "name", "dataset", "kind", "subject", "job", "state", "facts")
_OF_RUNS = ("run", "rows", "link", "discard")  # what other ingests state is a user's own word


class Named(NamedTuple):
    name: Name
    dataset: str
    has_schema: bool


class About(NamedTuple):
    """What a statement or a lane is about."""

    kind: str  # `mention` if it says only that a dataset exists
    subject: str
    source: str | None


class RunInfo(NamedTuple):
    job: str
    state: str
    ended: int | None
    parent: str | None
    reads: list[tuple[str, str]]  # a name's id and a version's
    writes: list[tuple[str, str]]


class Touch(NamedTuple):
    batch: str
    bound: bool
    attached: bool


class Inventory:
    def __init__(self, db: Database, progress: Callable[[str], None]) -> None:
        self.db, self._progress = db, progress
        [clock] = db.read(lambda tx: tx.run("pruning/clock"))
        self.last_ingest: int = clock["ingests"]
        self.now: int = max(now(), clock["clock"])
        self.names: dict[str, Named] = {}
        self.spellings: dict[str, list[str]] = defaultdict(list)  # the names of each dataset
        self.mentions: dict[str, set[str]] = defaultdict(set)  # the names in a subject's lineage
        self.jobs: dict[str, str] = {}  # the namespace of each
        self.statements: dict[str, About] = {}
        self.runs: dict[str, RunInfo] = {}
        self.units: list[Unit] = []
        self.fixed: set[Unit] = set()  # those that never go
        self.revisions: dict[str, dict[Revision, list[str]]] = defaultdict(dict)  # with subjects
        self.said: dict[tuple[str, int], list[str]] = defaultdict(list)  # by source and ingest
        self.loads: dict[str, Load] = {}
        self.touches: dict[str, list[Touch]] = {}
        self._read_subjects()
        self._read_ingests()
        self._read_stories()

    def namespace(self, subject: str) -> str | None:
        named = self.names.get(subject)
        return named.name.namespace if named else self.jobs.get(subject)

    def dataset(self, name: str) -> str:
        return self.names[name].dataset if name in self.names else name

    def subjects(self, statements: Iterable[str]) -> list[str]:
        return [self.statements[each].subject for each in statements if each in self.statements]

    def _pages(self, what: str, after: object = "", limit: int = _PAGE) -> Iterator[Record]:
        count, query = 0, f"pruning/page_of_{what}"
        while True:
            page = self.db.read(lambda tx, after=after: tx.run(query, after=after, limit=limit))
            # A node that is being rewritten may come with blanks. Leaving it out keeps more.
            whole = [e for e in page if all(e.get(key, "") is not None for key in _NEVER_BLANK)]
            yield from whole
            if len(page) < limit:
                return
            after, count = whole[-1]["id"] if whole else after, count + len(page)
            self._progress(f"Looked at {count:,} {what}")

    def _read_subjects(self) -> None:
        for each in self._pages("names"):
            key, name = each["id"], Name(each["namespace"], each["name"])
            self.names[key] = Named(name, each["dataset"], each["has_schema"])
            self.spellings[each["dataset"]].append(key)
            for reader in each["readers"]:
                self.mentions[reader].add(key)
        self.jobs = {each["id"]: each["namespace"] for each in self._pages("jobs")}
        for each in self._pages("statements"):
            is_bare = each["body"] and len(json.loads(each["body"])) == 1
            kind = "mention" if is_bare else intern(each["kind"])
            self.statements[intern(each["id"])] = About(kind, each["subject"], each["source"])
        for each in self._pages("runs"):
            self.runs[each["id"]] = RunInfo(
                each["job"],
                intern(each["state"]),
                each["ended"] and parse_time(each["ended"]),
                each["parent"],
                _versions(each["reads"]),
                _versions(each["writes"]),
            )

    def _read_ingests(self) -> None:
        for each in self._pages("ingests", 0, _INGESTS_A_PAGE):
            if (ingest := each["id"]) > self.last_ingest:
                break
            facts = []
            for statement, at, run in each["facts"]:
                about = self.statements.get(statement)
                if about and about.source:
                    self.said[about.source, ingest].append(intern(statement))
                else:
                    facts.append(Telling(at, intern(run), intern(statement)))
            if facts:
                self.units.append(Unit(None, [ingest], facts))
                self.fixed.update([] if each["kind"] in _OF_RUNS else self.units[-1:])
            for source, at, content, subjects in each["revisions"]:
                self.revisions[source][Revision(at, content, ingest)] = list(map(intern, subjects))
            for node, touches in each["loads"]:
                load = self.loads[node["id"]] = Load.of(node)
                load.flows = None
                self.touches[load.id] = list(map(Touch._make, touches))

    def _read_stories(self) -> None:
        for each in self._pages("stories"):
            said = json.loads(each["facts"])
            facts = [Telling(at, intern(run), intern(key)) for key, _, at, run in said]
            unit = Unit(each["id"], each["ingests"], facts, each["needs"], hash(each["facts"]))
            self.units.append(unit)
            if max(unit.ingests, default=0) > self.last_ingest:
                self.fixed.add(unit)


def _versions(pairs: list[list[str]]) -> list[tuple[str, str]]:
    return [(intern(name), key) for name, key in pairs if name and key]
