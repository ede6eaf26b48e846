"""Adding facts, and removing them. The caller holds the catalog's lock."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ....loaders.naming import canonical
from ....loaders.records import Alias, Name, Record, Run, digest
from ..ids import INDEXED_LENGTH, name_id
from ..transaction import Transaction
from . import aliases
from .standing import Fact, Revision, revisions_of, standing_revision
from .statements import Statement, statements_of


@dataclass(frozen=True)
class Source:
    """All that a source says now. It replaces what the source said before."""

    name: str
    project: str | None  # None unless it is named by its path
    statements: list[Statement]
    id: str
    script: str | None = None  # the statement that it is drawn from, if it is
    since: int | None = None  # and the time of that

    @classmethod
    def of(cls, name: str, records: Iterable[Record], project: str | None = None) -> "Source":
        return cls(name, project, statements_of(records, source_id(name)), source_id(name))

    @property
    def content(self) -> str:
        return digest([statement.id for statement in self.statements])


def source_id(name: str) -> str:
    return digest("source", name)


class Said(NamedTuple):
    """A fact, as it is stored."""

    statement: str  # or its lane
    content: str | None  # in a lane, the statement; from a source, the revision's content
    at: int
    run: str


@dataclass
class Journal:
    """It notes what it touches, so that the view can then be refreshed."""

    tx: Transaction
    subjects: set[str] = field(default_factory=set)
    new_names: list[Name] = field(default_factory=list)
    runs: dict[str, dict[str, Fact[Run]]] = field(default_factory=dict)  # what it added of each
    _rejoined: set[str] = field(default_factory=set)  # names that gained or lost an alias
    _unsaid: set[str] = field(default_factory=set)  # names that lost a statement or an alias
    _stored: set[str] = field(default_factory=set)  # statements that are surely there
    _named: set[Name] = field(default_factory=set)  # and names

    def add_names(self, names: Iterable[Name]) -> list[Name]:
        """Returns the names that the catalog had not met."""
        by_id = {name_id(name): name for name in sorted(set(names))}
        nodes = list(map(name_node, by_id.values()))
        new = [by_id[key] for key in self.tx.values("facts/add_names", names=nodes)]
        self._rejoined |= aliases.respell(self.tx, {name_id(canonical(name)) for name in new})
        self.new_names += new
        self._named.update(by_id.values())
        return new

    def add_facts(
        self, statements: Iterable[Statement], facts: Sequence[Said], ingest: int | None
    ) -> None:
        """Facts with no `ingest` were drawn from messages, and come and go with those."""
        statements = {(each.id, each.lane): each for each in statements}.values()
        self._add_statements([each for each in statements if _stored_id(each) not in self._stored])
        self.tx.send("facts/add_facts", facts=list(map(list, facts)), ingest=ingest)
        self.subjects.update(each.subject for each in statements if each.source is None)
        runs = {each.id: (each, each.record) for each in statements if isinstance(each.record, Run)}
        for key, _, at, run in facts:
            if key in runs and runs[key][0].source is None:
                known = self.runs.setdefault(runs[key][0].subject, {})
                if key not in known or (known[key].at, known[key].run or "") < (at, run):
                    known[key] = Fact(key, runs[key][1], at, None, run or None)

    def add_run(self, ingest: int, at: int, run: str, records: Iterable[Record]) -> None:
        statements = statements_of(records, None)
        self.add_facts(statements, [Said(*each.key, at, run) for each in statements], ingest)

    def add_sources(self, ingest: int, at: int, sources: Sequence[Source]) -> None:
        before = self._standing([source.id for source in sources])
        facts, revisions = [], []
        for source in sources:
            content = source.content
            facts += [Said(statement.id, content, at, "") for statement in source.statements]
            revisions.append(
                {
                    "source": source.id,
                    "name": source.name,
                    "path": None if source.project is None else source.name[:INDEXED_LENGTH],
                    "project": source.project,
                    "content": content,
                    "script": source.script,
                    "since": source.since,
                    "subjects": sorted({statement.subject for statement in source.statements}),
                }
            )
        self.add_facts((each for source in sources for each in source.statements), facts, ingest)
        self.tx.run("facts/add_revisions", revisions=revisions, at=at, ingest=ingest)
        self.subjects |= self._said_by(before) | self.spoken_of(before)

    def spoken_of(self, sources: Iterable[str]) -> set[str]:
        """The subjects of what these sources say now."""
        return self._said_by(self._standing(sources))

    def add_alias(self, ingest: int, pair: aliases.Pair, *, removed: bool) -> None:
        """Say that an alias holds, or no longer does."""
        other, preferred = ends = list(map(name_id, pair))
        self.tx.run("aliases/add", other=other, preferred=preferred, removed=removed, ingest=ingest)
        self._rejoined.update(ends)

    def add_mappings(self, ingest: int | None, pairs: Sequence[aliases.Pair]) -> None:
        """With no `ingest`, each lasts for as long as anything is said of its first name."""
        self.add_names(preferred for _, preferred in pairs)
        ends = [list(map(name_id, pair)) for pair in pairs]
        self.tx.run("aliases/add_mapped", pairs=ends, ingest=ingest)
        self._rejoined.update(name for pair in ends for name in pair)

    def rejoin(self, names: Iterable[str]) -> None:
        """Note that these names have gained aliases in some other way."""
        self._rejoined.update(names)

    def retract(self, facts: Sequence[Said]) -> None:
        if facts:
            self.tx.run("facts/retract", facts=list(map(list, facts)))
            self._sweep(sorted({(each.statement, each.content) for each in facts}, key=str))

    def remove(self, ingest: int) -> None:
        """Remove an ingest's facts and aliases."""
        tx = self.tx
        sources = tx.values("facts/revisions_of_ingest", ingest=ingest)
        self.subjects |= self.spoken_of(sources)
        said = tx.values("facts/remove", ingest=ingest)
        self._sweep(said)
        # Later ingests may have read its scripts again.
        drawn = tx.values("facts/drawn_from", scripts=[key for key, _ in said])
        self._sweep(tx.values("facts/remove_revisions", revisions=drawn))
        sources += (source for source, _ in drawn)
        self.subjects |= self.spoken_of(sources)
        ends = tx.values("aliases/remove", ingest=ingest)
        self._rejoined.update(ends)
        self._unsaid.update(ends)

    def remove_runs(self, ingests: Sequence[int]) -> None:
        """Remove the facts that these ingests stated outside any source."""
        self._sweep(self.tx.values("pruning/remove_facts", ingests=list(ingests)))

    def remove_revision(self, source: str, ingest: int) -> None:
        self._sweep(self.tx.values("facts/remove_revisions", revisions=[[source, ingest]]))

    def regroup(self) -> tuple[set[str], list[str]]:
        """Returns the names that now stand for another dataset, and those that nothing holds."""
        unused = []
        while self._unsaid:
            found = self.tx.run("facts/unused_names", ids=sorted(self._unsaid))
            unused += found
            parted = {name for each in found for name in each["joined"]}
            self._rejoined |= parted
            self._unsaid = parted - {each["id"] for each in unused}
        self._rejoined |= aliases.respell(self.tx, {each["spelling"] for each in unused})
        regrouped = aliases.regroup(self.tx, self._rejoined)
        self._rejoined = set()
        return regrouped, [each["id"] for each in unused]

    def _sweep(self, keys: Sequence[Sequence[str | None]]) -> None:
        """Remove those of these statements that no fact makes any more."""
        self._stored.clear()
        for each in self.tx.run("facts/sweep", keys=list(map(list, keys))):
            self.subjects.add(each["subject"])
            self._rejoined.update(each["parted"])
            self._unsaid.update([each["subject"], *each["parted"]])

    def _standing(self, sources: Iterable[str]) -> dict[str, Revision | None]:
        sources = list(sources)
        revisions = revisions_of(self.tx, sources)
        return {source: standing_revision(revisions[source]) for source in sources}

    def _said_by(self, revisions: dict[str, Revision | None]) -> set[str]:
        wanted = [{"source": key, "ingest": each.ingest} for key, each in revisions.items() if each]
        return set(self.tx.values("facts/said_by", revisions=wanted))

    def _add_statements(self, statements: list[Statement]) -> None:
        tx = self.tx
        plain = [each.id for each in statements if not each.lane]
        laned = [each.id for each in statements if each.lane]
        found = tx.run("facts/unknown_statements", plain=plain, laned=laned)[0]
        self._stored.update(map(_stored_id, statements))
        unknown = {False: set(found["plain"]), True: set(found["laned"])}
        new = [each for each in statements if each.id in unknown[bool(each.lane)]]
        if not new:
            return
        if names := {name for each in new for name in each.names} - self._named:
            self.add_names(names)
        if nodes := [_node(each) | {"body": each.body} for each in new if not each.lane]:
            tx.send("facts/add_statements", statements=nodes)
        if bodies := [[each.id, each.body, _node(each)] for each in new if each.lane]:
            tx.send("facts/add_to_lanes", statements=bodies)
        if mentions := {(each.lane or each.id, name) for each in new for name in each.mentions}:
            tx.send("facts/add_mentions", mentions=list(map(list, sorted(mentions))))
        joins = [
            [each.id, each.subject, name_id(each.record.preferred)]
            for each in new
            if isinstance(each.record, Alias)
        ]
        if joins:
            tx.run("aliases/add_stated", aliases=joins)
            self._rejoined.update(name for each in joins for name in each[1:3])


def name_node(name: Name) -> dict[str, str]:
    """The properties of a name that no alias joins to another."""
    return {
        "id": name_id(name),
        "namespace": name.namespace,
        "name": name.name,
        "prefix": name.name[:INDEXED_LENGTH],
        "_tail": tail_key(name.name),
        "_dataset": name_id(name),
        "_spelling": name_id(canonical(name)),
        "_namespace": digest(name.namespace),
    }


def tail_key(name: str) -> str:
    """A name backwards, so that an index finds the names that end in a given tail."""
    return name.casefold()[::-1][:INDEXED_LENGTH]


def _stored_id(statement: Statement) -> str:
    return statement.id + (statement.lane or "")


def _node(statement: Statement) -> dict[str, object]:
    fields = ("kind", "subject", "source", "label", "job")
    given: dict[str, object] = {
        key: value for key in fields if (value := getattr(statement, key)) is not None
    }
    return given | {"id": statement.lane or statement.id}
