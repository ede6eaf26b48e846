"""The command that erases a person."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ...loaders.errors import counted
from . import options
from .output import receipt, where

if TYPE_CHECKING:
    from ..front.catalog import Catalog
    from ..front.forgetting import ForgetReceipt, RowCount, Versions

_FEW_VERSIONS = 5
_NEVER_REACHED = (
    "It does not look in datasets that no lineage joins to this one: forget the person in each. "
    "It never reaches your own tables and files, earlier exports, SQL text, events or errors that "
    "quote a value, the server's spool, or Neo4j's files and logs until the store is rewritten."
)


@click.command(short_help="Erase a person's rows in every version, and their copies.")
@click.argument("dataset")
@options.row_choice
@click.option("--apply", is_flag=True, help="Erase them. It cannot be undone.")
@options.output_format()
@options.with_catalog
def forget(
    catalog: "Catalog",
    dataset: str,
    key: tuple[str, ...] | None,
    where: list[tuple[str, str]],
    apply: bool,
    output: str,
) -> None:
    """Erase the values and keys of some rows of DATASET, and of the rows made from them.

    The lineage keeps its shape, and later loads of the same rows are stored blank. Without
    --apply it only shows what it would erase, what it would keep, and what it cannot reach.
    """
    result = catalog.forget(dataset, key=key, where=options.conditions(where), apply=apply)
    receipt(result, output, *_lines(result))


def _lines(result: "ForgetReceipt") -> Iterator[str]:
    total = counted(sum(each["rows"] for each in result["copies"]), "row")
    if result["status"] == "unchanged":
        yield "Nothing is left to erase. `headwater ingests` lists the earlier receipt."
    elif result["status"] == "stored":
        yield f"Ingest {result['ingest']}, at {result['at']}: erased {total}."
    else:
        yield f"This would erase {total}:"
    yield from (_rows(each, ids=False) for each in result["copies"])
    gaps, discards = result["gap_count"], result["discard_count"]
    if gaps or discards:
        yield f"  and what {counted(gaps, 'gap')} and {counted(discards, 'discard')} quote"
    for heading, lines in {
        "Kept, as they come from others too:": map(_rows, result["shared"]),
        "Not reached, as they have no row lineage:": map(_unlinked, result["no_row_lineage"]),
        "Not reached, but they hold the same values:": map(_rows, result["downstream"]),
        "Not reached, but sources of erased rows, and likely theirs:": map(
            _rows, result["upstream"]
        ),
        "Not reached, but their code or errors quote a value:": (f"  {e}" for e in result["jobs"]),
    }.items():
        if found := list(lines):
            yield from (heading, *found)
    yield _NEVER_REACHED
    if result["status"] == "dry_run":
        yield "Nothing was changed. Add --apply to erase them, which cannot be undone."


def _rows(each: "RowCount", *, ids: bool = True) -> str:
    """A receipt holds no key, so it names the rows that are left by their ids."""
    line = f"  {_name(each)}: {counted(each['rows'], 'row')} in {_versions(each)}"
    option, examples = ("key", each["keys"]) if each["keys"] else ("trace --row", each["ids"])
    more = ", ..." * (each["rows"] > len(examples))
    shown = f"{option} {', '.join(dict.fromkeys(examples))}{more}"
    return f"{line} ({shown})" if each["keys"] or ids else line


def _unlinked(each: "Versions") -> str:
    return f"  {_name(each)}: {_versions(each) if each['versions'] else 'no rows are stored'}"


def _name(each: "Versions") -> str:
    return each["dataset"] + where([each["namespace"]])


def _versions(each: "Versions") -> str:
    numbers = each["versions"]
    if len(numbers) > _FEW_VERSIONS:
        return counted(len(numbers), "version")
    return f"version{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"
