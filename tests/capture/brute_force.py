"""Relational operators on lists, whose rows and cells carry their sources. Values are integers.

A row's own sources are those that were joined or grouped into it. Those of a window or of a
subquery in the SELECT list belong to the cell, and so count only if something uses that.
"""

import operator
from collections import defaultdict
from dataclasses import dataclass, replace

NONE = frozenset()
COMPARISONS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, ">=": operator.ge}
AGGREGATES = {"sum": sum, "min": min, "max": max, "count": len}


@dataclass(frozen=True)
class Cell:
    value: int | None
    cells: frozenset = NONE  # each (table, row, column) whose value flows here
    direct: frozenset = NONE  # each (table, row)
    indirect: frozenset = NONE


@dataclass(frozen=True)
class Row:
    cells: tuple[Cell, ...]
    direct: frozenset = NONE
    indirect: frozenset = NONE

    @property
    def values(self):
        return tuple(cell.value for cell in self.cells)


def union(things, field):
    return NONE.union(*(getattr(each, field) for each in things))


def sources(things):
    """Of some rows or cells, whichever their kind."""
    return union(things, "direct") | union(things, "indirect")


def stored(table, columns, rows):
    return [
        Row(
            tuple(Cell(v, frozenset({(table, n, c)})) for c, v in zip(columns, row, strict=True)),
            frozenset({(table, n)}),
        )
        for n, row in enumerate(rows)
    ]


def computed(value, cells):
    return Cell(value, union(cells, "cells"), union(cells, "direct"), union(cells, "indirect"))


def merged(cells, rows):
    return Row(tuple(cells), union(rows, "direct"), union(rows, "indirect"))


def influenced(row, things):
    return replace(row, indirect=row.indirect | sources(things))


def compare(sign, left, right):
    if left.value is None or right.value is None:
        return None
    return COMPARISONS[sign](left.value, right.value)


def aggregate(function, cells, *, distinct=False):
    values = [cell.value for cell in cells if cell.value is not None]
    values = set(values) if distinct else values
    return computed(AGGREGATES[function](values) if values or function == "count" else None, cells)


def scalar(cell, rows):
    """The value of a subquery, which takes the subquery's rows with it."""
    return computed(cell.value, [cell, Cell(None, NONE, *_kinds(rows))])


def _kinds(rows):
    return union(rows, "direct"), union(rows, "indirect")


def groups(rows, columns):
    found = defaultdict(list)
    for row in rows:
        found[tuple(row.values[each] for each in columns)].append(row)
    return found


def collapsed(rows, columns):
    """One row for a group, with the columns in which its rows are equal."""
    cells = [computed(rows[0].values[n], [row.cells[n] for row in rows]) for n in columns]
    return influenced(merged(cells, rows), cells)


def distinct(rows):
    columns = range(len(rows[0].cells)) if rows else ()
    return [collapsed(group, columns) for group in groups(rows, columns).values()]


def join(kind, left, right, widths, on):
    """`on` gives whether a pair matches, and the cells that it looked at."""
    rows, matched = [], (set(), set())
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            pair = merged(a.cells + b.cells, (a, b))
            holds, seen = on(pair)
            if holds:
                rows.append(influenced(pair, seen))
                matched[0].add(i)
                matched[1].add(j)
    nulls = [(Cell(None),) * width for width in widths]
    alone = []
    if kind in ("LEFT", "FULL"):
        alone += (
            merged(a.cells + nulls[1], [a]) for i, a in enumerate(left) if i not in matched[0]
        )
    if kind in ("RIGHT", "FULL"):
        alone += (
            merged(nulls[0] + b.cells, [b]) for j, b in enumerate(right) if j not in matched[1]
        )
    return rows + [influenced(row, on(row)[1]) for row in alone]


def combine(operation, left, right):
    if operation.startswith("UNION"):
        return left + right if operation == "UNION ALL" else distinct(left + right)
    ours, theirs = {row.values for row in left}, {row.values for row in right}
    if operation == "EXCEPT":
        return distinct([row for row in left if row.values not in theirs])
    return distinct([row for row in left + right if row.values in ours & theirs])


def order(values):
    """Ascending, with nulls last."""
    return [(value is None, value or 0) for value in values]
