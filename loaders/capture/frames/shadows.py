"""What is known of one DataFrame or Series, and the ways to make one such shadow from others.

A column is a `Cell`: the flows that feed it, each from a relation whose rows line up with the
frame's. So work within rows makes no relation, and only work that moves rows makes a hop.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ...records import Gap, Influence
from ..model import Drop, Flow, Hop, Positions, Relation, Unknown

FRAMES = (pd.DataFrame, pd.Series)
VALUE = "value"  # the column of a relation that has only one


class NotFollowed(Exception):
    """A rule's word that it cannot follow this use of its method."""


class Part(NamedTuple):
    relation: Relation
    flow: Flow


Cell = tuple[Part, ...]


@dataclass(frozen=True, eq=False)
class Shadow:
    rows: Relation
    cells: tuple[Cell, ...]  # by position, so that renaming changes nothing
    levels: tuple[Cell, ...]  # of the index
    index: Any = None  # pandas' own, as they were when the ledger was asked
    labels: Any = None

    @property
    def size(self) -> int:
        return self.rows.size

    @property
    def whole(self) -> Cell:
        return merged(self.cells)

    def having(
        self, cells: Iterable[Cell] | None = None, levels: Iterable[Cell] | None = None
    ) -> "Shadow":
        return replace(
            self,
            cells=self.cells if cells is None else tuple(cells),
            levels=self.levels if levels is None else tuple(levels),
        )

    def places(self, label: Any) -> list[int]:
        """The columns that a label stands for: none, one, or all under one heading."""
        try:
            return np.atleast_1d(np.arange(len(self.labels))[self.labels.get_loc(label)]).tolist()
        except (KeyError, TypeError, pd.errors.InvalidIndexError):
            return []

    def named(self, label: Any) -> Cell:
        """A column, or else a level of the index."""
        if places := self.places(label):
            return merged(self.cells[each] for each in places)
        if label in self.index.names:
            return self.level(label)
        raise NotFollowed

    def level(self, level: Any) -> Cell:
        names = list(self.index.names)
        return self.levels[names.index(level) if level in names else level]

    def under(self, labels: Any) -> list[Cell]:
        """The cells of some of its own labels."""
        if labels.equals(self.labels):
            return list(self.cells)
        if not self.labels.is_unique:
            kept = np.flatnonzero(self.labels.isin(labels))
            if not self.labels[kept].equals(labels):
                raise NotFollowed
            return [self.cells[each] for each in kept]
        return [self.named(each) for each in labels]

    def relations(self) -> tuple[Relation, ...]:
        parts = merged((*self.cells, *self.levels))
        return tuple(dict.fromkeys((self.rows, *(part.relation for part in parts))))


def listed(value: Any) -> list[Any]:
    """An argument that is a label, a list of them or None. A tuple is one label."""
    if value is None:
        return []
    return list(value) if isinstance(value, list | set | range | pd.Index | np.ndarray) else [value]


def items_of(value: Any) -> list[Any]:
    """The same, for an argument where a tuple is a list."""
    return listed(list(value) if isinstance(value, tuple) else value)


def labels_of(frame: Any) -> Any:
    if isinstance(frame, pd.DataFrame):
        return frame.columns
    return pd.Index([frame.name], dtype=object, tupleize_cols=False)


def width_of(frame: Any) -> int:
    return frame.shape[1] if frame.ndim == 2 else 1


def merged(cells: Iterable[Cell]) -> Cell:
    return tuple(dict.fromkeys(part for cell in cells for part in cell))


def derived(
    cell: Cell, text: str | None, how: Literal["transformation", "aggregation"] = "transformation"
) -> Cell:
    def flow(old: Flow) -> Flow:
        subtype = old.subtype if old.subtype == "aggregation" else how
        return old._replace(subtype=subtype, expression=text)

    return merged([tuple(Part(part.relation, flow(part.flow)) for part in cell)])


def deciding(cell: Cell, influence: Influence, text: str | None) -> Cell:
    changes = {"influence": influence, "expression": text}
    return merged([tuple(Part(each, flow._replace(**changes)) for each, flow in cell)])


def inexact(cell: Cell) -> Cell:
    return tuple(Part(each, flow._replace(exact=False)) for each, flow in cell)


def counted(shadow: Shadow, text: str | None) -> Cell:
    return (Part(shadow.rows, Flow(None, None, "aggregation", text)),)


def cell_of(relation: Relation, column: str = VALUE) -> Cell:
    return (Part(relation, Flow(column)),)


def column_names(width: int, depth: int) -> list[str]:
    return [*(f"column {i}" for i in range(width)), *(f"level {i}" for i in range(depth))]


def assembled(
    size: int, width: int, depth: int, hops: Iterable[Hop] = (), unknowns: Iterable[Unknown] = ()
) -> Shadow:
    """A shadow over a new relation, whose columns have the `column_names`."""
    names = column_names(width, depth)
    relation = Relation(size, tuple(names), tuple(hops), tuple(unknowns))
    cells = tuple(cell_of(relation, name) for name in names)
    return Shadow(relation, cells[:width], cells[width:])


def unknown(frame: Any, gap: Gap, reads: Iterable[Relation] = ()) -> Shadow:
    lost = Unknown(gap, reads=tuple(dict.fromkeys(reads)))
    return assembled(len(frame), width_of(frame), frame.index.nlevels, unknowns=[lost])


def unknown_cell(size: int, gap: Gap, reads: Iterable[Relation] = ()) -> Cell:
    lost = Unknown(gap, columns=(VALUE,), reads=tuple(dict.fromkeys(reads)))
    return cell_of(Relation(size, (VALUE,), unknowns=(lost,)))


def hop(rows_of: Relation, cells: Mapping[str, Cell], decides: Cell = (), **how: Any) -> Hop:
    """A hop from some rows, which takes these cells of theirs along."""
    if all(part.relation is rows_of for cell in (*cells.values(), decides) for part in cell):
        flows = {name: tuple(part.flow for part in cell) for name, cell in cells.items() if cell}
        return Hop(rows_of, cells=flows, decides=tuple(part.flow for part in decides), **how)
    deciders = {
        f"decider {i}": (Part(part.relation, part.flow._replace(influence=None)),)
        for i, part in enumerate(decides)
    }
    return Hop(
        settled(rows_of, {**cells, **deciders}),
        cells={name: (Flow(name),) for name, cell in cells.items() if cell},
        decides=tuple(
            Flow(name, part.flow.influence, expression=part.flow.expression)
            for name, part in zip(deciders, decides, strict=True)
        ),
        **how,
    )


def settled(rows: Relation, cells: Mapping[str, Cell]) -> Relation:
    """The same rows, as a relation that has these cells for its columns."""
    flows: dict[Relation, dict[str, tuple[Flow, ...]]] = {rows: {}}
    for name, cell in cells.items():
        for relation, flow in cell:
            mine = flows.setdefault(relation, {})
            mine[name] = (*mine.get(name, ()), flow)
    hops = (Hop(each, cells=its, incidental=each is not rows) for each, its in flows.items())
    return Relation(rows.size, tuple(cells), tuple(hops))


def all_cells(shadow: Shadow) -> dict[str, Cell]:
    names = column_names(len(shadow.cells), len(shadow.levels))
    return dict(zip(names, (*shadow.cells, *shadow.levels), strict=True))


def taken(shadow: Shadow, parents: Any, decides: Cell = (), drop: Drop | None = None) -> Shadow:
    """The rows at these positions. -1 gives a row that comes from nothing."""
    parents = positions(parents)
    link = hop(
        shadow.rows, all_cells(shadow), decides, parents=parents, drops=(drop,) if drop else ()
    )
    return assembled(len(parents), len(shadow.cells), len(shadow.levels), [link])


def only_where(size: int, cell: Cell, mask: Any) -> Cell:
    """A cell that counts in some rows only."""
    if not cell or mask.all():
        return cell
    rows = positions(np.flatnonzero(mask))
    flows: dict[Relation, list[Flow]] = {}
    for relation, flow in cell:
        flows.setdefault(relation, []).append(flow)
    hops = (
        Hop(each, rows, rows, {VALUE: tuple(its)}, incidental=True) for each, its in flows.items()
    )
    return cell_of(Relation(size, (VALUE,), tuple(hops)))


def spread(
    shadow: Shadow, cells: Sequence[Cell], groups: Positions, keys: Cell = (), exact: bool = True
) -> list[Cell]:
    """For each row, these cells of every row of its group, as a window gives them."""
    count = int(groups.max(initial=-1)) + 1
    found = []
    for cell in cells:  # apart, so that a column that is dropped takes its rows with it
        gather = hop(shadow.rows, {VALUE: cell}, keys, rows=groups)
        whole = Relation(count, (VALUE,), (gather,))
        back = Hop(whole, parents=groups, cells={VALUE: (Flow(VALUE),)}, exact=exact)
        found.append(cell_of(Relation(shadow.size, (VALUE,), (back,))))
    return found


def positions(values: Any) -> Positions:
    """A copy, since the original may be the user's or pandas' to change."""
    return np.array(values, dtype=np.int64)


def numbered(index: Any) -> Any:
    """Each row's position under its label. What pandas does to this shows where rows go."""
    return pd.Series(np.arange(len(index)), index=index)


def matched(index: Any, target: Any) -> Positions | None:
    """Where each label of `target` is in `index`, as pandas aligns them. None: in its place."""
    if index is target or index.equals(target):
        return None
    return positions(numbered(index).reindex(target, fill_value=-1))
