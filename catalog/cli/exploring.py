"""The commands that give a view of the catalog to look around in."""

from typing import TYPE_CHECKING, Any

import click

from . import options
from .output import report

if TYPE_CHECKING:
    from ..front.catalog import Catalog


def _steps(name: str, help: str) -> options.Decorator:
    return click.option(
        name, type=click.IntRange(0), default=2, show_default=True, metavar="N", help=help
    )


@click.command(short_help="Which datasets and jobs are around this one?")
@click.argument("dataset", required=False)
@click.option("--job", metavar="JOB", help="Start from this job.")
@click.option(
    "--column",
    metavar="COL",
    multiple=True,
    callback=options.once,
    help="Light this column's whole path.",
)
@_steps("--up", "How many datasets to go upstream.")
@_steps("--down", "How many datasets to go downstream.")
@click.option("--expand", multiple=True, metavar="up:ID|down:ID", help="One more step from a node.")
@click.option("--ungroup", multiple=True, metavar="ID", help="Show more of a group's members.")
@click.option("--open", multiple=True, metavar="DATASET", help="List this dataset's columns.")
@click.option("--indirect", is_flag=True, help="Add influences, such as filters and joins.")
@click.option("--compare", is_flag=True, help="Mark what has changed since --as-of.")
@options.limit(1000, "nodes to show")
@options.as_of
@options.output_format("graph")
@options.with_catalog
def graph(catalog: "Catalog", dataset: str | None, output: str, **given: Any) -> None:
    """Show the datasets and jobs around DATASET or a job. With neither, show them all."""
    report("graph", catalog.graph(dataset, **given), output)
