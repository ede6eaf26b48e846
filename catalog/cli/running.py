"""The command that runs a job."""

import logging
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from ...loaders.errors import counted
from . import options
from .output import receipt, where

if TYPE_CHECKING:
    from ..front.catalog import Catalog
    from ..front.receipts import RunReceipt


@click.command(short_help="Run SQL, dbt or Python, and store where each row came from.")
@click.argument("job", metavar="FILE.sql|FILE.py|DBT_PROJECT")
@click.argument("arguments", nargs=-1, metavar="[-- ARGUMENTS]")
@click.option("--on", metavar="URL", help="The DuckDB or PostgreSQL database to run SQL on.")
@click.option("--encoding", metavar="NAME", help="The encoding of a SQL file, if not UTF-8.")
@click.option(
    "--key",
    multiple=True,
    metavar="TABLE=COL[,COL]",
    callback=options.pairs("TABLE=COL", last=True),
    help="A table's key, in place of its primary key or its rows' positions.",
)
@click.option("--keys-only", is_flag=True, help="Store no values but the keys.")
@click.option(
    "--omit",
    multiple=True,
    metavar="[TABLE.]COL",
    help="Leave out a column, and all that it feeds.",
)
@click.option("--keep-pii", is_flag=True, help="Store the values of columns tagged pii too.")
@click.option("--views", is_flag=True, help="Also store the rows of the last views that it makes.")
@click.option("--run", metavar="RUN", help="The id of the run. The default is generated.")
@click.option(
    "--check/--no-check", default=True, help="Test a Pipeline's declarations on the data."
)
@click.option("--dry-run", is_flag=True, help="Store nothing, and roll SQL back.")
@options.output_format()
@options.with_catalog
def run(
    catalog: "Catalog", job: str, key: list[tuple[str, str]], output: str, **given: Any
) -> None:
    """Run a job as it is, and store the rows that it read and wrote, with their lineage.

    ARGUMENTS go to the Python file, or to dbt in place of `build`. A job that fails is recorded
    as a failed run.
    """
    keys: dict[str, list[str]] = {}
    for table, columns in key:
        keys.setdefault(table, []).extend(each.strip() for each in columns.split(","))
    # A job may set up logging, and would then show the driver's account of each retry.
    logging.getLogger("neo4j").setLevel(logging.ERROR)
    with redirect_stdout(sys.stderr if output == "json" else sys.stdout):
        results = catalog.run(job, key=keys, **given)
    receipt(results, output, *(line for result in results for line in _lines(result)))


def _lines(result: "RunReceipt") -> Iterator[str]:
    steps, gaps, stored = len(result["steps"]), len(result["gaps"]), result["ingest"]
    what = f"run {result['run']} of {result['job']}"
    what += f", with {counted(steps, 'normalized step')}" if steps else ""
    what += f", with {counted(gaps, 'gap')}" if gaps else ""
    what += where([result["namespace"]])
    yield f"Ingest {stored}: {what}." if stored else f"Nothing was stored of {what}."
    for each in result["loads"]:
        rows = counted(each["rows"], "row")
        rows += {"append": " added", "upsert": " added or changed"}.get(each["mode"] or "", "")
        known = "" if each["ingest"] == stored else " (already stored)"
        if known and each["mode"] != "replace":
            rows = "unchanged"
        yield f"  {each['dataset']}: {rows}, version {each['version']}{known}"
    for table in () if stored else result["tables"]:
        verb = "written" if table["access"] == "write" else "read"
        yield f"  {table['dataset']}: {verb}, {counted(table['rows'], 'row')}"
