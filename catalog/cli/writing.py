"""The commands that put lineage in."""

from typing import TYPE_CHECKING, Any

import click

from ...loaders.errors import counted
from . import options
from .exploring import list_rows
from .output import receipt, report, where

if TYPE_CHECKING:
    from ..front.catalog import Catalog
    from ..front.receipts import LoadReceipt

_SOURCES_LISTED = 20


@click.command(short_help="Store lineage from SQL, dbt, databases, events and catalog files.")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--source", metavar="NAME", help="Treat them as one source, known by this name.")
@click.option("--dataset", metavar="NAME", help="The dataset of a data file, if not its stem.")
@click.option("--dialect", metavar="NAME", help="The dialect of the SQL, such as postgres.")
@options.schema
@options.at
@click.option("--dry-run", is_flag=True, help="Check and report, but store nothing.")
@click.option("--skip-bad", is_flag=True, help="Warn of a bad event, and store the rest.")
@options.reading("catalog", "sql", "query-log", "dbt", "openlineage", "spline", "cdap")
@options.output_format()
@options.with_catalog
def ingest(catalog: "Catalog", sources: tuple[str, ...], output: str, **given: Any) -> None:
    """Store what each SOURCE says. It is a file, a folder, a database's URL, or - for a pipe.

    OpenLineage and Spline events add up, in any order. Any other file replaces all that it said
    before, and a folder's deleted files are retired.
    """
    result = catalog.ingest(*sources, **given)
    stated = ", ".join(
        counted(result[key], key[:-1].replace("_", " "))
        for key in ("datasets", "columns", "jobs", "column_edges")
    )
    stated += where(result["namespaces"])
    if result["events"] or result["skipped"]:
        known, skipped = result["events"] - result["new_events"], result["skipped"]
        remarks = [f"{n:,} {what}" for n, what in ((known, "repeated"), (skipped, "skipped")) if n]
        events = counted(result["new_events"], "new event")
        events += f" ({', '.join(remarks)})" if remarks else ""
        stated = f"{events}, and {stated}" if result["datasets"] else events
    summary = {
        "stored": f"Ingest {result['ingest']}: {stated}.",
        "dry_run": f"Nothing was stored. This would be: {stated}.",
        "unchanged": "Nothing has changed, so nothing was stored.",
    }[result["status"]]
    changed = [each for each in result["sources"] if each["status"] != "unchanged"]
    changed.sort(key=lambda each: each["status"] != "retired")
    lines = [f"  {each['status']:<9}{each['name']}" for each in changed[:_SOURCES_LISTED]]
    if len(changed) > _SOURCES_LISTED:
        lines.append(f"  and {len(changed) - _SOURCES_LISTED:,} more")
    receipt(result, output, summary, *lines)


@click.group(commands=[list_rows], short_help="Load rows, their links and discards, or list rows.")
def rows() -> None:
    """Row lineage, from CSV, TSV, Excel, Parquet and JSON Lines. FILE may be - for a pipe."""


def _pointer(flag: str, name: str, text: str) -> options.Decorator:
    shape = "DATASET=COL[,COL]"
    callback = options.pairs(shape, last=True)
    return click.option(flag, name, multiple=True, metavar=shape, callback=callback, help=text)


_row_file = options.together(
    options.at,
    options.reading(),
    options.null,
    options.output_format(),
    options.with_catalog,
)


@rows.command(short_help="Load a file's rows, with their pointers.")
@click.argument("file")
@click.option("--dataset", required=True, metavar="NAME", help="The dataset that they are rows of.")
@click.option("--key", multiple=True, metavar="COL", help="A key column. The default is position.")
@_pointer("--from", "from_", "COL holds the key of the row's parent in DATASET.")
@_pointer("--lookup", "lookup", "The same for a dimension, whose unused rows are no hole.")
@_pointer("--origin", "origin", "COL holds the key of the row's first source, in DATASET.")
@click.option("--job", metavar="JOB", help="The job that made the rows.")
@click.option("--run", metavar="RUN", help="The id of its run. The default is generated.")
@click.option("--run-column", metavar="COL", help="The column that holds each row's run.")
@click.option(
    "--mode",
    type=click.Choice(["replace", "append", "upsert"]),
    default="replace",
    show_default=True,
    help="What becomes of the rows that the dataset has.",
)
@click.option("--keys-only", is_flag=True, help="Store no values but the keys.")
@click.option("--omit", multiple=True, metavar="COL", help="Do not store this column's values.")
@_row_file
def load(catalog: "Catalog", file: str, dataset: str, output: str, **given: Any) -> None:
    """Load the rows of FILE as a new version of a dataset."""
    for role in ("from_", "lookup", "origin"):
        given[role] = [(parent, columns.split(",")) for parent, columns in given[role]]
    result = catalog.rows.load(file, dataset, **given)
    loaded = result["load"]
    what = f"{counted(loaded['rows'], 'row')} of {loaded['dataset']}, version {loaded['version']}"
    _print_load(result, output, what)


@rows.command(short_help="Give loaded rows their parents, from a bridge.")
@click.argument("file")
@click.option("--job", metavar="JOB", help="The job. The default is that of the targets' load.")
@click.option("--lookup", multiple=True, metavar="DATASET", help="A source that is a dimension.")
@_row_file
def link(catalog: "Catalog", file: str, output: str, **given: Any) -> None:
    """Link rows that are already loaded, many to one or many to many.

    FILE has the columns source_dataset, source_key, target_dataset and target_key.
    """
    result = catalog.rows.link(file, **given)
    _print_load(result, output, counted(result["load"]["rows"], "link"))


@rows.command(short_help="Record rows that a job dropped, and why.")
@click.argument("file")
@click.option("--dataset", required=True, metavar="NAME", help="The dataset that they came from.")
@click.option("--job", required=True, metavar="JOB", help="The job that dropped them.")
@click.option("--reason", metavar="TEXT", help="Why they were dropped.")
@click.option("--reason-column", metavar="COL", help="The column that says why, row by row.")
@click.option("--key", multiple=True, metavar="COL", help="The column that holds their keys.")
@_row_file
def discard(catalog: "Catalog", file: str, dataset: str, output: str, **given: Any) -> None:
    """Record that a job dropped the rows that FILE lists, as duplicates or for triage."""
    result = catalog.rows.discard(file, dataset, **given)
    loaded = result["load"]
    _print_load(result, output, f"{counted(loaded['rows'], 'discard')} from {loaded['dataset']}")


def _print_load(result: "LoadReceipt", output: str, what: str) -> None:
    loaded = result["load"]
    counts = ("generated", "dangling", "ambiguous", "blanked")
    remarks = [f"{loaded[key]:,} {key}" for key in counts if loaded[key]]
    what += f", run {loaded['run']}" + (f" ({', '.join(remarks)})" if remarks else "")
    what += where([loaded["namespace"]])
    if result["status"] == "unchanged":
        receipt(result, output, f"Nothing was stored: ingest {loaded['ingest']} has {what}.")
    else:
        receipt(result, output, f"Ingest {loaded['ingest']}: {what}.")


@click.command(short_help="Join two names of one dataset, or list those joined.")
@click.argument("names", nargs=-1, metavar="[OTHER PREFERRED]")
@click.option("--remove", is_flag=True, help="Part the two names again.")
@options.output_format("records")
@options.with_catalog
def alias(catalog: "Catalog", names: tuple[str, ...], remove: bool, output: str) -> None:
    """Say that OTHER is another name for the dataset PREFERRED, now and in all its history.

    Write a name as NAMESPACE/NAME where the two are in different namespaces.
    """
    if not names and not remove:
        report("records", catalog.aliases(), output)
        return
    if len(names) != 2:
        raise click.UsageError("Give two names, or none to list the aliases.")
    result = catalog.alias(*names, remove=remove)
    done = f"{names[0]} is {'no longer' if remove else 'now'} another name for {names[1]}"
    stored = f"Ingest {result['ingest']}: {done}."
    receipt(result, output, stored if result["ingest"] else "That alias is already there.")
