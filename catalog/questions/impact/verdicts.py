"""Asking the SQL reader what some alterations would do to one script."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple, cast

from ....loaders.records import Name, Reading, Table
from ....loaders.sql.model import Alteration, Finding
from ...store.ids import column_id, name_id
from ...store.view.reader import View
from ..places import Place
from ..shapes import Effect
from .conditions import Altered, Change

_Kind = Literal["drop", "rename", "retype", "add"]


class Verdict(NamedTuple):
    """A finding, in the catalog's ids."""

    effect: Effect
    why: str
    place: Place
    dataset: str | None = None  # None: the script itself
    column: str | None = None
    onward: Altered | None = None


def judge(view: View, reading: Reading, altered: Collection[Altered]) -> list[Verdict]:
    """A model or a view is where a change to its own columns is made, and so no victim of it."""
    target = reading.script.target
    own = target and view.names.dataset(target.name)
    view.names.load(name_id(table.name) for table in reading.tables)
    alterations = [
        Alteration(name, each.column, cast(_Kind, each.change.kind), each.change.to)
        for each in sorted(altered, key=repr)
        if each.dataset != own
        for name in _spellings(view, reading, each.dataset)
    ]
    if not alterations:
        return []
    from ....loaders.sql.binding import what_if  # it imports sqlglot

    findings = what_if(reading, alterations)
    view.names.load(name_id(each.dataset) for each in findings if each.dataset)
    return [_verdict(view, reading, each) for each in findings]


def judge_revised(view: View, reading: Reading, altered: Collection[Altered]) -> list[Verdict]:
    """The same for a script of a proposal, which was read with the alterations already made.

    But another source may still declare a dropped column, and so hide the drop from it. And only
    the old type can show what a new one does. What it makes of its outputs is in the proposal.
    """
    tables = {view.names.dataset(table.name): table for table in reading.tables}
    left: list[Altered] = []
    for each in (each for each in altered if each.change.kind != "add"):
        table, drop = tables.get(each.dataset), each._replace(change=Change("drop"))
        if each.column is None:
            left.append(drop)
        elif table and any(column.name == each.column for column in table.columns):
            is_retype = each.change.kind == "retype"
            left.append(each if is_retype else drop)
            tables[each.dataset] = _as_before(view, table, each) if is_retype else table
    return judge(view, replace(reading, tables=tuple(tables.values())), left)


def defines(view: View, job: str, dataset: str) -> bool:
    """Whether a dataset that a job writes is its script's own, and not one that others define."""

    def is_among(tables: Iterable[Table]) -> bool:
        return any(view.names.dataset(table.name) == dataset for table in tables)

    return any(
        is_among([each.script.target]) if each.script.target else not is_among(each.tables)
        for each in view.readings.get(job) or ()
    )


def _as_before(view: View, table: Table, retyped: Altered) -> Table:
    old = view.columns.get(retyped.state.node)
    columns = (
        replace(each, type=old.type) if old and each.name == old.name else each
        for each in table.columns
    )
    return replace(table, columns=tuple(columns))


def _spellings(view: View, reading: Reading, dataset: str) -> Iterator[Name]:
    """The names by which a script may know a dataset."""
    read = [table.name for table in reading.tables if view.names.dataset(table.name) == dataset]
    yield from read or view.names.spellings(dataset)


def _verdict(view: View, reading: Reading, finding: Finding) -> Verdict:
    place, onward = Place(reading.script.file, finding.line), finding.onward
    if finding.dataset is None:
        return Verdict(finding.effect, finding.why, place)
    dataset = view.names.dataset(finding.dataset)
    altered = onward and Altered(
        dataset, _column(view, dataset, onward.column), Change(onward.kind, onward.to)
    )
    column = _column(view, dataset, finding.column)
    return Verdict(finding.effect, finding.why, place, dataset, column, altered)


def _column(view: View, dataset: str, name: str | None) -> str | None:
    """The catalog's spelling, where another source gives the column in another case."""
    if name is None:
        return None
    columns = view.columns_of[dataset]
    key = column_id(dataset, name)
    if any(each.id == key for each in columns):
        return name
    return next((each.name for each in columns if each.name.casefold() == name.casefold()), name)
