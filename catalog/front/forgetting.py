"""`Catalog.forget`: erasing a person's rows, and their copies."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypedDict

from ...loaders.errors import InputError, NotFoundError, quoted
from ...loaders.times import format_time
from ..questions.lookup import find_name
from .choosing import Key, Where, row_choice
from .receipts import Receipt
from .session import Session

if TYPE_CHECKING:
    from ..store.forgetting.erasing import Outcome
    from ..store.forgetting.stored import Row

_EXAMPLES = 5


class Versions(TypedDict):
    namespace: str
    dataset: str
    versions: list[int]


class RowCount(Versions):
    rows: int
    ids: list[str]  # of the first few, in the latest version first
    keys: list[str]  # of the same, in a preview only


class ForgetReceipt(Receipt):
    at: str | None
    copies: list[RowCount]  # erased, the named rows among them
    gap_count: int  # how many lose a key
    discard_count: int  # how many lose their reason, or some of it
    shared: list[RowCount]  # kept: they come from others too
    upstream: list[RowCount]  # not reached: they seem to be the same person
    downstream: list[RowCount]  # not reached: there or in the dataset itself, they hold a value
    no_row_lineage: list[Versions]  # not reached. With no versions, the catalog has no rows of it
    jobs: list[str]  # not reached: their SQL, expressions or errors quote a value


class Forgetting:
    _session: Session

    def forget(
        self,
        dataset: str,
        *,
        key: Key = None,
        where: Where = None,
        apply: bool = False,
        namespace: str | None = None,
    ) -> ForgetReceipt:
        """Erase these rows in every version, with their copies. Without `apply`, only preview."""
        from ..store.forgetting.erasing import forget

        session, choice = self._session, row_choice(key, where, None)
        scope, wanted = session.scope(namespace), choice.where or {}
        if not (choice.key or any(wanted.values())):
            raise InputError("Say whom to forget, with a --key or a --where that is not empty.")
        name = session.ask(lambda view: find_name(view, dataset, scope, ever=True))
        outcome = forget(session.db, name, choice.key, wanted, session.progress, apply=apply)
        if not (outcome.erasure or outcome.erasure.was_forgotten):
            hint = "Keys and values are compared exactly."
            if isinstance(key, list | tuple) and len(key) > 1:
                hint += " Several --key are the parts of one key, so forget one person at a time."
            raise NotFoundError(
                f"No version of {quoted(name.name)} has such a row, so nothing was erased. {hint}"
            )
        return _receipt(outcome, apply=apply)


def _receipt(outcome: "Outcome", *, apply: bool) -> ForgetReceipt:
    erasure, beyond, names = outcome.erasure, outcome.beyond, outcome.names

    def versions(dataset: str, numbers: Iterable[int | None]) -> Versions:
        namespace, name = names[dataset]
        found = sorted(set(filter(None, numbers)))
        return {"namespace": namespace, "dataset": name, "versions": found}

    def counted(rows: "Iterable[Row]") -> list[RowCount]:
        groups: dict[str, list[Row]] = defaultdict(list)
        for row in sorted(rows, key=lambda e: (names[e.dataset], *e.place)):
            groups[row.dataset].append(row)
        return [
            {
                **versions(dataset, (row.load.version for row in found)),
                "rows": len(found),
                "ids": [row.id for row in found[:_EXAMPLES]],
                "keys": [] if apply else [row.key for row in found[:_EXAMPLES]],
            }
            for dataset, found in groups.items()
        ]

    kept = [
        f"{count:,} of the erased rows of {names[dataset].name} keep their key, which rows of "
        "others have too."
        for dataset, count in sorted(erasure.kept_keys.items())
    ]
    return {
        "status": "unchanged" if not erasure else "stored" if apply else "dry_run",
        "ingest": outcome.ingest,
        "at": format_time(outcome.at) if outcome.at else None,
        "warnings": [*erasure.reach.person.warnings, *kept, *beyond.warnings],
        "copies": counted(erasure.reach.erased),
        "gap_count": len(erasure.gaps),
        "discard_count": len(erasure.discards),
        "shared": counted(erasure.reach.shared.values()),
        "upstream": counted(beyond.upstream),
        "downstream": counted(beyond.downstream),
        "no_row_lineage": [
            versions(each, (load.version for load in beyond.no_row_lineage[each]))
            for each in sorted(beyond.no_row_lineage, key=names.__getitem__)
        ],
        "jobs": beyond.jobs,
    }
