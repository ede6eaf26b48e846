"""Foreign keys, from metadata, then names, then values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from math import log

import numpy as np

from . import chance, naming
from .keys import Key, can_identify
from .model import DEFAULT_CONFIDENCE, KnownBy
from .overlap import Overlap
from .profiles import Profile, Table, combine, locate

Keys = Mapping[int, Key | None]  # by the position of the table

# Weights, in nats.
_PRIOR = -4.0
_NAMED = 10.0  # for a name that names the parent in full
_MOST_FROM_VALUES = 9.0
_IN_A_SCHEMA = 3.5  # the child's table has other foreign keys, from it or to it

_ORPHANS = 0.1  # the share of values that may have no parent, where the name is right
_STRAYS = 0.02  # and where it is not
_COMMON_SCALES = (3, 4, 5, 7, 10, 12, 24, 31, 50, 60, 100, 1000)
_COMBINATIONS = 24


@dataclass(frozen=True)
class Reference:
    child: tuple[Profile, ...]
    parent: tuple[Profile, ...]
    nats: float
    known_by: KnownBy

    @property
    def confidence(self) -> float:
        return 1.0 if self.known_by == "metadata" else chance.confidence(self.nats)

    @property
    def sure(self) -> bool:
        return self.confidence >= DEFAULT_CONFIDENCE

    @property
    def one_to_one(self) -> bool:
        cells = combine([column.cells for column in self.child])
        return len(np.unique(cells)) == len(cells)


def candidates(tables: Sequence[Table], keys: Keys, overlap: Overlap) -> list[Reference]:
    """Every reference that is worth weighing, with perhaps several parents for one child."""
    found = list(_declared(tables))
    declared = {column for each in found for column in each.child}
    for parent in tables:
        key = keys[parent.position]
        unique = [column for column in parent.columns if column.unique and can_identify(column)]
        for child in tables:
            shares = overlap.between(child, parent)
            for referenced in unique:
                for place in np.flatnonzero(shares[:, referenced.position] >= 0.7):
                    column = child.columns[place]
                    if column is not referenced and column not in declared:
                        found += _single(column, child, referenced, parent, keys)
            if key and len(key.columns) > 1 and child is not parent:
                found += _composite(child, parent, key, shares, declared)
    return found


def choose(found: Sequence[Reference], derived: frozenset[int] = frozenset()) -> list[Reference]:
    """The best parent for each child. A table in `derived` loses a tie with its source."""
    found, linked = list(found), set[int]()
    while True:
        best = _best(found, derived)
        ends = [(r.child[0].table, r.parent[0].table) for r in best if r.sure]
        new = {table for pair in ends if pair[0] != pair[1] for table in pair} - linked
        if not new:
            return best
        linked |= new
        found = [
            replace(each, nats=each.nats + _IN_A_SCHEMA) if _gains(each, new, best) else each
            for each in found
        ]


def _gains(each: Reference, tables: set[int], best: list[Reference]) -> bool:
    """A reference does not vouch for itself, nor for its rivals."""
    settled = any(other.sure and other.child == each.child for other in best)
    return each.child[0].table in tables and not settled


def _best(found: list[Reference], derived: frozenset[int]) -> list[Reference]:
    def merit(each: Reference) -> float:
        own = each.parent[0].table == each.child[0].table
        copy = each.parent[0].table in derived and not own
        return each.nats - 3 * copy + 0.01 * own

    rivals: dict[object, list[Reference]] = {}
    for each in sorted(found, key=merit, reverse=True):
        group = each if each.known_by == "metadata" else frozenset(each.child)
        rivals.setdefault(group, []).append(each)
    best: list[Reference] = []
    for first, *others in rivals.values():
        if any((each.parent, each.child) == (first.child, first.parent) for each in best):
            continue
        if others and first.known_by == "values" and merit(first) - merit(others[0]) < 0.005:
            first = replace(first, nats=min(first.nats, 0.0))  # either parent would do
        best.append(first)
    return best


def _declared(tables: Sequence[Table]) -> Iterator[Reference]:
    by_name = {table.input.name: table for table in tables}
    for table in tables:
        for columns, references, referenced in table.input.foreign_keys:
            parent = by_name.get(references)
            child, key = table.named(columns), parent.named(referenced) if parent else ()
            if child and len(child) == len(key):
                yield Reference(child, key, 100.0, "metadata")


def _single(
    column: Profile, child: Table, referenced: Profile, parent: Table, keys: Keys
) -> Iterator[Reference]:
    if column.kind == "number":
        return
    own, key = keys[child.position], keys[parent.position]
    is_own_key = bool(own and own.columns == (column,))
    primary = bool(key and key.columns == (referenced,))
    named = _named(column, child, referenced, parent, is_own_key)
    if not primary and not naming.is_key_name(referenced):
        named *= 0.5
    # A surrogate key is rarely a child.
    if not named and (not column.varies or is_own_key or column.counter):
        return
    if not named and (naming.is_measure(column) or (referenced.counter and not primary)):
        return
    missing = float((referenced.find(column.hashes) < 0).mean())
    if missing > (_ORPHANS if named else _STRAYS):
        return
    evidence = _from_values(column, referenced)
    if named:
        nats = _PRIOR + _NAMED * named + max(evidence, -1.0) * 0.5 - 10 * missing
        yield Reference((column,), (referenced,), nats - (not primary), "names")
        return
    nats = _PRIOR + evidence + _hints(column, child, referenced, parent)
    nats -= 6 * (not primary) + 6 * (column.kind == "date") + 2 * column.unique
    nats += 0.5 * bool(own and column in own.columns)
    yield Reference((column,), (referenced,), nats, "values")


def _named(
    column: Profile, child: Table, referenced: Profile, parent: Table, is_own_key: bool
) -> float:
    """How surely the names say that this is the parent, from 0 to 1."""
    said = naming.subject(column, child)
    if child is parent and naming.points_above(column):
        return 0.8
    if not said or naming.is_measure(column):
        return 0.0
    strength = naming.names_table(said, parent)
    if is_own_key:
        extends = strength == 1 and naming.names_table(said, child) < 1
        return 0.8 if extends and naming.is_key_name(column) else 0.0
    key_like = naming.is_key_name(column) or naming.points_elsewhere(column)
    if strength and (key_like or strength == 1):
        return strength
    theirs = naming.subject(referenced, parent)
    alike = theirs and said[-len(theirs) :] == theirs
    return 0.7 if alike and key_like and naming.is_key_name(referenced) else 0.0


def _hints(column: Profile, child: Table, referenced: Profile, parent: Table) -> float:
    """What names tell when they do not name the parent."""
    if not naming.is_key_name(referenced):
        return 0.0
    if naming.points_elsewhere(column):
        return 0.5
    if not naming.is_key_name(column):
        return -4.0 if column.numeric else -1.0
    said, theirs = naming.subject(column, child), naming.subject(referenced, parent)
    return -2.0 if said and theirs else -1.0  # it seems to identify something else


def _from_values(column: Profile, referenced: Profile) -> float:
    held = int((referenced.find(column.hashes) >= 0).sum())
    coverage = held / referenced.distinct
    if len(referenced.line) < 2:  # a few words of a large vocabulary are no reference to it
        return min(1.5 * held * min(1.0, 4 * coverage), _MOST_FROM_VALUES - 1) + coverage
    reach = chance.spread(column, referenced)
    density = chance.density(referenced, column)
    evidence = max(reach, -6.0)
    if density < 0.8:
        evidence += chance.surprise(held, column.distinct, density + 0.1)
    if referenced.template and any(referenced.template):
        evidence += 2.5
    elif referenced.line[0] > 2 and reach > 0:  # both start at one unusual number
        evidence += min(log(referenced.line[0]), 3.0) * (referenced.line[0] < 1900 or held > 100)
    elif referenced.line[-1] in _COMMON_SCALES:
        evidence -= 1.0
    if evidence > _MOST_FROM_VALUES - 1:
        return _MOST_FROM_VALUES - 1 + coverage
    return evidence


def _composite(
    child: Table, parent: Table, key: Key, shares: np.ndarray, declared: set[Profile]
) -> Iterator[Reference]:
    options = [_parts(child, parent, part, shares) for part in key.columns]
    if not all(options):
        return
    hashes = np.unique(combine([part.cells for part in key.columns]))
    for columns in islice(product(*options), _COMBINATIONS):
        if len(set(columns)) < len(columns) or declared.issuperset(columns):
            continue
        filled = np.logical_and.reduce([column.codes >= 0 for column in columns])
        cells = [column.cells[filled] for column in columns]
        if not filled.any() or (locate(hashes, combine([c[:50] for c in cells])) < 0).mean() > 0.3:
            continue
        wanted = np.unique(combine(cells))
        if (locate(hashes, wanted) < 0).mean() > _STRAYS:
            continue
        named = all(
            naming.column_words(column, child) == naming.column_words(part, parent)
            for column, part in zip(columns, key.columns, strict=True)
        ) and any(map(naming.is_key_name, columns))
        evidence = min(chance.joint_subset(key.columns, columns, cells), 2 * _MOST_FROM_VALUES)
        nats = 2 * _PRIOR + evidence + named * _NAMED - 4 * (len(wanted) == child.rows)
        yield Reference(columns, key.columns, nats, "names" if named else "values")


def _parts(child: Table, parent: Table, part: Profile, shares: np.ndarray) -> list[Profile]:
    """The columns that may stand for one part of a composite key, the likeliest first."""
    said = naming.column_words(part, parent)
    held = [child.columns[at] for at in np.flatnonzero(shares[:, part.position] >= 0.9)]
    held = [column for column in held if column.varies]
    return sorted(held, key=lambda c: (naming.column_words(c, child) != said, -c.distinct))[:3]
