"""Where the data of some runs really went, version by version, in the order of time."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import heappop, heappush
from operator import attrgetter
from typing import NamedTuple

from ...store import runs
from ...store.runs import Execution, Written
from ...store.view.reader import View

_FIRST_PAGE, _LARGEST_PAGE = 8, 2048
_WHOLE = ""  # stands for the partitions of a write that names none

_time = attrgetter("at")


class Carrier(NamedTuple):
    """A run that wrote the data or read it."""

    run: Execution
    source: str | None  # the dataset that it read the data from


class Part(NamedTuple):
    carrier: Carrier
    at: int


@dataclass
class Course:
    """What became of the data in one dataset."""

    first: Part
    held: dict[str, Part] = field(default_factory=dict)  # by partition
    cleaned: Written | None = None  # the overwrite that removed the last of it
    arrivals: set[int] = field(default_factory=set)
    reached: int | None = None  # the time that the sweep has come to


class Spread:
    """A written version stays until an overwrite covers it, and a run that reads it passes it on.

    A dataset's versions are read only while it holds the data. Each run is taken once, which
    ends cycles.
    """

    def __init__(self, view: View, keys: Iterable[str]) -> None:
        self._view = view
        self._runs = runs.executions(view, keys)
        self._pages: dict[str, list[Written]] = {}
        self._agenda: list[tuple[int, str]] = []
        self._due: set[tuple[int, str]] = set()
        self.carriers: dict[str, Carrier] = {}
        self.courses: dict[str, Course] = {}  # each after the one that it first took the data from
        for key in sorted(self._runs):
            self._take(Carrier(self._runs[key], None))
        while self._agenda:
            self._due.remove(due := heappop(self._agenda))
            self._advance(*due)

    def _take(self, carrier: Carrier) -> None:
        self.carriers[carrier.run.key] = carrier
        for dataset, at in carrier.run.outputs:
            self.courses.setdefault(dataset, Course(Part(carrier, at))).arrivals.add(at)
            self._plan(at, dataset)

    def _plan(self, at: int, dataset: str) -> None:
        if (at, dataset) not in self._due:
            self._due.add((at, dataset))
            heappush(self._agenda, (at, dataset))

    def _advance(self, at: int, dataset: str) -> None:
        course = self.courses[dataset]
        if course.reached is not None and at < course.reached:  # producers' clocks may disagree
            course.held = {key: part for key, part in course.held.items() if part.at <= at}
            for later in (each for each in course.arrivals if each > at):
                self._plan(later, dataset)
        course.reached = at
        writes = self._next(dataset, at)
        # Which of two writes of one moment came last is not known, so the data counts as there.
        for write in sorted(writes, key=lambda each: each.key in self.carriers):
            self._apply(course, write)
        for key, partitions in (reader for write in writes for reader in write.readers):
            if key not in self.carriers and _meets(course.held, partitions):
                self._take(Carrier(self._runs[key], dataset))
        if course.held and (following := self._next(dataset, at + 1)):
            self._plan(following[0].at, dataset)

    def _apply(self, course: Course, write: Written) -> None:
        if write.overwrites and course.held:
            for partition in list(_covered(course.held, write.partitions)):
                if not _repeats(write, course.held[partition]):
                    del course.held[partition]
            course.cleaned = write
        if carrier := self.carriers.get(write.key):
            for partition in write.partitions or [_WHOLE]:
                course.held.setdefault(partition, Part(carrier, write.at))

    def _next(self, dataset: str, since: int) -> list[Written]:
        """The writes of the first moment from `since` on. Pages grow as they are used up."""
        page = self._pages.get(dataset, [])
        if not (page and page[0].at <= since <= page[-1].at):
            size = min(max(_FIRST_PAGE, 2 * len(page)), _LARGEST_PAGE)
            found = runs.writes_from(self._view, dataset, since, size)
            if not found:
                return []
            page = self._pages[dataset] = found
            if unread := {key for each in page for key, _ in each.readers if key not in self._runs}:
                self._runs |= runs.executions(self._view, unread)
        start = bisect_left(page, since, key=_time)
        return page[start : bisect_right(page, page[start].at, key=_time)]


def _repeats(write: Written, part: Part) -> bool:
    """A run may report the write of one that it started: a child, or in Spark, a sibling."""
    wholes = part.carrier.run.wholes
    was_running = write.started is not None and write.started < part.at
    return write.key in wholes or (was_running and write.parent in wholes)


def _covered(held: dict[str, Part], partitions: tuple[str, ...]) -> Iterator[str]:
    """What an overwrite of these partitions, or with none of everything, removes."""
    return (each for each in held if not partitions or within(each, partitions))


def _meets(held: dict[str, Part], partitions: tuple[str, ...]) -> bool:
    """Whether a read of these partitions, or with none of everything, finds any of the data."""
    if not held or not partitions or _WHOLE in held:
        return bool(held)
    return any(within(each, partitions) for each in held) or any(
        within(each, held) for each in partitions
    )


def within(partition: str, others: Iterable[str]) -> bool:
    return any(f"{partition}/".startswith(f"{other}/") for other in others)
