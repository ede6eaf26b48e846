"""A script's statements as tokens, which tell what its lineage does not: an operator, a limit."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby

from ....loaders.records import Script

Tokens = tuple[str, ...]

_WRITING = ("table", "view", "into", "update", "truncate", "delete", "overwrite")
_BEFORE_A_NAME = (*_WRITING, "if", "not", "exists", "only", "from")
_INERT = ("grant", "revoke", "comment", "analyze", "vacuum")


class Wording:
    """Comments, layout and the case of bare words are left out."""

    def __init__(self, scripts: Iterable[Script]) -> None:
        self.statements = [
            statement
            for script in scripts
            for is_end, tokens in groupby(_tokens(script.text, script.dialect or ""), ";".__eq__)
            if not is_end and not _is_inert(statement := tuple(tokens))
        ]

    @cached_property
    def targets(self) -> list[str]:
        return [written(each)[0] for each in self.statements]

    def renames(self, old: str, new: str) -> bool:
        text = f" {' '.join(bare(token) for each in self.statements for token in each)} "
        pair = f"{old} to {new} ".casefold()
        return f" rename {pair}" in text or f" rename column {pair}" in text

    @property
    def views(self) -> set[str]:
        """The last parts of the names of the views that it creates."""
        found = ((each, *written(each)) for each in self.statements if each[0] == "create")
        return {name for each, name, end in found if "view" in each[:end]}


def bare(token: str) -> str:
    return token.strip('"`[]').casefold()


def last_part(name: str) -> str:
    return name.rpartition(".")[2].casefold()


def written(statement: Tokens) -> tuple[str, int]:
    """The last part of the name that a statement writes, if that is plain, and where it ends."""
    at = next((n for n, each in enumerate(statement) if each in (*_WRITING, "select")), None)
    if at is None or statement[at] == "select":
        return "", 0
    while at < len(statement) - 1 and statement[at] in _BEFORE_A_NAME:
        at += 1
    while at < len(statement) - 2 and statement[at + 1] == ".":
        at += 2
    return last_part(bare(statement[at])), at + 1


def _is_inert(statement: Tokens) -> bool:
    return statement[0] in _INERT or (
        statement[0] in ("create", "drop") and "index" in statement[1:3]
    )


def _tokens(text: str, dialect: str) -> Iterator[str]:
    from ....loaders.sql.text.lexing import lex  # its package imports sqlglot

    for each in lex(text, dialect, 1):
        whole = text[each.start : each.end]
        if each.kind == "rows":  # one lexeme stands for all the rows of a VALUES
            yield from _tokens(whole, dialect)
        elif each.key:
            yield each.key.casefold()
        else:
            yield whole.casefold() if whole.isidentifier() else whole
