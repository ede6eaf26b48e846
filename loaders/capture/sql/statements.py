"""A script's statements, each in the user's own words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp
from sqlglot.errors import SqlglotError

from ...errors import InputError, shortened
from ...sql.text.lexing import Lexeme, lex
from ...sql.text.redaction import redacted
from ...sql.text.scanning import key_at
from .parsing import parse

_NOTHING = re.compile(r"(?:[\s;\ufeff]|--[^\n]*|/\*.*\*/)*+", re.DOTALL)
_WORD = re.compile(r'"((?:[^"]|"")+)"|([\w$]+)')
_ACTIONS = {"INSERT": "BY NAME", "UPDATE": "SET * = 'BY NAME'"}  # as the parser takes them
_WAYS = ("NAME", "POSITION")
_SHOWN = 200  # characters of a condition


@dataclass(frozen=True, eq=False)
class Statement:
    script: str
    lexemes: list[Lexeme]
    dialect: str
    label: str
    numbered: bool  # its lines are those of the file that `label` names

    @property
    def text(self) -> str:
        return self.part()

    def part(self, start: int = 0, end: int | None = None) -> str:
        """The text of a run of lexemes."""
        run = self.lexemes[start:end]
        return self.script[run[0].start : run[-1].end] if run else ""

    def shown(self, start: int = 0, end: int | None = None) -> str:
        """For a reason that is stored: its place, and its text with no secret."""
        text = " ".join(redacted(self.part(start, end)).split())
        return f"{self._at(self.lexemes[start].line)}: {shortened(text, _SHOWN)}"

    def key(self, index: int) -> str:
        return key_at(self.lexemes, index)

    @property
    def verb(self) -> str:
        return self.key(0)

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(each.key for each in self.lexemes)

    @cached_property
    def calls(self) -> set[str]:
        """The names that stand before a bracket, in lower case."""
        pairs = zip(self.lexemes, self.lexemes[1:], strict=False)
        return {name.text.strip('"').lower() for name, after in pairs if after.key == "("}

    @property
    def literal_head(self) -> str | None:
        """Of an INSERT of nothing but literals, the text before them."""
        is_literal = self.verb == "INSERT" and self.lexemes[-1].kind == "rows"
        return self.part(0, -1) if is_literal and self.keys.isdisjoint(("SELECT", "OR")) else None

    @cached_property
    def tree(self) -> exp.Expr | None:
        head = self.literal_head
        text = f"{head} (NULL)" if head else self._parsable()
        try:
            trees = parse(text, self.dialect)
        except (SqlglotError, RecursionError):
            return None
        return None if len(trees) != 1 or isinstance(trees[0], exp.Command) else trees[0]

    @property
    def at(self) -> str:
        return self._at(self.lexemes[0].line)

    def place(self, node: exp.Expr) -> str:
        around: exp.Expr | None = node
        while around is not None:
            if lines := [line for each in around.walk() if (line := each.meta_get("line"))]:
                return self._at(self.lexemes[0].line + min(lines) - 1)
            around = around.parent
        return self.at

    def _parsable(self) -> str:
        """sqlglot lacks MERGE's BY NAME and BY POSITION. The second is what DuckDB does anyway."""
        if "MERGE" not in self.keys:
            return self.text
        text, start = "", self.lexemes[0].start
        for index, each in enumerate(self.lexemes):
            verb, by, way = (self.key(index + n) for n in (1, 2, 3))
            if each.key == "THEN" and verb in _ACTIONS and by == "BY" and way in _WAYS:
                by_name = _ACTIONS[verb] if way == "NAME" else ""
                end = self.lexemes[index + 3].end
                lines = "\n" * self.script.count("\n", each.start, end)
                text += f"{self.script[start : each.start]}THEN {verb} {by_name}{lines}"
                start = end
        return text + self.script[start : self.lexemes[-1].end]

    def _at(self, line: int) -> str:
        return f"{self.label} line {line}" if self.numbered else self.label


def words_of(code: str) -> set[str]:
    """All that may be a name, in lower case, even inside strings."""
    found = (quoted.replace('""', '"') or bare for quoted, bare in _WORD.findall(code.lower()))
    return {*found, *re.findall(r"\w+", code.lower())}


def split(text: str, dialect: str, label: str, *, numbered: bool = True) -> list[Statement]:
    """Raises InputError for what only a command-line client understands."""
    statements, done = [], 0
    for run in _runs(lex(text, dialect, 1, mends=False)):
        _check_skipped(text, done, run[0].start, label)
        statements.append(Statement(text, run, dialect, label, numbered))
        done = run[-1].end
        if run[0].key == "COPY" and not statements[-1].keys.isdisjoint(("STDIN", "STDOUT")):
            raise InputError(
                f"{statements[-1].at}: COPY with STDIN or STDOUT needs a command-line client. "
                "Run that part with the client, or write the rows as INSERT."
            )
    _check_skipped(text, done, len(text), label)
    return statements


def _runs(lexemes: list[Lexeme]) -> Iterator[list[Lexeme]]:
    """A semicolon ends nothing among a rule's actions, or in a BEGIN ATOMIC body."""
    run: list[Lexeme] = []
    brackets = blocks = 0
    for each in lexemes:
        if each.key == ";" and not blocks and not (brackets > 0 and run[0].key == "CREATE"):
            if run:
                yield run
            run, brackets = [], 0
            continue
        brackets += (each.key == "(") - (each.key == ")")
        if blocks:
            blocks += (each.key == "CASE") - (each.key == "END")
        elif each.key == "ATOMIC" and key_at(run, len(run) - 1) == "BEGIN":
            blocks = 1
        run.append(each)
    if run:
        yield run


def _check_skipped(text: str, start: int, end: int, label: str) -> None:
    blank = _NOTHING.match(text, start, end)
    if blank and blank.end() < end:
        line = text.count("\n", 0, blank.end()) + 1
        raise InputError(
            f"{label} line {line}: this is for a command-line client or a template engine, "
            "and is not SQL. Take it out, or run it separately."
        )
