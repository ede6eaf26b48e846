"""A picture as an SVG file."""

from typing import TextIO

from .drawing.picture import Picture
from .drawing.svg import svg
from .streams import write_lines


def write(picture: Picture, out: TextIO) -> None:
    write_lines([svg(picture)], out, utf8=True)
