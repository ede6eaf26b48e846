"""What a prune is asked to keep, and the pieces in which history goes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

from ..rows.loads import Load

T = TypeVar("T")


@dataclass(frozen=True)
class Policy:
    """It has a `keep` or a `cutoff`."""

    keep: int | None
    cutoff: int | None
    namespace: str | None

    def covers(self, namespace: str | None) -> bool:
        return self.namespace in (None, namespace)

    def recent(self, timed: Sequence[tuple[int, T]], now: int) -> list[T]:
        """Those to keep of one series, which is in order. What is dated ahead is not counted."""
        past = [each for at, each in timed if at <= now]
        if self.keep is not None:
            return past[-self.keep :] + [each for at, each in timed if at > now]
        return [each for at, each in timed if at >= (self.cutoff or 0)]


class Telling(NamedTuple):
    """A fact, in the order in which those of one statement succeed each other."""

    at: int
    run: str
    statement: str  # or its lane


@dataclass(eq=False)
class Unit:
    """Facts that stay or go together: those of a story, or those that one ingest stated itself."""

    story: str | None
    ingests: Sequence[int]  # of a story: that of each of its messages
    facts: list[Telling]
    needs: str | None = None
    told: int = 0  # a hash of the story's facts as they are stored


class Loss(NamedTuple):
    """Without what went at `removed`, a name or a job is not known as it was until `until`."""

    subject: str
    removed: int
    until: int


@dataclass
class Removal:
    """One piece of history that goes, and what then stands in its place."""

    kind: Literal["load", "unit", "revision"]
    ingests: Sequence[int]  # that it came in
    load: Load | None = None
    unit: Unit | None = None
    source: str | None = None
    subjects: Sequence[str] = ()  # of each of its facts
    runs: Sequence[str] = ()  # the keys of those that go with it
    losses: list[Loss] = field(default_factory=list)
    successors: set[Telling] = field(default_factory=set)  # facts that must still be there
    sealed: set[int] = field(default_factory=set)  # ingests whose undoing would uncover the hole


def reached(starts: Iterable[str], onward: Callable[[str], Iterable[str]]) -> set[str]:
    """The starts, and all that follows from them."""
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(onward(pending.pop())) - found
        found |= new
        pending += new
    return found
