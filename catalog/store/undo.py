"""Listing ingests, and taking one back."""

from contextlib import nullcontext

from ...loaders.errors import InputError, NotFoundError
from .connection import Database, Record, Transaction
from .facts import aliases, journal
from .names import Names
from .publishing import Publication, publish
from .rows.leases import ATTACHMENTS, Progress, hold_lease
from .rows.loads import Load, mark_current, read_loads, state_of
from .view.refresh import refresh


def list_ingests(db: Database, limit: int) -> list[Record]:
    return db.read(lambda tx: tx.values("ingests/list", limit=limit))


def undo(db: Database, ingest: int, progress: Progress) -> Record:
    """Make the catalog what it would be had this ingest never been made. Returns its record."""

    def look(tx: Transaction) -> tuple[Load, str] | None:
        load = _undoable(tx, ingest)[1]
        if load and load.kind == "rows" and load.dataset:
            return load, Names(tx).dataset(load.dataset)
        return load and (load, ATTACHMENTS)

    def work(publication: Publication) -> Record:
        tx = publication.tx
        record, load = _undoable(tx, ingest)
        publication.keep = True
        if load:
            tx.run("rows/unpublish", load=load.id)
        regrouped = aliases.remove(tx, ingest) if "alias" in record["kind"] else set()
        subjects = journal.remove(tx, ingest)
        names = refresh(tx, subjects, regrouped).names
        mark_current(tx, names, {*regrouped, *([load.name] if load and load.name else [])})
        tx.run("facts/remove_unused_names", ids=sorted(subjects | regrouped))
        tx.run("ingests/mark_undone", ingest=ingest, now=publication.now)
        return record | {"undone": publication.now}

    # Its rows vanish from every answer in the one transaction, and are deleted afterwards
    # under a lease, so that the next load finishes the job if this process is killed.
    found = db.read(look)
    with hold_lease(db, found[1], progress) if found else nullcontext() as lease:
        if lease and found:
            lease.cover(found[0].id)
        return publish(db, work)


def _undoable(tx: Transaction, ingest: int) -> tuple[Record, Load | None]:
    found = tx.values("ingests/get", ingest=ingest) if 0 < ingest < 2**63 else []
    if not found:
        raise NotFoundError(f"There is no ingest {ingest}. `headwater ingests` lists them.")
    if "undone" in found[0]:
        raise InputError(f"Ingest {ingest} has already been undone.")
    loads = read_loads(tx, "rows/load_of_ingest", ingest=ingest)
    if loads and (later := read_loads(tx, "rows/pointing_into", load=loads[0].id)):
        listed = "; ".join(f"ingest {each.ingest} ({each.summary})" for each in later[:5])
        more = f"; and {len(later) - 5} more" if len(later) > 5 else ""
        raise InputError(
            f"Ingest {ingest} cannot be undone, because later rows point into it: "
            f"{listed}{more}. Undo those first, the latest first."
        )
    if loads and (later := _orphaned(tx, loads[0])):
        raise InputError(
            f"Ingest {ingest} cannot be undone, because ingest {later.ingest} ({later.summary}) "
            "adds to its rows, with keys that would clash with those that it replaced. "
            "Undo that first."
        )
    return found[0], loads[0] if loads else None


def _orphaned(tx: Transaction, load: Load) -> Load | None:
    """The last batch that adds to a replace, if it could not add to what was replaced."""
    if load.mode != "replace" or load.dataset is None:
        return None
    names = Names(tx)
    before = state_of(tx, names, load.dataset, ingest=load.ingest - 1).batches
    if not before or (load.key and load.key == before[-1].key):
        return None
    added = read_loads(tx, "rows/adding_to", names=names.ids(load.dataset), ingest=load.ingest)
    return next((each for each in added if each.series == load.id), None)
