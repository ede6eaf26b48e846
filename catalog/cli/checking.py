"""To be written."""

import click


@click.command("check")
def check() -> None:
    raise NotImplementedError
