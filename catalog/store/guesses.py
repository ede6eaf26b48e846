"""Whether the catalog has room for a guess, or knows better."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from ...loaders.errors import suggest
from ...loaders.records import ColumnName, Name
from .ids import column_id
from .view.model import ColumnInfo, Edge
from .view.reader import View

Ways = Collection[tuple[Name, Name]]  # each a source and its target


class ColumnGuess(NamedTuple):
    source: ColumnName
    target: ColumnName
    confidence: float
    subtype: Literal["identity", "transformation"]
    expression: str


class Verdict(NamedTuple):
    status: Literal["stored", "already_stored", "skipped"]
    reason: str | None = None
    links: int = 0


def column_of(view: View, name: ColumnName) -> ColumnInfo | None:
    """Headers match in any case."""
    dataset = view.names.dataset(name.dataset)
    columns = view.columns_of[dataset] if view.datasets.get(dataset) else []
    alike = [each for each in columns if each.name.casefold() == name.column.casefold()]
    exact = [each for each in alike if each.name == name.column]
    return exact[0] if exact else alike[0] if len(alike) == 1 else None


def missing_column(view: View, name: ColumnName) -> str | None:
    """What to say of a column that the catalog lacks."""
    if column_of(view, name):
        return None
    known = (each.name for each in view.columns_of[view.names.dataset(name.dataset)])
    hint = suggest(name.column, known, noun="columns")
    return f"{name.dataset.name} has no column {name.column!r}.{hint}"


def between(view: View, source: Name, target: Name) -> list[Edge]:
    upstream, downstream = view.names.dataset(source), view.names.dataset(target)
    return [e for e in view.edges_into[downstream] if e.source == upstream and not e.indirect]


def admits_links(view: View, source: str, target: str) -> bool:
    """Whether inferred row links hold between two datasets, given by id.

    They need an edge between the two. Links that were stored with no columns make no edge, so
    they also hold while no column lineage of the target is known.
    """
    edges = [each for each in view.edges_into[target] if not each.indirect]
    return any(each.source == source for each in edges) or all(
        each.opaque or each.guessed or each.basis == "inferred" for each in edges
    )


def objection(view: View, source: Name, target: Name, accepted: Ways = ()) -> str | None:
    """Why nothing may be inferred from the one dataset into the other, after `accepted`."""
    if source != target and view.names.dataset(source) == view.names.dataset(target):
        return f"An alias makes {source.name} and {target.name} one dataset."
    if (known := view.datasets.get(view.names.dataset(target))) and known.dropped:
        return f"{target.name} was dropped."
    if source == target or any(e.basis != "inferred" for e in between(view, source, target)):
        return None
    if not _comes_from(view, source, target, accepted):
        return None
    if _comes_from(view, source, target, guesses=False):
        return f"It is known to be the other way: {source.name} comes from {target.name}."
    if _comes_from(view, source, target):
        return f"An earlier repair has {source.name} come from {target.name}. Undo that first."
    return f"Other proposals here have {source.name} come from {target.name}. Keep one direction."


def _comes_from(
    view: View, dataset: Name, ancestor: Name, accepted: Ways = (), *, guesses: bool = True
) -> bool:
    """In any number of steps."""
    identify = view.names.dataset
    more = [(identify(source), identify(target)) for source, target in accepted]
    wanted, seen, frontier = identify(ancestor), set[str](), {identify(dataset)}
    while frontier and wanted not in frontier:
        seen |= frontier
        view.edges_into(frontier)
        edges = (edge for each in frontier for edge in view.edges_into[each] if not edge.indirect)
        above = {edge.source for edge in edges if guesses or edge.basis != "inferred"}
        frontier = (above | {source for source, target in more if target in frontier}) - seen
    return bool(frontier)


def judge(view: View, guess: ColumnGuess, accepted: Ways = ()) -> Verdict:
    if reason := objection(view, guess.source.dataset, guess.target.dataset, accepted):
        return Verdict("skipped", reason)
    source, target = column_of(view, guess.source), column_of(view, guess.target)
    if target is None:
        return Verdict("stored")
    dataset, edges = view.names.dataset(guess.target.dataset), view.edges_into[target.id]
    upstream = source and column_id(view.names.dataset(guess.source.dataset), source.name)
    same = [each for each in edges if each.source == upstream and not each.indirect]
    if any(each.basis == "inferred" for each in same):
        return Verdict("already_stored")
    if same:
        return Verdict("skipped", f"This is already known, from {same[0].job}.")
    known = [each for each in edges if each.basis != "inferred"]
    if (known or target.generated) and not _is_open(view, dataset, target.name):
        teller = f", from {known[0].job}" if known else ": it is generated"
        return Verdict("skipped", f"The lineage of this column is already known{teller}.")
    return Verdict("stored")


def _is_open(view: View, dataset: str, column: str) -> bool:
    """Whether its job admits to filling it from more than it reported."""
    gaps = view.datasets[dataset].gaps
    return any(column in each.unexplained for each in view.edges_into[dataset]) or any(
        each.code == "unreported_source" and each.column == column for each in gaps
    )
