"""Why a statement was not read, or not all of it. docs/results.md lists the codes."""

from typing import NamedTuple

from ...errors import quoted
from .lexing import Lexeme
from .limits import MAX_NESTING, MAX_SCRIPT_TOKENS, MAX_TOKENS

_RENDER = "Render the template first; for dbt, run `dbt compile` and ingest target/manifest.json."


class Fault(NamedTuple):
    """A gap that does not know its file yet."""

    code: str
    message: str
    line: int


def syntax(detail: str, line: int) -> Fault:
    return Fault("sql_syntax", f"A statement cannot be parsed: {detail}.", line)


def unclosed(opening: Lexeme) -> Fault:
    what = "comment" if opening.text == "/*" else f"quote ({opening.text})"
    return syntax(f"a {what} is never closed", opening.line)


def unsupported(words: list[Lexeme]) -> Fault:
    opening = " ".join(each.key for each in words[:2] if each.kind == "word")
    message = f"The parser does not know this form of {opening}, so its lineage is missing."
    return Fault("sql_unsupported", message, words[0].line)


def foreign(language: str, line: int) -> Fault:
    message = f"A routine in the language {quoted(language.lower())} is not read."
    return Fault("sql_unsupported", message, line)


def dynamic(line: int) -> Fault:
    message = "Dynamic SQL is known only when it runs. Ingest the query log to see what it did."
    return Fault("sql_dynamic", message, line)


def call(name: str, line: int) -> Fault:
    message = f"The call of {quoted(name)} is not followed. Its lineage is with its definition."
    return Fault("sql_call", message, line)


def carried(name: str, line: int) -> Fault:
    message = f"The variable {quoted(name)} holds values from a table, which are not followed."
    return Fault("sql_variable", message, line)


def untriggered(name: str, line: int) -> Fault:
    message = (
        f"{name.upper()} is a row of the table that a trigger is on, and this script has no "
        "trigger for the function. Put CREATE TRIGGER in the same file."
    )
    return Fault("sql_trigger", message, line)


def triggers_elsewhere(function: str, line: int) -> Fault:
    message = (
        f"A trigger hands rows to {quoted(function)}, which this script does not define, so the "
        "columns that it uses are not known. Put the function in the same file."
    )
    return Fault("sql_trigger", message, line)


def hidden(what: str, by: Lexeme) -> Fault:
    shown = quoted(" ".join(by.text.split()))
    if "{{" in by.text or by.kind == "tag":
        return Fault("sql_template", f"The template {shown} hides {what}. {_RENDER}", by.line)
    message = f"The parameter {shown} hides {what}. Put its value in, or ingest the query log."
    return Fault("sql_template", message, by.line)


def too_long(line: int) -> Fault:
    message = f"A statement is longer than the limit of {MAX_TOKENS:,} tokens. Split it up."
    return Fault("sql_limit", message, line)


def script_too_long(line: int) -> Fault:
    message = (
        f"The script is longer than the limit of {MAX_SCRIPT_TOKENS:,} tokens, so it was not read "
        "from here on. Split it into several files."
    )
    return Fault("sql_limit", message, line)


def too_deep(line: int) -> Fault:
    message = f"A statement is nested deeper than the limit of {MAX_NESTING} levels. Use CTEs."
    return Fault("sql_limit", message, line)


def too_tangled(line: int) -> Fault:
    message = "A statement is nested in a way that would take too long to parse. Use CTEs."
    return Fault("sql_limit", message, line)
