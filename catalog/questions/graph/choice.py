"""Which nodes a graph shows, and which it leaves in groups."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ...store.view.links import Link
from .atlas import Atlas

Steps = Callable[[str], Sequence[Link]]

LIT = "lit"
_PAGE = 50
# For each kind of neighbour: how many are shown whole, and how many of more than that.
_SHOWN = {"test": (2, 0), LIT: (150, 25)}
_USUALLY_SHOWN = (25, 10)


class Group(NamedTuple):
    near: str
    down: bool
    kind: str  # of its members
    page: int  # the one that it would show next
    links: list[Link]

    @property
    def id(self) -> str:
        return f"{_group_stem(self.near, self.down, self.kind)}-{self.page}"

    @property
    def members(self) -> set[str]:
        return set(map(end_of, self.links))


def end_of(link: Link) -> str:
    return link.far or link.job


class Choice:
    """Nodes are taken in order of name, so that the same question gives the same graph."""

    def __init__(self, atlas: Atlas, limit: int | None, ungrouped: Iterable[str]) -> None:
        self._atlas = atlas
        self._limit = limit
        self._pages: dict[str, int] = defaultdict(int)
        for stem, _, page in (each.rpartition("-") for each in ungrouped):
            self._pages[stem] = max(int(page), self._pages[stem] + 1)
        self._groups: dict[tuple[str, bool, str], Group] = {}
        self._lit_in_groups: set[str] = set()
        self._stepped: set[tuple[str, bool, bool]] = set()
        self.shown: dict[str, None] = {}  # in the order reached
        self.truncated = False

    def admit(self, *ids: str | None) -> bool:
        """Show all of these, or if they pass the limit, none."""
        new = [each for each in ids if each and each not in self.shown]
        if new and self._limit is not None and len(self.shown) + len(new) > self._limit:
            self.truncated = True
            return False
        self.shown |= dict.fromkeys(new)
        return True

    def fill(self, datasets: Sequence[str]) -> None:
        """Show as many of these as fit, each with the jobs that make it."""
        fitting = datasets[: self._limit]
        self._atlas.load(fitting)
        for key in fitting:
            jobs = sorted({link.job for link in self._atlas.steps(key, down=False)})
            if not self.admit(*jobs, key):
                self.admit(key)
        self.truncated |= len(fitting) < len(datasets)

    def walk(self, start: str, depths: dict[bool, int]) -> None:
        """Go so many steps upstream (False) and downstream (True), a level of each in turn."""
        frontiers = {down: [start] for down in depths}
        seen = {down: {start} for down in depths}
        level = 0
        while frontiers := {d: each for d, each in frontiers.items() if each and level < depths[d]}:
            for down, frontier in frontiers.items():
                reached = self.step(frontier, down=down)
                frontiers[down] = [each for each in reached if each not in seen[down]]
                seen[down].update(reached)
            level += 1

    def follow(self, start: str, steps: Steps, *, down: bool) -> None:
        """Take a lit path to its ends."""
        frontier, seen = [start], {start}
        while frontier:
            reached = self.step(frontier, down=down, lit=steps)
            frontier = [each for each in reached if each not in seen]
            seen.update(reached)

    def step(self, frontier: Sequence[str], *, down: bool, lit: Steps | None = None) -> list[str]:
        """Show the neighbours on one side of some nodes, and return the datasets among them."""
        atlas = self._atlas
        if not lit:
            atlas.load(frontier)
        links = {near: lit(near) if lit else atlas.steps(near, down=down) for near in frontier}
        atlas.describe({end_of(link) for each in links.values() for link in each})
        reached: dict[str, None] = {}
        for near, found in links.items():
            if (near, down, bool(lit)) not in self._stepped:
                self._stepped.add((near, down, bool(lit)))
                self._take(near, found, down, is_lit=bool(lit))
            reached |= {link.far: None for link in found if link.far and link.far in self.shown}
        return sorted(reached, key=lambda each: (atlas.name(each), each))

    def _take(self, near: str, links: Sequence[Link], down: bool, *, is_lit: bool) -> None:
        kinds: dict[str, dict[str, list[Link]]] = defaultdict(lambda: defaultdict(list))
        for link in links:
            if (end := end_of(link)) in self.shown:
                self.admit(link.job)
            elif is_lit or end not in self._lit_in_groups:
                kinds[LIT if is_lit else self._atlas.kind(end)][end].append(link)
        for kind, ways in sorted(kinds.items()):
            ends = sorted(ways, key=lambda each: (self._atlas.name(each), each))
            most, few = _SHOWN.get(kind, _USUALLY_SHOWN)
            pages = self._pages[_group_stem(near, down, kind)]
            taken = len(ends) if len(ends) <= most else few + pages * _PAGE
            taken += taken == len(ends) - 1  # a group of one would save nothing
            for end in ends[:taken]:
                for link in sorted(ways[end], key=lambda link: link.job):
                    self.admit(*dict.fromkeys((link.job, link.far)))
            if rest := [link for end in ends[taken:] for link in ways[end]]:
                self._groups[near, down, kind] = Group(near, down, kind, pages + 1, rest)
                self._lit_in_groups.update(ends[taken:] if is_lit else ())

    def join(self) -> None:
        """Add the jobs between datasets that were reached by other ways."""
        self._atlas.load(self.shown)
        between = {
            link.job
            for node in self.shown
            for link in self._atlas.steps(node, down=False)
            if link.far in self.shown and link.job not in self.shown
        }
        self._atlas.load(between)
        for job in sorted(between):
            self.admit(job)

    def groups(self) -> list[Group]:
        """Without the members that are shown after all."""
        groups = (
            group._replace(links=[each for each in group.links if end_of(each) not in self.shown])
            for group in self._groups.values()
        )
        return [group for group in groups if group.links]


def _group_stem(near: str, down: bool, kind: str) -> str:
    return f"g-{near}-{'down' if down else 'up'}-{kind}"
