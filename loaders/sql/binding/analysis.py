"""From a script to its outline and its records."""

from collections.abc import Iterator
from dataclasses import replace

from ...records import (
    Access,
    Column,
    Dataset,
    Job,
    Reading,
    Record,
    Run,
    Script,
    Table,
    Version,
    digest,
)
from ..model import Analysis, Outline, Tables
from .context import Context
from .edges import Writes
from .plans import Planner
from .restating import statements_of
from .statements import bind
from .tables import TableState


def outline(script: Script) -> Outline:
    """Which tables a script needs from others, and which it defines or alters."""
    ctx = bind(script, statements_of(script), lambda _: None)
    states = ctx.datasets()
    return Outline(
        frozenset(ctx.wants),
        frozenset(each.name for each in states if each.made and not each.dropped),
        frozenset(each.name for each in states if each.altered and not (each.made or each.dropped)),
    )


def analyse(script: Script, tables: Tables) -> Analysis:
    """A script's lineage. What is not understood of it becomes a gap, never an error."""
    ctx = bind(script, statements_of(script), tables.get)
    wanted = sorted(ctx.wants.items())
    reading = Reading(
        script,
        tuple(_bare(table) for _, table in wanted),
        tuple(table.name for want, table in wanted if want.any_case),
    )
    leaves = tuple(
        Table(each.name, each.columns(), each.complete)
        for each in ctx.datasets()
        if (each.made or each.altered) and not each.dropped
    )
    return Analysis(reading, tuple(_records(ctx)), leaves)


def _bare(table: Table) -> Table:
    if not any(each.description or each.tags for each in table.columns):
        return table
    columns = tuple(replace(each, description=None, tags=()) for each in table.columns)
    return Table(table.name, columns, table.complete)


def _records(ctx: Context) -> Iterator[Record]:
    script, states, writer = ctx.script, ctx.datasets(), Writes(ctx)
    yield from filter(None, map(_dataset, states))
    writes = [writer.write(each) for each in states if each.written or each.dropped]
    plan = Planner(ctx, writer).plan()
    plan_id = plan.id if plan else None
    if plan:
        yield plan
    read = {state.name for step in ctx.steps for state in step.reads if not state.temporary}
    read.update(script.inputs, (name for write in writes for name in write.inputs))
    written = {each.dataset for each in writes} | {each.name for each in states if each.altered}
    unknown = {each.name for step in ctx.steps for each in step.unread or () if not each.temporary}
    accesses = [Access(name, "read") for name in read] + [Access(name, "write") for name in written]
    accesses += (Access(name, "unknown") for name in unknown - set(script.inputs) - written)
    yield Job(
        script.job,
        part="sql",
        accesses=tuple(sorted(accesses)),
        uses=tuple(sorted({column for step in ctx.steps for column in step.uses})),
        plan=plan_id,
        gaps=tuple(dict.fromkeys(gap for step in ctx.steps for gap in step.gaps)),
    )
    yield Run(
        script.job,
        digest("run", script.job, plan_id),
        "declared",
        reads=tuple(map(Version, sorted(read))),
        writes=tuple(Version(each.dataset) for each in writes if not each.outcome),
        plan=plan_id,
    )
    yield from writes


def _dataset(state: TableState) -> Dataset | None:
    if state.dropped:
        return None
    if state.made or state.altered:
        slots = [each for each in state.slots if state.made or each.stated]
        return Dataset(
            state.name,
            tuple(column for each in slots for column in each.columns()),
            "complete" if state.made and state.complete else "adds",
            description=state.description or None,
            without=() if state.made else tuple(dict.fromkeys(state.without)),
            key=state.key,
            foreign_keys=tuple(state.foreign_keys),
        )
    known = {each.key for each in state.slots if not each.seen}
    seen = [Column(name) for key, name in state.seen.items() if key not in known]
    return Dataset(state.name, tuple(seen), "seen") if seen else None
