"""A document as one HTML file that runs nothing and requests nothing."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import TextIO

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from .drawing import STYLE_HASH
from .drawing.picture import Picture
from .escapes import plain
from .model import Block, Document, span_of
from .streams import write_lines

_MOST_DRAWN = 10_000  # cards, entries and links together


def write(document: Document, out: TextIO, picture: Picture | None = None) -> None:
    style = _resource("report.css")
    page = render(
        "report",
        document.blocks,
        title=document.title or "Results",
        style=Markup(style),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
        drawing=_drawing(picture),
        drawing_hash=STYLE_HASH,
    )
    write_lines([page], out, utf8=True)


def render(template: str, blocks: Sequence[Block], **values: object) -> str:
    kinds = [(type(block).__name__, block) for block in blocks]
    page = _environment().get_template(f"{template}.html.jinja")
    return page.render(values, blocks=kinds, span_of=span_of, zip=zip)


@cache
def _environment() -> Environment:
    """It keeps the templates that it has compiled, which takes longer than most reports do."""
    environment = Environment(
        loader=FunctionLoader(_resource),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["spans"] = lambda cells: map(span_of, cells)
    return environment


def _drawing(picture: Picture | None) -> Markup | None:
    if not picture or not picture.links:
        return None
    if picture.size > _MOST_DRAWN:
        return Markup('<p class="note muted">It is too large to draw here. Use --format svg.</p>')
    from .drawing.svg import svg  # most reports have no picture, and need no layout

    frame = '<div class="drawing" role="region" aria-label="Picture" tabindex="0">{}</div>'
    return Markup(frame.format(svg(picture._replace(notes=()))))


def _visible(value: object) -> object:
    return plain(value) if type(value) is str else value


def _resource(name: str) -> str:
    return files(__package__ or "").joinpath(name).read_text(encoding="utf-8")
