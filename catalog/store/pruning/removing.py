"""Carrying a prune out, in steps that are each one publication.

A step removes whole loads, stories and revisions, moves the horizons that this concerns, and
refreshes the view. So a prune that is killed has just done less. Rows vanish from every answer
with their load, and are deleted afterwards under the lease, as those of an undo are.
"""

import json
import time
from collections.abc import Iterator, Sequence
from functools import partial

from ....loaders.errors import UnreachableError
from ..connection import Database
from ..facts.journal import Journal, Said
from ..ids import is_job, is_name
from ..publishing import Publication, publish
from ..rows.leases import EVERYTHING, Lease, Progress, hold_lease, live_leases
from ..transaction import Transaction
from . import sources
from .inventory import Inventory
from .model import Policy, Removal
from .rows import Rows
from .runs import Runs
from .tally import Tally

STEP = 4000  # about how many facts, messages and loads one transaction removes

_LEASE = "prune"
_ATTEMPTS = 5
_POLL_SECONDS = 0.2


class _OvertakenError(Exception):
    """Another writer has changed something that the plan relied on."""


def preview(db: Database, policy: Policy, progress: Progress) -> Tally:
    tally = Tally()
    tally.add(*_plan(db, policy, tally, progress))
    return tally


def prune(db: Database, policy: Policy, what: str, progress: Progress) -> Tally:
    tally = Tally()
    for _ in range(_ATTEMPTS):
        with hold_lease(db, _LEASE, progress) as lease:
            found, removals = _plan(db, policy, tally, progress)
            if loads := [each.load.id for each in removals if each.load]:
                _wait_for_loads(db, progress)
                lease.cover(*loads, removing=True)
            done = 0
            try:
                for step in _steps(removals):
                    work = partial(_remove, found, step, lease, tally.ingest, what)
                    tally.ingest = publish(db, work)
                    tally.add(found, step)
                    done += len(step)
                    progress(f"Pruned {done:,} of {len(removals):,} loads, runs and revisions")
            except _OvertakenError:
                continue
            return tally
    raise UnreachableError(
        "Other writers kept changing the history that was to be pruned. "
        "The catalog is sound, and what was pruned stays so. Run it again."
    )


def _plan(
    db: Database, policy: Policy, tally: Tally, progress: Progress
) -> tuple[Inventory, list[Removal]]:
    found = Inventory(db, progress)
    progress("Working out what current rows need")
    runs = Runs(found, policy)
    rows = Rows(found, policy, runs.versions_in_use())
    moments = runs.keep_for(found.loads[key] for key in rows.kept)
    tally.note_kept(found, rows, runs)
    return found, [*rows.removals(), *runs.removals(), *sources.removals(found, policy, moments)]


def _wait_for_loads(db: Database, progress: Progress) -> None:
    """One that is running may point into a version that has been replaced since it began."""
    running = live_leases(db, progress) - {_LEASE, EVERYTHING}  # that one waits for ours
    while running:
        progress("Waiting for a load to finish")
        time.sleep(_POLL_SECONDS)
        running &= live_leases(db, progress)


def _steps(removals: Sequence[Removal]) -> Iterator[Sequence[Removal]]:
    start = weight = 0
    for position, each in enumerate(removals, 1):
        weight += 10 if each.load else len(each.subjects) + len(each.ingests)
        if weight >= STEP or position == len(removals):
            yield removals[start:position]
            start, weight = position, 0


def _remove(
    found: Inventory,
    step: Sequence[Removal],
    lease: Lease,
    ingest: int | None,
    what: str,
    publication: Publication,
) -> int:
    tx, journal = publication.tx, publication.journal
    lease.renew(tx)
    ingest = ingest or publication.begin("prune", [what], publication.now)
    publication.keep, publication.ingest = True, ingest
    own = sorted({number for each in step for number in each.ingests})
    sealed = sorted(set(own).union(*(each.sealed for each in step)))
    loads = [each.load.id for each in step if each.load]
    successors = {(e.statement, e.at, e.run) for each in step for e in each.successors}
    if (
        tx.run("pruning/seal", ingests=sealed, prune=ingest)
        or tx.run("pruning/newly_used", batches=loads, ingest=found.last_ingest)
        or tx.run("pruning/missing_facts", facts=list(map(list, successors)))
    ):
        raise _OvertakenError
    tx.run("pruning/unpublish", loads=loads)
    units = [each.unit for each in step if each.unit]
    _remove_stories(
        journal, {e.story: (e.told, len(e.ingests)) for e in units if e.story and e.facts}
    )
    if plans := [each.story for each in units if not each.facts]:
        tx.run("pruning/remove_stories", ids=tx.values("pruning/unneeded", ids=plans)[0])
    journal.remove_runs([each.ingests[0] for each in units if not each.story])
    # The latest fact of every statement stays, so no dataset or job has changed so far.
    journal.subjects = {each for each in journal.subjects if not (is_name(each) or is_job(each))}
    for each in step:
        if each.source:
            journal.remove_revision(each.source, each.ingests[0])
    publication.refresh(hints=False)
    _raise_horizons(tx, found, step)
    tx.run("pruning/remove_ingests", ingests=own)
    return ingest


def _remove_stories(journal: Journal, planned: dict[str, tuple[int, int]]) -> None:
    stories = journal.tx.run("pruning/stories_now", ids=sorted(planned))
    if {each["id"]: (hash(each["facts"]), each["messages"]) for each in stories} != planned:
        raise _OvertakenError
    journal.tx.run("pruning/remove_stories", ids=sorted(planned))
    journal.retract([Said(*fact) for each in stories for fact in json.loads(each["facts"])])


def _raise_horizons(tx: Transaction, found: Inventory, step: Sequence[Removal]) -> None:
    times: dict[str, tuple[int, int]] = {}
    for subject, removed, until in (loss for each in step for loss in each.losses):
        at, latest = times.get(subject, (until, removed))
        times[subject] = max(at, until), max(latest, removed)
    horizons = [[key, found.namespace(key), *each] for key, each in times.items()]
    tx.run("pruning/raise_horizons", horizons=horizons)
