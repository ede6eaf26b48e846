"""Statements that open and end transactions, and what a rollback can take back."""

import re
from dataclasses import dataclass, field
from typing import Literal

from ...records import Name
from ...sql.text.scanning import outermost, words
from .engines import Engine
from .statements import Statement, words_of

Control = Literal["begin", "commit", "rollback", "savepoint", "release", "return"]

_CONTROLS: dict[str, Control] = {
    **dict.fromkeys(("BEGIN", "START"), "begin"),
    **dict.fromkeys(("COMMIT", "END"), "commit"),
    **dict.fromkeys(("ROLLBACK", "ABORT"), "rollback"),
    "SAVEPOINT": "savepoint",
    "RELEASE": "release",
}
_SETTINGS = words("SET RESET USE PRAGMA INSTALL LOAD")
_OF_THE_SESSION = _SETTINGS | words("ATTACH DETACH PREPARE DEALLOCATE CALL")
_OUTSIDE = {"setval", "dblink", "dblink_exec", "lo_export", "pg_file_write"}
_LOCKING = re.compile(
    r"\block\b|advisory_\w*lock|\bfor\s+(no\s+key\s+|key\s+)?(update|share)\b", re.IGNORECASE
)


def opening(engine: Engine, script: str) -> str:
    """The BEGIN of a script that has none. Whoever waits for a lock must see what came before."""
    if engine.horizon() is None:
        return "BEGIN"
    code, seen = [script], set()
    while new := words_of(code[-1]) - seen:
        seen |= new
        code.append(" ".join(engine.routines(new)))
    return "BEGIN" if any(map(_LOCKING.search, code)) else "BEGIN ISOLATION LEVEL REPEATABLE READ"


def control(statement: Statement) -> Control | None:
    kind = _CONTROLS.get(statement.verb)
    return "return" if kind == "rollback" and "TO" in statement.keys else kind


def lasting_effect(statement: Statement) -> str | None:
    """What it does that no rollback takes back."""
    verb, keys = statement.verb, {statement.key(each) for each in outermost(statement.lexemes)}
    if verb == "EXPORT" or (verb == "COPY" and ("TO" in keys or "PROGRAM" in keys)):
        return "it runs a program" if "PROGRAM" in keys else "it writes a file"
    if verb == "ATTACH" and "READ_ONLY" not in statement.keys and ":memory:" not in statement.text:
        return "it may make a database file"
    if verb == "INSTALL" or statement.key(1) == "INSTALL":
        return "it installs an extension"
    if verb in ("CREATE", "DROP") and {"PERSISTENT", "SECRET"} <= keys:
        return "it changes a stored secret"
    if verb == "PREPARE" and statement.key(1) == "TRANSACTION":
        return "it prepares the transaction"
    if called := sorted(statement.calls & _OUTSIDE):
        return f"it calls {called[0]}"
    return None


@dataclass
class Journal:
    """The statements of the open transaction, each with its job and why it ran unchanged."""

    entries: list[tuple[Statement, Name | None, str | None]] = field(default_factory=list)
    _is_open: bool = False
    _spent: object = None
    _is_spoilt: bool = False

    def open(self, engine: Engine) -> None:
        if not self._is_open:
            self._is_open, self._spent = True, engine.spent()

    def add(self, statement: Statement, job: Name | None, why: str | None) -> None:
        if statement.verb in _SETTINGS and not self.entries:
            return  # it outlasts a rollback, and nothing came before it
        if statement.verb in _OF_THE_SESSION or lasting_effect(statement):
            self._is_spoilt = True
        self.entries.append((statement, job, why))

    def spoil(self) -> None:
        """Something was done in it that is not among the entries."""
        self._is_spoilt = True

    def can_replay(self, engine: Engine) -> bool:
        """After the rollback: whether all is as it was when the transaction began."""
        return not self._is_spoilt and engine.spent() == self._spent
