"""To be written."""

import click


@click.command("prune")
def prune() -> None:
    raise NotImplementedError
