"""Where a value comes from, and what is to be said about it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from sqlglot import exp

from ...records import Influence, Name
from ..text import Parsed
from ..text.limits import MAX_WIDTH
from .sqltypes import UNKNOWN, SqlType

# `order` sorts within one aggregate. `read` only says that the table's rows are read.
Role = Influence | Literal["order", "read"] | None
OF_ROWS = frozenset({"filter", "join", "group_by", "sort", "read"})
IDENTITY, TRANSFORMATION, AGGREGATION = range(3)
_NAMELESS = (exp.Star, exp.Columns, exp.Table)


class Site(NamedTuple):
    statement: Parsed
    node: exp.Expr

    @property
    def line(self) -> int:
        first = self.node
        while isinstance(first, exp.Expr):  # most expressions start with their first argument
            if line := first.meta_get("line"):
                return line
            first = first.args.get("this")
        return self.statement.line_of(self.node)

    @property
    def weight(self) -> int:
        """How much a place that only passes a value on says of it: a star, a name, a new name."""
        node = self.node
        if type(node) in _NAMELESS or exp.Star in (type(node.this), type(node.expression)):
            return 0
        holder = node.parent
        return 2 if type(holder) is exp.Alias and holder.alias.lower() != node.name.lower() else 1


class Source(NamedTuple):
    table: Name
    column: str | None  # None: every column but `excluding`
    via: str | None = None
    role: Role = None  # None: the value flows
    excluding: tuple[str, ...] = ()


class Link(NamedTuple):
    """How a source reaches a value."""

    rank: int = IDENTITY
    site: Site | None = None
    named: bool = False
    exact: bool = True
    masked: bool = False


class Path(NamedTuple):
    """How a part of an expression reaches the whole."""

    site: Site | None = None
    role: Role = None
    rank: int = IDENTITY
    masked: bool = False

    def raised(self, rank: int) -> "Path":
        return self if self.rank >= rank else Path(self.site, self.role, rank, self.masked)

    def influencing(self, role: Role) -> "Path":
        return self if self.role else Path(self.site, role, self.rank)


_PLAIN = Path()


class Note(NamedTuple):
    """What alterations do to a value, or that its source is not known. It flows with the value."""

    effect: Literal["breaks", "changes", "unknown", "unexplained"]
    why: str
    line: int | None = None  # None until a statement names the column


class TooWideError(Exception):
    """Stars and structs can double a query's columns at every step."""


class Value:
    """It is built by `absorb`, and never changed once a relation holds it."""

    __slots__ = ("links", "members", "notes", "type")

    def __init__(
        self,
        links: dict[Source, Link] | None = None,
        type: SqlType = UNKNOWN,
        notes: tuple[Note, ...] = (),
        members: "dict[str, Value] | None" = None,
    ) -> None:
        self.links = {} if links is None else links
        self.type = type
        self.notes = notes
        self.members = members  # the fields of a struct, or of an array's structs

    def note(self, *notes: Note) -> None:
        self.notes = tuple(dict.fromkeys((*self.notes, *notes)))

    def absorb(
        self, other: "Value", path: Path = _PLAIN, named: bool = False, exact: bool = True
    ) -> "Value":
        links = self.links
        site, role, rank, masked = path
        for source, link in other.links.items():
            if source.role in OF_ROWS:
                links.setdefault(source, link)
                continue
            # An edge shows the place that defines its value, not those that pass it on.
            defined = not (role or rank) and (
                link.rank or source.role or (site and link.site and link.site.weight >= site.weight)
            )
            if role:
                source = Source(source.table, source.column, source.via, role, source.excluding)
            link = Link(
                max(rank, link.rank),
                link.site if defined else site or link.site,
                named or link.named,
                exact and link.exact,
                masked or link.masked,
            )
            known = links.get(source)
            links[source] = link if known is None else _both(known, link)
        if other.notes:
            self.note(*other.notes)
        return self

    def passed(self, path: Path = _PLAIN, named: bool = False, exact: bool = True) -> "Value":
        """A copy, as it is after `path`."""
        members = self.members and {
            name: each.passed(path, False, exact) for name, each in self.members.items()
        }
        return Value(type=self.type, members=members).absorb(self, path, named, exact)

    def noted(self, notes: Iterable[Note]) -> "Value":
        copy = Value(self.links, self.type, self.notes, self.members)
        copy.note(*notes)
        return copy

    def through(self, via: str) -> "Value":
        links = {source._replace(via=via): link for source, link in self.links.items()}
        return Value(links, self.type, self.notes, self.members)

    def typed(self, type: SqlType) -> "Value":
        return Value(self.links, type, self.notes, self.members)


def bounded(members: dict[str, Value]) -> dict[str, Value]:
    """The fields of a new struct, unless they and those inside them are too many."""
    pending, room = [members], MAX_WIDTH
    while pending:
        fields = pending.pop()
        if (room := room - len(fields)) < 0:
            raise TooWideError
        pending += (each.members for each in fields.values() if each.members)
    return members


def either(first: Value, second: Value) -> Value:
    """A value that is one or the other, with the first one's type."""
    merged = Value(dict(first.links), first.type, first.notes).absorb(second)
    ours, theirs = first.members or {}, second.members or {}
    if ours.keys() == theirs.keys():
        merged.members = {name: either(each, theirs[name]) for name, each in ours.items()} or None
    elif not (first.links and second.links):
        merged.members = ours or theirs
    return merged


def _both(first: Link, second: Link) -> Link:
    stronger = second if second.rank > first.rank else first
    return Link(
        stronger.rank,
        stronger.site,
        first.named or second.named,
        first.exact or second.exact,
        first.masked and second.masked,
    )
