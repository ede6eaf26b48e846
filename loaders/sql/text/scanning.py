"""Small questions about a run of lexemes."""

from collections.abc import Collection, Iterator, Sequence

from .lexing import Lexeme


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def key_at(lexemes: Sequence[Lexeme], index: int) -> str:
    return lexemes[index].key if 0 <= index < len(lexemes) else ""


def outermost(lexemes: Sequence[Lexeme], start: int = 0) -> Iterator[int]:
    """The positions outside brackets and CASE expressions, up to and with the next semicolon."""
    brackets = cases = 0
    for index in range(start, len(lexemes)):
        key = lexemes[index].key
        if key == ";":
            yield index
            return
        if key == "(":
            brackets += 1
        elif brackets:
            brackets -= key == ")"
        elif key == "CASE":
            cases += 1
        elif cases:
            cases -= key == "END"
        else:
            yield index


def find(lexemes: Sequence[Lexeme], start: int, keys: Collection[str] = ()) -> int:
    """The first outermost one of `keys`, or else the statement's end."""
    for index in outermost(lexemes, start):
        if lexemes[index].key in keys or lexemes[index].key == ";":
            return index
    return len(lexemes)


def closing(lexemes: Sequence[Lexeme], opening: int) -> int:
    """Where the bracket at `opening` closes, or else the statement's end."""
    depth = 0
    for index in range(opening, len(lexemes)):
        key = lexemes[index].key
        depth += (key == "(") - (key == ")")
        if not depth or key == ";":
            return index
    return len(lexemes)


def items(lexemes: list[Lexeme]) -> Iterator[list[Lexeme]]:
    """The parts between outermost commas."""
    start = 0
    while start < len(lexemes):
        end = find(lexemes, start, (",",))
        if end > start:
            yield lexemes[start:end]
        start = end + 1


def queries(lexemes: list[Lexeme]) -> Iterator[list[Lexeme]]:
    """The queries in a condition, a declaration or an assignment."""
    index = 0
    opened: list[int] = []
    while index < len(lexemes):
        key = lexemes[index].key
        if key == "(":
            opened.append(index)
        elif key == ")" and opened:
            opened.pop()
        elif key == "SELECT" or (key == "WITH" and opens_cte(lexemes, index)):
            end = closing(lexemes, opened.pop()) if opened else len(lexemes)
            yield lexemes[index:end]
            index = end
        index += 1


def opens_cte(lexemes: Sequence[Lexeme], index: int) -> bool:
    """Whether the WITH at `index` starts a query, as that of a hint or an option does not."""
    after = index + 2 + (key_at(lexemes, index + 1) == "RECURSIVE")
    if key_at(lexemes, index + 1) == "(":
        return False
    if key_at(lexemes, after) == "(":
        after = closing(lexemes, after) + 1
    return key_at(lexemes, after) == "AS" and key_at(lexemes, after + 1) in ("(", "MATERIALIZED")


def dotted_end(lexemes: Sequence[Lexeme], start: int) -> int:
    """The position after a name such as `a.b.c`."""
    end = start + 1
    while key_at(lexemes, end) == ".":
        end += 1 if key_at(lexemes, end + 1) == "." else 2
    return min(end, len(lexemes))


def variable_name(lexeme: Lexeme) -> str:
    return lexeme.text.strip(':"`[]').lower()


def unquoted(literal: Lexeme) -> str:
    """The code inside a string or between dollar quotes."""
    text = literal.text
    if literal.kind == "body":
        edge = text.index("$", 1) + 1
        return text[edge:-edge]
    bare = text.lstrip("nNeEqQ")
    if "q" in text[: -len(bare)].lower():
        return bare[2:-2]
    quote = bare[0]
    if len(bare) >= 6 and bare[:3] == bare[-3:] == quote * 3:
        return bare[3:-3]
    return bare[1:-1].replace(quote * 2, quote).replace("\\" + quote, quote).replace("\\n", " ")
