"""A document for a terminal, or for `grep`."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from .model import Block, Document, Facts, Heading, Note, Table, Tree
from .screen import Screen, screen_of, wrap
from .streams import write_lines
from .text_table import fact_lines, table_lines
from .text_tree import tree_lines


def write(document: Document, out: TextIO) -> None:
    write_lines(_lines(document, screen_of(out)), out)


def _lines(document: Document, screen: Screen) -> Iterator[str]:
    title = [Heading(document.title)] if document.title else []
    previous: Block | None = None
    for block in (*title, *document.blocks):
        if previous is not None and not isinstance(previous, Heading):
            yield ""
        yield from _block(block, screen)
        previous = block


def _block(block: Block, screen: Screen) -> Iterable[str]:
    match block:
        case Note(text, "code"):  # a command to copy, which a line break would spoil
            return [screen.paint(screen.safe(text), "code")]
        case Heading(text, style) | Note(text, style):
            return [screen.paint(line, style) for line in wrap(screen.safe(text), screen.width)]
        case Facts():
            return fact_lines(block, screen)
        case Table():
            return table_lines(block, screen)
        case Tree():
            return tree_lines(block, screen)
