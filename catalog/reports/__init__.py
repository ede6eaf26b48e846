"""A result as text, JSON, CSV, Markdown, Mermaid, HTML or SVG.

Each kind of result has a module, `of_KIND`, that says what there is to show in the terms of
`model`. Each format has a module, `as_FORMAT`, that writes those terms and escapes all their
text. Both are imported on use, so that a command pays only for the report that it prints.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any, TextIO

from .escapes import plain

if TYPE_CHECKING:
    from .drawing.picture import Picture

__all__ = ["FORMATS", "picture_of", "plain", "view_of", "write_report"]

_OF_GRAPHS = ("text", "json", "csv", "markdown", "mermaid", "html", "svg")
_OF_TABLES = ("text", "json", "csv", "markdown", "html")

FORMATS: dict[str, tuple[str, ...]] = {
    "trace": _OF_GRAPHS,
    "impact": _OF_GRAPHS,
    "graph": (*_OF_TABLES, "svg"),
    "plan": (*_OF_TABLES, "svg"),
    "rows": _OF_TABLES,
    "activity": _OF_TABLES,
    "diff": _OF_TABLES,
    "audit": _OF_TABLES,
    "repair": _OF_TABLES,
    "search": _OF_TABLES,
    "show": _OF_TABLES,
    "records": _OF_TABLES,
}

# The function of a kind's module that gives what each format writes. JSON needs none.
_VIEWS = {
    "text": "document",
    "markdown": "document",
    "csv": "sheet",
    "mermaid": "diagram",
}


def write_report(kind: str, result: Any, format: str, out: TextIO) -> None:
    """Write a result of one of the kinds in `FORMATS`, in one of that kind's formats."""
    if format not in FORMATS.get(kind, ()):
        raise ValueError(f"There is no {format!r} report of a {kind!r} result.")
    write = import_module(f".as_{format}", __name__).write
    if format == "svg":
        write(picture_of(kind, result), out)
    elif format == "html":
        write(view_of(kind, result, "document"), out, picture_of(kind, result))
    else:
        write(view_of(kind, result, _VIEWS[format]) if format in _VIEWS else result, out)


def view_of(kind: str, result: Any, view: str) -> Any:
    return getattr(import_module(f".of_{kind}", __name__), view)(result)


def picture_of(kind: str, result: Any) -> "Picture | None":
    """What there is to draw, for the kinds that are drawn."""
    if "svg" not in FORMATS[kind]:
        return None
    return import_module(f".drawing.of_{kind}", __name__).picture(result)
