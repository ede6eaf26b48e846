"""Reads many scripts on all cores, each after those that define and alter its tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ..naming import canonical
from ..records import Gap, Job, Name, Script, Table
from .binding import analyse, outline
from .model import Analysis, Lookup, Tables, Wanted
from .text.ordering import Schedule, folded, ranked, schedule
from .text.workers import Workers, cores

T = TypeVar("T")
Progress = Callable[[str], None]
Left = dict[int, dict[Name, Table]]  # by script and chain: the tables as it hands them on

WORK_PER_PROCESS = 150_000  # characters of SQL that repay the start of one
_SCRIPT_COST = 200  # in characters, however short it is
_MAX_PASSES = 4  # over scripts that need each other's tables
_REPORT_EVERY = 100


def analyse_all(
    scripts: Sequence[Script], lookup: Lookup, progress: Progress | None = None
) -> list[Analysis]:
    """One analysis for each script, in the order given, which has no effect on any of them.

    `lookup` gives what the catalog knows apart from these scripts. It is called once at most.
    """
    order = ranked(scripts)
    work = sum(len(script.text) + _SCRIPT_COST for script in scripts)
    count = max(1, min(cores(), len(scripts), work // WORK_PER_PROCESS))
    with Workers(count) as workers:
        batch = _Batch([scripts[index] for index in order], workers, count, progress)
        analyses = batch.run(lookup)
    by_position = dict(zip(order, analyses, strict=True))
    return [by_position[index] for index in range(len(scripts))]


class _Batch:
    def __init__(
        self, scripts: list[Script], workers: Workers, count: int, progress: Progress | None
    ) -> None:
        self.scripts, self.workers, self.count, self.progress = scripts, workers, count, progress
        self.homes = _homes(scripts, count)
        self.analyses: dict[int, Analysis] = {}
        self.given: dict[int, Tables] = {}

    def run(self, lookup: Lookup) -> list[Analysis]:
        outlines = {}
        for index, found in self._call(outline, dict.fromkeys(range(len(self.scripts)), ())):
            outlines[index] = found
            self._report("Parsed", len(outlines))
        in_order = [outlines[index] for index in range(len(self.scripts))]
        wants = [sorted(each.wants) for each in in_order]
        all_wants = sorted({wanted for each in wants for wanted in each})
        known = lookup(all_wants) if all_wants else {}
        plan = schedule(in_order, known)
        left: Left = {}
        for _ in range(_MAX_PASSES):
            earlier, left = left, self._pass(plan, wants, known, left)
            if left == earlier:
                break
        else:
            for index in self._unsettled(plan, wants, known, left):
                self.analyses[index] = _with_limit(self.analyses[index], self.scripts[index])
        return [self.analyses[index] for index in range(len(self.scripts))]

    def _pass(self, plan: Schedule, wants: list[list[Wanted]], known: Tables, last: Left) -> Left:
        """Analyses the scripts whose tables are new to them. A cycle draws on the `last` pass."""
        left: Left = {}
        for wave in plan.waves:
            calls = {}
            for index in wave:
                tables = _tables(plan, index, wants[index], known, left, last)
                if self.given.get(index) != tables:
                    self.given[index] = tables
                    calls[index] = (tables,)
            for index, analysis in self._call(analyse, calls):
                self.analyses[index] = analysis
                self._report("Analysed", len(self.analyses))
            for index in wave:
                left[index] = self._handed_on(plan, index)
        return left

    def _unsettled(
        self, plan: Schedule, wants: list[list[Wanted]], known: Tables, left: Left
    ) -> set[int]:
        """Those that another pass would give other tables, and all that draw on them."""
        takers: dict[int, set[int]] = {index: set() for index in self.given}
        for index, supplies in enumerate(plan.supplies):
            for each in supplies.values():
                takers[each.script].add(index)
        pending = [
            index
            for index, given in self.given.items()
            if given != _tables(plan, index, wants[index], known, left, {})
        ]
        found = set(pending)
        while pending:
            more = takers[pending.pop()] - found
            found |= more
            pending += more
        return found

    def _handed_on(self, plan: Schedule, index: int) -> dict[Name, Table]:
        """What it leaves of each table that it touches, or else what it was given."""
        touches, given = plan.touches[index], self.given[index]
        if not touches:
            return {}
        tables = {each.table: given[x] for x, each in plan.supplies[index].items() if x in given}
        leaves = {folded(table.name): table for table in self.analyses[index].leaves}
        exactly = {canonical(table.name): table for table in self.analyses[index].leaves}
        for name, chain in sorted(touches.items()):
            if table := exactly.get(chain) or leaves.get(folded(name)):
                tables[chain] = table
        return tables

    def _call(
        self, function: Callable[..., T], calls: Mapping[int, tuple[Any, ...]]
    ) -> Iterator[tuple[int, T]]:
        """Calls it for each script in the process that has that script's trees."""
        indexes: list[list[int]] = [[] for _ in range(self.count)]
        for index in calls:
            indexes[self.homes[index]].append(index)
        shares = [[(self.scripts[index], *calls[index]) for index in each] for each in indexes]
        for worker, position, result in self.workers.run(function, shares):
            yield indexes[worker][position], result

    def _report(self, verb: str, done: int) -> None:
        if self.progress and done % _REPORT_EVERY == 0:
            self.progress(f"{verb} {done:,} of {len(self.scripts):,} SQL scripts")


def _tables(
    plan: Schedule, index: int, wants: list[Wanted], known: Tables, left: Left, last: Left
) -> Tables:
    supplied = {
        wanted: left.get(script, last.get(script, {})).get(table)
        for wanted, (script, table) in plan.supplies[index].items()
    }
    best = ((x, _better(supplied.get(x), known.get(x))) for x in wants)
    return {wanted: table for wanted, table in best if table}


def _with_limit(analysis: Analysis, script: Script) -> Analysis:
    message = (
        f"Its tables were still changing after {_MAX_PASSES} passes over scripts that need each "
        "other's tables, so columns may be missing. Define one of those tables with its columns."
    )
    gap = Gap("sql_limit", message, f"{script.file}:{script.first_line}")
    records = (
        replace(each, gaps=(*each.gaps, gap)) if isinstance(each, Job) else each
        for each in analysis.records
    )
    return replace(analysis, records=tuple(records))


def _homes(scripts: list[Script], count: int) -> list[int]:
    """A worker for each script. Neighbours, which tend to share a wave, go to different ones."""
    loads = [0] * count
    homes = []
    for script in scripts:
        homes.append(loads.index(min(loads)))
        loads[homes[-1]] += len(script.text) + _SCRIPT_COST
    return homes


def _better(left: Table | None, known: Table | None) -> Table | None:
    if left is None or (known is not None and known.complete and not left.complete):
        return known
    return left
