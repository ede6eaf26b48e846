"""Which of two related tables is the source, and which of several sources is the nearest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from .agreement import DOUBTFUL
from .derivations import WHOLE, Derivation, capped, has_roles
from .model import Direction
from .naming import words
from .pairing import UNMATCHED
from .profiles import Table

_FURTHER = 0.5  # the confidence of a source that another explains better


def direction(each: Derivation) -> Direction:
    source, target = each.source.name, each.target.name
    if has_roles(each.source, each.target):
        both = each.source.input.role and each.target.input.role
        if not both and _is_within(each) and not each.in_union and _order(each) <= 0:
            unnamed = target if each.source.input.role else source
            why = f"{source} has only some of the rows of {target}, and {unnamed} was given no role"
            return Direction(False, why)
        return Direction(True, "it was given")
    part = f"{target} has only some of the rows of {source}"
    order = _order(each)
    if _is_part(each):
        if order < 0:
            return Direction(False, f"{part}, but was written before it")
        if order == 0 and each.in_union:
            return Direction(False, f"{source} may be a union of {target} and its other parts")
        if order == 0 and _is_stem(target, source):
            return Direction(False, f"{part}, but its name suggests that it came first")
        return Direction(True, part)
    if order > 0:
        return Direction(True, f"{target} was written after {source}")
    return Direction(False, "neither table is a part of the other, and no times tell")


def oriented(either_way: Sequence[Derivation]) -> Derivation:
    """The likelier of two tables' accounts of each other."""

    def merit(each: Derivation) -> tuple[float, ...]:
        matched = round(each.pairing.matched / each.target.rows, 2)
        earlier = -each.source.position
        return each.sure, _is_part(each), _order(each), len(each.sure_links), matched, earlier

    return max(either_way, key=merit)


def with_unions(found: Sequence[Derivation]) -> list[Derivation]:
    """Mark the disjoint parts that cover a whole: they may have been joined, or split from it."""
    parts: dict[Table, dict[Derivation, np.ndarray]] = {}
    for each in (each for each in found if each.sure):
        source_rows, target_rows = each.pairing.pairs
        if _is_part(each):
            parts.setdefault(each.source, {})[each] = np.union1d(
                source_rows, each.pairing.rivals[0]
            )
        elif _is_within(each):
            parts.setdefault(each.target, {})[each] = np.union1d(
                target_rows, each.pairing.rivals[1]
            )
    marked = {each for whole, rows in parts.items() for each in _covering(whole, rows)}
    return [replace(each, in_union=True) if each in marked else each for each in found]


def _covering(whole: Table, parts: Mapping[Derivation, np.ndarray]) -> set[Derivation]:
    """Start from each part, and add the largest others that do not overlap what is taken."""
    largest = sorted(parts, key=lambda each: -len(parts[each]))
    covering = set[Derivation]()
    for start in largest:
        taken, chosen = np.zeros(whole.rows, bool), set[Derivation]()
        for each in (start, *largest):
            if taken[parts[each]].sum() <= (1 - WHOLE) * len(parts[each]):
                taken[parts[each]] = True
                chosen.add(each)
        if len(chosen) > 1 and taken.mean() >= WHOLE:
            covering |= chosen
    return covering


def _is_stem(name: str, longer: str) -> bool:
    """As `customers` is of `customers_fixed`."""
    stem, whole = words(name), words(longer)
    return 0 < len(stem) < len(whole) and whole[: len(stem)] == stem


def nearest(found: Sequence[Derivation]) -> tuple[list[Derivation], list[str]]:
    """Lower the confidence of each source that another explains better, with notes to say so."""
    sure = {(each.source, each.target): each for each in found if each.sure}
    explained = {link.target for each in sure.values() for link in each.sure_links}
    kept, notes = [], []
    for each in found:
        if not each.sure and explained.issuperset(link.target for link in each.links):
            continue
        rivals = (r for r in sure.values() if r.target is each.target and r is not each)
        better = next((r for r in rivals if each.sure and _displaces(r, each, sure)), None)
        kept.append(capped(each, _FURTHER) if better else each)
        if better:
            notes.append(
                f"{each.target.name} also matches {each.source.name}, "
                f"but {better.source.name} is the likelier source."
            )
    return _without_ties(kept, notes)


def _without_ties(
    found: Sequence[Derivation], notes: Sequence[str]
) -> tuple[list[Derivation], list[str]]:
    """A row has one parent, so none is sure among sources that explain it equally well."""
    sure = [each for each in found if each.sure]
    kept, said = [], list(notes)
    for each in found:
        tied = [r for r in sure if each.sure and (r is each or _ties(r, each))]
        kept.append(capped(each, DOUBTFUL) if len(tied) > 1 else each)
        if len(tied) > 1 and tied[0] is each:
            names = " and ".join(r.source.name for r in tied)
            said.append(
                f"{each.target.name} matches {names} equally well, so none of them is sure. "
                "Name only the true source to settle it."
            )
    return kept, said


def _ties(rival: Derivation, each: Derivation) -> bool:
    if rival.target is not each.target:
        return False
    ours, theirs = ({link.target for link in d.sure_links} for d in (each, rival))
    same_rows = _has_rows_of(rival, each) and _has_rows_of(each, rival)
    return ours == theirs and same_rows and _likeness(rival) == _likeness(each)


def _has_rows_of(rival: Derivation, each: Derivation) -> bool:
    """Whether the rival accounts for the rows of their target that `each` does."""
    ours, theirs = (d.pairing.origin != UNMATCHED for d in (each, rival))
    return bool((ours & theirs).sum() >= WHOLE * ours.sum())


def _displaces(
    rival: Derivation, each: Derivation, sure: Mapping[tuple[Table, Table], Derivation]
) -> bool:
    between = sure.get((each.source, rival.source))
    related = between is not None or (rival.source, each.source) in sure
    never_compared = each.source.input.role == rival.source.input.role == "source"
    if not related and not (never_compared and _has_rows_of(rival, each)):
        return False
    ours, theirs = ({link.target for link in d.sure_links} for d in (each, rival))
    if not ours <= theirs or rival.pairing.covered < each.pairing.covered - 0.02:
        return False
    if ours < theirs or rival.pairing.covered > each.pairing.covered + 0.02:
        return True
    if _likeness(rival) != _likeness(each):
        return _likeness(rival) > _likeness(each)
    return between is not None and direction(between).known


def _likeness(each: Derivation) -> float:
    """How much of the target is an exact copy."""
    source_rows, rows = each.pairing.pairs
    if not len(rows):
        return 0.0
    copies = (k.source.cells[source_rows] == k.target.cells[rows] for k in each.sure_links)
    return round(sum(float(equal.mean()) for equal in copies), 3)


def _is_part(each: Derivation) -> bool:
    covered, used = each.pairing.covered, each.pairing.used
    return used < 1 if covered == 1 else covered >= 0.7 and used < covered - 0.1


def _is_within(each: Derivation) -> bool:
    """Whether the source looks like a selection from the target."""
    covered, used = each.pairing.covered, each.pairing.used
    once = each.source.rows < each.target.rows and each.pairing.matched <= each.source.rows
    return once and (covered < 1 if used == 1 else used >= 0.7 and covered < used - 0.1)


def _order(each: Derivation) -> int:
    """1 if the target was written later, -1 if earlier, and 0 if that is not known."""
    first, second = each.source.input.written, each.target.input.written
    return 0 if first is None or second is None else (second > first) - (second < first)
