"""Finds a script's statements, also inside routines and control flow, as one flat list.

Every branch is taken, and a loop once: lineage is what may happen.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from . import gaps, tsql
from .lexing import Lexeme, made, sample
from .limits import MAX_BODIES
from .patterns import MYSQL, TSQL
from .routines import Heading, heading
from .scanning import find, items, key_at, queries, unquoted, variable_name, words
from .taking import DATA_VERBS, READ_LANGUAGES, Piece, Scope, Taker, spelled
from .triggers import Trigger, selecting

_TRANSACTION = words(
    "TRAN TRANSACTION WORK ISOLATION DEFERRED IMMEDIATE EXCLUSIVE DISTRIBUTED READ"
)
_TRANSACTION |= words("; NAME")
_CONDITIONS = words("IF ELSIF ELSEIF WHEN WHILE UNTIL CASE")
_CONNECTIVES = words("ELSE LOOP REPEAT EXCEPTION THEN")
_CONSTRUCTS = words("IF LOOP WHILE REPEAT FOR CASE")
_COLUMNS_WIN_IN_SQL = ("", "postgres", "spark", "databricks")  # in a routine of that language
_TRIGGER_VARIABLES = words(
    "tg_op tg_name tg_when tg_level tg_relid tg_relname tg_table_name tg_table_schema tg_nargs "
    "tg_argv"
)
_SYSTEM_TABLE = re.compile(r"SYS|SYSOBJECTS|SYSCOLUMNS|INFORMATION_SCHEMA|PG_\w+")
_CLOSING_TAG = re.compile(r"\{%[-+]?\s*(?:end|else|elif|snapshot)")


@dataclass
class _Found:
    pieces: list[Piece] = field(default_factory=list)
    # By a function's name:
    functions: dict[str, Lexeme] = field(default_factory=dict)  # its code
    triggers: dict[str, list[Trigger]] = field(default_factory=lambda: defaultdict(list))
    waiting: dict[str, list[Piece]] = field(default_factory=lambda: defaultdict(list))
    superseded: list[Piece] = field(default_factory=list)  # they waited, and the other half came


def pieces(text: str, dialect: str, first_line: int) -> list[Piece]:
    found = _Found()
    _Walker(text, dialect, first_line, Scope(), found, 0).run()
    gone = set(map(id, found.superseded))
    return [each for each in found.pieces if id(each) not in gone]


class _Walker(Taker):
    """Each step takes the position at which a statement starts, and gives the next such one."""

    def __init__(
        self, text: str, dialect: str, line: int, scope: Scope, found: _Found, level: int
    ) -> None:
        self.lexemes = sample(text, dialect, line)
        has_go = not dialect and any(x.kind == "break" and x.text[0] in "gG" for x in self.lexemes)
        super().__init__(text, dialect, scope, found.pieces, tsql=dialect in TSQL or has_go)
        self.script, self.level, self.outer = found, level, scope
        self.ends_at = 0  # the number of open blocks at which the present routine is over
        self.declaring = False

    def run(self) -> None:
        at = 0
        excess = self.lexemes.pop() if self.lexemes and self.lexemes[-1].kind == "excess" else None
        while at < len(self.lexemes):
            scope, first = self.scope, len(self.found)
            rows = replace(scope, loops=dict(scope.loops)) if scope.rows() else None
            start, at = at, max(self._step(at), at + 1)
            if rows and self.scope is scope:
                self._fields(self.lexemes[start:at], rows, self.found[first:])
        if excess:
            self._fail([excess], gaps.script_too_long(excess.line))

    def _fields(self, lexemes: list[Lexeme], scope: Scope, taken: list[Piece]) -> None:
        """Takes the fields of rows that no statement has, such as those in a condition."""
        rows = scope.rows()
        covered = {x.start for piece in taken if not piece.fault for x in piece.lexemes}
        fields = [
            lexemes[at : at + 3]
            for at, each in enumerate(lexemes[:-2])
            if lexemes[at + 1].key == "." and lexemes[at + 2].kind == "name"
            if variable_name(each) in rows and each.start not in covered
            if key_at(lexemes, at - 1) != "."
        ]
        if fields:
            outer, self.scope = self.scope, scope
            self._emit(selecting(fields, fields[0][0]), lexemes)
            self.scope = outer

    def _key(self, at: int) -> str:
        return key_at(self.lexemes, at)

    def _end(self, at: int) -> int:
        return tsql.statement_end(self.lexemes, at) if self.tsql else find(self.lexemes, at)

    def _step(self, at: int) -> int:
        first = self.lexemes[at]
        key, following = first.key, self._key(at + 1)
        if first.kind == "break":
            self.scope, self.blocks, self.declaring = self.outer, 0, False
        if key == ";" or key in _CONNECTIVES:
            return at + 1
        if first.kind in ("tag", "template"):
            if not _CLOSING_TAG.match(first.text):
                what = "control flow" if first.kind == "tag" else "a statement"
                self._fail([first], gaps.hidden(what, first))
            return at + 1
        if key == following == "<":  # <<label>>
            return at + 5
        if first.kind == "word" and following == ":":
            return at + 2
        if key == "BEGIN" and following not in _TRANSACTION:
            return self._begin(at)
        if key == "END":
            return self._finish(at)
        if key in _CONDITIONS:
            return self._condition(at)
        if key in ("FOR", "FOREACH", "FORALL"):
            return self._loop(at)
        if key == "DECLARE" or (self.declaring and key not in DATA_VERBS):
            return self._declaration(at)
        self.declaring = False
        defines = key in ("CREATE", "PROCEDURE", "FUNCTION") or (key == "ALTER" and self.tsql)
        if defines and (routine := heading(self.lexemes, at, self.dialect)):
            return self._routine(at, routine)
        end = self._end(at)
        self._simple(self.lexemes[at:end])
        return end

    def _begin(self, at: int) -> int:
        self.blocks += 1
        self.declaring = False
        while self._key(at + 1) in ("TRY", "CATCH", "NOT", "ATOMIC"):
            at += 1
        return at + 1

    def _finish(self, at: int) -> int:
        if self.tsql:  # a routine lasts until GO
            return at + 1 + (self._key(at + 1) in ("TRY", "CATCH"))
        if self._key(at + 1) not in _CONSTRUCTS and self.blocks:
            self.blocks -= 1
            if self.blocks == self.ends_at and self.dialect != "oracle":
                self.scope = self.outer
        after = at + 2 + (self._key(at + 1) in _CONSTRUCTS)
        return after if self._key(after) == ";" or self._key(at + 1) in _CONSTRUCTS else at + 1

    def _condition(self, at: int) -> int:
        if self.tsql:
            end = tsql.statement_end(self.lexemes, at + 1, "IF")
        else:
            end = find(self.lexemes, at + 1, ("THEN", "LOOP", "DO", "WHEN", "END"))
        for query in queries(self.lexemes[at + 1 : end]):
            if not any(_SYSTEM_TABLE.fullmatch(each.text.strip("[]").upper()) for each in query):
                self._emit(query)
        return end + (self._key(end) == "DO")

    def _loop(self, at: int) -> int:
        bulk = self._key(at) == "FORALL"
        end = find(self.lexemes, at + 1, DATA_VERBS if bulk else ("LOOP", "DO"))
        over = min(find(self.lexemes, at + 1, ("IN", "AS")), end)
        names = [variable_name(item[0]) for item in items(self.lexemes[at + 1 : over])]
        source = self.lexemes[over + 1 : end]
        counts = any(each.key in (".", "TO") for each in source[1:3])
        first = len(self.found)
        self._inner(source)
        self._declare(names, filled=not counts)
        if len(names) == 1 and source:
            query = self.scope.cursors.get(variable_name(source[0]))
            if next((x.key for x in source if x.key != "("), "") in ("SELECT", "WITH"):
                query = self.found[first] if len(self.found) == first + 1 else None
            if query:
                self.scope.loops[names[0]] = query
        return end + (self._key(end) == "DO")

    def _declaration(self, at: int) -> int:
        alone = self.tsql or self.dialect in MYSQL or self.dialect == "bigquery"
        if self._key(at) == "DECLARE" and not alone:  # a section, up to BEGIN
            self.declaring = True
            return at + 1
        if self._key(at) in ("PROCEDURE", "FUNCTION") and (
            routine := heading(self.lexemes, at, self.dialect)
        ):
            return self._routine(at, routine)
        if self._key(at + 2) == "HANDLER":
            return find(self.lexemes, at + 3, DATA_VERBS | {"BEGIN"})
        end = self._end(at)
        statement = self.lexemes[at:end]
        declared = statement[self._key(at) in ("DECLARE", "CURSOR", "TYPE") :]
        filled = self._inner(declared)
        if filled and self.found and any(each.key == "CURSOR" for each in statement[:4]):
            self.scope.cursors[variable_name(declared[0])] = self.found[-1]
        listed = declared[: find(declared, 0, ("SELECT", "WITH"))]
        self._declare([variable_name(item[0]) for item in items(listed)], filled)
        if self._key(at) == "CURSOR" and self._key(at + 2) == "(":
            parameters = items(declared[2:])
            self._declare([variable_name(item[0]) for item in parameters], filled=False)
        if alone and not filled:
            self._emit(statement)
        return end

    def _routine(self, at: int, routine: Heading) -> int:
        scope = Scope({*self.scope.variables, *routine.parameters}, set(), True)
        scope.cursors, scope.function = dict(self.scope.cursors), routine.name
        scope.columns_win = routine.language == "SQL" and self.dialect in _COLUMNS_WIN_IN_SQL
        if routine.trigger:
            scope = self._trigger(at, routine.trigger, routine.body)
        elif routine.for_triggers and routine.quoted and routine.language in READ_LANGUAGES:
            self._trigger_function(routine.name, self.lexemes[routine.body or 0])
            return find(self.lexemes, at)
        if routine.body is not None and not routine.quoted:
            if self._key(routine.body) == "(" or self._key(routine.body) == "RETURN":
                end = find(self.lexemes, routine.body)
                outer, self.scope = self.scope, scope
                self._inner(self.lexemes[routine.body : end])
                self.scope = outer
                return end
            self.scope, self.ends_at = scope, self.blocks
            self.declaring = self.dialect == "oracle" or self._key(routine.body - 1) == "IS"
            if self.tsql or self.declaring or self._key(routine.body) not in DATA_VERBS:
                return routine.body
            end = self._step(routine.body)  # its body is one statement
            self.scope = self.outer
            return end
        end = find(self.lexemes, at)
        if routine.language not in READ_LANGUAGES:
            if routine.kind != "FUNCTION" or routine.language.startswith("PL"):
                fault = gaps.foreign(routine.language, self.lexemes[at].line)
                self._fail(self.lexemes[at:end], fault)
        elif routine.body is not None:
            bare = routine.kind == "FUNCTION" and routine.language == "SQL"
            self._enter(self.lexemes[routine.body], scope, may_be_expression=bare)
        return end

    def _trigger(self, at: int, trigger: Trigger, body: int | None) -> Scope:
        """A function's code is read where it meets its trigger, for the tables exist by then."""
        if self.tsql or (not self.dialect and body and self._key(body - 1) == "AS"):
            trigger = trigger._replace(rows=frozenset(), tables=frozenset({"inserted", "deleted"}))
        scope = _fired_by(trigger)
        lexemes = self.lexemes[at : body or find(self.lexemes, at)]
        row = [made("new", lexemes[0]), made(".", lexemes[0])._replace(key=".")]
        watched = [x for name in trigger.watched for x in (*row, name._replace(kind="name"))]
        self._fields([*lexemes[:1], *watched, *lexemes[1:]], scope, [])
        name = trigger.function
        if name is None or body is not None:
            return scope
        same = (spelled(x.table) == spelled(trigger.table) for x in self.script.triggers[name])
        if any(same) and not trigger.tables:
            return scope
        self.script.triggers[name].append(trigger)
        if name in self.script.functions:
            self.script.superseded += self.script.waiting.pop(name, ())
            self._enter(self.script.functions[name], _fired_by(trigger))
        else:  # the text says what the function is given
            fault = gaps.triggers_elsewhere(name, lexemes[0].line)
            self.found.append(
                Piece(lexemes, f"SELECT * FROM {spelled(trigger.table)}", scope, fault)
            )
            self.script.waiting[name].append(self.found[-1])
        return scope

    def _trigger_function(self, name: str, code: Lexeme) -> None:
        self.script.functions[name] = code
        self.script.superseded += self.script.waiting.pop(name, ())
        for trigger in list(self.script.triggers[name]):
            self._enter(code, _fired_by(trigger))
        if not self.script.triggers[name]:
            first = len(self.found)
            self._enter(code, _fired_by(None))
            self.script.waiting[name] = self.found[first:]

    def _enter(self, literal: Lexeme, scope: Scope, may_be_expression: bool = False) -> None:
        if self.level >= MAX_BODIES:
            return self._fail([literal], gaps.too_deep(literal.line))
        inner = _Walker(
            unquoted(literal), self.dialect, literal.line, scope, self.script, self.level + 1
        )
        if may_be_expression and inner._key(0) not in DATA_VERBS | {"BEGIN", "DECLARE"}:
            inner._inner(inner.lexemes)
        else:
            inner.run()


def _fired_by(trigger: Trigger | None) -> Scope:
    scope = Scope(set(_TRIGGER_VARIABLES), routine=True, trigger=trigger, untriggered=not trigger)
    scope.variables |= scope.rows()
    scope.filled |= scope.rows()
    return scope
