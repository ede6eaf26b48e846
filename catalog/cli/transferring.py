"""To be written."""

import click


@click.command("export")
def export() -> None:
    raise NotImplementedError


@click.command("import")
def import_() -> None:
    raise NotImplementedError
