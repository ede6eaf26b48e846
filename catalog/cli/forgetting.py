"""To be written."""

import click


@click.command("forget")
def forget() -> None:
    raise NotImplementedError
