"""Reads the heading of a procedure, function, trigger or task."""

from typing import NamedTuple

from .lexing import Lexeme
from .patterns import TSQL
from .scanning import closing, dotted_end, find, items, key_at, outermost, variable_name, words
from .triggers import Trigger, trigger

_KINDS = words("PROCEDURE PROC FUNCTION TRIGGER PACKAGE EVENT TASK")
_OTHER_KINDS = words("VIEW INDEX SCHEMA DATABASE TYPE AS ; USER ROLE SEQUENCE")
_MODES = words("IN OUT INOUT VARIADIC")
_OPENERS = words("BEGIN DECLARE RETURN SELECT INSERT UPDATE DELETE REPLACE SET CALL IF")
_EVENT_LEADS = words("BEFORE AFTER OF OR , FOR")


class Heading(NamedTuple):
    kind: str
    parameters: list[str]
    language: str
    body: int | None  # where its code starts, or the string that holds its code
    quoted: bool
    name: str  # without its schema
    trigger: Trigger | None
    for_triggers: bool  # it RETURNS TRIGGER


def heading(lexemes: list[Lexeme], start: int, dialect: str) -> Heading | None:
    """The heading that starts here, if one does."""
    at = _kind_position(lexemes, start)
    if at is None:
        return None
    kind = lexemes[at].key
    named = at + 1 + 3 * (key_at(lexemes, at + 1) == "IF") + (key_at(lexemes, at + 1) == "BODY")
    after = dotted_end(lexemes, named)
    parameters = []
    if key_at(lexemes, after) == "(":
        for item in items(lexemes[after + 1 : closing(lexemes, after)]):
            parameters.append(variable_name(item[item[0].key in _MODES and len(item) > 1]))
    body, quoted = _body(lexemes, after, dialect)
    fires = None
    if kind == "TRIGGER":
        fires = trigger(lexemes[after : find(lexemes, after)])
        if fires and fires.function and not (body and key_at(lexemes, body) == "BEGIN"):
            body = None
    unquoted_code = body is not None and not quoted
    stated = find(lexemes, after, ("LANGUAGE",))
    language = "SQL"
    if key_at(lexemes, stated) == "LANGUAGE" and not (unquoted_code and stated > (body or 0)):
        language = "".join(each.text for each in lexemes[stated + 1 : stated + 2])
    returned = find(lexemes, after, ("RETURNS",)) + 1
    for_triggers = [variable_name(each) for each in lexemes[returned : returned + 1]] == ["trigger"]
    name, language = variable_name(lexemes[after - 1]), language.strip("'\"").upper()
    return Heading(kind, parameters, language, body, quoted, name, fires, for_triggers)


def _kind_position(lexemes: list[Lexeme], start: int) -> int | None:
    for index in range(start, min(start + 14, len(lexemes))):
        key = lexemes[index].key
        if key in _KINDS:
            return index
        if key in _OTHER_KINDS or (key == "TABLE" and key_at(lexemes, index + 1) != "FUNCTION"):
            break
        if key == "TABLE" and index + 2 < len(lexemes) and key_at(lexemes, index + 2) == "(":
            break  # a table named `function`
    return None


def _body(lexemes: list[Lexeme], start: int, dialect: str) -> tuple[int | None, bool]:
    for index in outermost(lexemes, start):
        earlier, before, key = (key_at(lexemes, index + step) for step in (-2, -1, 0))
        if lexemes[index].kind == "body":
            return index, True
        if key in ("AS", "IS", "DO") and index + 1 < len(lexemes):
            renames = "NEW" in (before, earlier) or "OLD" in (before, earlier)
            if renames or before in ("EXECUTE", "EXEC") or lexemes[index - 1].kind == "variable":
                continue
            return index + 1, lexemes[index + 1].kind in ("string", "body")
        opens = key in _OPENERS and before not in _EVENT_LEADS and dialect not in TSQL
        if key == "RETURN" and dialect == "oracle":  # its type
            continue
        if key == "SET" and (before == "CHARACTER" or dialect in ("", "postgres", "redshift")):
            continue
        if opens:
            return index, False
    return None, False
