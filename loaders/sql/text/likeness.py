"""What a logged statement is like, without parsing it: its shape, its subject, its names."""

import re
from typing import NamedTuple

from ...records import digest
from .inert import is_dispensable, is_inert
from .lexing import Lexeme, sample
from .scanning import dotted_end, find, key_at, variable_name, words

_VERBS = words("SELECT INSERT UPDATE DELETE MERGE")
_TEMPORARY = words("TEMP TEMPORARY VOLATILE")
_BEFORE_SUBJECT = words(
    "OR REPLACE INTO OVERWRITE TABLE VIEW MATERIALIZED IF NOT EXISTS ONLY FROM IGNORE LOCAL GLOBAL "
    "TRANSIENT SECURE EXTERNAL UNLOGGED DYNAMIC PROCEDURE FUNCTION"
)
# After these a string is code or a file's path, and so decides the lineage.
_BEFORE_A_SOURCE = words("FROM INTO TO JOIN EXECUTE IMMEDIATE AS LOCATION DO INPATH DIRECTORY")
_READER = re.compile(r"READ_\w+|UNLOAD|IDENTIFIER|TABLE|EXEC|EXECUTE")
_LISTS = re.compile(r"\?(?: , \?)+")


class Likeness(NamedTuple):
    shape: str  # the same for statements that differ only in literals, comments and spacing
    verb: str
    subject: str  # the table that it writes, or else the first that it reads
    names: frozenset[str]  # the last parts of all its names, in lower case
    temporary: frozenset[str]  # the temporary tables that it makes
    matters: bool


def likeness(text: str, dialect: str) -> Likeness:
    lexemes = sample(text, dialect, 1)
    while lexemes and lexemes[-1].key == ";":
        lexemes.pop()
    if not lexemes:
        return Likeness("", "", "", frozenset(), frozenset(), matters=False)
    shape = " ".join(_shape(lexemes, index) for index in range(len(lexemes)))
    verb, subject = _subject(lexemes)
    alone = not any(each.key == ";" for each in lexemes)
    idle = alone and (is_inert(lexemes) or (verb != "alter" and is_dispensable(lexemes)))
    return Likeness(
        digest(_LISTS.sub("?", shape.replace("- ?", "?"))),
        verb,
        subject,
        frozenset(variable_name(each) for each in lexemes if each.kind in ("word", "name")),
        frozenset(_temporary(lexemes)),
        matters=not idle and not (alone and verb == "select" and not subject),
    )


def _shape(lexemes: list[Lexeme], index: int) -> str:
    each = lexemes[index]
    if each.kind == "string":
        before = key_at(lexemes, index - 1)
        reads = before == "(" and _READER.fullmatch(key_at(lexemes, index - 2))
        names = each.text[0] == '"' and key_at(lexemes, index + 1) == "."
        return each.text if reads or names or before in _BEFORE_A_SOURCE else "?"
    if each.kind in ("number", "bind", "rows") or each.key in ("TRUE", "FALSE"):
        return "?" if each.kind != "bind" or not _is_path(lexemes, index) else each.text
    if each.kind == "name" and key_at(lexemes, index - 1) == "." and each.text[0] not in '"`[':
        return each.text.upper()
    fraction = each.key == "." and lexemes[index - 1].kind == "number"
    return "," if fraction else each.key or each.text


def _is_path(lexemes: list[Lexeme], index: int) -> bool:
    """As in `payload:price`."""
    return lexemes[index].text[0] == ":" and lexemes[index - 1].end == lexemes[index].start


def _subject(lexemes: list[Lexeme]) -> tuple[str, str]:
    at = find(lexemes, 0, _VERBS) if lexemes[0].key == "WITH" else 0
    verb = key_at(lexemes, at).lower()
    if not verb.isalpha() or verb == "select":
        into = find(lexemes, at, ("INTO",))
        verb = "select"
        sources = (index for index, each in enumerate(lexemes) if _is_source(lexemes, index, each))
        at = into if key_at(lexemes, into) == "INTO" else next(sources, len(lexemes))
    return verb, _name_after(lexemes, at)


def _is_source(lexemes: list[Lexeme], index: int, each: Lexeme) -> bool:
    return each.key == "FROM" and key_at(lexemes, index + 1) != "("


def _name_after(lexemes: list[Lexeme], at: int) -> str:
    at += 1
    while key_at(lexemes, at) in _BEFORE_SUBJECT or key_at(lexemes, at) in _TEMPORARY:
        at += 1
    at += key_at(lexemes, at) == "#"
    if at >= len(lexemes):
        return ""
    name = "".join(variable_name(each) for each in lexemes[at : dotted_end(lexemes, at)])
    return name[:120] if lexemes[at].kind in ("word", "name") else "query"


def _temporary(lexemes: list[Lexeme]) -> list[str]:
    made = []
    for index, each in enumerate(lexemes):
        before, after = key_at(lexemes, index - 1), key_at(lexemes, index + 1)
        creates = before == "INTO" or (before == "TABLE" and key_at(lexemes, index - 2) == "CREATE")
        declared = each.key in _TEMPORARY and (after in ("TABLE", "VIEW") or before == "INTO")
        hashed = each.key[:1] == "#" and creates and key_at(lexemes, index - 2) != "INSERT"
        if (declared and after not in (".", "(") and before != "DROP") or hashed:
            made.append(_name_after(lexemes, index - 1).rpartition(".")[2])
    return made
