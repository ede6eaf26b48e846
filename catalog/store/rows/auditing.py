"""The counts behind an audit. Each lists only its first `limit` rows."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .loads import Load
from .reading import RowReader


class Tally(NamedTuple):
    rows: int
    used: int
    discarded: int
    unexplained: list[tuple[str, int]]  # keys and lines


def tally(
    rows: RowReader,
    batch: Load,
    upserts: list[str],
    batches: list[str],
    links: list[str],
    discards: list[str],
    limit: int,
) -> Tally:
    """What became of a batch's rows, by these batches, links and discards."""
    explaining = {"batches": batches, "links": links, "discards": discards}
    found = rows.view.tx.run(
        "audit/tally", batch=batch.id, upserts=upserts, limit=limit, **explaining
    )
    counts = {each["fate"]: each["rows"] for each in found}
    unexplained = [place for each in found for place in each["first"]]
    return Tally(
        sum(counts.values()), counts.get("used", 0), counts.get("discarded", 0), unexplained
    )


def dangling(
    rows: RowReader, load: Load, upserts: Mapping[str, list[str]], limit: int
) -> tuple[int, list[Any]]:
    """Each is the dataset and key that matched nothing, the line, and its row's batch and key."""
    if not load.dangling:
        return 0, []
    found = rows.view.tx.run("audit/dangling", load=load.id, upserts=upserts, limit=limit)[0]
    return found["count"], found["first"]


def disagreements(
    rows: RowReader, batch: Load, upserts: list[str], origins: list[str], limit: int
) -> tuple[int, list[Any]]:
    """Each is a row's key and line, its origin's key, and the keys and batches that it reaches."""
    given = {"batch": batch.id, "upserts": upserts, "origins": origins, "at": rows.view.at}
    found = rows.view.tx.run("audit/disagreements", limit=limit, **given)[0]
    return found["count"], found["first"]
