"""Likely mistakes that show only once an ingest meets the rest of the catalog."""

import shlex
from collections.abc import Iterable, Iterator, Sequence

from ...loaders.errors import looks_misspelt, quoted, suggest
from ...loaders.records import DEFAULT_NAMESPACE, Name
from .ids import is_name, name_id
from .view.resolver import Resolver

_MOST = 20
_CHECKED_NAMES = 200  # each costs look-ups, and a bulk ingest's names are a tool's, not typed


def likely_twins(resolver: Resolver, new_names: Sequence[Name], *, typed: bool) -> list[str]:
    """Only names that were `typed`, and not reported by a tool, can be misspelt."""
    names, new = resolver.names, set(new_names)
    hints = []
    for name in new_names[:_CHECKED_NAMES]:
        tails = [Name(name.namespace, tail) for tail in _tails(name.name)]
        known = {
            *names.ending_in(name.name),
            *(names.resembling(name.name) if typed else ()),
            *names.with_ids(map(name_id, tails)),
        }
        twins = [
            other
            for other in sorted(known - new)
            if _alike(name, other, typed) and names.dataset(other) != names.dataset(name)
        ]
        for other in twins:
            if resolver.datasets([names.dataset(other)]):
                command = shlex.join(f"{each.namespace}/{each.name}" for each in (name, other))
                hints.append(
                    f"The dataset {quoted(name.name)} in {quoted(name.namespace)} is new. Did you "
                    f"mean {quoted(other.name)} in {quoted(other.namespace)}? "
                    f"If they are one, join them: headwater alias {command}"
                )
                break
    return few(hints)


def undeclared_columns(resolver: Resolver, subjects: Iterable[str]) -> list[str]:
    datasets = {resolver.names.dataset(each) for each in subjects if is_name(each)}
    hints = []
    for view in resolver.datasets(sorted(datasets)).values():
        declared = [column.name for column in view.columns if column.declared]
        hints += [
            f"A job refers to {quoted(column.name)}, which the schema of "
            f"{quoted(view.info.name.name)} does not list.{suggest(column.name, declared)}"
            for column in view.columns[: len(declared) + _MOST + 1]
            if declared and not column.declared
        ]
    return few(hints)


def _tails(name: str) -> Iterator[str]:
    ends = [position for position, character in enumerate(name) if character in "./"]
    return (name[position + 1 :] for position in ends[-10:])


def _alike(new: Name, known: Name, typed: bool) -> bool:
    short, long = sorted((new.name.casefold(), known.name.casefold()), key=len)
    same_tail = long == short or long.endswith((f".{short}", f"/{short}"))
    if new.namespace == known.namespace:
        return same_tail or (typed and looks_misspelt(new.name, known.name))
    places = {each.namespace.rpartition("://")[2].casefold() for each in (new, known)}
    return same_tail and (len(places) == 1 or DEFAULT_NAMESPACE in places)


def few(hints: list[str]) -> list[str]:
    return [*hints[:_MOST], "There are more like these."] if len(hints) > _MOST else hints
