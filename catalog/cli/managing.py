"""The commands that look after the catalog."""

import os
import shlex
from typing import TYPE_CHECKING

import click

from ..store.local import LocalServer
from . import options
from .output import receipt, report, say, tell

if TYPE_CHECKING:
    from ..front.catalog import Catalog


@click.command(short_help="Load a small example, and ask it three questions.")
@options.with_catalog
def demo(catalog: "Catalog") -> None:
    """Load a clinic's billing pipeline into the namespace `demo`, and trace it."""
    from ..demo import clinic

    namespace = click.get_current_context().params["namespace"] or clinic.NAMESPACE
    neo4j = click.get_current_context().params["neo4j"]
    suffix = f" --namespace {shlex.quote(namespace)}"
    suffix += f" --neo4j {shlex.quote(neo4j)}" if neo4j else ""
    clinic.load(catalog, namespace)
    for line in clinic.STORY.splitlines():
        say(line)
    for question in clinic.QUESTIONS:
        say()
        say(f"== {question.title}")
        say(f"$ headwater {question.command}{suffix}")
        report(question.kind, question.ask(catalog, namespace), "text")
    say()
    say("== Try next")
    for purpose, command in clinic.NEXT:
        command, _, redirect = command.partition(" > ")
        say(f"# {purpose}")
        say(f"headwater {command}{suffix}" + (f" > {redirect}" if redirect else ""))


@click.command(short_help="List what has been written, the latest first.")
@options.limit(50, "ingests to list")
@options.output_format("records")
@options.with_whole_catalog("Has no effect: those of every namespace are listed.")
def ingests(catalog: "Catalog", limit: int, output: str) -> None:
    """List the whole catalog's ingests, loads, runs and aliases, with the ids that `undo` takes."""
    found = catalog.ingests(limit=limit and limit + 1)
    report("records", found[: limit or None], output)
    if limit and len(found) > limit:
        tell(f"These are the latest {limit:,}. Pass --limit 0 for all.")


@click.command(short_help="Take an ingest back.")
@click.argument("ingest", type=int)
@options.output_format()
@options.with_whole_catalog("Has no effect: an ingest is known by its number.")
def undo(catalog: "Catalog", ingest: int, output: str) -> None:
    """Remove INGEST from the catalog and its history, as if it had never been made.

    It is refused while later rows point into it.
    """
    undone = catalog.undo(ingest)
    what = ", ".join(undone["what"][:5]) + (" and more" if len(undone["what"]) > 5 else "")
    receipt(undone, output, f"Undid ingest {ingest} ({undone['kind']}: {what}).")


@click.group(short_help="Start or stop the local Neo4j, or check the catalog.")
def db() -> None:
    """The Neo4j that Headwater runs for you. Any command starts it when it is needed."""


def _local(neo4j: str | None) -> LocalServer:
    if neo4j or os.environ.get("HEADWATER_NEO4J"):
        raise click.UsageError(
            "--neo4j or HEADWATER_NEO4J names your own server, which Headwater neither starts "
            "nor stops. Leave it out to manage the local one."
        )
    return LocalServer()


@db.command()
@options.connection
def start(neo4j: str | None, namespace: str | None) -> None:
    """Fetch Neo4j if need be, and start it."""
    say(f"Neo4j is running at {_local(neo4j).start().uri}.")


@db.command()
@options.connection
def stop(neo4j: str | None, namespace: str | None) -> None:
    """Stop it. The catalog stays on disk."""
    say("Neo4j has stopped." if _local(neo4j).stop() else "Neo4j was not running.")


@db.command()
@click.option("--show-password", is_flag=True, help="Print the password too.")
@options.output_format()
@options.with_catalog
def status(catalog: "Catalog", show_password: bool, output: str) -> None:
    """Tell whether it is running, and how to connect another client. It starts nothing."""
    if uri := click.get_current_context().params["neo4j"] or os.environ.get("HEADWATER_NEO4J"):
        catalog.ingests(limit=1)
        receipt(
            {"running": True, "local": False, "uri": uri}, output, f"Your Neo4j answers at {uri}."
        )
        return
    found = LocalServer().status()
    password = found["password"] if show_password else None
    lines = [f"Neo4j {found['version']} is not running. Any command starts it."]
    if found["running"]:
        lines = [
            f"Neo4j {found['version']} is running, as process {found['pid']}.",
            "Connect any Neo4j client, such as Neo4j Desktop or cypher-shell, with:",
            f"  address   {found['uri']}",
            f"  username  {found['username']}",
            f"  password  {password or '(add --show-password to see it)'}",
        ]
    lines += [f"Data: {found['home']}", f"Log:  {found['log']}"]
    receipt({**found, "local": True, "password": password}, output, *lines)
