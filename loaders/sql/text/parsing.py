"""Parses each statement of a script by itself."""

from typing import cast

from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError
from sqlglot.tokens import Token, TokenType

from ...records import Gap, Script
from .parsed import Parsed


def parse_script(script: Script) -> list[Parsed]:
    dialect = Dialect.get_or_raise(script.dialect)
    groups: list[list[Token]] = [[]]
    for token in dialect.tokenize(script.text):
        token.line += script.first_line - 1
        if token.token_type == TokenType.SEMICOLON:
            groups.append([])
        else:
            groups[-1].append(token)
    found = []
    for tokens in filter(None, groups):
        text, line = script.text[tokens[0].start : tokens[-1].end + 1], tokens[0].line
        try:
            tree = dialect.parser().parse(tokens, script.text)[0]
            found.append(Parsed(cast(exp.Expression, tree), text, line))
        except SqlglotError:
            gap = Gap("sql_syntax", "This statement cannot be parsed.", f"{script.file}:{line}")
            found.append(Parsed(None, text, line, gap))
    return found
