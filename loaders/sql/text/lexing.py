"""Cuts a script into words, leaving out comments and what is meant for a command-line client.

sqlglot's tokenizer gives up on a whole text at its first fault, and knows nothing of clients or
templates. So it is given one statement at a time, as found from these words.
"""

import re
from typing import NamedTuple

from .limits import MAX_SCRIPT_TOKENS, SAMPLE_ROWS
from .patterns import MYSQL, TSQL, patterns


class Lexeme(NamedTuple):
    """`kind` is a group's name in `patterns`, or `rows`, `body`, `break`, `generated`, `excess`."""

    kind: str
    key: str  # a bare word in capitals, or a symbol; empty for all else
    text: str
    start: int
    end: int
    line: int


_OPENERS = r"select|insert|update|delete|merge|create|alter|drop|with|truncate|copy"
_NEXT_STATEMENT = re.compile(
    rf"(?:;[ \t]*(?:--.*)?|\n[ \t]*go[ \t]*)(?=\n(?:\s|--.*)*+(?:{_OPENERS})\b)", re.IGNORECASE
)
_BEFORE_A_STRING = re.compile(r"[=(,]\s*.\Z")
_AFTER_A_STRING = re.compile(r"\s*(?:(\|\||\+)|[;,)]|::|\Z)|\s+\w")
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_REST_OF_LINE = re.compile(r".*")
_GO = re.compile(r"(?:go(?:[ \t]+\d+)?[ \t]*;?|/)[ \t]*(?:--.*)?$", re.IGNORECASE | re.MULTILINE)
_DELIMITER = re.compile(r"delimiter[ \t]+(\S{1,10})[ \t]*$", re.IGNORECASE | re.MULTILINE)
_END_OF_DATA = re.compile(r"^\\\.[ \t]*$", re.MULTILINE)
_CLIENT_LINE = re.compile(r"(?:\.[a-z]|![a-z]|:(?:setvar|r|on|connect)\b).*", re.IGNORECASE)
_SQLPLUS_LINE = re.compile(
    r"(?:@|(?:prompt|rem|remark|spool|whenever|show|define|undefine|set)\s(?!\s*:?=))[^;\n]*",
    re.IGNORECASE,
)
_INERT_TEMPLATE = re.compile(
    r"\{\{-?\s*config\s*\(|\{%[-+]?\s*(?:set\s[^=%]*=|(?:import|from|do|raw|endraw)\b)"
)
_JINJA_BLOCK = re.compile(r"\{%[-+]?\s*(macro|set|call|test|materialization|docs)\b")
_NOTABLE = frozenset({"GO", "/", "\\", "DELIMITER", "VALUES", ";"})


def lex(text: str, dialect: str, first_line: int, *, mends: bool = True) -> list[Lexeme]:
    """With `mends`, a quote that seems to have been left open ends with its statement."""
    return _Lexer(text, dialect, first_line, mends).run()


def sample(text: str, dialect: str, first_line: int) -> list[Lexeme]:
    """As much as lineage needs and memory holds. Most of a dump's INSERTs are left out, and one
    lexeme of the kind `excess` stands for the statements past the limit."""
    return _Sampler(text, dialect, first_line, mends=True).run()


def made(text: str, like: Lexeme, kind: str = "word") -> Lexeme:
    """A lexeme that is not in the text, standing where `like` does."""
    return like._replace(kind=kind, key=text if kind == "word" else "", text=text)


class _Lexer:
    most = float("inf")

    def __init__(self, text: str, dialect: str, line: int, mends: bool) -> None:
        self.text, self.dialect, self.line, self.mends = text, dialect, line, mends
        self.patterns = patterns(dialect)
        self.found: list[Lexeme] = []
        self.counted = 0  # `line` is the line of this offset
        self.statement = 0  # where in `found` the present statement starts
        self.has_data = "\n\\." in text

    def run(self) -> list[Lexeme]:
        text, found, position = self.text, self.found, 0
        while (match := self.patterns.lexeme.match(text, position)) and (kind := match.lastgroup):
            start, position = match.span(kind)
            if len(found) >= self.most:
                return self._cut_off(start)
            if kind not in ("word", "symbol"):
                position = self._other(kind, start, position)
                continue
            key = text[start:position].upper()
            if kind == "word" and start and text[start - 1] == ".":
                self._add("name", start, position)  # so `t.end` ends nothing
                continue
            if (key in _NOTABLE or len(found) == self.statement) and (
                after := self._directive(key, start, position)
            ):
                position = after
            else:
                self._add(kind, start, position, key)
        return found

    def _cut_off(self, start: int) -> list[Lexeme]:
        self._add("excess", start, len(self.text), text=" ")
        first = self.found[self.statement]
        self.found[self.statement :] = [self.found[-1]._replace(start=first.start, line=first.line)]
        return self.found

    def _add(self, kind: str, start: int, end: int, key: str = "", text: str = "") -> int:
        self.line += self.text.count("\n", self.counted, start)
        self.counted = start
        self.found.append(Lexeme(kind, key, text or self.text[start:end], start, end, self.line))
        if key == ";":
            self.statement = len(self.found)
        return end

    def _other(self, kind: str, start: int, end: int) -> int:
        """Takes anything but a word or a symbol, and says where to go on."""
        if kind in ("remark", "versioned"):  # mysqldump writes views in versioned comments
            return end
        if kind == "comment":
            return self._comment(start, end)
        if kind == "delimiter":
            return self._add("break", start, end, ";")
        if kind == "dollars":
            close = self.text.find(self.text[start:end], end)
            if close < 0:
                return self._unclosed(start)
            return self._add("body", start, close + end - start)
        if kind == "unclosed" or (kind in ("string", "name") and self._runs_away(start, end)):
            return self._unclosed(start)
        if kind in ("template", "tag"):
            return self._template(kind, start, end)
        if len(self.found) == self.statement and (after := self._client_line(start)):
            return after
        return self._add(kind, start, end)

    def _comment(self, start: int, end: int) -> int:
        depth = 1
        for edge in _COMMENT_EDGE.finditer(self.text, end):
            depth += -1 if edge[0] == "*/" else self.patterns.nested_comments
            if not depth:
                return edge.end()
        return self._add("unclosed", start, len(self.text), text="/*")

    def _template(self, kind: str, start: int, end: int) -> int:
        if _INERT_TEMPLATE.match(self.text, start, end):
            return end
        if block := _JINJA_BLOCK.match(self.text, start, end):  # its inside does not run here
            closing = re.compile(rf"\{{%[-+]?\s*end{block[1]}\s*[-+]?%\}}")
            close = closing.search(self.text, end)
            return self._add(kind, start, close.end() if close else len(self.text), text=block[0])
        return self._add(kind, start, end)

    def _runs_away(self, start: int, end: int) -> bool:
        """Whether a quote was left open, and what closes it is a later statement's opening one."""
        if not self.mends or end - start < 9 or not _NEXT_STATEMENT.search(self.text, start, end):
            return False
        after = _AFTER_A_STRING.match(self.text, end)
        return not after or not (after[1] or not _BEFORE_A_STRING.search(self.text, end - 4, end))

    def _unclosed(self, start: int) -> int:
        following = _NEXT_STATEMENT.search(self.text, start)
        end = following.end() if following else self.text.find(";", start) + 1 or len(self.text)
        self._add("unclosed", start, end, text=self.text[start])
        return self._add("symbol", end, end, ";")

    def _directive(self, key: str, start: int, end: int) -> int | None:
        """Takes what a client would not pass on as it stands, if that starts here."""
        if key == ";":
            return self._semicolon(start, end)
        if key == "VALUES" and (rows := self.patterns.rows.match(self.text, end)):
            self._add("word", start, end, key)
            return self._rows(end, rows)
        if key == "\\":
            return self._backslash(start)
        if key in ("GO", "/") and (go := _GO.match(self.text, start)) and self._opens_line(start):
            between = len(self.found) == self.statement
            if between or self.dialect in (("", *TSQL) if key == "GO" else ("oracle",)):
                return self._add("break", start, go.end(), ";")
        if len(self.found) > self.statement:
            return None
        if self.dialect in ("", *MYSQL) and (given := _DELIMITER.match(self.text, start)):
            self.patterns = patterns(self.dialect, given[1])
            return given.end()
        return self._client_line(start)

    def _rows(self, start: int, rows: re.Match[str]) -> int:
        return self._add("rows", start, rows.end(), text=rows[1])

    def _client_line(self, start: int) -> int | None:
        line = _CLIENT_LINE.match(self.text, start)
        if self.dialect == "oracle":
            line = line or _SQLPLUS_LINE.match(self.text, start)
        return line.end() if line and self._opens_line(start) else None

    def _opens_line(self, start: int) -> bool:
        before = self.text[max(0, start - 200) : start].rstrip(" \t\ufeff")
        return not before or before.endswith("\n")

    def _semicolon(self, start: int, end: int) -> int:
        first = self.statement
        self._add("symbol", start, end, ";")
        copies = self.has_data and self.found[first].key == "COPY"
        if copies and any(each.key == "STDIN" for each in self.found[first:]):
            data = _END_OF_DATA.search(self.text, end)
            self.has_data = data is not None
            return data.end() if data else end
        return end

    def _backslash(self, start: int) -> int | None:
        """psql's commands run to the end of the line."""
        rest = _REST_OF_LINE.match(self.text, start + 1)
        assert rest
        command = rest[0].split(maxsplit=1)[0].lower() if rest[0].strip() else ""
        if command == "copy" and rest[0].count("\\copy") == 0:
            self._add("symbol", start, start, ";")
            for each in lex(rest[0].rstrip("; "), self.dialect, self.line):
                offset = rest.start()
                self.found.append(each._replace(start=each.start + offset, end=each.end + offset))
            return self._semicolon(rest.end(), rest.end())
        if command == "gexec":
            self._add("generated", start, rest.end())
        if command in ("g", "gx", "gset", "gexec"):
            return self._add("symbol", rest.end(), rest.end(), ";")
        return rest.end() if self._opens_line(start) or len(self.found) == self.statement else None


class _Sampler(_Lexer):
    most = MAX_SCRIPT_TOKENS

    _mark = 0  # where in `found` the last rows end
    _opening: tuple[str, ...] = ()  # all that lay between those rows and the ones before
    _repeats = 0

    def _rows(self, start: int, rows: re.Match[str]) -> int:
        """A repeat takes the place of the one before, since more of its statement may follow."""
        since = self.found[self._mark :]
        opening = tuple(each.text for each in since)
        keys = [each.key for each in since if each.key != ";"]
        repeats = opening == self._opening and keys[0] == "INSERT"
        self._repeats = self._repeats + 1 if repeats else 0
        if self._repeats > SAMPLE_ROWS:
            size = len(since) + 1
            del self.found[self._mark - size : self._mark]
            self.statement -= size * (self.statement >= self._mark)
        self._mark, self._opening = len(self.found) + 1, opening
        return super()._rows(start, rows)
