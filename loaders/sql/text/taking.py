"""Takes the statements that hold no others: what they query, call and assign to variables."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from . import gaps
from .gaps import Fault
from .inert import is_inert
from .lexing import Lexeme, made
from .patterns import MYSQL
from .scanning import dotted_end, find, items, key_at, queries, variable_name, words
from .spellings import respelled, without_assignments, without_into
from .triggers import Trigger

_PROCEDURAL = words(
    "RETURN RAISE RAISERROR THROW PRINT EXIT CONTINUE LEAVE ITERATE BREAK GOTO NULL SIGNAL "
    "RESIGNAL GET ASSERT OPEN PIPE"
)
DATA_VERBS = words("SELECT INSERT UPDATE DELETE MERGE CREATE WITH DROP ALTER TRUNCATE SET CALL")
READ_LANGUAGES = words("SQL PLPGSQL")
_COLUMNS_WIN = ("oracle", "bigquery")
_HARMLESS_CALL = re.compile(
    r"(?:sys\.)?(?:sp_\w+extendedproperty|sp_addrolemember|dbms_(?:output|stats|lock)\.\w+"
    r"|raise_application_error)",
    re.IGNORECASE,
)


@dataclass
class Scope:
    """The variables of one routine, or of the script outside any. Names are in lower case."""

    variables: set[str] = field(default_factory=set)
    filled: set[str] = field(default_factory=set)  # those that a query gives their value
    routine: bool = False
    trigger: Trigger | None = None
    untriggered: bool = False  # it is for triggers, and the script has none for it
    loops: "dict[str, Piece]" = field(default_factory=dict)  # the query that fills each row
    cursors: "dict[str, Piece]" = field(default_factory=dict)
    function: str = ""  # its name, which may qualify a parameter
    columns_win: bool = False  # over variables of the same name

    def rows(self) -> set[str]:
        """The variables whose fields are columns."""
        given = self.trigger.rows if self.trigger else ("new", "old") if self.untriggered else ()
        return {*given, *self.loops}


class Piece(NamedTuple):
    """One statement, with the variables that it may name."""

    lexemes: list[Lexeme]
    text: str
    scope: Scope
    fault: Fault | None = None  # why it is not to be parsed


class Taker(ABC):
    """It adds to `found`. Where each statement begins, and in which scope, is for a subclass."""

    def __init__(
        self, text: str, dialect: str, scope: Scope, found: list[Piece], *, tsql: bool
    ) -> None:
        self.text, self.dialect, self.tsql = text, dialect, tsql
        self.scope, self.found = scope, found
        self.blocks = 0  # BEGINs that are open

    @abstractmethod
    def _enter(self, literal: Lexeme, scope: Scope) -> None:
        """Reads the code inside a string."""

    def _simple(self, statement: list[Lexeme]) -> None:
        """Takes a statement that holds no others, unless in a string."""
        first = statement[0]
        key, after_name = first.key, key_at(statement, dotted_end(statement, 0))
        procedural = self.scope.routine or self.blocks > 0
        if key in ("EXECUTE", "EXEC", "PREPARE"):
            self._execute(statement)
        elif key == "DO" and (code := [x for x in statement if x.kind in ("body", "string")]):
            language = key_at(statement, find(statement, 0, ("LANGUAGE",)) + 1) or "SQL"
            if language in READ_LANGUAGES:
                self._enter(code[0], Scope(routine=True))
            else:
                self._fail(statement, gaps.foreign(language, first.line))
        elif key == "CALL":
            self._call(statement, 1)
        elif key == "FETCH":
            self._declare(without_into(statement)[1], filled=True)
        elif key == "LET" or after_name == ":=" or (procedural and after_name in ("=", "[")):
            self._assign(statement[key == "LET" :])
        elif key == "SET" and self._sets_variable(statement):
            self._assign(statement[1:])
        elif key in _PROCEDURAL:
            self._inner(statement[1:])
        elif key == "PERFORM":
            self._emit([made("SELECT", first), *statement[1:]])
        elif self.dialect == "oracle" and procedural and _is_bare_call(statement):
            self._call(statement, 0)
        else:
            self._emit(statement)

    def _sets_variable(self, statement: list[Lexeme]) -> bool:
        return len(statement) > 1 and (
            statement[1].kind == "variable"
            or variable_name(statement[1]) in self.scope.variables
            or any(each.key == "SELECT" for each in statement)
        )

    def _assign(self, statement: list[Lexeme]) -> None:
        if not statement:
            return
        trigger = self.scope.trigger
        if trigger and variable_name(statement[0]) in trigger.rows:
            return self._set_fields(statement, trigger)
        filled = self._inner(statement[1:])
        if statement[0].key == "(":
            targets = [x for x in statement[1 : find(statement, 0, ("=",))] if x.kind == "word"]
        else:
            targets = statement[:1]
        passed_on = any(variable_name(each) in self.scope.filled for each in statement[1:])
        self._declare([variable_name(each) for each in targets], filled or passed_on)

    def _set_fields(self, statement: list[Lexeme], trigger: Trigger) -> None:
        """To set `new.a` is to write the column of the trigger's table."""
        first, pairs = statement[0], list(items(statement))
        if not all(key_at(x, 1) == "." and key_at(x, 3) in ("=", ":=") for x in pairs):
            self._inner(statement[1:])
            return
        update = [made("UPDATE", first), made(f" {spelled(trigger.table)} SET ", first)]
        for index, pair in enumerate(pairs):
            update += made("," if index else "", pair[0]), pair[2], made("=", pair[3]), *pair[4:]
        self._emit(update, statement)

    def _declare(self, names: list[str], filled: bool) -> None:
        for name in names:
            self.scope.loops.pop(name, None)
        self.scope.variables.update(names)
        if filled:
            self.scope.filled.update(names)

    def _inner(self, lexemes: list[Lexeme]) -> bool:
        """Takes the queries in part of a procedural statement, and says whether there were any."""
        for index, each in enumerate(lexemes):
            if each.key == "EXECUTE":
                self._execute(lexemes[index:])
                return True
        found = list(queries(lexemes))
        for query in found:
            self._emit(query)
        return bool(found)

    def _execute(self, statement: list[Lexeme]) -> None:
        first, rest = statement[0], statement[1:]
        if first.key == "PREPARE":
            rest = statement[find(statement, 1, ("AS", "FROM")) + 1 :]
            if key_at(rest, 0) in DATA_VERBS:
                return self._emit(rest)
        elif key_at(rest, 0) == "AS":  # another user
            return None
        name = "".join(each.text.strip("[]") for each in rest[: dotted_end(rest, 0)]).lower()
        if name == "immediate" or name.endswith("sp_executesql"):
            rest = rest[dotted_end(rest, 0) :]
        elif rest and rest[0].kind in ("word", "name") and (self.tsql or first.key == "EXEC"):
            return self._call(statement, 1)
        if key_at(rest, 0) == "(" and key_at(rest, 2) == ")":
            rest = [rest[1], *rest[3:]]
        self._declare(without_into(rest)[1], filled=True)
        alone = len(rest) == 1 or key_at(rest, 1) in ("USING", "INTO", ",")
        if alone and rest[0].kind in ("string", "body"):
            self._enter(rest[0], Scope(routine=self.scope.routine))
        else:
            self._fail(statement, gaps.dynamic(first.line))

    def _call(self, statement: list[Lexeme], start: int) -> None:
        name = "".join(each.text for each in statement[start : dotted_end(statement, start)])
        if not _HARMLESS_CALL.fullmatch(re.sub(r"[\[\]]", "", name)):
            self._fail(statement, gaps.call(name, statement[0].line))

    def _emit(self, statement: list[Lexeme], written: list[Lexeme] | None = None) -> None:
        """`written` is what the script has, if the statement is made up from that."""
        if not statement:
            return
        written = written or statement
        text = self.text[written[0].start : written[-1].end]
        last = statement[-1]
        if last.kind == "unclosed":
            return self._fail(statement, gaps.unclosed(last))
        if last.kind == "generated":
            return self._fail(statement, gaps.dynamic(last.line))
        if is_inert(statement):
            return None
        filled: list[str] = []
        if self.tsql:
            statement, filled = without_assignments(statement)
        else:
            always = self.scope.routine or self.dialect in ("oracle", *MYSQL)
            always = always and self.dialect != "redshift"
            statement, filled = without_into(statement, None if always else self.scope.variables)
        named = {variable_name(each) for each in statement} if self.scope.variables else set()
        scope = self.scope
        if rows := scope.rows() & named:  # Oracle writes :new
            statement = [
                made(x.text[1:], x) if x.kind == "bind" and variable_name(x) in rows else x
                for x in statement
            ]
        scope = replace(
            scope,
            variables=scope.variables & named,
            filled=scope.filled & named,
            loops={name: query for name, query in scope.loops.items() if name in named},
            columns_win=scope.columns_win or self.dialect in _COLUMNS_WIN,
        )
        self.found += [Piece(each, text, scope) for each in respelled(statement)]
        self._declare(filled, filled=True)

    def _fail(self, statement: list[Lexeme], fault: Fault) -> None:
        text = self.text[statement[0].start : statement[-1].end]
        self.found.append(Piece(statement, text, self.scope, fault))


def spelled(name: list[Lexeme]) -> str:
    return "".join(each.text for each in name)


def _is_bare_call(statement: list[Lexeme]) -> bool:
    """PL/SQL calls a procedure by its name alone."""
    end = dotted_end(statement, 0)
    named = statement[0].key not in DATA_VERBS and not is_inert(statement)
    return named and (end == len(statement) or statement[end].key == "(")
