"""Writes a statement out for the parser, with a marker in place of each parameter or template.

A marker is a plain name, so it parses in every dialect and wherever a name may stand. The tree
then shows what it stood for: a value, a column or a table.
"""

import re
from typing import NamedTuple

from .lexing import Lexeme
from .patterns import JINJA_VALUE, MYSQL, TSQL
from .scanning import key_at, words

MARKER = re.compile(r"hw__(\d+)__hw", re.IGNORECASE)

_IN_QUOTES = re.compile(rf"{JINJA_VALUE}|\{{%[^{{}}\n]*%\}}|\$\{{[\w:.]+\}}|\$\(\w+\)")
_TAG = re.compile(r"\{%[-+]?\s*(\w*)")
_PLAIN = words("word symbol number rows")
_BEFORE_A_TABLE = words("FROM JOIN INTO UPDATE TABLE")
_BEFORE_A_VALUE = _BEFORE_A_TABLE | words(
    "SELECT DISTINCT WHERE AND OR NOT IN LIKE ILIKE BETWEEN CASE WHEN THEN ELSE LIMIT OFFSET TOP "
    "BY ON HAVING INTERVAL VALUES FIRST NEXT ZONE ESCAPE RETURNING IS"
)
_TYPED_LITERALS = words("DATE TIME TIMESTAMP")
_KNOW_AT_SIGNS = MYSQL | TSQL | {"bigquery"}


class Rendered(NamedTuple):
    sql: str  # its first line is that of the statement
    marked: list[Lexeme]  # by the markers' numbers
    tags: list[Lexeme]  # Jinja's control flow, which was left out


def render(statement: list[Lexeme], dialect: str) -> Rendered:
    tags = [each for each in statement if each.kind == "tag"]
    line, end = statement[0].line, statement[0].start
    if tags:
        statement = _first_branches(statement)
    parts: list[str] = []
    marked: list[Lexeme] = []

    def marker(lexeme: Lexeme) -> str:
        marked.append(lexeme)
        return f"hw__{len(marked) - 1}__hw"

    for index, each in enumerate(statement):
        text = each.text
        if each.kind in _PLAIN:
            pass
        elif each.kind in ("string", "name"):
            text = _IN_QUOTES.sub(lambda m, x=each: marker(x._replace(text=m[0])), text)
        elif each.kind == "template" or _is_parameter(statement, index, dialect):
            text = _fitted(marker(each), key_at(statement, index - 1))
        if each.line > line:
            parts.append("\n" * (each.line - line))
        elif each.start > end:
            parts.append(" ")
        parts.append(text)
        line, end = max(line, each.line) + text.count("\n"), each.end
    return Rendered("".join(parts), marked, tags)


def _fitted(marker: str, before: str) -> str:
    """The marker in a form that may follow the word before it."""
    if before in ("IN", "TOP", "VALUES"):
        return f"({marker})"
    if before in _TYPED_LITERALS or before in ("INTERVAL", "ESCAPE"):
        return f" '{marker}'"
    return marker


def _is_parameter(statement: list[Lexeme], index: int, dialect: str) -> bool:
    """The same signs are operators after a value: `a ? 'key'`, `a %s`, `json:path`, `t@link`."""
    each = statement[index]
    if each.kind not in ("bind", "variable") or not index:
        return False
    before = statement[index - 1]
    if before.kind == "symbol":
        expected = before.key not in (")", "]", "}", ".")
        expected = expected and not (before.key == "[" and each.text[0] == ":")
    else:
        typed = before.key in _TYPED_LITERALS and each.text[1:].isdigit()
        expected = typed or before.key in _BEFORE_A_VALUE
    if each.kind == "variable" and dialect in _KNOW_AT_SIGNS:
        return before.key == "TOP" or (before.key == "IN" and dialect != "bigquery")
    if dialect == "snowflake" and each.kind == "variable":  # or a stage
        staged = before.key in _BEFORE_A_TABLE or statement[0].key == "COPY"
        return expected and not staged and key_at(statement, index - 2) != "LOCATION"
    if dialect == "snowflake" and each.text[0] == "$" and each.text[1:].isdigit():  # or a column
        return before.key in ("=", "<", ">", "LIMIT", "LIKE")
    if dialect in TSQL and each.text[0] == "$":  # $action, or money
        return expected and each.text[1:].isdigit() and key_at(statement, index + 1) != "."
    return expected


def _first_branches(statement: list[Lexeme]) -> list[Lexeme]:
    """Leaves out Jinja's tags and `else` branches, since two branches in a row are not SQL."""
    kept = []
    skipping: list[bool] = []  # for each `if` or `for` that is open
    for each in statement:
        tag = _TAG.match(each.text) if each.kind == "tag" else None
        if tag is None:
            if not any(skipping):
                kept.append(each)
        elif tag[1] in ("if", "for"):
            skipping.append(False)
        elif tag[1] in ("else", "elif"):
            skipping[-1:] = [True]
        elif tag[1] in ("endif", "endfor"):
            del skipping[-1:]
    return kept
