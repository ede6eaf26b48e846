"""The commands that give a view of the catalog to look around in."""

from typing import TYPE_CHECKING, Any

import click

from . import options
from .output import report, report_all_rows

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


@click.command(short_help="Which operations does a job have?")
@click.argument("job", required=False)
@click.option("--run", metavar="RUN", help="The plan that this run executed.")
@click.option("--field", metavar="NAME", help="Follow this field, by its name or its id.")
@options.as_of
@options.output_format("plan")
@options.with_catalog
def plan(catalog: "Catalog", job: str | None, output: str, **given: Any) -> None:
    """Show the operations of JOB or of a run, and with --field, those that one passes through."""
    report("plan", catalog.plan(job, **given), output)


@click.command(short_help="What has run or failed, and what is stale?")
@options.limit(10, "entries in each list")
@options.as_of
@options.output_format("activity")
@options.with_catalog
def activity(catalog: "Catalog", output: str, **given: Any) -> None:
    """List failed runs, stale datasets, gaps and the latest runs.

    A dataset is stale if its last write failed, or another run has since written an input of it.
    """
    report("activity", catalog.activity(**given), output)


@click.command("list", short_help="List a dataset's rows, or a row set's.")
@click.argument("dataset", required=False)
@options.row_choice
@click.option("--contains", metavar="TEXT", help="Rows with this text in a value or the key.")
@click.option("--set", metavar="ID", help="The rows of this row set, whose id a trace gives.")
@click.option("--version", metavar="V", help="The rows of this version.")
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip so many rows.")
@options.limit(50, "rows to list")
@options.as_of
@options.output_format("rows")
@options.with_catalog
def list_rows(
    catalog: "Catalog", where: list[tuple[str, str]], limit: int, output: str, **given: Any
) -> None:
    """List the rows of DATASET in the order of their loads and files.

    With --limit 0 --format csv, rows are written as they are read, however many there are.
    """
    given["where"] = options.conditions(where)
    if output == "csv" and not limit:
        report_all_rows(*catalog.rows.stream(**given))
    else:
        report("rows", catalog.rows.list(limit=limit, **given), output)
