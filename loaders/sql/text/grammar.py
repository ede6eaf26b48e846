"""Has sqlglot parse one statement: quietly, within limits, and with the file's own lines."""

import logging
import re
import sys
import threading
from functools import cache
from typing import Any

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError
from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token

from ...errors import quoted
from . import gaps
from .gaps import Fault
from .limits import FREE_RETREATS, MAX_NESTING, RETREATS_PER_TOKEN
from .rendering import MARKER

_FRAMES_PER_LEVEL = 60
_STRINGS = re.compile(r".*STRING")

_thread = threading.local()
_deep = threading.Lock()
logging.getLogger("sqlglot").addFilter(lambda _: not getattr(_thread, "parsing", False))


def parse_statement(sql: str, dialect: str, line: int) -> exp.Expr | Fault:
    _thread.parsing = True
    try:
        outcome = _attempt(sql, dialect, line)
        return _attempt_deeper(sql, dialect, line) if outcome is None else outcome
    finally:
        _thread.parsing = False


@cache
def _dialect(name: str) -> Dialect:
    return Dialect.get_or_raise(name)


class _ExhaustedError(Exception):
    """The parser has gone back over as many tokens as it may."""


@cache
def _parser_class(name: str) -> type[Parser]:
    """The dialect's parser, made to count its backtracking, which can be exponential."""
    usual: type[Parser] = _dialect(name).parser_class

    def retreat(self: Any, index: int) -> None:
        if index != self._index:
            _thread.retreats -= abs(self._index - index)
            if _thread.retreats < 0:
                raise _ExhaustedError
            usual._retreat(self, index)

    try:
        bounded = type(usual.__name__, (usual,), {"_retreat": retreat})
        bounded(dialect=name)
    except TypeError:  # sqlglot's compiled build allows no subclasses
        return usual
    return bounded


def _attempt_deeper(sql: str, dialect: str, line: int) -> exp.Expr | Fault:
    """Python's usual limit lets sqlglot through some forty brackets, fewer for a deep caller."""
    with _deep:
        usual = sys.getrecursionlimit()
        sys.setrecursionlimit(usual + MAX_NESTING * _FRAMES_PER_LEVEL)
        try:
            outcome = _attempt(sql, dialect, line)
        finally:
            sys.setrecursionlimit(usual)
    return gaps.too_deep(line) if outcome is None else outcome


def _attempt(sql: str, dialect: str, line: int) -> exp.Expr | Fault | None:
    """None: it ran out of stack."""
    grammar = _dialect(dialect)
    tokens: list[Token] = []
    try:
        tokens = grammar.tokenize(sql)
        _number(tokens, sql, line)
        _thread.retreats = FREE_RETREATS + RETREATS_PER_TOKEN * len(tokens)
        parser = _parser_class(dialect)(dialect=grammar)
        trees = parser.parse(tokens, sql)
    except RecursionError:
        return None
    except _ExhaustedError:
        return gaps.too_tangled(line)
    except ParseError as error:
        if isinstance(error.__cause__, RecursionError):
            return None
        return _explained(error, tokens, line)
    except Exception:  # on odd input, sqlglot's builders fail with errors of any class
        return gaps.syntax("the parser cannot make sense of it", line)
    if len(trees) != 1 or trees[0] is None:
        return gaps.syntax("it is not one statement", line)
    return trees[0]


def _number(tokens: list[Token], sql: str, line: int) -> None:
    counted = 0
    for token in tokens:
        line += sql.count("\n", counted, token.start)
        token.line, counted = line, token.start


def _explained(error: ParseError, tokens: list[Token], line: int) -> Fault:
    detail = error.errors[0] if error.errors else {}
    place = (detail.get("line"), detail.get("col"))
    token = next((each for each in tokens if (each.line, each.col) == place), None)
    if token is None:
        return gaps.syntax("the parser cannot make sense of it", line)
    if _STRINGS.fullmatch(token.token_type.name):  # it may be a secret
        return gaps.syntax("the parser stopped at a string", token.line)
    shown = "a parameter" if MARKER.search(token.text) else quoted(token.text)
    return gaps.syntax(f"the parser stopped at {shown}", token.line)
