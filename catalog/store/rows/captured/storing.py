"""Staging the loads of a captured run, and publishing them in one transaction."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .....loaders.capture.composing import Link
from .....loaders.capture.edges import NONE
from .....loaders.capture.homes import Side
from .....loaders.capture.model import Positions
from .....loaders.records import Dataset, Record, Run, Version, Write
from ...connection import Database
from ...forgetting.blanking import blanked_warning
from ...ids import name_id
from ...names import Names
from ...publishing import Publication, publish
from ...view.resolver import Resolver
from ..leases import Lease, Progress, hold_leases
from ..loads import mark_current
from ..staging import Stored, begin_run, distinct_keys, publish_batches
from .linking import Linker
from .planning import Plan
from .request import CapturedRun
from .screening import screen
from .telling import stored_links


def store_captured(db: Database, run: CapturedRun, progress: Progress) -> Stored:
    datasets = [table.dataset for table in run.tables]
    keys = dict(zip(datasets, distinct_keys(db, datasets), strict=True))
    with hold_leases(db, keys.values(), progress) as leases:
        plan, bound = Plan(db, run), {}
        screen(db, run, plan.placed)
        unknown = {Side(table.dataset, "found") for table in run.tables if table.origin}
        for side, placed in plan.placed.items():
            generated = _generated(run, plan, side) if side.when == "left" else NONE
            placed.stage(leases[keys[side.dataset]], generated, progress)
        for side, placed in plan.placed.items():
            if placed.load is None:
                continue
            progress(f"Linking the rows of {side.dataset.name}")
            linker = Linker(leases[keys[side.dataset]], placed.load, placed, plan.placed)
            if side not in unknown:
                linker.copies()
            if side.when == "left":
                linker.lineage(run.lineage[side.dataset], stored_links(run.lineage[side.dataset]))
            else:
                linker.holes(plan.holes.get(side, ()))
            bound[placed.load.id] = linker.bound
            plan.warnings += blanked_warning(placed.load)
        return publish(db, lambda p: _publish(p, run, plan, bound, list(leases.values())))


def _generated(run: CapturedRun, plan: Plan, side: Side) -> Positions:
    """New rows that come from nothing, in a table that has other sources."""
    lineage, load = run.lineage[side.dataset], plan.placed[side].load
    if load is None or all(each.parent.dataset == side.dataset for each in lineage.links):
        return NONE
    explained = lineage.kept >= 0
    for rows in (*map(_linked, lineage.links), *(hole.rows for hole in lineage.holes)):
        explained[rows] = True
    load.generated = int((~explained).sum())
    return np.flatnonzero(~explained)


def _linked(link: Link) -> Positions:
    holders = np.concatenate([link.edges.rows.near, link.edges.sets.near])
    return NONE if link.influence else holders[holders >= 0]


def _publish(
    publication: Publication,
    run: CapturedRun,
    plan: Plan,
    bound: dict[str, set[str]],
    leases: list[Lease],
) -> Stored:
    tx = publication.tx
    ingest, at = begin_run(publication, leases, plan.states, [each.job.name for each in run.runs])
    records = [*run.records, *_schemas(Resolver(tx), run, plan)]
    for each in run.runs:
        done = _done(each, run, plan)
        publication.journal.add_run(ingest, at, each.id, [*records, done, *_updates(done, run)])
        records = []
    publication.refresh()
    new = [(each.load, bound[each.load.id]) for each in plan.placed.values() if each.load]
    reused = [each.state.latest.id for each in plan.placed.values() if each.load is None]
    publish_batches(tx, ingest, at, new, [each for each in reused if each not in bound])
    mark_current(tx, Names(tx), map(name_id, plan.states))
    loads = {each.state.latest.id: each.state.latest for each in plan.placed.values()}
    return Stored(ingest, list(loads.values()), [*publication.warnings, *plan.warnings])


def _schemas(resolver: Resolver, run: CapturedRun, plan: Plan) -> Iterator[Record]:
    """The columns of each table, where the catalog does not already have just those."""
    last = {side.dataset: placed for side, placed in plan.placed.items()}
    keys = {table.dataset: table.key for table in run.tables}
    for dataset, placed in last.items():
        view = resolver.datasets([key := resolver.names.dataset(dataset)]).get(key)
        known = {each.name for each in (view.columns if view else ()) if each.declared}
        table, spelt = placed.contents.table, placed.spelling
        columns = tuple(replace(e, name=spelt.get(e.name, e.name)) for e in table.columns)
        partial = placed.contents.snapshot.partial
        names = {each.name for each in columns}
        if not (names <= known if partial else names == known):
            coverage = "adds" if partial else "complete"
            is_file = table.file is not None
            yield Dataset(dataset, columns, coverage, headers=is_file, key=keys[dataset])


def _updates(done: Run, run: CapturedRun) -> list[Write]:
    """Where a source has the lineage, these say only when each table was written."""
    told = {each.dataset for each in run.records if isinstance(each, Write)}
    written = (each.dataset for each in done.writes if each.dataset not in told)
    return [Write(done.job, dataset, "captured", "append") for dataset in written]


def _done(own: Run, run: CapturedRun, plan: Plan) -> Run:
    def version(side: Side) -> Version:
        latest = plan.placed[side].state.latest
        return Version(latest.dataset or side.dataset, latest.id)

    tables = [table.dataset for table in run.tables if run.run_of(table) is own]
    written = [Side(each, "left") for each in tables if each in run.lineage]
    read = [side for each in tables if (side := Side(each, "found")) in plan.placed]
    read += (link.parent for side in written for link in run.lineage[side.dataset].links)
    writes = []
    for side in written:
        load = plan.placed[side].load
        mode = "append" if load and load.series else "overwrite" if load else None
        writes.append(version(side)._replace(mode=mode, rows=load and load.rows))
    reads = dict.fromkeys(version(side) for side in read if side not in written)
    return replace(own, reads=tuple(reads), writes=tuple(writes))
