"""The terms of impact: a change, the condition that it leaves something in, and why."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ....loaders.errors import InputError, quoted, suggest
from ...store.ids import column_id
from ..places import NOWHERE, Place
from ..shapes import Effect
from ..walk import Step

Condition = Literal[
    "gone",  # dropped or renamed
    "retyped",
    "extended",  # of a dataset: it gains a column
    "changed",  # it holds other values
    "broken",  # of a dataset: the job that writes it fails
    "stale",  # the job that writes it, or something upstream, fails
    "behind",  # a run that should have written it, or something upstream, has failed
    "exposed",  # it holds the data of a bad run, or will
    "unknown",
    "fails",  # of a job
    "listed",  # it is in the report, but what follows from it is reached another way
]


class Change(NamedTuple):
    kind: str
    to: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Change":
        kind, colon, to = (part.strip() for part in text.partition(":"))
        if (kind in ("values", "drop") and not colon) or (kind in ("rename", "retype") and to):
            return cls(kind, to or None)
        kinds = ("values", "drop", "rename", "retype")
        raise InputError(
            f"{quoted(text)} is not a change.{'' if kind in kinds else suggest(kind, kinds)} "
            "Give values, drop, rename:NAME or retype:TYPE."
        )

    def __str__(self) -> str:
        return f"{self.kind}:{self.to}" if self.to else self.kind


class State(NamedTuple):
    node: str
    condition: Condition


class Altered(NamedTuple):
    """A change to the definition of a dataset, given by its id, or of one of its columns."""

    dataset: str
    column: str | None
    change: Change  # drop, rename, retype or add

    @property
    def state(self) -> State:
        """A column that is yet to be added has no node, so its dataset stands for it."""
        if self.change.kind == "add":
            return State(self.dataset, "extended")
        node = self.dataset if self.column is None else column_id(self.dataset, self.column)
        return State(node, "retyped" if self.change.kind == "retype" else "gone")


class Consequence(NamedTuple):
    effect: Effect
    why: str
    place: Place = NOWHERE


Steps = Iterator[Step[State, Consequence]]


def step(
    node: str, condition: Condition, effect: Effect, why: str, place: Place = NOWHERE
) -> Step[State, Consequence]:
    return Step(State(node, condition), Consequence(effect, why, place))
