"""The command that serves the catalog over HTTP."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from . import options
from .output import say

if TYPE_CHECKING:
    from ..front.catalog import Catalog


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
@click.option(
    "--spool-first",
    is_flag=True,
    help="Answer 202 once an event is on disk, and store events in bulk a moment later.",
)
@click.option(
    "--log-format",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    help="Of the log on standard error.",
)
@click.option("--no-request-log", is_flag=True, help="Do not log a line for each request.")
@options.with_catalog
def serve(
    catalog: "Catalog",
    host: str,
    port: int,
    allow_host: tuple[str, ...],
    spool_limit: int,
    spool_first: bool,
    log_format: str,
    no_request_log: bool,
) -> None:
    """Serve the web page, answer every question, and take OpenLineage and Spline events.

    HEADWATER_READ_TOKENS and HEADWATER_WRITE_TOKENS hold bearer tokens, parted by commas.
    A token has only the rights of the lists that it is in.
    """
    from ..front.project import project_of
    from ..server import Log, Server, Settings, Tokens

    given = click.get_current_context().params
    log = Log(as_json=log_format == "json")
    settings = Settings(
        host=host,
        port=port,
        allowed_hosts=allow_host,
        tokens=Tokens.from_environment(),
        spool_bytes=spool_limit * 2**20,
        spool_first=spool_first,
        namespace=given["namespace"] or project_of(Path.cwd()).namespace,
        neo4j=given["neo4j"],
        on_request=None if no_request_log else log.request,
    )
    with log.attached(), Server(catalog, settings) as server, server.stopping_on_signals():
        say(f"Open Headwater in a browser at {server.url}")
        say(f"  OpenLineage URL      {server.url}")
        say(f"  Spline producer URL  {server.url}/producer")
        say(f"  Questions            {server.url}/api/v1/show, and others in /openapi.json")
        if settings.tokens:
            say("Requests need a bearer token.")
        sys.stdout.flush()
        server.run()
