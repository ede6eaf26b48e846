"""Which facts stand at a given time."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeVar, cast

from ....loaders.records import Dataset, Record, Write
from ..transaction import Transaction
from .statements import decode

LATEST = 2**63 - 1  # the time at which the view stands
NO_RUN = "\x00"  # begins what stands for the run of a fact that has none, to break ties
PARSED = "~"  # begins the id of a source that is drawn from a script

R = TypeVar("R", bound=Record, covariant=True)


class Revision(NamedTuple):
    """One content of a source. Revisions sort by time, and at one time by content."""

    at: int
    content: str
    ingest: int
    since: int | None = None  # if drawn from a script, the time that its facts count from


@dataclass(frozen=True)
class Fact(Generic[R]):
    """A statement, with the latest occasion on which it was said."""

    id: str
    record: R
    at: int
    source: str | None
    run: str | None

    @property
    def is_parsed(self) -> bool:
        """Whether it was drawn from a script."""
        return self.source is not None and self.source.startswith(PARSED)


def only(kind: type[R], facts: Iterable[Fact[Record]]) -> list[Fact[R]]:
    return [cast(Fact[R], fact) for fact in facts if isinstance(fact.record, kind)]


def in_order(facts: Iterable[Fact[R]]) -> list[Fact[R]]:
    """By time, with ties broken by content. What one source or run said stays together.

    Scripts that make one table all count from the latest of them. That leaves them in the order
    of their sources, so that an edit to an early migration does not put it last.
    """
    facts = list(facts)
    if len(times := {fact.at for fact in facts if _makes(fact)}) > 1:
        facts = [replace(fact, at=max(times)) if _makes(fact) else fact for fact in facts]
    return sorted(facts, key=lambda fact: (fact.at, fact.source or "", fact.run or "", fact.id))


def _makes(fact: Fact[Record]) -> bool:
    record = fact.record
    defines = isinstance(record, Dataset) and record.coverage != "seen"
    return fact.is_parsed and (defines or isinstance(record, Write))


def standing_revision(revisions: Iterable[Revision], at: int = LATEST) -> Revision | None:
    """A source's content at `at`, dated from when it last changed: saying it again does nothing."""
    winners = {each.at: each for each in sorted(revisions) if each.at <= at}
    standing = None
    for revision in winners.values():
        if standing is None or revision.content != standing.content:
            standing = revision
    return standing


def revisions_of(tx: Transaction, sources: Iterable[str]) -> dict[str, list[Revision]]:
    found: dict[str, list[Revision]] = defaultdict(list)
    for each in tx.run("facts/revisions", sources=list(sources)):
        found[each["source"]].append(
            Revision(each["at"], each["content"], each["ingest"], each["since"])
        )
    return found


class Facts:
    """Reads the facts that stand at one time. Its cost does not grow with repeats."""

    def __init__(self, tx: Transaction, at: int = LATEST) -> None:
        self.tx = tx
        self.at = at
        self._revisions: dict[str, Revision | None] = {}

    def about(self, subjects: Iterable[str]) -> dict[str, list[Fact[Record]]]:
        subjects = list(subjects)
        found: dict[str, list[Fact[Record]]] = {subject: [] for subject in subjects}
        if not subjects:
            return found
        [first] = self.tx.run("facts/standing_of_runs", subjects=subjects, at=self.at)
        said = first["said"]
        if standing := self._standing(first["sources"]):
            said += self.tx.values("facts/standing", subjects=subjects, standing=standing)[0]
        for subject, key, kind, body, source, at, run in said:
            if source and (revision := self._revisions[source]) and revision.since is not None:
                at = revision.since
            run = None if run.startswith(NO_RUN) else run or None
            found[subject].append(Fact(key, decode(kind, body), at, source, run))
        return {subject: in_order(facts) for subject, facts in found.items()}

    def _standing(self, sources: list[str]) -> dict[str, dict[str, object]]:
        if unread := [source for source in sources if source not in self._revisions]:
            revisions = revisions_of(self.tx, unread)
            for source in unread:
                self._revisions[source] = standing_revision(revisions[source], self.at)
        return {
            source: revision._asdict()
            for source in sources
            if (revision := self._revisions[source])
        }
