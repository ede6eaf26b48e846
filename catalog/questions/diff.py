"""How did a dataset's schema, lineage, owners and tags change between two times?"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from ...loaders.errors import InputError, NotFoundError
from ...loaders.times import format_time
from ..store import runs
from ..store.facts.horizons import PrunedError
from ..store.facts.standing import LATEST
from ..store.ids import dataset_of, is_column
from ..store.view.reader import View, view_at
from . import nodes
from .column_types import usual_spelling
from .lookup import Scope, find_name
from .shapes import Diff, Difference, DifferenceType, Making

_EARLIEST = -LATEST


class _Link(NamedTuple):
    source: str
    target: str
    indirect: bool


@dataclass(frozen=True)
class _How:
    """Sibling jobs that take turns to report one write count as one."""

    job: str = field(compare=False)
    maker: str
    subtype: str | None
    expression: str | None
    masking: bool

    def shown(self) -> Making:
        return Making(
            job=self.job, subtype=self.subtype, expression=self.expression, masking=self.masking
        )


@dataclass(frozen=True)
class _Type:
    given: str | None = field(compare=False)
    usual: str


@dataclass(frozen=True)
class _State:
    """All that a diff compares."""

    exists: bool = False
    types: dict[str, _Type] = field(default_factory=dict)
    links: dict[_Link, set[_How]] = field(default_factory=dict)
    owners: frozenset[str] = frozenset()
    tags: frozenset[tuple[str, str]] = frozenset()  # its column, or a blank, and the tag


def diff(view: View, text: str, scope: Scope, since: int | None) -> Diff:
    """`view` stands at the later time."""
    if since is not None and since > view.at:
        raise InputError("--from is later than --to. Swap them.")
    try:
        name = find_name(view, text, scope)
    except NotFoundError:
        name = find_name(view, text, scope, ever=True)
    dataset = view.names.dataset(name)

    @cache
    def state(at: int) -> _State:
        return _state(view_at(view.tx, at, view.names), dataset)

    if since is None:
        since = _before_last_change(view, dataset, state)
    start = view.at if since is None else since
    before, after = state(start), state(view.at)
    earlier = view_at(view.tx, start, view.names)
    preferred = view.names.spellings(dataset)[0]
    return {
        "id": dataset,
        "namespace": preferred.namespace,
        "name": preferred.name,
        "from": None if since is None else format_time(since),
        "to": None if view.at == LATEST else format_time(view.at),
        "existed": before.exists,
        "exists": after.exists,
        "changes": [
            *_columns(before, after),
            *_lineage(before, after, earlier, view),
            *_labels(before, after),
        ],
    }


def _state(view: View, dataset: str) -> _State:
    found = view.resolver.datasets([dataset]).get(dataset)
    if found is None or found.info.dropped:
        return _State()
    links: dict[_Link, set[_How]] = defaultdict(set)
    for edge in found.edges:
        how = _How(
            edge.job, edge.family or edge.job_id, edge.subtype, edge.expression, edge.masking
        )
        links[_Link(edge.source, edge.target, edge.indirect)].add(how)
    tags = {("", tag) for tag in found.info.tags}
    tags |= {(column.name, tag) for column in found.columns for tag in column.tags}
    types = {each.name: _Type(each.type, usual_spelling(each.type)) for each in found.columns}
    return _State(True, types, dict(links), frozenset(found.info.owners), frozenset(tags))


def _before_last_change(view: View, dataset: str, state: Callable[[int], _State]) -> int | None:
    """The last moment at which it was otherwise, if it ever was, or else its horizon."""
    subjects, final, same = _shaping(view, dataset), state(view.at), view.at
    for moment in _moments(view, subjects):
        other = _known_at(moment, state)
        if state(other) != final:
            break
        if other > moment:
            return other
        same = other
    else:
        return None
    # The change lies between the two, where some statement is next made.
    while times := sorted({each.first for each in runs.said_between(view, subjects, other, same)}):
        if state(times[0]) == final:
            return times[0] - 1
        for at in times:
            if state(at) == final:
                same = at
                break
            other = at
    return other


def _known_at(at: int, state: Callable[[int], _State]) -> int:
    """That time, or the horizon if it is before that."""
    while True:
        try:
            state(at)
        except PrunedError as error:
            at = error.horizon
        else:
            return at


def _moments(view: View, datasets: set[str]) -> Iterator[int]:
    """The times worth looking at, the latest first.

    A statement that is only repeated changes nothing. So it is enough to look around the first
    and last time that each was made, however many runs lie between.
    """
    until = view.at
    while until > _EARLIEST:
        said = runs.said_between(view, datasets, _EARLIEST, until, turns=True)
        until = max((each.turned for each in said if each.turned is not None), default=_EARLIEST)
        around = {at for each in said for at in (each.first - 1, each.last - 1, each.last)}
        yield from sorted((at for at in around if at > until), reverse=True)
        if until > _EARLIEST:
            yield until


def _shaping(view: View, dataset: str) -> set[str]:
    """A dataset, and those whose columns reach it through wildcards."""
    found, frontier = {dataset}, {dataset}
    while frontier:
        views = view.resolver.datasets(frontier).values()
        open_ended = (each for each in views if each.info.id == dataset or not each.info.has_schema)
        edges = (edge for each in open_ended for edge in each.edges)
        frontier = {dataset_of(edge.source) for edge in edges if edge.wildcard} - found
        found |= frontier
    return found


def _columns(before: _State, after: _State) -> Iterator[Difference]:
    for name in before.types | after.types:
        old, new = before.types.get(name), after.types.get(name)
        if old != new:
            sides = (each and Making(type=each.given) for each in (old, new))
            yield _difference("column", name, *sides, column=name)


def _lineage(before: _State, after: _State, earlier: View, later: View) -> list[Difference]:
    changed = [
        link
        for link in before.links | after.links
        if before.links.get(link) != after.links.get(link)
    ]
    views = {link: later if link in after.links else earlier for link in changed}
    for view in (earlier, later):
        nodes.preload(view, (end for link in changed if views[link] is view for end in link[:2]))
    found: list[Difference] = []
    for link, view in views.items():
        source, target = nodes.node(view, link.source, 0), nodes.node(view, link.target, 0)
        kind = "influence" if link.indirect else "edge" if is_column(link.source) else "upstream"
        for pair in _paired(before.links.get(link, set()), after.links.get(link, set())):
            old, new = (how and how.shown() for how in pair)
            entry = _difference(kind, source["name"], old, new, column=target["column"])
            entry["source"] = {
                "namespace": source["namespace"],
                "dataset": source["dataset"] or source["name"],
                "column": source["column"],
            }
            found.append(entry)
    kinds = ("upstream", "edge", "influence")
    return sorted(found, key=lambda e: (kinds.index(e["type"]), e["column"] or "", e["name"]))


def _paired(before: set[_How], after: set[_How]) -> Iterator[tuple[_How | None, _How | None]]:
    """What went and what came, side by side. A job's own are paired first."""
    gone, come = sorted(before - after, key=repr), sorted(after - before, key=repr)
    for old in gone[:]:
        if new := next((each for each in come if each.maker == old.maker), None):
            gone.remove(old)
            come.remove(new)
            yield old, new
    yield from zip_longest(gone, come)


def _labels(before: _State, after: _State) -> Iterator[Difference]:
    def sides(is_new: bool) -> tuple[Making | None, Making | None]:
        return (None, {}) if is_new else ({}, None)

    for owner in sorted(before.owners ^ after.owners):
        yield _difference("owner", owner, *sides(owner in after.owners))
    for column, tag in sorted(before.tags ^ after.tags):
        yield _difference("tag", tag, *sides((column, tag) in after.tags), column=column or None)


def _difference(
    kind: DifferenceType,
    name: str,
    before: Making | None,
    after: Making | None,
    column: str | None = None,
) -> Difference:
    altered = "retyped" if kind == "column" else "changed"
    return {
        "type": kind,
        "change": "added" if before is None else "removed" if after is None else altered,
        "name": name,
        "column": column,
        "source": None,
        "before": before or None,
        "after": after or None,
    }
