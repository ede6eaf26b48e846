"""Adding an ingest's facts, and removing them. The caller holds the catalog's lock."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ....loaders.records import Name, Record, digest
from ..connection import Transaction
from ..ids import INDEXED_LENGTH, name_id
from .standing import Revision, revisions_of, standing_revision
from .statements import Statement, statements_of


@dataclass(frozen=True)
class Source:
    """All that a source says now. It replaces what the source said before."""

    name: str
    project: str | None  # None unless it is named by its path
    statements: list[Statement]

    @classmethod
    def of(cls, name: str, records: Iterable[Record], project: str | None = None) -> "Source":
        return cls(name, project, statements_of(records, source_id(name)))

    @property
    def id(self) -> str:
        return source_id(self.name)

    @property
    def content(self) -> str:
        return digest([statement.id for statement in self.statements])


def source_id(name: str) -> str:
    return digest("source", name)


def add_names(tx: Transaction, names: Iterable[Name]) -> list[Name]:
    """Returns the names that the catalog had not met."""
    by_id = {name_id(name): name for name in sorted(set(names))}
    nodes = [
        {
            "id": key,
            "namespace": name.namespace,
            "name": name.name,
            "prefix": name.name[:INDEXED_LENGTH],
            "_tail": tail_key(name.name),
            "_dataset": key,
        }
        for key, name in by_id.items()
    ]
    return [by_id[key] for key in tx.values("facts/add_names", names=nodes)]


def tail_key(name: str) -> str:
    """A name backwards, so that an index finds the names that end in a given tail."""
    return name.casefold()[::-1][:INDEXED_LENGTH]


def add_run(
    tx: Transaction, ingest: int, at: int, run: str, statements: Sequence[Statement]
) -> set[str]:
    """Store what one run said. Returns the subjects whose view may have changed."""
    _add_statements(tx, statements)
    facts = [[statement.id, None] for statement in statements]
    tx.run("facts/add_facts", facts=facts, at=at, run=run, ingest=ingest)
    return {statement.subject for statement in statements}


def add_sources(tx: Transaction, ingest: int, at: int, sources: Sequence[Source]) -> set[str]:
    """Store new revisions. Returns the subjects whose view may have changed."""
    before = standing_revisions(tx, [source.id for source in sources])
    _add_statements(tx, [each for source in sources for each in source.statements])
    facts, revisions = [], []
    for source in sources:
        content = source.content
        facts += [[statement.id, content] for statement in source.statements]
        revisions.append(
            {
                "source": source.id,
                "name": source.name,
                "path": None if source.project is None else source.name[:INDEXED_LENGTH],
                "project": source.project,
                "content": content,
                "subjects": sorted({statement.subject for statement in source.statements}),
            }
        )
    tx.run("facts/add_facts", facts=facts, at=at, run="", ingest=ingest)
    tx.run("facts/add_revisions", revisions=revisions, at=at, ingest=ingest)
    return _said_by(tx, before) | _said_by(tx, standing_revisions(tx, before))


def remove(tx: Transaction, ingest: int) -> set[str]:
    """Remove an ingest's facts. Returns the subjects whose view may have changed."""
    sources = tx.values("facts/revisions_of_ingest", ingest=ingest)
    touched = _said_by(tx, standing_revisions(tx, sources))
    touched.update(tx.values("facts/remove", ingest=ingest))
    return touched | _said_by(tx, standing_revisions(tx, sources))


def standing_revisions(tx: Transaction, sources: Iterable[str]) -> dict[str, Revision | None]:
    sources = list(sources)
    revisions = revisions_of(tx, sources)
    return {source: standing_revision(revisions[source]) for source in sources}


def _said_by(tx: Transaction, revisions: dict[str, Revision | None]) -> set[str]:
    wanted = [{"source": key, "ingest": each.ingest} for key, each in revisions.items() if each]
    return set(tx.values("facts/said_by", revisions=wanted))


def _add_statements(tx: Transaction, statements: Sequence[Statement]) -> None:
    unknown = set(tx.values("facts/unknown_statements", ids=[each.id for each in statements]))
    fields = ("id", "kind", "subject", "source", "body", "label", "job")
    new = [
        {"properties": {key: getattr(each, key) for key in fields}, "mentions": list(each.mentions)}
        for each in statements
        if each.id in unknown
    ]
    if new:
        tx.run("facts/add_statements", statements=new)
