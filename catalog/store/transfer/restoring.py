"""An import into an empty catalog takes many transactions, and the catalog is closed meanwhile.

While `Catalog._restoring` is set, every question and publication is refused, which makes its
process open the catalog again. Opening it empties it, once the importer is known to be dead.
"""

from ..connection import Database
from ..rows.leases import EVERYTHING, Lease, Progress, hold_every_lease, live_leases
from ..transaction import unless_restoring
from .parts import CARRIED, NOT_CARRIED

_WIPE_SIZE = 10_000
_WIPED = sorted((CARRIED | NOT_CARRIED) - {"Catalog", "_Lease"})  # and no other client's nodes


def recover(db: Database) -> None:
    if EVERYTHING not in live_leases(db, _quietly):
        with hold_every_lease(db, _quietly) as lease:
            take_back(lease, _quietly)
    unless_restoring(db.write(lambda tx: tx.values("catalog/revision")))


def take_back(lease: Lease, progress: Progress) -> None:
    """If an import has closed the catalog and not finished, make it empty and open again."""
    if not lease.write(lambda tx: tx.run("transfer/counters"))[0]["restoring"]:
        return
    while lease.write(lambda tx: tx.values("transfer/wipe", labels=_WIPED, size=_WIPE_SIZE))[0]:
        progress("Deleting what an unfinished import left")
    lease.write(lambda tx: tx.run("transfer/set_counters", ingests=0, clock=0, restoring=False))


def _quietly(_: str) -> None:
    pass
