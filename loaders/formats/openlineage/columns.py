"""The lineage of one output, from its `columnLineage` facet or the newer `lineage` facet."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import cast, get_args

from ...naming import canonical, split_partition
from ...records import SUBTYPES, Column, ColumnEdge, Gap, Influence, Name
from . import models

_INFLUENCES = get_args(Influence)
_OF_ALL_ROWS = ("join", "filter", "group_by", "sort")


class Spellings:
    """A facet may spell the event's own datasets and columns in another way than the event does."""

    def __init__(
        self, datasets: dict[Name, tuple[Column, ...]], inputs: set[Name], blank: str
    ) -> None:
        self._inputs = inputs
        self._blank = blank
        self._canonical = {canonical(name): name for name in datasets}
        self._columns = {name: _spellings(columns) for name, columns in datasets.items()}
        self._found = {name: name for name in datasets}

    def dataset(self, namespace: str, name: str) -> Name:
        given = Name(namespace, name)
        if given not in self._found:
            self._found[given] = self._find(split_partition(given)[0])
        return self._found[given]

    def column(self, dataset: Name, name: str) -> str:
        known = self._columns.get(dataset, {})
        return known.get(name) or known.get(name.casefold()) or name

    def output(self, namespace: str, name: str) -> Name:
        """Only another spelling of a name chooses what is written, never a likeness."""
        given = split_partition(Name(namespace or self._blank, name))[0]
        return self._canonical.get(canonical(given), given)

    def _find(self, given: Name) -> Name:
        """Producers also give one of the event's inputs in another case, or by its tail."""
        namespace, name = key = canonical(given)
        if key in self._canonical:
            return self._canonical[key]
        near = [
            (each, "/" + key.name.casefold())
            for key, each in self._canonical.items()
            if each in self._inputs and (key.namespace == namespace or not namespace)
        ]
        same = [each for each, other in near if other[1:] == name.casefold()]
        tails = (f".{name.casefold()}", f"/{name.casefold()}")
        found = same or [each for each, other in near if other.endswith(tails)]
        return found[0] if len(found) == 1 else Name(given.namespace or self._blank, given.name)


def _spellings(columns: tuple[Column, ...]) -> dict[str, str]:
    folded = Counter(each.name.casefold() for each in columns)
    loose = {e.name.casefold(): e.name for e in columns if folded[e.name.casefold()] == 1}
    return loose | {each.name: each.name for each in columns}


@dataclass
class Lineage:
    """With `edges=None`, nothing is said of columns."""

    inputs: set[Name] = field(default_factory=set)
    edges: list[ColumnEdge] | None = None
    generated: set[str] = field(default_factory=set)
    unexplained: set[str] = field(default_factory=set)
    gaps: list[Gap] = field(default_factory=list)


def from_column_facet(facet: models.ColumnLineage, output: Name, names: Spellings) -> Lineage:
    edges = []
    for column, said in facet.fields.items():
        old = said.transformationType.upper()
        default = models.Transformation(
            subtype="TRANSFORMATION" if old == "MASKED" else old,
            description=said.transformationDescription,
            masking=old == "MASKED",
        )
        edges += _edges(said.inputFields, names.column(output, column), names, default)
    edges += _of_the_whole(facet.dataset, edges, names)
    return Lineage({edge.source for edge in edges}, _hoisted(edges) or None)


def from_lineage_facet(
    facet: models.DatasetLineage, output: Name, job: Name, names: Spellings
) -> Lineage:
    lineage, edges = Lineage(), []
    for given, said in facet.fields.items():
        column = names.column(output, given)
        edges += _edges(said.inputs, column, names, models.Transformation())
        if gaps := _other_jobs(said.inputs, job, column):
            lineage.unexplained.add(column)
            lineage.gaps += gaps
        elif not any(map(_is_dataset, said.inputs)):
            lineage.generated.add(column)
    edges += _of_the_whole(facet.inputs or [], edges, names)
    lineage.gaps += _other_jobs(facet.inputs or [], job, None)
    every = [*(facet.inputs or ()), *(e for said in facet.fields.values() for e in said.inputs)]
    lineage.inputs = {names.dataset(e.namespace, e.name) for e in every if _is_dataset(e)}
    if facet.fields or edges or facet.inputs == []:
        lineage.edges = _hoisted(edges)
    return lineage


def _is_dataset(given: models.Input) -> bool:
    return given.type.upper() != "JOB" and bool(given.name)


def _other_jobs(inputs: Iterable[models.Input], own: Name, column: str | None) -> list[Gap]:
    others = {each.name for each in inputs if not _is_dataset(each)} - {"", own.name}
    message = "{} takes {} from the job {}, and which datasets that draws on is not reported."
    return [
        Gap("unreported_source", message.format(own.name, column or "data", other), column=column)
        for other in sorted(others)
    ]


def _edges(
    inputs: Iterable[models.Input],
    target: str | None,
    names: Spellings,
    default: models.Transformation,
) -> Iterator[ColumnEdge]:
    for each in inputs:
        if not (_is_dataset(each) and each.field):
            continue
        source = names.dataset(each.namespace, each.name)
        column = None if each.field == "*" else names.column(source, each.field)
        for how in each.transformations or [default]:
            subtype, indirect = how.subtype.lower(), how.type.upper() == "INDIRECT"
            influence = cast(Influence, subtype if subtype in _INFLUENCES else "other")
            yield ColumnEdge(
                source,
                column,
                target,
                influence if indirect else None,
                subtype if subtype in SUBTYPES and not indirect else None,
                how.description or None,
                masking=how.masking,
            )


def _of_the_whole(
    inputs: Iterable[models.Input], of_columns: list[ColumnEdge], names: Spellings
) -> list[ColumnEdge]:
    """Spark lists a partition column's source here, as DIRECT. Its own edge already says so."""
    flowing = {(edge.source, edge.column) for edge in of_columns if not edge.influence}
    return [
        replace(edge, influence=edge.influence or "other", subtype=None)
        for edge in _edges(inputs, None, names, models.Transformation(type="INDIRECT"))
        if edge.influence or (edge.source, edge.column) not in flowing
    ]


def _hoisted(edges: list[ColumnEdge]) -> list[ColumnEdge]:
    """An influence that is repeated under every column is one on the whole dataset."""
    edges = list(dict.fromkeys(edges))
    targets = {edge.target for edge in edges} - {None}
    under: dict[object, set[str | None]] = {}
    for edge in edges:
        under.setdefault((edge.source, edge.column, edge.influence), set()).add(edge.target)

    def is_whole(edge: ColumnEdge) -> bool:
        general = edge.influence in _OF_ALL_ROWS or (edge.influence == "other" and len(targets) > 1)
        found = under[edge.source, edge.column, edge.influence]
        return general and (None in found or len(found) == len(targets))

    whole = (replace(edge, target=None) if is_whole(edge) else edge for edge in edges)
    return _one_each(whole)


def _one_each(edges: Iterable[ColumnEdge]) -> list[ColumnEdge]:
    """A value that flows both masked and plain can be read back, so the plain edge is kept."""
    kept: dict[tuple[Name, str, str, str], ColumnEdge] = {}
    for edge in edges:
        key = edge.source, edge.column or "", edge.target or "", edge.influence or ""
        if key not in kept or (kept[key].masking and not edge.masking):
            kept[key] = edge
    return [kept[key] for key in sorted(kept)]
