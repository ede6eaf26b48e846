"""Checking the stored view against the facts, and mending it."""

from typing import TypedDict

from .session import Session, count


class Mismatch(TypedDict):
    type: str  # of what it is in: a name, dataset, job, plan, run, version, load or other node
    id: str
    name: str | None
    message: str


class Check(TypedDict):
    checked: dict[str, int]  # how many of each kind
    difference_count: int  # listed or not
    differences: list[Mismatch]
    before_rebuild: int | None  # how many there were, if the view was rebuilt


class Checking:
    _session: Session

    def check(self, *, rebuild: bool = False, limit: int | None = 100) -> Check:
        """Compare the whole stored view with the facts, and the rows with their loads.

        With `rebuild`, mend the view, and tell what still differs. Others may write meanwhile.
        """
        from ..store.checking.comparing import check
        from ..store.checking.rows import sweep_leftovers
        from ..store.view import rebuilding

        most, progress = count("limit", limit), self._session.progress
        db, before = self._session.db, None
        db.snapshot(lambda _: None)  # refused while an import is filling the catalog
        found = check(db, most, progress)
        if rebuild and (before := found.total):
            rebuilding.rebuild(db, progress)
            sweep_leftovers(db, progress)
            found = check(db, most, progress)
        return {
            "checked": {f"{kind}s": number for kind, number in found.checked.items()},
            "difference_count": found.total,
            "differences": [
                {"type": e.kind, "id": e.id, "name": e.name, "message": e.message}
                for e in found.differences
            ],
            "before_rebuild": before,
        }
