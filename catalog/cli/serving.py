"""The command that serves the catalog over HTTP."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from . import options
from .output import say, tell

if TYPE_CHECKING:
    from ..front.catalog import Catalog


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(self.format(record))


@click.command(short_help="Serve the web page, the HTTP API and the event receivers.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="HOST",
    help="Where to listen. Anywhere but loopback needs tokens.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8470,
    show_default=True,
    metavar="PORT",
    help="0 picks a free one.",
)
@click.option(
    "--allow-host",
    multiple=True,
    metavar="NAME",
    help="On loopback, a further name to answer to, such as a reverse proxy's.",
)
@click.option(
    "--spool-limit",
    type=click.IntRange(0),
    default=1024,
    show_default=True,
    metavar="MIB",
    help="The most to keep on disk while Neo4j is away; 0 keeps nothing.",
)
@options.with_catalog
def serve(
    catalog: "Catalog", host: str, port: int, allow_host: tuple[str, ...], spool_limit: int
) -> None:
    """Serve the web page, answer every question, and take OpenLineage and Spline events.

    HEADWATER_READ_TOKENS and HEADWATER_WRITE_TOKENS hold bearer tokens, parted by commas.
    A token has only the rights of the lists that it is in.
    """
    from ..front.project import project_of
    from ..server import Server, Settings, Tokens

    given = click.get_current_context().params
    settings = Settings(
        host=host,
        port=port,
        allowed_hosts=allow_host,
        tokens=Tokens.from_environment(),
        spool_bytes=spool_limit * 2**20,
        namespace=given["namespace"] or project_of(Path.cwd()).namespace,
        neo4j=given["neo4j"],
    )
    handler = _ToStandardError()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    for name in ("headwater", "uvicorn"):
        logging.getLogger(name).addHandler(handler)
    logging.getLogger("headwater").setLevel(logging.INFO)

    with Server(catalog, settings) as server, server.stopping_on_signals():
        say(f"Open Headwater in a browser at {server.url}")
        say(f"  OpenLineage URL      {server.url}")
        say(f"  Spline producer URL  {server.url}/producer")
        say(f"  Questions            {server.url}/api/v1/show, and others in /openapi.json")
        if settings.tokens:
            say("Requests need a bearer token.")
        sys.stdout.flush()
        server.run()
