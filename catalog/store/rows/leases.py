"""Leases: who is staging rows, and the clearing of what a dead writer left.

A lease is held for one dataset, so loads into it take turns while others run side by side.
Every staging transaction first renews the lease and fails if it is lost, so a writer that
was given up for dead can do no harm when it wakes.
"""

import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from ....loaders.errors import HeadwaterError, UnreachableError
from ..connection import Database
from ..transaction import Record, Transaction

T = TypeVar("T")
Progress = Callable[[str], None]

ATTACHMENTS = "attachments"  # links and discards can span datasets, so they share one lease
EVERYTHING = "everything"  # nobody works under another lease while this one is held

_LIFETIME_SECONDS = 60
_POLL_SECONDS = 0.2
_SWEEP_SIZE = 20_000
_SWEPT_TOGETHER = 500  # loads
_SWEEPS = ("links", "selves", "rows", "sets", "gaps", "discards", "notes")

_held: set[str] = set()  # this process's live tokens


class Lease:
    def __init__(self, db: Database, key: str) -> None:
        self._db = db
        self._key = key
        self._token = uuid.uuid4().hex
        self._loads: list[str] = []

    def cover(self, *loads: str, removing: bool = False) -> None:
        """Add to the loads whose remains are to be deleted unless they end up published."""
        self._loads += loads
        given = {"key": self._key, "loads": self._loads, "removing": removing}
        self.write(lambda tx: tx.run("leases/cover", **given))

    def write(self, work: Callable[[Transaction], T]) -> T:
        def fenced(tx: Transaction) -> T:
            self.renew(tx)
            return work(tx)

        return self._db.write(fenced)

    def renew(self, tx: Transaction) -> None:
        lifetime = _LIFETIME_SECONDS * 1000
        if not tx.run("leases/renew", key=self._key, token=self._token, lifetime=lifetime):
            raise UnreachableError(
                f"This command was silent for over {_LIFETIME_SECONDS} seconds, so another writer "
                "cleared it away. Nothing of it was published. Run it again."
            )

    @contextmanager
    def taken_from(self, holder: str | None, progress: Progress) -> Iterator[bool]:
        """Try for the lease, if `holder` still has it (None: nobody). Yields whether it won."""
        _held.add(self._token)
        try:
            claim = {**_process(), "token": self._token}
            lifetime = _LIFETIME_SECONDS * 1000
            won = self._db.write(
                lambda tx: tx.run(
                    "leases/take", key=self._key, holder=holder, claim=claim, lifetime=lifetime
                )
            )
            if not won:
                yield False
                return
            self._loads = won[0]["loads"]
            with self._heartbeat():
                try:
                    yield True
                except UnreachableError:
                    raise  # the next load clears up
                except BaseException:
                    with suppress(HeadwaterError):
                        self._release(progress)
                    raise
                with suppress(UnreachableError):  # what was published stays published
                    self._release(progress)
        finally:
            _held.discard(self._token)

    def _release(self, progress: Progress) -> None:
        for start in range(0, len(self._loads), _SWEPT_TOGETHER):
            loads = self._unpublished(self._loads[start : start + _SWEPT_TOGETHER])
            for part in _SWEEPS if loads else ():
                while self._sweep(part, loads):
                    progress("Deleting rows that are not published")
        self.write(lambda tx: tx.run("leases/release", key=self._key))

    def _unpublished(self, loads: list[str]) -> list[str]:
        """Renewing the lease first waits for a publication of ours that is still committing."""
        published = self.write(lambda tx: tx.values("rows/loads", ids=loads))
        return sorted(set(loads) - {each["id"] for each in published})

    def _sweep(self, part: str, loads: list[str]) -> int:
        query = f"leases/sweep_{part}"
        return self.write(lambda tx: tx.values(query, loads=loads, size=_SWEEP_SIZE)[0])

    @contextmanager
    def _heartbeat(self) -> Iterator[None]:
        done = threading.Event()

        def beat() -> None:
            while not done.wait(_LIFETIME_SECONDS / 4):
                with suppress(HeadwaterError):  # the next write reports it
                    self._db.write(self.renew)

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            done.set()


@contextmanager
def hold_lease(db: Database, key: str, progress: Progress) -> Iterator[Lease]:
    """Wait for a lease, clearing the remains of every dead writer first."""
    while True:
        lease = Lease(db, key)
        with lease.taken_from(None, progress) as won:
            # Each looks after it has taken its own, so of two rivals at least one sees the other.
            live = live_leases(db, progress)
            while won and key != EVERYTHING and EVERYTHING in live:
                progress("Waiting for work on all of the rows, such as an import, to finish")
                time.sleep(_POLL_SECONDS)
                live = live_leases(db, progress)
            if won and (key != EVERYTHING or live <= {key}):
                yield lease
                return
        if key in live:
            progress("Waiting for another load to finish")
            time.sleep(_POLL_SECONDS)


def hold_every_lease(db: Database, progress: Progress) -> AbstractContextManager[Lease]:
    """Wait until no load is running, and keep new ones waiting."""
    return hold_lease(db, EVERYTHING, progress)


def live_leases(db: Database, progress: Progress) -> set[str]:
    """The keys of the leases that are held, once the remains of dead writers are cleared."""
    live = set()
    for held in db.write(lambda tx: tx.run("leases/held")):
        cleared = False
        if _is_dead(held):
            with Lease(db, held["key"]).taken_from(held["token"], progress) as cleared:
                pass  # releasing it deletes the remains
        if not cleared:
            live.add(held["key"])
    return live


def await_removals(db: Database, progress: Progress) -> None:
    """Until an undo or a prune has deleted its rows, published ones may still point at them."""
    while any(held["removing"] for held in db.write(lambda tx: tx.run("leases/held"))):
        progress("Waiting for an undo or a prune to finish")
        time.sleep(_POLL_SECONDS)
        live_leases(db, progress)


@contextmanager
def hold_leases(
    db: Database, keys: Iterable[str], progress: Progress
) -> Iterator[dict[str, Lease]]:
    """Several leases, taken in one order by everyone so that no two writers wait on each other."""
    with ExitStack() as held:
        yield {key: held.enter_context(hold_lease(db, key, progress)) for key in sorted(keys)}


def _process() -> Record:
    import psutil

    namespace = Path("/proc/self/ns/pid")  # containers may share a host name, but not pids
    machine = f"{socket.gethostname()} {namespace.readlink() if namespace.exists() else ''}"
    return {"machine": machine, "pid": os.getpid(), "started": psutil.Process().create_time()}


def _is_dead(lease: Record) -> bool:
    """A writer on this machine is known dead at once. Others are, once their lease runs out."""
    import psutil

    us = _process()
    if lease["expired"] or lease["machine"] != us["machine"]:
        return lease["expired"]
    if lease["pid"] == us["pid"]:
        return lease["token"] not in _held
    try:
        process = psutil.Process(lease["pid"])
        reused = process.create_time() > lease["started"] + _LIFETIME_SECONDS
        return reused or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
    except psutil.Error:
        return False
