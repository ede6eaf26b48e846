"""Options that several commands share."""

import sys
from collections.abc import Callable
from functools import partial, wraps
from typing import TYPE_CHECKING, Any

import click

from ..reports import FORMATS
from .output import Progress

if TYPE_CHECKING:
    from ..front.catalog import Catalog

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

_UNUSED_BY_THE_DRIVER = ("numpy", "pandas", "pyarrow")


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _connection(namespace_help: str) -> Decorator:
    return together(
        click.option("--namespace", metavar="NAME", help=namespace_help),
        click.option("--neo4j", metavar="URI", help="Your own server, in place of the local one."),
    )


connection = _connection("The namespace of the names given.")


def with_catalog(command: Command, connection: Decorator = connection) -> Command:
    """Pass an open `Catalog` first, made from --namespace and --neo4j."""

    @wraps(command)
    def run(namespace: str | None, neo4j: str | None, **options: Any) -> Any:
        with Progress() as progress, open_catalog(neo4j, namespace, progress) as catalog:
            return command(catalog, **options)

    return connection(run)


def with_whole_catalog(namespace_help: str) -> Decorator:
    """`with_catalog` for a command that takes no names, so that --namespace means otherwise."""
    return partial(with_catalog, connection=_connection(namespace_help))


def open_catalog(neo4j: str | None, namespace: str | None, progress: Progress) -> "Catalog":
    # The driver imports these if it can, to accept their types as parameters. That would be most
    # of a command's time, and we send it none of them. A None in sys.modules fails an import.
    hidden = [name for name in _UNUSED_BY_THE_DRIVER if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # pyright: ignore[reportCallIssue, reportArgumentType]
    try:
        from ..front.catalog import Catalog
    finally:
        for name in hidden:
            del sys.modules[name]
    return Catalog(neo4j, namespace=namespace, progress=progress)


def output_format(kind: str | None = None) -> Decorator:
    choices = FORMATS[kind] if kind else ("text", "json")
    return click.option(
        "--format", "output", type=click.Choice(choices), default="text", help="How to print it."
    )


def limit(default: int, what: str) -> Decorator:
    return click.option(
        "--limit",
        type=click.IntRange(0),
        metavar="N",
        default=default,
        show_default=True,
        help=f"The most {what}; 0 for all.",
    )


def pairs(shape: str, *, last: bool = False) -> Callable[..., list[tuple[str, str]]]:
    """A callback that splits each NAME=VALUE, at its first equals sign or at its `last`."""

    def split(
        _: click.Context, __: click.Parameter, given: tuple[str, ...]
    ) -> list[tuple[str, str]]:
        parts = [text.rpartition("=") if last else text.partition("=") for text in given]
        for text, (name, sign, value) in zip(given, parts, strict=True):
            if not (name and sign) or (last and not value):
                raise click.BadParameter(f"write {text!r} as {shape}.")
        return [(name, value) for name, _, value in parts]

    return split


def once(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> str | None:
    """Click would keep the last of several in silence."""
    if len(given) > 1:
        raise click.BadParameter("give it once.")
    return given[0] if given else None


version = click.option("--version", metavar="V", help="Start from this version of its rows.")
as_of = click.option("--as-of", metavar="TIME", help="Answer as of a time, or an age such as 2d.")
at = click.option("--at", metavar="TIME", help="When this became true. The default is now.")
depth = click.option("--depth", type=click.IntRange(0), metavar="N", help="The most steps to take.")
schema = click.option(
    "--schema", multiple=True, metavar="NAME", help="Read only this schema of a database."
)
null = click.option(
    "--null", multiple=True, metavar="TEXT", help="A text that stands for no value."
)

row_choice = together(
    click.option(
        "--key",
        multiple=True,
        callback=lambda _, __, parts: parts or None,
        help="Rows with this key. For a composite one, repeat it or write A,B.",
    ),
    click.option(
        "--where",
        multiple=True,
        metavar="COL=VALUE",
        callback=pairs("COL=VALUE"),
        help="Rows with this value. Repeat it to narrow them.",
    ),
)


row = click.option("--row", metavar="ID", help="The row with this id, even a superseded one.")


def conditions(where: list[tuple[str, str]]) -> dict[str, str]:
    if len(dict(where)) < len(where):
        raise click.UsageError("--where names a column twice, and a row must match every one.")
    return dict(where)


def reading(*formats: str) -> Decorator:
    return together(
        click.option(
            "--as",
            "format",
            type=click.Choice([*formats, "csv", "tsv", "excel", "parquet", "jsonl"]),
            help="The format, where the name does not tell.",
        ),
        click.option("--sheet", metavar="NAME", help="Which sheet of a workbook."),
        click.option("--delimiter", metavar="CHAR", help="What separates the fields."),
        click.option("--encoding", metavar="NAME", help="The encoding of a text file."),
        click.option(
            "--header-line", type=click.IntRange(1), metavar="N", help="Where the header is."
        ),
    )
