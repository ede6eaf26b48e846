"""The edges into one dataset, from its current writes."""

from collections.abc import Callable, Iterator
from itertools import product

from ....loaders.records import STRONGEST_BASIS_FIRST, ColumnEdge, Gap, Name
from ..ids import column_id, dataset_of, job_id
from .currency import CurrentWrite
from .model import ColumnInfo, Edge
from .schema import Schema


class IncomingLineage:
    """Expands wildcards and nested columns against the schemas as they are now."""

    def __init__(
        self,
        dataset: str,
        writes: list[CurrentWrite],
        identify: Callable[[Name], str],
        schemas: dict[str, Schema],
    ) -> None:
        self._dataset = dataset
        self._identify = identify
        self._schemas = schemas
        self._edges: dict[object, Edge] = {}
        self._unexpanded: set[str] = set()
        self.strays: dict[str, ColumnInfo] = {}
        self.generated: set[str] = set()
        self._mended: set[str] = set()  # columns whose lineage is a source's, or inferred
        self._known: set[str] = set()  # columns whose lineage is known, which no guess overrides
        self.gaps: list[Gap] = []
        for write in writes:
            if write.columns:
                self._add_columns(write)
        self.gaps += [
            gap
            for write in writes
            for gap in write.fact.record.gaps
            if not (gap.code == "unreported_source" and self._is_mended(gap.column))
        ]
        self._add_datasets(writes)

    @property
    def edges(self) -> list[Edge]:
        return sorted(self._edges.values(), key=lambda edge: edge.identity)

    def _add_columns(self, write: CurrentWrite) -> None:
        record, schema = write.fact.record, self._schemas[self._dataset]
        generated = {schema.find(name) or name for name in record.generated}
        stated = generated | {
            schema.find(edge.target)
            for edge in record.edges or ()
            if edge.target and not edge.influence
        }
        only = write.only and {schema.find(name) or name for name in write.only}
        generated = generated & only if only else generated
        filled = set(generated)
        for name in generated:
            self.generated.update([name, *(set(schema.nested(name)) - stated)])
        base, is_guess = _edge(write, "", ""), record.basis == "inferred"
        for edge in record.edges or ():
            source = self._identify(edge.source)
            for column, target, wildcard, exact in self._pairs(edge, source, stated):
                if (only and target not in only) or (is_guess and target in self._known):
                    continue
                filled.update([target] if target else ())
                self._add(
                    base._replace(
                        source=column_id(source, column),
                        target=column_id(self._dataset, target) if target else self._dataset,
                        exact=write.exact and edge.exact and exact,
                        indirect=edge.influence is not None,
                        subtype=edge.influence or edge.subtype,
                        expression=edge.expression,
                        via=edge.via,
                        wildcard=wildcard,
                        masking=edge.masking,
                        file=edge.file,
                        line=edge.line,
                        confidence=edge.confidence,
                    )
                )
        filled -= set(record.unexplained)
        self._mended |= filled if write.fact.source or is_guess else set()
        self._known |= set() if is_guess else filled

    def _is_mended(self, column: str | None) -> bool:
        return column is not None and self._schemas[self._dataset].find(column) in self._mended

    def _pairs(
        self, edge: ColumnEdge, source: str, stated: set[str | None]
    ) -> Iterator[tuple[str, str | None, bool, bool]]:
        """Each source column, its target, whether it went unnamed, and whether that is exact."""
        theirs, ours = self._schemas[source], self._schemas[self._dataset]
        target = ours.find(edge.target) if edge.target else None
        inside = [name for name in ours.nested(target) if name not in stated] if target else []
        if edge.column is None:
            if not theirs.known:
                self._unexpanded.add(source)
                self.gaps.append(_unknown_schema(edge.source))
            for column in theirs.star(edge.excluding):
                if edge.target or edge.influence:
                    yield from ((column.name, each, True, True) for each in (target, *inside))
                elif same := ours.find(column.name):
                    yield column.name, same, True, True
            return
        name = theirs.find(edge.column)
        if name is None:
            name, stray = edge.column, column_id(source, edge.column)
            self.strays[stray] = ColumnInfo(stray, name)
        yield name, target, not edge.named, True
        fields = theirs.nested(name)
        if not inside:
            yield from ((each, target, True, True) for each in fields)
        elif not fields:
            yield from ((name, each, False, True) for each in inside)
        elif edge.subtype == "identity":
            twins = {each: f"{target}{each.removeprefix(name)}" for each in fields}
            yield from ((each, twin, True, True) for each, twin in twins.items() if twin in inside)
        else:  # which field feeds which is not known
            yield from ((each, other, True, False) for each, other in product(fields, inside))

    def _add_datasets(self, writes: list[CurrentWrite]) -> None:
        used = {dataset_of(edge.source): edge for edge in self._edges.values()}
        explained = {dataset_of(e.source) for e in self._edges.values() if e.basis != "inferred"}
        for write in writes:
            if write.columns and write.fact.record.basis != "inferred":
                explained.update(map(self._identify, write.fact.record.inputs))
        guessed = used.keys() - explained
        explained = (explained - self._unexpanded) | guessed
        told = self._known | self._mended
        untold = (
            tuple(e for e in self._schemas[self._dataset].columns if e not in told)
            if guessed
            else ()
        )
        covered = set()
        for write in (each for each in writes if each.datasets):
            record = write.fact.record
            certain = set(map(self._identify, record.inputs))
            left = tuple(e for e in record.unexplained if write.columns and not self._is_mended(e))
            for source in certain | set(map(self._identify, record.possible_inputs)):
                edge = _edge(write, source, self._dataset)
                exact = edge.exact and source in certain
                self._add(
                    edge._replace(
                        exact=exact,
                        opaque=source not in explained,
                        guessed=source in guessed,
                        unexplained=untold if source in guessed else left,
                    )
                )
                covered.add(source)
        # Column edges that outlive their write's dataset edges still imply them.
        for source in used.keys() - covered:
            write = next(each for each in writes if each.fact.id == used[source].write)
            edge = _edge(write, source, self._dataset)
            if source in guessed:
                surest = max(
                    e.confidence or 0
                    for e in self._edges.values()
                    if dataset_of(e.source) == source
                )
                edge = edge._replace(confidence=surest, unexplained=untold)
            self._add(edge)

    def _add(self, edge: Edge) -> None:
        """Of two reports of one edge, keep the surer, and of equally sure ones the later.

        Sibling jobs that report one edge have each seen the same write.
        """
        key = (edge._replace(job_id=edge.family) if edge.family else edge).identity
        known = self._edges.get(key)
        if known is None or _doubt(edge) <= _doubt(known):
            self._edges[key] = edge


def _doubt(edge: Edge) -> tuple[bool, int, bool]:
    return not edge.exact, STRONGEST_BASIS_FIRST.index(edge.basis), edge.wildcard


def _edge(write: CurrentWrite, source: str, target: str) -> Edge:
    fact, job = write.fact, write.fact.record.job
    return Edge(
        source,
        target,
        job.name,
        job_id(job),
        fact.record.basis,
        write.exact,
        write=fact.id,
        run=fact.run,
        family=fact.record.family and job_id(fact.record.family),
    )


def _unknown_schema(source: Name) -> Gap:
    return Gap(
        "unknown_schema",
        f"A wildcard takes the columns of {source.name}, which are not known. "
        "Ingest its schema, and the wildcard will follow it.",
    )
