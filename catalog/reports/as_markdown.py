"""A document as GitHub-flavoured Markdown.

Text that could mean something goes into code spans. Backslashes would not do: forges find
@mentions, #references and addresses after rendering, everywhere but in code.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TextIO

from .escapes import plain
from .model import Block, Cell, Document, Facts, Heading, Note, Table, Tree, span_of
from .screen import Screen
from .streams import write_lines
from .text_tree import tree_lines

_ACTIVE_WORD = re.compile(
    r"""
      [\\`*\[\]<>|&~\#@${}]
    | (?<![^\W_])_ | _(?![^\W_])    # an underscore, unless it is inside a word
    | :// | www\. | gh-\d           # links that need no markup
    | (?<!\d):[\w+-]+:              # an emoji
    | ^[-+=]                        # a list, a rule or an underline
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERED_ITEM = re.compile(r"\d+[.)]( |$)")


def write(document: Document, out: TextIO) -> None:
    write_lines(_lines(document), out, utf8=True)


def _lines(document: Document) -> Iterator[str]:
    if document.title:
        yield f"## {_prose(document.title)}"
    for position, block in enumerate(document.blocks):
        if position or document.title:
            yield ""
        yield from _block(block)


def _block(block: Block) -> Iterable[str]:
    match block:
        case Heading(text):
            return [f"### {_prose(text)}"]
        case Note(text, "code"):
            return [_code(plain(text))]
        case Note(text, style):
            return [f"> {_prose(text)}" if style in ("warning", "bad") else _prose(text)]
        case Facts(pairs):
            return [f"- **{_prose(label)}:** {_cell(cell)}" for label, cell in pairs]
        case Table():
            return _table(block)
        case Tree():
            lines = list(tree_lines(block, Screen()))
            fence = _fence("\n".join(lines), least=3)
            return [f"{fence}text", *lines, fence]


def _table(table: Table) -> Iterator[str]:
    yield _row(map(_prose, table.headers))
    yield _row("---:" if numeric else "---" for numeric in table.numeric())
    for row in table.rows:
        yield _row(map(_cell, row))


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _cell(cell: Cell) -> str:
    text, style = span_of(cell)
    if isinstance(cell, int | float):
        return text
    return _code(plain(text)) if text and style in ("name", "code") else _prose(text)


def _prose(text: str) -> str:
    text = plain(text).strip()
    if _NUMBERED_ITEM.match(text):
        return _code(text)
    if not _ACTIVE_WORD.search(text):
        return text
    runs = groupby(text.split(), key=lambda word: bool(_ACTIVE_WORD.search(word)))
    return " ".join(_code(" ".join(words)) if active else " ".join(words) for active, words in runs)


def _code(text: str) -> str:
    fence = _fence(text, least=1)
    padding = " " if text[0] in "` " or text[-1] in "` " else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def _fence(text: str, least: int) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(least, longest + 1)
