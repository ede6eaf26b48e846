"""Says a statement again in words that the parser knows, with the same lineage."""

from collections.abc import Collection

from .lexing import Lexeme, made
from .scanning import dotted_end, find, items, key_at, outermost, variable_name, words

_INTO_A_TABLE = words("INSERT MERGE REPLACE COPY IGNORE ALL FIRST OVERWRITE")
_NOT_A_VARIABLE = words("TEMP TEMPORARY UNLOGGED TABLE OUTFILE DUMPFILE")
_IDLE_ENDINGS = (
    ["WITH", "CHECK", "OPTION"],
    ["WITH", "LOCAL", "CHECK", "OPTION"],
    ["WITH", "CASCADED", "CHECK", "OPTION"],
    ["WITH", "READ", "ONLY"],
)


def respelled(statement: list[Lexeme]) -> list[list[Lexeme]]:
    first, second = statement[0], key_at(statement, 1)
    if first.key == "REPLACE" and second not in ("VIEW", "("):
        return [[made("INSERT", first), *statement[1:]]]
    if first.key == "RENAME":
        return [_renaming(pair) for pair in items(statement[1 + (second == "TABLE") :])]
    if first.key == "SET" and "SEARCH_PATH" in (second, key_at(statement, 2)):
        return [_search_path(statement)]
    if first.key == "CREATE":
        for ending in _IDLE_ENDINGS:
            if [each.key for each in statement[-len(ending) :]] == ending:
                statement = statement[: -len(ending)]
        on = find(statement, 0, ("ON", "AS"))
        if [each.key for each in statement[on : on + 3]] == ["ON", "COMMIT", "DROP"]:
            statement = statement[:on] + statement[on + 3 :]
    return [statement]


def _search_path(statement: list[Lexeme]) -> list[Lexeme]:
    """The parser takes one schema. The statement's text still has them all."""
    path = statement[find(statement, 0, ("TO", "=")) + 1 :]
    return [made("SET search_path = ", statement[0]), path[0]] if path else statement


def _renaming(pair: list[Lexeme]) -> list[Lexeme]:
    to = min(find(pair, 0, ("TO",)), len(pair) - 1)
    return [made("ALTER TABLE ", pair[0]), *pair[:to], made(" RENAME ", pair[to]), *pair[to:]]


def without_into(
    statement: list[Lexeme], variables: Collection[str] | None = None
) -> tuple[list[Lexeme], list[str]]:
    """The statement without its `INTO variable, ...`, and those variables.

    With no `variables`, any name there is one.
    """
    if not any(each.key == "INTO" for each in statement[2:]):
        return statement, []
    gives_rows = key_at(statement, 0) not in ("INSERT", "MERGE", "UPDATE", "DELETE", "CREATE")
    for index in outermost(statement):
        key = statement[index].key
        gives_rows = gives_rows or key in ("RETURNING", "RETURN")
        if key != "INTO" or not gives_rows or key_at(statement, index - 1) in _INTO_A_TABLE:
            continue
        end = index + 1 + (key_at(statement, index + 1) == "STRICT")
        if end >= len(statement) or statement[end].key in _NOT_A_VARIABLE:
            break
        marked = statement[end].kind in ("variable", "bind")
        if not (marked or variables is None or variable_name(statement[end]) in variables):
            break
        names = [variable_name(statement[end])]
        while key_at(statement, end := dotted_end(statement, end)) == ",":
            end += 1
            names += map(variable_name, statement[end : end + 1])
        start = index - 2 * (key_at(statement, index - 1) == "COLLECT" and index > 2)
        return statement[:start] + statement[end:] or statement, names
    return statement, []


def without_assignments(statement: list[Lexeme]) -> tuple[list[Lexeme], list[str]]:
    """T-SQL's `SELECT @a = x` as `SELECT x`, and the variables that it fills."""
    if statement[0].key not in ("SELECT", "WITH"):
        return statement, []
    dropped: set[int] = set()
    names = []
    listing = False
    for index in outermost(statement):
        each = statement[index]
        if each.key in ("SELECT", "FROM", "WHERE"):
            listing = each.key == "SELECT"
        elif listing and each.kind == "variable" and key_at(statement, index + 1) == "=":
            dropped |= {index, index + 1}
            names.append(variable_name(each))
    reads = any(each.key == "FROM" for each in statement)
    return [x for index, x in enumerate(statement) if index not in dropped], names if reads else []
