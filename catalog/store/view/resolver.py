"""Computes any part of the view from the facts that stand at one time."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ....loaders.naming import ignores_case
from ....loaders.records import Column, ColumnEdge, Dataset, Job, Plan, Run, Tagging, Write
from ..facts.standing import LATEST, Fact, Facts, in_order, only
from ..ids import column_id, is_name, name_id
from ..names import Names
from ..transaction import Transaction
from .currency import CurrentWrite, current_writes
from .lineage import IncomingLineage
from .metadata import column_tags, freshness, is_dropped, metadata, tagged
from .model import ColumnInfo, DatasetInfo, DatasetView, JobInfo, JobView, Occasion, Use
from .runs import joined
from .schema import Schema, own_schema, standing_descriptions


@dataclass
class _Known:
    """What the standing facts say of one dataset, under all of its names."""

    exists: bool
    descriptions: list[Fact[Dataset]]
    standing: list[Fact[Dataset]]
    writes: list[CurrentWrite]
    dropped: bool
    freshness: tuple[Occasion | None, Occasion | None]
    taggings: list[Tagging]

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
        return {
            key: joined(only(Run, facts), self.facts.at) for key, facts in found.items() if facts
        }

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
            every, descriptions = only(Write, facts), only(Dataset, facts)
            writes = current_writes(every, self.names.dataset)
            self._known[dataset] = _Known(
                bool(every or descriptions),
                descriptions,
                standing_descriptions(descriptions, writes),
                writes,
                is_dropped(every, descriptions),
                freshness(every),
                [fact.record for fact in only(Tagging, facts)],
            )

    def _stands(self, dataset: str) -> bool:
        """A dropped dataset keeps its lineage for as long as something made from it is there."""
        seen, frontier = {dataset}, {dataset}
        while frontier and all(self._known[each].dropped for each in frontier):
            found = self.facts.tx.run("facts/dependents", datasets=sorted(frontier))
            subjects = {each["subject"] for each in found if is_name(each["subject"])}
            self.names.load(subjects)
            readers = set(map(self.names.dataset, subjects)) - seen
            self._read(readers)
            frontier = {
                reader
                for reader in readers
                for write in self._known[reader].writes
                if frontier.intersection(map(self.names.dataset, write.fact.record.inputs))
            }
            seen |= frontier
        return bool(frontier)

    def _find_schemas(self, datasets: set[str]) -> None:
        """A dataset with no schema of its own has the columns that wildcards carry into it."""
        carriers: dict[str, list[tuple[str, ColumnEdge]]] = {}
        while frontier := datasets - self._schemas.keys():
            self._read(frontier)
            for dataset in frontier:
                known = self._known[dataset]
                blind = any(map(ignores_case, self.names.spellings(dataset)))
                schema = self._schemas[dataset] = own_schema(known.standing, known.writes, blind)
                carriers[dataset] = [
                    (self.names.dataset(edge.source), edge)
                    for edge in known.edges()
                    if not (edge.column or edge.target or edge.influence or schema.declared)
                ]
            datasets = {source for each in frontier for source, _ in carriers[each]}
        _carry(self._schemas, {key: edges for key, edges in carriers.items() if edges})

    def _view(self, dataset: str) -> DatasetView:
        known, schema = self._known[dataset], self._schemas[dataset]
        stands = self._stands(dataset)
        writes = known.writes if stands else []
        lineage = IncomingLineage(dataset, writes, self.names.dataset, self._schemas)
        name, *aliases = self.names.spellings(dataset)
        gaps = {*lineage.gaps, *(gap for fact in known.standing for gap in fact.record.gaps)}
        edges = lineage.edges
        description, owners, tags = metadata(known.descriptions)
        taggings: dict[str | None, list[Tagging]] = defaultdict(list)
        for column, tag in column_tags(known.descriptions):
            taggings[schema.find(column) or column].append(Tagging(name, column, tag, "add"))
        for each in known.taggings:
            taggings[each.column and (schema.find(each.column) or each.column)].append(each)
        tags, stops = tagged(tags, taggings[None])
        records = [fact.record for fact in reversed(known.standing)]
        info = DatasetInfo(
            dataset,
            name,
            tuple(aliases),
            description,
            owners,
            tags,
            has_schema=bool(schema.declared),
            generated=bool(lineage.generated) and not edges,
            gaps=tuple(sorted(gaps, key=repr)),
            dropped=known.dropped,
            updated=known.freshness[0],
            failed=known.freshness[1],
            stops=stops,
            key=next((each.key for each in records if each.key), ()),
            foreign_keys=tuple(sorted({key for each in records for key in each.foreign_keys})),
        )
        columns = []
        for position, column in enumerate(schema.columns.values(), 1):
            tags, stops = column.tags, ()
            if column.name in taggings:
                tags, stops = tagged(tags, taggings[column.name])
            columns.append(
                ColumnInfo(
                    column_id(dataset, column.name),
                    column.name,
                    column.type,
                    column.description,
                    tags,
                    column.parent,
                    position,
                    declared=column.name in schema.declared,
                    generated=column.name in lineage.generated,
                    stops=stops,
                )
            )
        stated = max((write.fact.at for write in writes if write.columns), default=None)
        return DatasetView(info, columns, edges, lineage.strays, schema.shape, stated)

    def _job(self, job: str, said: list[Fact[Job]], standing: list[Job]) -> JobView:
        plans = list(dict.fromkeys(record.plan for record in standing if record.plan))
        kind = min(standing, key=lambda each: each.kind == "job").kind
        gaps = tuple(dict.fromkeys(gap for record in standing for gap in record.gaps))
        view = JobView(JobInfo(job, said[0].record.job, *metadata(said), kind, gaps), [], plans)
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
