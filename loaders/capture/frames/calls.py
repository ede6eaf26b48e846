"""One outermost call of pandas, and the table of the rules that follow such calls."""

import inspect
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cache
from types import FrameType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pandas.api.extensions import no_default

from ..model import Relation
from .holdings import State
from .ledger import Ledger
from .shadows import FRAMES, Cell, Shadow, unknown_cell
from .sites import Site

if TYPE_CHECKING:
    from .journal import Journal

Steps = Generator[None, None, Shadow]  # of a rule that also runs before the real call
_Follow = TypeVar("_Follow", bound=Callable[..., Any])


class Rule(NamedTuple):
    """`follow` returns the shadow of the result, or of the frame that was changed in place.

    It runs after the real call. One that is a generator also runs before it, up to its `yield`.
    """

    follow: Callable[["Call"], Any]
    changes: bool = False  # the method always works in place
    callbacks: bool = False  # functions among its arguments give keys or values, and are followed


RULES: dict[str, Rule] = {}  # by owner and method, as in `DataFrame.merge`


def follows(owners: str, methods: str, **how: bool) -> Callable[[_Follow], _Follow]:
    def register(follow: _Follow) -> _Follow:
        for owner in owners.split():
            RULES.update({f"{owner}.{each}": Rule(follow, **how) for each in methods.split()})
        return follow

    return register


@dataclass
class Call:
    owner: str
    method: str
    real: Callable[..., Any]
    args: tuple[Any, ...]  # with `self`
    kwargs: dict[str, Any]
    site: Site
    caller: FrameType
    ledger: Ledger
    journal: "Journal"
    thought: Callable[[], AbstractContextManager[None]]  # for work that a rule puts off
    subject: Any = None  # the frame that it works on, also through an accessor or a groupby
    me: Shadow = field(init=False)  # the subject's, before the call
    manager: Any = None  # what held the subject's data then
    inplace: bool = False
    result: Any = None
    answers: dict[int, Any] = field(default_factory=dict)  # what each callback returned
    inner: list[tuple[str, tuple[Any, ...], dict[str, Any]]] = field(default_factory=list)
    touched: dict[Relation, None] = field(default_factory=dict)  # by the user's functions
    held: State | None = None  # what those functions held before they were run

    @property
    def name(self) -> str:
        return f"{self.owner}.{self.method}"

    @property
    def text(self) -> str | None:
        return self.site.text

    @property
    def made(self) -> Any:
        return self.subject if self.inplace else self.result

    def arg(self, name: str, default: Any = None) -> Any:
        if name in self.kwargs:
            value = self.kwargs[name]
        else:
            place = _places(self.real).get(name, len(self.args))
            value = self.args[place] if place < len(self.args) else no_default
        return default if value is no_default else self.answer(value)

    def unclaimed(self) -> list[Any]:
        """The arguments that fall to the method's `*args` and `**kwargs`."""
        places = _places(self.real)
        named = (value for name, value in self.kwargs.items() if name not in places)
        return [*self.args[len(places) :], *named]

    def answer(self, value: Any) -> Any:
        return self.answers.get(id(value), value)

    def across(self, default: int = 0) -> bool:
        """Whether `axis` says columns."""
        return self.arg("axis", default) in (1, "columns")

    def look(self, frame: Any) -> Shadow:
        return (
            self.me
            if frame is self.subject and hasattr(self, "me")
            else self.ledger.look(frame, self.site)
        )

    def reads(self) -> list[Relation]:
        """All that was given to it, as far as that is known."""
        found = list(self.me.relations()) if hasattr(self, "me") else []
        for value in (*self.args, *self.kwargs.values()):
            items = value.values() if isinstance(value, dict) else value
            several = isinstance(value, dict | list | tuple) and len(value) < 10_000
            for each in items if several else [value]:
                if isinstance(each, FRAMES) and (shadow := self.ledger.kept(each)):
                    found += shadow.relations()
        return [*found, *self.touched]

    def lost(self, size: int, what: str | None = None) -> Cell:
        """A column that is not followed, in rows that are."""
        if what:
            reads = [*self.ledger.left(), *self.touched]
            return unknown_cell(size, self.site.gap(what), reads)
        gap = self.site.gap(f"A column from {self.name} is not followed")
        return unknown_cell(size, gap, self.reads())


@cache
def _places(real: Callable[..., Any]) -> dict[str, int]:
    parameters = inspect.signature(inspect.unwrap(real)).parameters.values()
    return {
        each.name: place
        for place, each in enumerate(parameters)
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
    }
