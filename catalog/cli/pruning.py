"""The command that removes old history."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ...loaders.errors import counted
from . import options
from .output import receipt

if TYPE_CHECKING:
    from ..front.catalog import Catalog
    from ..front.pruning import KeptVersions, PruneReceipt, RemovedFromDataset

_LISTED = 30
_REASONS = {
    "current": "still current",
    "source": "which rows that stay come from",
    "discard": "where the trace of a current row ends at a discard",
    "run": "which a recent run read or wrote",
}


@click.command("prune", short_help="Remove old runs, versions and rows.")
@click.option("--keep", type=int, metavar="N", help="Keep the latest N versions and runs of each.")
@click.option("--older-than", metavar="AGE", help="Remove what is older, as in 90d or 2026-03-01.")
@click.option("--apply", is_flag=True, help="Do it. Without this, nothing changes.")
@options.output_format()
@options.with_whole_catalog("Prune only the datasets and jobs of this namespace.")
def prune(
    catalog: "Catalog", keep: int | None, older_than: str | None, apply: bool, output: str
) -> None:
    """Remove old history for good, or without --apply, say what would go.

    What current lineage and current rows rest on always stays.
    """
    result = catalog.prune(keep=keep, older_than=older_than, apply=apply)
    receipt(result, output, *_lines(result))


def _lines(result: "PruneReceipt") -> Iterator[str]:
    is_preview, removed = result["status"] == "dry_run", result["removed"]
    parts = _parts(removed)
    parts += [counted(removed["revisions"], "source revision")] if removed["revisions"] else []
    parts = parts or ([counted(removed["loads"], "load")] if removed["loads"] else [])
    parts = parts or ([counted(removed["facts"], "old record")] if removed["facts"] else [])
    if result["cutoff"]:
        yield f"Old means before {result['cutoff']}."
    if parts:
        did = "It would remove" if is_preview else f"Ingest {result['ingest']}: removed"
        yield f"{did} {', '.join(parts)}."
    else:
        yield "There is nothing to remove."
    datasets = [(e["dataset"], e["removed"]) for e in result["datasets"] if _parts(e["removed"])]
    datasets.sort(key=lambda each: (-each[1]["rows"], -each[1]["facts"]))
    yield from _some([f"  {name}: {', '.join(_parts(counts))}" for name, counts in datasets])
    if result["kept"] or result["kept_run_count"]:
        yield "These are as old, and stay:"
    yield from _some(list(map(_kept, result["kept"])))
    if result["kept_run_count"]:
        yield f"  {counted(result['kept_run_count'], 'run')} on which lineage or rows still rest"
    if parts and result["horizon"]:
        yield f"The horizon for --as-of is then {result['horizon']}, or earlier for some datasets."
    if parts and is_preview:
        yield "Nothing was changed. Add --apply to remove them, which cannot be undone."


def _parts(counts: "RemovedFromDataset") -> list[str]:
    numbers = (counts[each] for each in ("versions", "runs", "rows", "events"))
    pairs = zip(numbers, ("version", "run", "row", "event"), strict=True)
    return [counted(number, noun) for number, noun in pairs if number]


def _kept(kept: "KeptVersions") -> str:
    versions, user = kept["versions"], kept["needed_by"]
    which = f"version {versions[0]}" if len(versions) == 1 else counted(len(versions), "version")
    why = f"which rows of {user} need" if user else _REASONS[kept["reason"]]
    return f"  {kept['dataset']}: {which} ({counted(kept['rows'], 'row')}), {why}"


def _some(lines: list[str]) -> list[str]:
    more = len(lines) - _LISTED
    return lines[:_LISTED] + ([f"  and {more:,} more, in --format json"] if more > 0 else [])
