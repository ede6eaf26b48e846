"""Listing ingests, and taking one back."""

from collections import defaultdict

from ...loaders.errors import InputError, NotFoundError
from .connection import Database
from .facts.horizons import latest_horizon
from .facts.standing import LATEST
from .names import Names
from .publishing import Publication, publish
from .rows.leases import ATTACHMENTS, Progress, hold_leases
from .rows.loads import Load, mark_current, read_loads, state_of
from .transaction import Record, Transaction


def list_ingests(db: Database, limit: int) -> list[Record]:
    return db.snapshot(lambda tx: tx.values("ingests/list", limit=limit))


def undo(db: Database, ingest: int, progress: Progress) -> Record:
    """Make the catalog what it would be had this ingest never been made. Returns its record."""

    def look(tx: Transaction) -> dict[str, list[str]]:
        """Its loads, by the key of their lease."""
        names, keys = Names(tx), defaultdict(list)
        for load in _undoable(tx, ingest)[1]:
            key = names.dataset(load.name) if load.kind == "rows" and load.name else ATTACHMENTS
            keys[key].append(load.id)
        return keys

    def work(publication: Publication) -> Record:
        tx = publication.tx
        for lease in leases.values():
            lease.renew(tx)
        record, loads = _undoable(tx, ingest)
        publication.keep = True
        for load in loads:
            tx.run("rows/unpublish", load=load.id)
        publication.journal.remove(ingest)
        remove_messages(publication.journal, ingest)
        names = publication.refresh(hints=False).names
        mark_current(tx, names, (load.name for load in loads if load.name))
        tx.run("ingests/mark_undone", ingest=ingest, now=publication.now)
        return record | {"undone": publication.now}

    from .events.telling import remove_messages  # the readers of events are slow to import

    # Its rows vanish from every answer in the one transaction, and are deleted afterwards
    # under leases, so that the next load finishes the job if this process is killed.
    covered = db.read(look)
    with hold_leases(db, covered, progress) as leases:
        for key, loads in covered.items():
            leases[key].cover(*loads, removing=True)
        return publish(db, work)


def _undoable(tx: Transaction, ingest: int) -> tuple[Record, list[Load]]:
    found = tx.values("ingests/get", ingest=ingest) if 0 < ingest < 2**63 else []
    if not found:
        [made] = tx.values("pruning/clock")
        if 0 < ingest <= made and latest_horizon(tx, -LATEST) is not None:
            raise NotFoundError(f"Ingest {ingest} has been pruned, and nothing of it is left.")
        raise NotFoundError(f"There is no ingest {ingest}. `headwater ingests` lists them.")
    if "undone" in found[0]:
        raise InputError(f"Ingest {ingest} has already been undone.")
    if found[0]["kind"] == "forget":
        raise InputError(
            f"Ingest {ingest} cannot be undone: what `forget` erased is gone for good."
        )
    if found[0]["kind"] == "prune":
        raise InputError(
            f"Ingest {ingest} cannot be undone: what `prune` removed is gone for good."
        )
    if "pruned" in found[0]:
        raise InputError(
            f"Ingest {ingest} cannot be undone, because a prune (ingest {found[0]['pruned']}) has "
            "removed part of it, or what stood before it. To correct it, ingest what is right."
        )
    loads = read_loads(tx, "rows/load_of_ingest", ingest=ingest)
    later = dict.fromkeys(tx.values("rows/reusing", ingest=ingest), "a run with the same rows")
    for load in loads:
        later |= {e.ingest: e.summary for e in read_loads(tx, "rows/pointing_into", load=load.id)}
    later.pop(ingest, None)
    if later:
        listed = "; ".join(f"ingest {n} ({later[n]})" for n in sorted(later, reverse=True)[:5])
        more = f"; and {len(later) - 5} more" if len(later) > 5 else ""
        raise InputError(
            f"Ingest {ingest} cannot be undone, because later rows point into it: "
            f"{listed}{more}. Undo those first, the latest first."
        )
    for orphan in filter(None, (_orphaned(tx, load) for load in loads)):
        raise InputError(
            f"Ingest {ingest} cannot be undone, because ingest {orphan.ingest} ({orphan.summary}) "
            "adds to its rows, with keys that would clash with those that it replaced. "
            "Undo that first."
        )
    return found[0], loads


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
