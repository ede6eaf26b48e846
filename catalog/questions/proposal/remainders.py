"""What is left of statements without the columns whose changes are already accounted for.

Two texts with the same remainder give the same data in their other columns. Whatever is not
understood stays in the remainder, so a doubt counts as a change.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from .wording import Tokens, bare, written

_SET_OPERATORS = {"union", "except", "intersect", "minus"}
_AFTER_A_LIST = {"from", "into", "where", "group", "having", "order", "limit", *_SET_OPERATORS}
_AFTER_A_LIST -= {"except"}  # it may belong to a star
_BEFORE_BRACKETS = {"and", "or", "in", "over", "filter", "from", "join", "on", "using", "where"}
_ALTERING = {"add", "drop", "rename", "alter", "modify", "column", "if", "not", "exists"}


class Side(NamedTuple):
    """The statements that write a dataset, and its columns in order, before or after a change."""

    statements: Sequence[Tokens]
    columns: Sequence[str]


@dataclass(frozen=True)
class _Item:
    """One column of a select list or of a table's definition."""

    name: str
    tokens: Tokens
    is_plain: bool  # it computes nothing: a copy under the same name, or a definition
    is_definition: bool = False


_Part = str | list[_Item]


def differ(old: Side, new: Side, explained: set[str], retyped: set[str]) -> bool:
    """Columns are given in lower case. Being `retyped` explains only a column's definition."""
    altered = explained | retyped
    sides = [
        [_Statement(e, side.columns) for e in side.statements if not _is_alteration(e, altered)]
        for side in (old, new)
    ]
    every = [each for side in sides for each in side]
    items = [item for each in every for item in each.items]
    kept = {word for each in every for word in each.mentions(explained)}
    gone = {e for e in items if e.name in explained and (e.is_plain or e.name not in kept)}
    gone |= {e for e in items if e.name in retyped and e.is_definition}
    # A subquery may have had to pass on a column for the sake of one of those.
    needed = {bare(token) for each in gone if not each.is_definition for token in each.tokens}
    needed -= {*old.columns, *new.columns}
    gone |= {e for e in items if e.is_plain and e.name in needed}
    was, now = ([each.without(gone, explained) for each in side] for side in sides)
    return was != now


class _Statement:
    def __init__(self, tokens: Tokens, columns: Sequence[str]) -> None:
        self._tokens = tokens
        self._filled: list[str] = []  # the columns that an INSERT fills, in order
        _, end = written(tokens)
        has_list = end > 0 and tokens[end : end + 1] == ("(",)
        has_list = has_list and not {"select", "with"} & {*tokens[end + 1 : end + 2]}
        listed, after = _split(tokens, end + 1) if has_list else ([], end - 1)
        self._parts: list[_Part] = [*tokens[:end]]
        self._is_ordered = self._goes_by_position(after + 1)
        if "insert" in tokens[:end]:
            self._filled = [bare(each[0]) for each in listed] or list(columns)
        elif tokens[0] == "create" and listed and not {"select", "values"} & {*tokens}:
            self._parts.append([_Item(bare(each[0]), each, True, True) for each in listed])
        elif has_list:
            after, self._is_ordered = end - 1, True
        self._read(after + 1)
        self.items = [item for part in self._parts if isinstance(part, list) for item in part]

    def mentions(self, but: set[str]) -> Iterator[str]:
        """The words outside the named columns."""
        for part in self._parts:
            if isinstance(part, str):
                yield bare(part)
            else:
                yield from (bare(e) for item in part if item.name not in but for e in item.tokens)

    def without(self, gone: set[_Item], explained: set[str]) -> list[object]:
        left: list[object] = []
        for part in self._parts:
            if isinstance(part, str):
                left.append(part)
            else:
                items = [(each.name, each.tokens) for each in part if each not in gone]
                left.append(items if self._is_ordered else sorted(items))
        return [*left, [each for each in self._filled if each not in explained]]

    def _read(self, at: int) -> None:
        tokens, depth, filled = self._tokens, 0, self._filled
        # Where duplicates are removed, one more column makes other rows.
        pairs = pairwise(tokens)
        is_set = any(word in _SET_OPERATORS and after != "all" for word, after in pairs)
        while at < len(tokens):
            token, at = tokens[at], at + 1
            self._parts.append(token)
            depth += (token == "(") - (token == ")")
            if token != "select" or is_set or {"distinct", "top"} & {*tokens[at : at + 1]}:
                continue
            listed, end = _split(tokens, at, _AFTER_A_LIST)
            items = [_item(each) for each in listed]
            if filled and not depth:
                if len(items) != len(filled) or any(each[-1] == "*" for each in listed):
                    self._is_ordered = True
                    continue
                pairs = zip(filled, items, strict=True)
                items = [_Item(n, e.tokens, e.is_plain and e.name == n) for n, e in pairs]
                self._filled = []  # the items now say it
            self._parts.append(items)
            at = end
        self._is_ordered |= bool(self._filled)

    def _goes_by_position(self, start: int) -> bool:
        """Whether the order of a select list may matter inside the statement."""
        tokens = self._tokens[start:]
        triples = zip(tokens, (*tokens[1:], ""), (*tokens[2:], "", ""), strict=False)
        by = tokens.index("by") if "by" in tokens else len(tokens)
        return any(
            word in (*_SET_OPERATORS, "insert")
            or (at >= by and word in ("by", ",") and (after.isdigit() or after == "all"))
            or (word in (")", "as") and last == "(" and _may_name_columns(word, after, tokens, at))
            or (word not in ("as", "from", "join") and (after, last) == ("(", "select"))
            for at, (word, after, last) in enumerate(triples)
        )


def _may_name_columns(word: str, after: str, tokens: Tokens, at: int) -> bool:
    """As in `(...) q (a, b)`, `(...) AS q (a, b)` and `WITH q (a, b) AS (...)`."""
    follows_brackets = word == ")" or tokens[at - 1] == ")"
    return follows_brackets and after.isidentifier() and after not in _BEFORE_BRACKETS


def _is_alteration(tokens: Tokens, columns: set[str]) -> bool:
    """Whether it only adds, drops, renames or retypes some of these columns."""
    if tokens[0] != "alter" or "using" in tokens:
        return False
    actions, _ = _split(tokens, written(tokens)[1])
    names = (next((bare(e) for e in each if e not in _ALTERING), "") for each in actions)
    return bool(actions) and columns.issuperset(names)


def _item(tokens: Tokens) -> _Item:
    is_plain = len(tokens) % 2 == 1 and all(each == "." for each in tokens[1::2])
    return _Item(bare(tokens[-1]), tokens, is_plain)


def _split(tokens: Tokens, start: int, ends: set[str] | None = None) -> tuple[list[Tokens], int]:
    """The parts of a list between its commas, and where it ends."""
    depth, parts, at = 0, [], start
    while at < len(tokens):
        token = tokens[at]
        if not depth and (token == ")" or (token in (ends or ()) and tokens[at - 1] != "distinct")):
            break
        if token == "," and not depth:
            parts.append(tokens[start:at])
            start = at + 1
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        at += 1
    return [each for each in (*parts, tokens[start:at]) if each], at
