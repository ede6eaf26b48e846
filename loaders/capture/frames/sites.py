"""The place in the user's code from which pandas was called."""

import ast
import dis
import linecache
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import numpy as np
import pandas as pd

from ...errors import shortened
from ...records import Gap
from ...sql.text.redaction import redacted
from ..model import Drop, Positions

PANDAS = str(Path(pd.__file__).parent / "_")[:-1]  # with its closing separator
NUMPY = str(Path(np.__file__).parent / "_")[:-1]

_LONGEST = 200
_CALL = compile("__headwater__[0](*__headwater__[1], **__headwater__[2])", "", "eval")
_STORE = compile("__headwater__[0][__headwater__[1]] = __headwater__[2]", "", "exec")


class _Stored(partial[Any]):
    """Lets `__setitem__` be called by assignment, which pandas looks for before it warns."""

    __setitem__ = partial.__call__


class Site:
    def __init__(self, frame: FrameType, root: Path | None) -> None:
        self._code, self._offset = frame.f_code, frame.f_lasti
        self._file, self._line = frame.f_code.co_filename, frame.f_lineno or 1
        self.at = f"{shown(Path(self._file), root)} line {self._line}"
        self._stores = dis.opname[self._code.co_code[self._offset]] == "STORE_SUBSCR"
        self._call, self._store = map(self._here, (_CALL, _STORE))
        self.writes = 0  # how often it has changed some cells of a column

    def _here(self, code: CodeType) -> CodeType:
        return code.replace(
            co_filename=self._file, co_firstlineno=self._line, co_name=self._code.co_name
        )

    def call(
        self, frame: FrameType, real: Callable[..., Any], args: Any, kwargs: Any, scoped: bool
    ) -> Any:
        """Calls from a frame that passes for the user's, so that warnings name the user's line.

        With `scoped` it has the user's variables too, for the `@name` of a query.
        """
        if self._stores and real.__name__ == "__setitem__":
            given = _Stored(real, args[0]), *args[1:]
            return eval(self._store, frame.f_globals, {"__headwater__": given})
        names = dict(frame.f_locals) if scoped else {}
        names["__headwater__"] = real, args, kwargs
        return eval(self._call, frame.f_globals, names)

    def gap(self, what: str) -> Gap:
        return Gap("not_captured", f"{what}.", self.at)

    def drop(self, what: str, rows: Positions | None = None) -> Drop:
        return Drop(f"{self.at}: {what}" + (f" {self.text}" if self.text else ""), rows)

    @cached_property
    def _nodes(self) -> tuple[ast.AST | None, ast.AST | None]:
        """The expression that is running, and what holds it."""
        line, last, column, end = next(islice(self._code.co_positions(), self._offset // 2, None))
        found = _endings(tree_of(self._file)).get((last, end), [])
        exact = [each for each in found if (each[0].lineno, each[0].col_offset) == (line, column)]
        # In a chain over several lines, a call is said to start at its method's name.
        calls = [each for each in found if isinstance(each[0], ast.Call)]
        return (exact or calls or [(None, None)])[-1]

    @cached_property
    def text(self) -> str | None:
        node, holder = self._nodes
        if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            node = holder
        return None if node is None else text_of(node)

    @cached_property
    def given(self) -> list[ast.expr]:
        """The expressions that are passed or assigned here."""
        node, holder = self._nodes
        if isinstance(node, ast.Call):
            return [*node.args, *(each.value for each in node.keywords)]
        return [holder.value] if isinstance(holder, ast.Assign) else []

    def keyword(self, name: object) -> ast.expr | None:
        node = self._nodes[0]
        keywords = node.keywords if isinstance(node, ast.Call) else []
        return next((each.value for each in keywords if each.arg == name), None)

    @property
    def node(self) -> ast.AST | None:
        return self._nodes[0]

    @cached_property
    def _literals(self) -> list[Any]:
        found = []
        roots = filter(None, (self.node, *self.given))
        for node in (inner for each in roots for inner in ast.walk(each)):
            with suppress(ValueError, TypeError):
                found.append(ast.literal_eval(node))  # pyright: ignore[reportArgumentType]
        return found

    def spells(self, value: object) -> bool:
        """Whether the value is written out here, and so cannot have come from data."""
        with suppress(ValueError, TypeError):
            return any(type(each) is type(value) and each == value for each in self._literals)
        return False


def text_of(node: ast.AST) -> str:
    """Of a chain of calls, only the last."""
    text = ast.unparse(node)
    method = node.func if isinstance(node, ast.Call) else node
    owner = method.value if isinstance(method, ast.Attribute | ast.Subscript) else None
    if owner and len(before := ast.unparse(owner)) > 60 and text.startswith(before):
        text = "..." + text.removeprefix(before).removeprefix(".")
    return shortened(redacted(text), _LONGEST)


def shown(path: Path, root: Path | None) -> str:
    """A path from the project's root, or else from the working folder."""
    with suppress(OSError):
        whole = path.resolve()
        for folder in (root, Path.cwd()):
            if folder and whole.is_relative_to(folder.resolve()):
                return whole.relative_to(folder.resolve()).as_posix()
    return path.as_posix()


def users_frame(frame: FrameType, past: tuple[str, ...] = (PANDAS, NUMPY)) -> FrameType:
    while frame.f_back and frame.f_code.co_filename.startswith(past):
        frame = frame.f_back
    return frame


def key_of(frame: FrameType) -> tuple[CodeType, str, int]:
    return frame.f_code, frame.f_code.co_filename, frame.f_lasti


def tree_of(file: str) -> ast.AST:
    """A file's code, which is empty where it cannot be had."""
    return _parsed("".join(linecache.getlines(file)))


@lru_cache(maxsize=32)
def _parsed(source: str) -> ast.AST:
    with suppress(SyntaxError, ValueError, RecursionError):
        return ast.parse(source)
    return ast.parse("")


@lru_cache(maxsize=32)
def _endings(tree: ast.AST) -> dict[tuple[int | None, int | None], list[tuple[Any, ast.AST]]]:
    """Each expression with its holder, by where it ends, from the outermost in."""
    found: dict[tuple[int | None, int | None], list[tuple[Any, ast.AST]]] = {}
    for holder in ast.walk(tree):
        for node in ast.iter_child_nodes(holder):
            if isinstance(node, ast.expr | ast.AugAssign):
                found.setdefault((node.end_lineno, node.end_col_offset), []).append((node, holder))
    return found
