"""The method of `Catalog` that removes old history."""

import re
from collections import Counter
from numbers import Integral
from typing import TYPE_CHECKING, Literal, TypedDict

from ...loaders.errors import InputError
from ...loaders.times import Time, format_time, now, parse_time
from .receipts import Receipt
from .session import Session

if TYPE_CHECKING:
    from ..store.pruning.model import Policy
    from ..store.pruning.tally import Tally


class RemovedFromDataset(TypedDict):
    versions: int
    runs: int  # of a dataset: those that wrote it, whose events are counted too
    rows: int
    facts: int
    events: int


class Removed(RemovedFromDataset):
    loads: int  # of rows, links and discards
    revisions: int  # of sources


class PrunedDataset(TypedDict):
    namespace: str
    dataset: str
    removed: RemovedFromDataset
    horizon: str | None  # from when this prune leaves its history complete


class KeptVersions(TypedDict):
    """Versions that are old, and stay."""

    namespace: str
    dataset: str
    versions: list[int]
    rows: int
    reason: Literal["current", "source", "discard", "run"]
    needed_by: str | None  # for `source`: a dataset whose rows come from them


class PruneReceipt(Receipt):
    cutoff: str | None  # the time that `older_than` stood for
    removed: Removed  # in a preview, what would be
    horizon: str | None  # the latest of those that this prune sets
    datasets: list[PrunedDataset]
    kept: list[KeptVersions]
    kept_run_count: int  # old ones, which what stays rests on


class Pruning:
    _session: Session

    def prune(
        self,
        *,
        keep: int | None = None,
        older_than: Time | None = None,
        apply: bool = False,
        namespace: str | None = None,
    ) -> PruneReceipt:
        """Remove all but the latest `keep` versions and runs, or those `older_than` an age or time.

        What a present answer needs stays. Without `apply`, it only says what would go.
        """
        from ..store.pruning import model, removing

        if (keep is None) == (older_than is None):
            both = "" if keep is None else ", but not both"
            raise InputError(f"Give --keep N or --older-than AGE{both}.")
        if keep is not None and (
            isinstance(keep, bool) or not isinstance(keep, Integral) or keep < 1
        ):
            raise InputError("--keep must be a whole number, 1 or more: the latest always stays.")
        cutoff = None if older_than is None else _cutoff(older_than)
        session = self._session
        policy = model.Policy(keep and int(keep), cutoff, session.scope(namespace).namespace)
        if not apply:
            tally = removing.preview(session.db, policy, session.progress)
            return _receipt(tally, policy, applied=False)
        what = f"all but the latest {keep}" if cutoff is None else f"before {format_time(cutoff)}"
        what += f" in {policy.namespace}" if policy.namespace else ""
        tally = removing.prune(session.db, policy, what, session.progress)
        return _receipt(tally, policy, applied=True)


def _cutoff(age: Time) -> int:
    # ISO 8601 would take 20260301 for a date, and a number of days is the likelier slip.
    if not isinstance(age, Time) or str(age).strip().isdecimal():
        raise InputError(f"Write --older-than {age} with its unit, as in 90d, or as 2026-03-01.")
    if re.fullmatch(r"\d+\s*m(\s+ago)?", str(age).strip()):
        raise InputError(
            f"--older-than {age} would mean minutes, and not months. "
            "Write it in days, as in 90d, or give a time."
        )
    if (cutoff := parse_time(age)) > now():
        raise InputError(f"--older-than {format_time(cutoff)} is in the future.")
    return cutoff


def _counts(counted: Counter[str]) -> RemovedFromDataset:
    return {
        "versions": counted["versions"],
        "runs": counted["runs"],
        "rows": counted["rows"],
        "facts": counted["facts"],
        "events": counted["events"],
    }


def _receipt(tally: "Tally", policy: "Policy", *, applied: bool) -> PruneReceipt:
    def time(at: int | None) -> str | None:
        return None if at is None else format_time(at)

    namespace, warnings = policy.namespace, []
    if namespace and namespace not in tally.namespaces:
        warnings.append(f"No dataset or job is in the namespace {namespace!r}.")
    return {
        "status": "dry_run" if not applied else "stored" if tally.ingest else "unchanged",
        "ingest": tally.ingest,
        "warnings": warnings,
        "cutoff": time(policy.cutoff),
        "removed": {
            **_counts(tally.total),
            "loads": tally.total["loads"],
            "revisions": tally.total["revisions"],
        },
        "horizon": time(tally.horizon),
        "datasets": [
            {
                "namespace": name.namespace,
                "dataset": name.name,
                "removed": _counts(tally.datasets[name]),
                "horizon": time(tally.horizons.get(name)),
            }
            for name in sorted({*tally.datasets, *tally.horizons})
        ],
        "kept": [
            {
                "namespace": name.namespace,
                "dataset": name.name,
                "versions": sorted(rows),
                "rows": sum(rows.values()),
                "reason": reason,
                "needed_by": user and user.name,
            }
            for (name, reason, user), rows in sorted(tally.kept.items(), key=lambda e: repr(e[0]))
        ],
        "kept_run_count": tally.kept_runs,
    }
