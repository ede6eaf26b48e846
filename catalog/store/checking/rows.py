"""Published loads have their rows, and what is not published is under a lease."""

from collections.abc import Iterator

from ..connection import Database
from ..rows.leases import Progress, hold_every_lease
from ..rows.loads import Load, read_loads
from .pages import Difference, Page


class LoadPage(Page):
    kind, size = "load", 20

    def differences(self) -> list[Difference]:
        loads = self.tx.run("checking/loads", ids=self.ids)
        self.count = len(loads)
        found, seen = [], set()
        for load in loads:
            key, has_rows = load["id"], load["kind"] == "rows"
            if key in seen:
                found.append((key, "It is stored too often."))
            seen.add(key)
            if load["rows"] != (said := load["said"] if has_rows else 0):
                found.append((key, f"It has {load['rows']:,} rows, and should have {said}."))
            if load["batch"] != has_rows:
                found.append((key, f"It {'lacks' if has_rows else 'has'} the label Batch."))
            if not load["ingested"]:
                found.append((key, "Its ingest is missing, or was undone."))
        named = read_loads(self.tx, "rows/loads", ids=[key for key, _ in found]) if found else []
        titles = {load.id: _title(load) for load in named}
        return [Difference(self.kind, key, titles.get(key), message) for key, message in found]


def _title(load: Load) -> str:
    """With what it takes to undo it, and to load it again."""
    parts = (load.version and f"version {load.version}", f"ingest {load.ingest}", load.file)
    return f"{load.summary} ({', '.join(each for each in parts if each)})"


class LeftoverPage(Page):
    kind, size = "leftover", 100

    @classmethod
    def paged(cls, db: Database) -> Iterator[list[str]]:
        ids = db.read(lambda tx: tx.values("checking/unpublished"))
        return (ids[start : start + cls.size] for start in range(0, len(ids), cls.size))

    def uncovered(self) -> dict[str, bool]:
        """The loads that no lease covers, and whether each may have been published.

        Leases come and go without the catalog's lock, so they are read before and after.
        """
        leased = self.tx.values("checking/leased")
        found = self.tx.run("checking/leftovers", ids=self.ids)
        leased += self.tx.values("checking/leased")
        [any_lost] = self.tx.values("checking/lost_attachments")  # nothing else names such a load
        return {
            each["id"]: each["named"] or (any_lost and not each["has_rows"])
            for each in found
            if each["id"] not in leased
        }

    def differences(self) -> list[Difference]:
        return [
            Difference("load", str(key), None, _LOST if is_lost else _ABANDONED)
            for key, is_lost in self.uncovered().items()
        ]


def sweep_leftovers(db: Database, progress: Progress) -> None:
    """Delete what was staged and abandoned. What may have been published is kept."""
    for ids in LeftoverPage.paged(db):
        with hold_every_lease(db, progress) as lease:  # or a load might be staging the same again
            found = db.write(lambda tx, ids=ids: LeftoverPage(tx, ids).uncovered())
            lease.cover(*(key for key, is_lost in found.items() if not is_lost))


_LOST = "What it stored is there and seems to have been published, but its own node is missing."
_ABANDONED = "It was staged and never published, and no lease covers it."
