"""Finds a script's statements, also inside routines and control flow, as one flat list.

Every branch is taken, and a loop once: lineage is what may happen.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from . import gaps, tsql
from .gaps import Fault
from .inert import is_inert
from .lexing import Lexeme, made, sample
from .limits import MAX_BODIES
from .patterns import MYSQL, TSQL
from .routines import Heading, heading
from .scanning import dotted_end, find, items, key_at, queries, unquoted, variable_name, words
from .spellings import respelled, without_assignments, without_into
from .triggers import Trigger, selecting

_TRANSACTION = words(
    "TRAN TRANSACTION WORK ISOLATION DEFERRED IMMEDIATE EXCLUSIVE DISTRIBUTED READ"
)
_TRANSACTION |= words("; NAME")
_CONDITIONS = words("IF ELSIF ELSEIF WHEN WHILE UNTIL CASE")
_CONNECTIVES = words("ELSE LOOP REPEAT EXCEPTION THEN")
_CONSTRUCTS = words("IF LOOP WHILE REPEAT FOR CASE")
_PROCEDURAL = words(
    "RETURN RAISE RAISERROR THROW PRINT EXIT CONTINUE LEAVE ITERATE BREAK GOTO NULL SIGNAL "
    "RESIGNAL GET ASSERT OPEN PIPE"
)
_DATA_VERBS = words("SELECT INSERT UPDATE DELETE MERGE CREATE WITH DROP ALTER TRUNCATE SET CALL")
_READ_LANGUAGES = words("SQL PLPGSQL")
_COLUMNS_WIN = ("oracle", "bigquery")
_COLUMNS_WIN_IN_SQL = ("", "postgres", "spark", "databricks")  # in a routine of that language
_TRIGGER_VARIABLES = words(
    "tg_op tg_name tg_when tg_level tg_relid tg_relname tg_table_name tg_table_schema tg_nargs "
    "tg_argv"
)
_HARMLESS_CALL = re.compile(
    r"(?:sys\.)?(?:sp_\w+extendedproperty|sp_addrolemember|dbms_(?:output|stats|lock)\.\w+"
    r"|raise_application_error)",
    re.IGNORECASE,
)
_SYSTEM_TABLE = re.compile(r"SYS|SYSOBJECTS|SYSCOLUMNS|INFORMATION_SCHEMA|PG_\w+")
_CLOSING_TAG = re.compile(r"\{%[-+]?\s*(?:end|else|elif|snapshot)")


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


class _Walker:
    """Each step takes the position at which a statement starts, and gives the next such one."""

    def __init__(
        self, text: str, dialect: str, line: int, scope: Scope, found: _Found, level: int
    ) -> None:
        self.text, self.dialect, self.level = text, dialect, level
        self.script, self.found = found, found.pieces
        self.lexemes = sample(text, dialect, line)
        self.scope = self.outer = scope
        self.blocks = 0  # BEGINs that are open
        self.ends_at = 0  # the number of open blocks at which the present routine is over
        self.declaring = False
        self.tsql = dialect in TSQL or (
            not dialect and any(x.kind == "break" and x.text[0] in "gG" for x in self.lexemes)
        )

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
        if key == "DECLARE" or (self.declaring and key not in _DATA_VERBS):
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
        end = find(self.lexemes, at + 1, _DATA_VERBS if bulk else ("LOOP", "DO"))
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
            return find(self.lexemes, at + 3, _DATA_VERBS | {"BEGIN"})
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
        elif routine.for_triggers and routine.quoted and routine.language in _READ_LANGUAGES:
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
            if self.tsql or self.declaring or self._key(routine.body) not in _DATA_VERBS:
                return routine.body
            end = self._step(routine.body)  # its body is one statement
            self.scope = self.outer
            return end
        end = find(self.lexemes, at)
        if routine.language not in _READ_LANGUAGES:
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
        same = (_spelled(x.table) == _spelled(trigger.table) for x in self.script.triggers[name])
        if any(same) and not trigger.tables:
            return scope
        self.script.triggers[name].append(trigger)
        if name in self.script.functions:
            self.script.superseded += self.script.waiting.pop(name, ())
            self._enter(self.script.functions[name], _fired_by(trigger))
        else:  # the text says what the function is given
            fault = gaps.triggers_elsewhere(name, lexemes[0].line)
            self.found.append(
                Piece(lexemes, f"SELECT * FROM {_spelled(trigger.table)}", scope, fault)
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
        """Reads the code inside a string."""
        if self.level >= MAX_BODIES:
            return self._fail([literal], gaps.too_deep(literal.line))
        inner = _Walker(
            unquoted(literal), self.dialect, literal.line, scope, self.script, self.level + 1
        )
        if may_be_expression and inner._key(0) not in _DATA_VERBS | {"BEGIN", "DECLARE"}:
            inner._inner(inner.lexemes)
        else:
            inner.run()

    def _simple(self, statement: list[Lexeme]) -> None:
        """Takes a statement that holds no others, unless in a string."""
        first = statement[0]
        key, after_name = first.key, key_at(statement, dotted_end(statement, 0))
        procedural = self.scope.routine or self.blocks > 0
        if key in ("EXECUTE", "EXEC", "PREPARE"):
            self._execute(statement)
        elif key == "DO" and (code := [x for x in statement if x.kind in ("body", "string")]):
            language = key_at(statement, find(statement, 0, ("LANGUAGE",)) + 1) or "SQL"
            if language in _READ_LANGUAGES:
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
        update = [made("UPDATE", first), made(f" {_spelled(trigger.table)} SET ", first)]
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
            if key_at(rest, 0) in _DATA_VERBS:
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


def _fired_by(trigger: Trigger | None) -> Scope:
    scope = Scope(set(_TRIGGER_VARIABLES), routine=True, trigger=trigger, untriggered=not trigger)
    scope.variables |= scope.rows()
    scope.filled |= scope.rows()
    return scope


def _spelled(name: list[Lexeme]) -> str:
    return "".join(each.text for each in name)


def _is_bare_call(statement: list[Lexeme]) -> bool:
    """PL/SQL calls a procedure by its name alone."""
    end = dotted_end(statement, 0)
    named = statement[0].key not in _DATA_VERBS and not is_inert(statement)
    return named and (end == len(statement) or statement[end].key == "(")
