"""The command that tags a dataset or a column."""

from typing import TYPE_CHECKING

import click

from . import options
from .output import receipt

if TYPE_CHECKING:
    from ..front.catalog import Catalog


@click.command(short_help="Tag a dataset or a column, or stop a tag there.")
@click.argument("dataset")
@click.argument("tag")
@click.option(
    "--column", multiple=True, callback=options.once, metavar="COL", help="One of its columns."
)
@click.option("--remove", is_flag=True, help="Take back the tag, or a stop.")
@click.option("--stop", is_flag=True, help="Keep the tag from following values to here and beyond.")
@options.output_format()
@options.with_catalog
def tag(
    catalog: "Catalog",
    dataset: str,
    tag: str,
    column: str | None,
    remove: bool,
    stop: bool,
    output: str,
) -> None:
    """Put TAG on DATASET, or on one of its columns.

    A column's tag shows on all that is derived from it. So does a dataset's, if it marks
    sensitive data, as pii and confidential do.
    """
    from ..questions.tags import describes_values

    result = catalog.tag(dataset, tag, column=column, remove=remove, stop=stop)
    place = dataset if column is None else f"{dataset}.{column}"
    done = "is taken off" if remove else "stops at" if stop else "is on"
    lines = [f"Ingest {result['ingest']}: {tag} {done} {place}."]
    if not result["ingest"]:
        lines = [f"Nothing changed: {tag} {done} {place} already."]
    elif column is None and not (remove or stop or describes_values(tag)):
        lines.append("It stays on the dataset. To make it follow values, give --column.")
    receipt(result, output, *lines)
