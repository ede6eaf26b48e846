"""The check as a whole."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from neo4j.exceptions import ClientError

from ....loaders.errors import counted
from ..connection import Database
from ..transaction import Transaction
from .lineage import DatasetPage, JobPage, NamePage, PlanPage
from .pages import Difference, Page
from .rows import LeftoverPage, LoadPage
from .runs import RunPage, VersionPage


class OwnerlessPage(Page):
    """Nodes that no id leads to. One page holds the first of them."""

    kind, size = "node", 10_000

    @classmethod
    def paged(cls, db: Database) -> Iterator[list[str]]:
        yield []

    def differences(self) -> list[Difference]:
        return [
            Difference(self.kind, e["id"], e["name"], f"This {e['label']} belongs to nothing.")
            for e in self.tx.run("checking/ownerless", size=self.size)
        ]


_COUNTED = (NamePage, DatasetPage, JobPage, PlanPage, RunPage, VersionPage, LoadPage)


@dataclass
class Findings:
    checked: Counter[str] = field(default_factory=Counter)  # by kind
    differences: list[Difference] = field(default_factory=list)  # the first of them
    total: int = 0


def check(db: Database, limit: int | None, progress: Callable[[str], None]) -> Findings:
    findings = Findings(Counter({part.kind: 0 for part in _COUNTED}))
    for part in (*_COUNTED, OwnerlessPage, LeftoverPage):
        for ids in part.paged(db):
            count, found = glance(db, part, ids), []
            if count is None:
                count, found = db.write(partial(_confirmed, part, ids))
            if part in _COUNTED:
                findings.checked[part.kind] += count
                progress(f"Checked {counted(findings.checked[part.kind], part.kind)}")
            findings.total += len(found)
            findings.differences += found[: limit and limit - len(findings.differences)]
    return findings


def glance(db: Database, part: type[Page], ids: list[str]) -> int | None:
    """How many things a page has, if it is sound. It holds up no writer.

    A page that seems otherwise may have met half of a publication, which can fail in many ways.
    It is to be read again under the catalog's lock, where a real error recurs.
    """

    def look(tx: Transaction) -> int | None:
        page = part(tx, ids)
        return None if page.differing() else page.count

    with suppress(LookupError, ValueError, TypeError, AttributeError, ClientError):
        return db.read(look)
    return None


def _confirmed(part: type[Page], ids: list[str], tx: Transaction) -> tuple[int, list[Difference]]:
    tx.run("catalog/hold")
    page = part(tx, ids)
    found = page.differences()
    return page.count, found
