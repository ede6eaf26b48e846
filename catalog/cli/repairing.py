"""The command that infers lineage from data."""

import shlex
from typing import TYPE_CHECKING, Any

import click

from . import options
from .output import report

if TYPE_CHECKING:
    from ..front.catalog import Catalog


@click.command(short_help="Work out missing lineage from the data alone.")
@click.argument("sources", nargs=-1, metavar="SOURCE...")
@click.option("--source", multiple=True, metavar="X", help="A table that others came from.")
@click.option("--target", multiple=True, metavar="X", help="A table that came from others.")
@click.option("--apply", is_flag=True, help="Store the proposals, as one ingest.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="C",
    help="Propose only what is this sure. The default is 0.8.",
)
@click.option(
    "--proposals", metavar="FILE", help="Take these, as --format json wrote and you pruned them."
)
@click.option(
    "--max-rows",
    type=click.IntRange(0),
    metavar="N",
    help="The most rows to read of a table; 0 for all. The default is 1,000,000.",
)
@options.schema
@options.reading()
@options.null
@options.output_format("repair")
@options.with_catalog
def repair(catalog: "Catalog", sources: tuple[str, ...], output: str, **given: Any) -> None:
    """Propose which column and which row came from which, with the evidence.

    A SOURCE is a data file, a folder of them, a database's URL, or a dataset whose rows are in the
    catalog. A file's dataset is named by its stem, or write NAME=FILE. X is a SOURCE, or the name
    of one of their tables. Nothing is stored without --apply.
    """
    result = catalog.repair(*sources, **given)
    server = click.get_current_context().params["neo4j"]
    if result["next"] and server and "@" not in server:
        result["next"] += f" --neo4j {shlex.quote(server)}"
    report("repair", result, output)
