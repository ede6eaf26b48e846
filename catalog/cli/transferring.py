"""The commands that write the catalog to a file, and read one in."""

from typing import TYPE_CHECKING

import click

from ...loaders.errors import counted
from . import options
from .output import receipt

if TYPE_CHECKING:
    from ..front.catalog import Catalog
    from ..front.transferring import ExportReceipt


@click.command("export", short_help="Write the catalog to a file, as a backup or to move it.")
@click.argument("file")
@click.option(
    "--as",
    "format",
    type=click.Choice(["headwater", "openlineage"]),
    default="headwater",
    help="openlineage writes only the current lineage, as events for other tools.",
)
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
@options.output_format()
@options.with_whole_catalog("Export only this namespace.")
def export(catalog: "Catalog", file: str, format: str, overwrite: bool, output: str) -> None:
    """Write the whole catalog, with its history and rows, to FILE, for `headwater import`.

    End its name in .gz to have it gzipped. With --namespace it writes that namespace, and no
    rows of any other.
    """
    written = catalog.export(file, format=format, overwrite=overwrite)
    held = counted(written["events"], "event") if format == "openlineage" else _held(written)
    lines = [f"Exported {_scope(written)} to {file}: {held}."]
    if written["border"]:
        outside = counted(written["border"], "dataset")
        lines.append(f"Its lineage names {outside} of other namespaces, where it will have gaps.")
    receipt(written, output, *lines)


@click.command("import", short_help="Read an export into this catalog.")
@click.argument("file")
@options.output_format()
@options.with_whole_catalog("Refuse a file that is not an export of this namespace.")
def import_(catalog: "Catalog", file: str, output: str) -> None:
    """Add all that FILE holds to the catalog, or nothing.

    The catalog may hold other work, but not the same sources, runs or datasets' rows.
    """
    read = catalog.import_(file)
    line = f"Imported {_scope(read)} from {file}: {_held(read)}."
    again = f"{file} has been imported before, so nothing changed."
    receipt(read, output, line if read["status"] == "stored" else again)


def _scope(transfer: "ExportReceipt") -> str:
    return f"the namespace {transfer['namespace']}" if transfer["namespace"] else "the catalog"


def _held(transfer: "ExportReceipt") -> str:
    ingests, events = counted(transfer["ingests"], "ingest"), counted(transfer["events"], "event")
    return f"{ingests}, {events} and {counted(transfer['rows'], 'row')}"
