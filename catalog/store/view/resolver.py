"""Computes any part of the view from the facts that stand at one time."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ....loaders.records import Column, ColumnEdge, Dataset, Job, Plan, Run, Write
from ....loaders.times import format_time, parse_time
from ..connection import Transaction
from ..facts.standing import LATEST, Fact, Facts, in_order, only
from ..ids import column_id, name_id
from ..names import Names
from .currency import CurrentWrite, current_writes
from .lineage import IncomingLineage
from .model import ColumnInfo, DatasetInfo, DatasetView, JobInfo, JobView, Use
from .schema import Schema, own_schema, standing_descriptions


@dataclass
class _Known:
    """What the standing facts say of one dataset, under all of its names."""

    exists: bool
    descriptions: list[Fact[Dataset]]
    standing: list[Fact[Dataset]]
    writes: list[CurrentWrite]

    def edges(self) -> list[ColumnEdge]:
        return [e for w in self.writes if w.columns for e in w.fact.record.edges or ()]


class Resolver:
    """It reads facts alone, never the stored view, so the order of ingests cannot matter."""

    def __init__(self, tx: Transaction, at: int = LATEST, names: Names | None = None) -> None:
        self.facts = Facts(tx, at)
        self.names = names or Names(tx)
        self._known: dict[str, _Known] = {}
        self._schemas: dict[str, Schema] = {}
        self._views: dict[str, DatasetView] = {}

    def datasets(self, ids: Iterable[str]) -> dict[str, DatasetView]:
        """The views of those of these datasets that exist."""
        ids = list(ids)
        self._read(ids)
        existing = [each for each in ids if self._known[each].exists]
        wanted = [each for each in existing if each not in self._views]
        sources = [edge.source for each in wanted for edge in self._known[each].edges()]
        self._find_schemas({*wanted, *map(self.names.dataset, sources)})
        for dataset in wanted:
            self._views[dataset] = self._view(dataset)
        return {each: self._views[each] for each in existing}

    def jobs(self, ids: Iterable[str]) -> dict[str, JobView]:
        said = {job: only(Job, facts) for job, facts in self.facts.about(ids).items() if facts}
        standing = {}
        for job, facts in said.items():
            latest = {fact.record.part: fact for fact in facts if fact.source is None}
            standing[job] = [f.record for f in facts if f.source or latest[f.record.part] is f]
        records = [record for each in standing.values() for record in each]
        self.names.load(name_id(e.dataset) for r in records for e in (*r.accesses, *r.uses))
        self._find_schemas({self.names.dataset(use.dataset) for r in records for use in r.uses})
        return {job: self._job(job, said[job], standing[job]) for job in said}

    def runs(self, keys: Iterable[str]) -> dict[str, Run]:
        found = self.facts.about(keys)
        return {key: _joined(only(Run, facts)) for key, facts in found.items() if facts}

    def plans(self, ids: Iterable[str]) -> dict[str, Plan]:
        found = self.facts.about(ids)
        return {key: only(Plan, facts)[0].record for key, facts in found.items() if facts}

    def _read(self, datasets: Iterable[str]) -> None:
        unread = {each for each in datasets if each not in self._known}
        self.names.load(unread)
        names = {
            each: self.names.ids(each) if self.names.dataset(each) == each else []
            for each in unread
        }
        said = self.facts.about(name for each in names.values() for name in each)
        self.names.load(
            name_id(name)
            for facts in said.values()
            for write in (fact.record for fact in only(Write, facts))
            for name in (*write.inputs, *write.possible_inputs)
        )
        for dataset in unread:
            facts = in_order(fact for name in names[dataset] for fact in said[name])
            writes = current_writes(only(Write, facts), self.names.dataset)
            descriptions = only(Dataset, facts)
            standing = standing_descriptions(descriptions, writes)
            self._known[dataset] = _Known(bool(facts), descriptions, standing, writes)

    def _find_schemas(self, datasets: set[str]) -> None:
        """A dataset with no schema of its own has the columns that wildcards carry into it."""
        carriers: dict[str, list[tuple[str, ColumnEdge]]] = {}
        while frontier := datasets - self._schemas.keys():
            self._read(frontier)
            for dataset in frontier:
                known = self._known[dataset]
                schema = self._schemas[dataset] = own_schema(known.standing, known.writes)
                carriers[dataset] = [
                    (self.names.dataset(edge.source), edge)
                    for edge in known.edges()
                    if not (edge.column or edge.target or edge.influence or schema.declared)
                ]
            datasets = {source for each in frontier for source, _ in carriers[each]}
        _carry(self._schemas, {key: edges for key, edges in carriers.items() if edges})

    def _view(self, dataset: str) -> DatasetView:
        known, schema = self._known[dataset], self._schemas[dataset]
        lineage = IncomingLineage(dataset, known.writes, self.names.dataset, self._schemas)
        name, *aliases = self.names.spellings(dataset)
        gaps = {*lineage.gaps, *(gap for fact in known.standing for gap in fact.record.gaps)}
        edges = lineage.edges
        info = DatasetInfo(
            dataset,
            name,
            tuple(aliases),
            *_metadata(known.descriptions),
            has_schema=bool(schema.declared),
            generated=bool(lineage.generated) and not edges,
            gaps=tuple(sorted(gaps, key=repr)),
        )
        columns = [
            ColumnInfo(
                column_id(dataset, column.name),
                column.name,
                column.type,
                column.description,
                column.tags,
                column.parent,
                position,
                declared=column.name in schema.declared,
                generated=column.name in lineage.generated,
            )
            for position, column in enumerate(schema.columns.values(), 1)
        ]
        stated = max((write.fact.at for write in known.writes if write.columns), default=None)
        return DatasetView(info, columns, edges, lineage.strays, schema.shape, stated)

    def _job(self, job: str, said: list[Fact[Job]], standing: list[Job]) -> JobView:
        plans = list(dict.fromkeys(record.plan for record in standing if record.plan))
        view = JobView(JobInfo(job, said[0].record.job, *_metadata(said)), [], plans)
        uses = set()
        for record in standing:
            uses.update(Use(job, self.names.dataset(a.dataset), a.type) for a in record.accesses)
            for use in record.uses:
                dataset = self.names.dataset(use.dataset)
                name = self._schemas[dataset].find(use.column)
                column = column_id(dataset, name or use.column)
                uses.add(Use(job, column, "uses"))
                if name is None:
                    view.strays[column] = ColumnInfo(column, use.column)
        view.uses = sorted(uses)
        return view


def _carry(schemas: dict[str, Schema], carriers: dict[str, list[tuple[str, ColumnEdge]]]) -> None:
    """Spread columns along wildcards until none is added, which also ends on a cycle.

    Carried columns are ordered by name and have no type, so that the result is the same
    from whichever dataset the spreading starts.
    """
    own = {dataset: len(schemas[dataset].columns) for dataset in carriers}
    grown = True
    while grown:
        grown = False
        for dataset in reversed(carriers):  # furthest upstream first
            schema = schemas[dataset]
            size = len(schema.columns)
            for source, edge in carriers[dataset]:
                for column in list(schemas[source].star(edge.excluding)):
                    schema.mention(Column(column.name, parent=column.parent))
            grown |= len(schema.columns) > size
    for dataset, count in own.items():
        columns = list(schemas[dataset].columns.items())
        schemas[dataset].columns = dict(columns[:count] + sorted(columns[count:]))


def _metadata(
    facts: Iterable[Fact[Dataset] | Fact[Job]],
) -> tuple[str | None, tuple[str, ...], tuple[str, ...]]:
    """The latest description, and the owners and tags of every source and of the latest run."""
    description = None
    owners: dict[str | None, tuple[str, ...]] = {}
    tags: dict[str | None, tuple[str, ...]] = {}
    for fact in facts:
        speaker = fact.source and fact.id
        description = fact.record.description or description
        owners[speaker] = fact.record.owners or owners.get(speaker, ())
        tags[speaker] = fact.record.tags or tags.get(speaker, ())
    return description, _union(owners.values()), _union(tags.values())


def _union(groups: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(sorted({each for group in groups for each in group}))


def _joined(facts: list[Fact[Run]]) -> Run:
    """A run is the union of what was said of it. A failure sticks until a retry begins."""
    runs = [fact.record for fact in facts]
    begun = max((parse_time(run.started) for run in runs if run.started), default=None)
    failures = [
        fact.record
        for fact in facts
        if fact.record.state == "failed" and (begun is None or begun <= _ended(fact))
    ]
    planned = next((fact for fact in reversed(facts) if fact.record.plan), facts[-1])
    stated = format_time(planned.at)
    times = planned.record.operation_times
    return replace(
        planned.record,
        state="failed" if failures else runs[-1].state,
        started=min((run.started for run in runs if run.started), key=parse_time, default=stated),
        ended=max((run.ended for run in runs if run.ended), key=parse_time, default=None),
        error=failures[-1].error if failures else None,
        reads=tuple(dict.fromkeys(each for run in runs for each in run.reads)),
        writes=tuple(dict.fromkeys(each for run in runs for each in run.writes)),
        operation_times=tuple(time or stated for time in times),
    )


def _ended(fact: Fact[Run]) -> int:
    return parse_time(fact.record.ended) if fact.record.ended else fact.at
