"""Works out which script takes each table from which other, and so the order of reading them.

A table passes along a chain: those who define it, then those who alter it. Anyone else gets it
as the last of the chain leaves it. Scripts are known by their positions in `ranked` order.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...naming import canonical
from ...records import Name, Script
from ...times import parse_time
from ..model import Outline, Tables, Wanted


class Supply(NamedTuple):
    """The script that hands a table on, and the name by which its chain knows that table."""

    script: int
    table: Name


class Schedule(NamedTuple):
    supplies: list[dict[Wanted, Supply]]
    touches: list[dict[Name, Name]]  # a chain's name, for each that the script defines or alters
    waves: list[list[int]]  # each needs only earlier ones, except around a cycle
    wave_of: list[int]


def ranked(scripts: Sequence[Script]) -> list[int]:
    """Their positions by time, then by file as migrations are numbered, whatever order is given."""

    def rank(index: int) -> tuple[object, ...]:
        script = scripts[index]
        parts = re.split(r"([0-9]{1,100})", script.file.lower())
        natural = [int(part) if odd % 2 else part for odd, part in enumerate(parts)]
        time = (parse_time(script.at),) if script.at else ()
        return time, natural, script.file, script.first_line, script.job, script.text

    return sorted(range(len(scripts)), key=rank)


def folded(name: Name) -> Name:
    name = canonical(name)
    return Name(name.namespace, name.name.lower())


def schedule(outlines: Sequence[Outline], known: Tables) -> Schedule:
    names = _Names(outlines, known)
    touches = [names.touched(outline) for outline in outlines]
    before: dict[tuple[int, Name], int | None] = {}
    last: dict[Name, int] = {}
    for role in ("defines", "alters"):
        for script, outline in enumerate(outlines):
            for name in getattr(outline, role):
                table = touches[script][name]
                if (script, table) not in before:
                    before[script, table], last[table] = last.get(table), script
    supplies: list[dict[Wanted, Supply]] = [{} for _ in outlines]
    for script, outline in enumerate(outlines):
        for wanted in outline.wants:
            table = names.chain(wanted)
            supplier = before.get((script, table), last.get(table))
            if supplier is not None:
                supplies[script][wanted] = Supply(supplier, table)
    wave_of = _depths([sorted({each.script for each in given.values()}) for given in supplies])
    waves: list[list[int]] = [[] for _ in range(max(wave_of, default=-1) + 1)]
    for script, wave in enumerate(wave_of):
        waves[wave].append(script)
    return Schedule(supplies, touches, waves, wave_of)


class _Names:
    """Gives all spellings of a table one name."""

    def __init__(self, outlines: Sequence[Outline], known: Tables) -> None:
        self._known = known
        self._defined = {canonical(name) for outline in outlines for name in outline.defines}
        self._spellings: dict[Name, list[Name]] = defaultdict(list)
        for name in sorted(self._defined):
            self._spellings[folded(name)].append(name)

    def chain(self, wanted: Wanted) -> Name:
        name = canonical(wanted.name)
        if name in self._defined:
            return name
        if wanted.any_case and (spellings := self._spellings.get(folded(name))):
            return spellings[0]
        return canonical(self._known[wanted].name) if wanted in self._known else name

    def touched(self, outline: Outline) -> dict[Name, Name]:
        altered = {
            name: self.chain(Wanted(name, Wanted(name, True) in outline.wants))
            for name in outline.alters
        }
        return altered | {name: canonical(name) for name in outline.defines}


def _depths(needs: list[list[int]]) -> list[int]:
    """The longest way down from each node, without the edges that would close a cycle."""
    depths = [-1] * len(needs)
    entered = [False] * len(needs)
    for root in range(len(needs)):
        path = [] if entered[root] else [(root, iter(needs[root]))]
        entered[root] = True
        while path:
            node, rest = path[-1]
            need = next((each for each in rest if not entered[each]), None)
            if need is None:
                depths[node] = 1 + max((depths[each] for each in needs[node]), default=-1)
                path.pop()
            else:
                entered[need] = True
                path.append((need, iter(needs[need])))
    return depths
