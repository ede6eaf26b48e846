"""Which runs, stories and facts stay.

The resolver reads only the latest fact of each statement or lane. So an answer at some moment
stays as it is if each keeps its latest fact by then, whatever the rules that make a view of them.
The moments are the present, the cutoff, and those at which the rows that stay were loaded.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain

from ....loaders.times import DAY
from ..events.facets import LATEST_READ
from ..ids import is_job, is_name, name_id, run_key
from ..rows.loads import Load
from .inventory import Inventory
from .model import Loss, Policy, Removal, Telling, Unit, reached

_SETTLED = DAY  # until a run is this old, a late FAIL may well take back what it said
_ABANDONED = 30 * DAY  # a run that has been silent this long is not waited for

_Told = tuple[Telling, Unit]


class Moments:
    """When a cell's trace reads the facts about each name."""

    def __init__(self, found: Inventory) -> None:
        self._found = found
        self._of_dataset: dict[str, set[int]] = defaultdict(set)
        self._of_name: dict[str, list[set[int]]] = defaultdict(list)

    def add(self, load: Load, times: Iterable[int]) -> None:
        names = (
            [load.name] if load.kind == "rows" else [e.into and name_id(e.into) for e in load.reads]
        )
        for dataset in map(self._found.dataset, filter(None, names)):
            if dataset not in self._of_dataset:
                for name in self._shaping(dataset):
                    self._of_name[name].append(self._of_dataset[dataset])
            self._of_dataset[dataset].update(times)

    def of(self, subject: str) -> set[int]:
        return set().union(*self._of_name.get(subject, ()))

    def _shaping(self, start: str) -> list[str]:
        """Its names, its inputs', and those from which a wildcard could carry columns in."""
        found = self._found

        def inputs(dataset: str) -> Iterator[str]:
            for name in found.spellings.get(dataset, ()):
                if dataset == start or not found.names[name].has_schema:
                    yield from map(found.dataset, found.mentions.get(name, ()))

        return [name for e in reached([start], inputs) for name in found.spellings.get(e, ())]


class Runs:
    """First it chooses the `recent` runs. `keep_for` then adds what those and the rows need."""

    def __init__(self, found: Inventory, policy: Policy) -> None:
        self._found, self._policy = found, policy
        self._said: dict[str, list[_Told]] = defaultdict(list)  # by statement, in order
        self._runs_in: dict[Unit, set[str]] = defaultdict(set)
        self._statements: dict[str, set[str]] = defaultdict(set)  # of each run
        self.times: dict[str, int] = {}  # when each run was last heard of
        self._units = set(found.fixed)  # those that stay
        self.kept: set[str] = set()
        for unit in found.units:
            for fact in unit.facts:
                if (about := found.statements.get(fact.statement)) is None:
                    self._units.add(unit)  # it is newer than the list of statements
                    continue
                self._said[fact.statement].append((fact, unit))
                if about.kind == "run":
                    self._note(about.subject, fact, unit)
        for each in self._said.values():
            each.sort(key=lambda said: said[0])
        self._shown = self._shown_stories()
        self.recent = self._recent()

    def _note(self, run: str, fact: Telling, unit: Unit) -> None:
        if (info := self._found.runs.get(run)) is None:
            self._units.add(unit)
            return
        self._runs_in[unit].add(run)
        self._statements[run].add(fact.statement)
        at = max(fact.at, info.ended or fact.at)
        if info.state == "running":  # a stream's facts are dated from its latest event
            at = max(each.at for each in unit.facts)
        self.times[run] = max(at, self.times.get(run, at))

    def _recent(self) -> set[str]:
        found, policy = self._found, self._policy
        series: dict[str, list[tuple[int, str]]] = defaultdict(list)  # by job, and by dataset
        last: dict[tuple[str, bool], str] = {}
        parts: dict[str | None, list[str]] = defaultdict(list)
        chosen = set()
        for at, run in sorted((at, run) for run, at in self.times.items()):
            info = found.runs[run]
            written = {found.dataset(name) for name, _ in info.writes}
            for key in (info.job, *written):
                series[key].append((at, run))
            last[info.job, info.state == "completed"] = last[info.job, False] = run
            parts[info.parent].append(run)
            places = [found.namespace(name) for name, _ in info.writes]
            is_ours = policy.covers(found.namespace(info.job)) or (
                bool(places) and all(map(policy.covers, places))
            )
            if not is_ours or (info.state == "running" and at > found.now - _ABANDONED):
                chosen.add(run)
        chosen.update(last.values(), *(policy.recent(each, found.now) for each in series.values()))
        return reached(chosen, lambda run: parts[run] if found.runs[run].ended else ())

    def versions_in_use(self) -> list[str]:
        infos = (self._found.runs[run] for run in sorted(self.recent))
        return [key for info in infos for _, key in (*info.reads, *info.writes)]

    def keep_for(self, loads: Iterable[Load]) -> Moments:
        found, moments, ingests = self._found, Moments(self._found), set[int]()
        for load in loads:
            ingests.add(load.ingest)
            said = (self._said[e] for e in self._statements.get(run_key(load.job, load.run), ()))
            recorded = (each[-1][0].at for each in said)  # its lineage may come when its run ends
            moments.add(load, [load.at, *(at for at in recorded if at > load.at)])
        self._units.update(e for e in found.units if not e.story and e.ingests[0] in ingests)
        self._units.update(self._recent_units())
        of_subject = cache(moments.of)
        for statement, said in self._said.items():
            kind, subject, _ = found.statements[statement]
            if kind not in ("run", "plan"):  # those stay with the facts that refer to them
                is_read = kind != "mention" and len(said) > 1
                self._units.update(self._standing(said, of_subject(subject) if is_read else ()))
        writers = {key: run for run in self.times for _, key in found.runs[run].writes}
        read = (writers[key] for key in self.versions_in_use() if key in writers)
        held = (run for unit in self._units for run in self._runs_in.get(unit, ()))
        self.kept = reached([*self.recent, *read, *held], self._keep_run)
        return moments

    def _recent_units(self) -> Iterator[Unit]:
        """What stays for its own time or namespace, whatever becomes of its runs."""
        found, policy = self._found, self._policy
        for unit in (each for each in found.units if each.facts):
            at = max(fact.at for fact in unit.facts)
            runs = self._runs_in.get(unit, ())
            subjects = found.subjects(fact.statement for fact in unit.facts if not runs)
            is_ours = all(
                policy.covers(found.namespace(e)) for e in subjects if is_name(e) or is_job(e)
            )
            if at > found.now or not is_ours or (policy.cutoff is not None and at >= policy.cutoff):
                yield unit
        yield from self._shown[None]

    def _shown_stories(self) -> dict[str | None, list[Unit]]:
        """By run, if any: the last of each series of events, whose facets `show` gives."""
        series: dict[str, list[Unit]] = defaultdict(list)
        for unit in self._found.units:  # in the order of their ids, which in a series is of time
            if unit.story and "@" in unit.story:
                series[unit.story.partition("@")[0]].append(unit)
        shown: dict[str | None, list[Unit]] = defaultdict(list)
        for units in series.values():
            for unit in units[-max(LATEST_READ, self._policy.keep or 0) :]:
                for run in self._runs_in.get(unit) or [None]:
                    shown[run].append(unit)
        return shown

    def _keep_run(self, run: str) -> Iterator[str]:
        """Keep what is said of a run. Yields the runs that are spoken of along with it."""
        said = (self._standing(self._said[each], ()) for each in self._statements[run])
        for unit in chain(self._shown[run], *said):
            self._units.add(unit)
            yield from self._runs_in[unit]

    def _standing(self, said: list[_Told], moments: Iterable[int]) -> Iterator[Unit]:
        found, cutoff = self._found, self._policy.cutoff
        for at in {found.now, found.now if cutoff is None else cutoff, *moments}:
            if position := bisect_right(said, at, key=lambda each: each[0].at):
                fact, unit = said[position - 1]
                yield unit
                is_open = any(found.runs[e].state == "running" for e in self._runs_in.get(unit, ()))
                may_change = is_open or fact.at > found.now - _SETTLED
                if may_change and unit.story and position > 1 and at == found.now:
                    yield said[position - 2][1]

    def removals(self) -> list[Removal]:
        """The latest first, so that few reads are bound again, and a run goes before its parent."""
        found = self._found
        gone = [unit for unit in found.units if unit.facts and unit not in self._units]
        gone.sort(key=lambda unit: min(unit.facts), reverse=True)
        removals = {
            unit: Removal(
                "unit",
                unit.ingests,
                unit=unit,
                subjects=found.subjects(fact.statement for fact in unit.facts),
            )
            for unit in gone
        }
        stories = {unit.story: unit for unit in found.units}
        for statement, said in self._said.items():
            kind, subject, _ = found.statements[statement]
            following: _Told | None = None
            for fact, unit in () if kind in ("run", "plan") else reversed(said):
                if unit not in removals:
                    following = fact, unit
                elif following:
                    removal, (successor, holder) = removals[unit], following
                    removal.losses.append(Loss(subject, fact.at, successor.at))
                    removal.successors.add(successor)
                    needed = stories.get(holder.needs) if holder.needs else None
                    removal.sealed.update(holder.ingests, needed.ingests if needed else ())
        last = {run: unit for unit in gone for run in self._runs_in[unit] if run not in self.kept}
        for run, unit in last.items():
            at, info = self.times[run], found.runs[run]
            removals[unit].runs = [*removals[unit].runs, run]
            subjects = {info.job, *(name for name, _ in (*info.reads, *info.writes))}
            removals[unit].losses += (Loss(each, at, at + 1) for each in subjects)
        # A story that says nothing by itself, such as a plan, goes after the last that needs it.
        held = {unit.needs for unit in found.units if unit not in removals}
        spare = {unit.needs: unit for unit in gone if unit.needs and unit.needs not in held}
        ordered = []
        for unit, removal in removals.items():
            ordered.append(removal)
            plan = stories.get(unit.needs) if spare.get(unit.needs or "") is unit else None
            if plan and not plan.facts and plan not in self._units:
                ordered.append(Removal("unit", plan.ingests, unit=plan))
        return ordered
