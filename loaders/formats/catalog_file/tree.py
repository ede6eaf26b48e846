"""Lists and mappings that know their lines, built without recursion and within limits."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...errors import quoted
from ...operations.problems import Path

MAX_DEPTH = 100
MAX_ALIASED = 1_000_000

TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH}. Flatten it."
MERGE = object()  # YAML's `<<` key


class ParseError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class Items(list[object]):
    def __init__(self) -> None:
        self.lines: list[int] = []


class Pairs(dict[str, object]):
    def __init__(self) -> None:
        self.lines: dict[str, int] = {}


@dataclass
class Node:
    """A value, with the size and height that it would have if its aliases were written out."""

    value: object
    line: int
    size: int = 1
    height: int = 0

    def line_of(self, path: Path, word: str | None = None) -> int:
        """The line at the end of a path, or of the last `word` under it."""
        value, line = self.value, self.line
        for step in path:
            match value, step:  # a step that the file lacks stays on its holder's line
                case Pairs() as pairs, str(key) if key in pairs:
                    value, line = pairs[key], pairs.lines[key]
                case Items() as items, int(index):
                    value, line = items[index], items.lines[index]
        return max(_lines_with(word, value, line), default=line) if word else line


def _lines_with(word: str, value: object, line: int) -> Iterator[int]:
    if isinstance(value, Pairs):
        for key in value.keys() & {"name", "dataset", "columns", "fields", "inputs"}:
            yield from _lines_with(word, value[key], value.lines[key])
    elif isinstance(value, Items):
        for item, at in zip(value, value.lines, strict=True):
            yield from _lines_with(word, item, at)
    elif value == word:
        yield line


@dataclass
class _Open:
    node: Node
    anchor: str | None
    key: Node | None = None
    merged: Node | None = None


class TreeBuilder:
    """Takes a parser's events in order, and leaves one node for each document."""

    def __init__(self) -> None:
        self.documents: list[Node] = []
        self._open: list[_Open] = []
        self._anchors: dict[str, Node] = {}
        self._aliased = 0

    @property
    def wants_key(self) -> bool:
        top = self._open[-1] if self._open else None
        return top is not None and isinstance(top.node.value, Pairs) and top.key is None

    def scalar(self, value: object, line: int, anchor: str | None = None) -> None:
        size = 1 + len(value) // 100 if isinstance(value, str) else 1
        self._attach(Node(value, line, size), anchor)

    def open(self, value: Items | Pairs, line: int, anchor: str | None = None) -> None:
        self._check_depth(1, line)
        self._open.append(_Open(Node(value, line, height=1), anchor))

    def close(self) -> None:
        closed = self._open.pop()
        if closed.merged and isinstance(closed.node.value, Pairs):
            _merge(closed.node.value, closed.merged)
        self._attach(closed.node, closed.anchor)

    def alias(self, anchor: str, line: int) -> None:
        if (node := self._anchors.get(anchor)) is None:
            raise ParseError(
                line,
                f"the alias {quoted('*' + anchor)} has no finished anchor before it. Define "
                f"{quoted('&' + anchor)} earlier and outside it, or put the text in quotes.",
            )
        self._aliased += node.size
        if self._aliased > MAX_ALIASED:
            raise ParseError(
                line,
                f"aliases expand to more than the limit of {MAX_ALIASED:,} values. "
                "Use fewer aliases within aliases, or split the file.",
            )
        self._check_depth(node.height, line)
        self._attach(Node(node.value, line, node.size, node.height), None)

    def _check_depth(self, more: int, line: int) -> None:
        if len(self._open) + more > MAX_DEPTH:
            raise ParseError(line, TOO_DEEP)

    def _attach(self, node: Node, anchor: str | None) -> None:
        if anchor:
            self._anchors[anchor] = node
        if not self._open:
            self.documents.append(node)
            return
        top = self._open[-1]
        top.node.size += node.size
        top.node.height = max(top.node.height, node.height + 1)
        holder = top.node.value
        if isinstance(holder, Items):
            holder.append(node.value)
            holder.lines.append(node.line)
        elif top.key is None:
            top.key = node
        elif isinstance(holder, Pairs):
            _put(top, holder, top.key, node)
            top.key = None


def _put(top: _Open, holder: Pairs, key: Node, node: Node) -> None:
    if key.value is MERGE:
        if top.merged:
            raise ParseError(key.line, "`<<` appears twice. Merge several as `<<: [*a, *b]`.")
        top.merged = node
    elif not isinstance(key.value, str):
        raise ParseError(key.line, "a key must be text. Put a value that starts with { in quotes.")
    elif key.value in holder:
        raise ParseError(
            key.line,
            f"the key {quoted(key.value)} is already on line {holder.lines[key.value]}. "
            "Merge the two, or add the '- ' that starts a new item.",
        )
    else:
        holder[key.value], holder.lines[key.value] = node.value, key.line


def _merge(holder: Pairs, merged: Node) -> None:
    for other in merged.value if isinstance(merged.value, Items) else [merged.value]:
        if not isinstance(other, Pairs):
            raise ParseError(merged.line, "`<<` takes a mapping or a list of mappings.")
        for key, value in other.items():
            if key not in holder:
                holder[key], holder.lines[key] = value, other.lines[key]
