"""What a picture holds, before anything has a place. Its text is raw, and may be a user's."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple

from ..model import Span

Shape = Literal["card", "pill", "stack"]
Action = Literal["open", "close", "up", "down", "ungroup"]
Marks = Sequence[str]  # each becomes the class hw-MARK
Data = Mapping[str, object]  # each that is not None becomes the attribute data-KEY

_NO_DATA: Data = MappingProxyType({})


class Entry(NamedTuple):
    """A column, a field or a row within a card. Links can end at it."""

    id: str
    name: str
    aside: Span | None = None  # at the right of the name
    lines: Sequence[Span] = ()
    marks: Marks = ()
    data: Data = _NO_DATA


class Control(NamedTuple):
    """A button, which shows only in a page that can answer it."""

    action: Action
    text: str
    label: str
    still: str = ""  # what a picture with no buttons says instead


class Card(NamedTuple):
    id: str
    type: str
    label: str  # its name in full, to be spoken
    title: str
    shape: Shape = "card"
    lines: Sequence[Span] = ()
    entries: Sequence[Entry] = ()
    marks: Marks = ()
    data: Data = _NO_DATA
    controls: Sequence[Control] = ()
    sortable: bool = False  # its entries may be put in the order that crosses least


class End(NamedTuple):
    card: str
    entry: str | None = None

    @property
    def id(self) -> str:
        return self.entry or self.card


class Link(NamedTuple):
    source: End
    target: End
    marks: tuple[str, ...] = ()
    tip: str = ""
    via: str | None = None  # a pill that it should pass just beneath


class Picture(NamedTuple):
    title: str
    cards: Sequence[Card]
    links: Sequence[Link]
    notes: Sequence[str] = ()
    truncated: bool = False

    @property
    def size(self) -> int:
        return len(self.links) + sum(1 + len(card.entries) for card in self.cards)
