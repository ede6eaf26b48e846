"""Whom has a run affected? A failed one leaves datasets stale, and a bad one's data spreads."""

from collections.abc import Iterator
from typing import NamedTuple

from ....loaders.errors import InputError, quoted
from ....loaders.records import FAILED_STATES, Run
from ....loaders.times import format_time, parse_time
from ...store import runs
from ...store.facts.horizons import horizons_of
from ...store.ids import job_id
from ...store.view.reader import View
from .. import nodes
from ..answer import order
from ..shapes import Affected, Effect, Impact, Status
from ..walk import Bounds
from .conditions import Change, State
from .findings import Findings
from .spread import Carrier, Course, Spread, within

Partitions = tuple[str, ...]

_WRITES_READ = 10_000


class _Cause(NamedTuple):
    """The run that an entry's status is due to."""

    job: str
    run: str

    def __str__(self) -> str:
        return f"{self.run} of {self.job}"


def impact(view: View, run: Run, bounds: Bounds) -> Impact:
    """A run that has not failed is taken to be bad. Its children count as part of it."""
    if run.state == "declared":
        raise InputError(
            f"The run {quoted(run.id)} only describes {quoted(run.job.name)}, and moved no data. "
            "Ask for the impact of a dataset that the job writes."
        )
    family = runs.family(view, run)
    failures = [each for each in family if each.state in FAILED_STATES]
    # Spark's agent calls an application completed even when its only write has failed.
    failed = run.state in FAILED_STATES or (
        bool(failures) and not any(each.writes for each in family)
    )
    report = _Report(view, run, bounds, failed=failed)
    if run.state in FAILED_STATES:
        failures += (each for each in family if each.state == "running" and each.attempted)
    report.add_failures(failures)
    if run.state not in FAILED_STATES:
        report.add_data(family)
    report.finish(run, len(family) - 1)
    return report.result()


class _Report(Findings):
    def __init__(self, view: View, run: Run, bounds: Bounds, *, failed: bool) -> None:
        super().__init__(view, Change("failed_run" if failed else "bad_run"))
        self._bounds = bounds
        self._root = job_id(run.job)
        node = nodes.node(view, self._root, 0)
        self.start = {self._root: {**node, "job": run.job.name, "run": run.id}}

    def add_failures(self, failed: list[Run]) -> None:
        view, stale = self._view, {}
        attempts = list(self._attempts(failed))
        existing = view.datasets(dataset for _, dataset, *_ in attempts)
        for run, dataset, relation, partitions in (
            each for each in attempts if each[1] in existing
        ):
            cause, updated = _Cause(run.job.name, run.id), existing[dataset].updated
            ended = run.ended or run.started
            fate = {"failed": "failed", "aborted": "was aborted"}.get(run.state, "never ended")
            why = f"Run {cause}, which {relation} it, {fate}"
            missing = self._unwritten(dataset, partitions, ended)
            if updated and ended and updated.at > parse_time(ended) and not missing:
                later = _Cause(updated.job.name, updated.run)
                why += f", but run {later} has written it since, at {format_time(updated.at)}."
                self._note(dataset, "safe", "rewritten", why, [self._root], later)
                continue
            last = f"It was last written at {format_time(updated.at)}" if updated else None
            why += f". {last or 'No run has written it'}"
            why += f", but not its partition {missing[0]}." if last and missing else "."
            self._note(dataset, "breaks", "stale", why, [self._root], cause)
            stale[State(dataset, "behind")] = [self._root, dataset]
        self.follow(stale, self._bounds, lambda entry: _mark(entry, "stale"))

    def _unwritten(self, dataset: str, partitions: Partitions, since: str | None) -> list[str]:
        """Those of some partitions that no later write has covered."""
        if not (partitions and since):
            return []
        later = runs.writes_from(self._view, dataset, parse_time(since) + 1, _WRITES_READ)
        if any(not write.partitions for write in later):
            return []
        return [e for e in partitions if not any(within(e, write.partitions) for write in later)]

    def _attempts(self, failed: list[Run]) -> Iterator[tuple[Run, str, str, Partitions]]:
        """A run may fail before it names its outputs. Then those of its job stand in for them."""
        view = self._view
        uses = view.uses(job_id(run.job) for run in failed if not run.attempted)
        for run in failed:
            for each in run.attempted:
                yield run, view.names.dataset(each.dataset), "set out to write", each.partitions
            for use in () if run.attempted else uses.get(job_id(run.job), ()):
                if use.access == "write":
                    yield run, use.node, "usually writes", ()

    def add_data(self, family: list[Run]) -> None:
        view = self._view
        spread = Spread(view, map(runs.key_of, family))
        nodes.preload(view, {*spread.courses, *(e.run.job for e in spread.carriers.values())})
        paths: dict[str | None, list[str]] = {None: [self._root]}
        holding: set[str] = set()
        for dataset, course in spread.courses.items():
            before = paths[course.first.carrier.source]
            paths[dataset] = [*before, dataset]
            if self._add_course(dataset, course, before):
                holding.add(dataset)
        for carrier in (each for each in spread.carriers.values() if each.source):
            written = {output.dataset for output in carrier.run.outputs}
            effect = "safe" if written and not written & holding else "changes"
            why = f"Its run {carrier.run.id} read the data from {self._source(carrier)}."
            before = paths[carrier.source]
            self._note(carrier.run.job, effect, "read", why, before, self._cause(carrier))
        exposed = {State(each, "exposed"): paths[each] for each in sorted(holding)}
        for run in (each for each in family if each.state == "running"):
            cause = _Cause(run.job.name, run.id)
            for dataset in view.datasets(
                view.names.dataset(each.dataset) for each in run.attempted
            ):
                why = f"Run {cause} set out to write it, and is still running."
                self._note(dataset, "changes", "pending", why, [self._root], cause)
                exposed.setdefault(State(dataset, "exposed"), [self._root, dataset])
        past = {key: each for key, each in self.affected.items() if self._is_past(each)}
        self.follow(exposed, self._bounds, lambda entry: _pend(entry, spread))
        for key, entry in past.items():
            if entry["type"] == "job":  # it read the data, and its next run will again
                entry["effect"] = self.affected[key]["effect"]
            self.affected[key] = entry

    def _is_past(self, entry: Affected) -> bool:
        """What the run's data did there is more to the point than what it may yet do."""
        if entry["type"] == "dataset":
            return self._view.datasets[entry["id"]].dropped
        return entry.get("status") == "read"

    def _add_course(self, dataset: str, course: Course, before: list[str]) -> bool:
        """Returns whether the dataset holds the data now."""
        holds = bool(course.held) and not self._view.datasets[dataset].dropped
        carrier, at = min(course.held.values(), key=lambda e: e.at) if holds else course.first
        cause = self._cause(carrier)
        origin = f" from {self._source(carrier)}" if carrier.source else ""
        how = f"run {cause} wrote it{origin} at {format_time(at)}"
        if holds:
            self._note(dataset, "changes", "holds", f"It holds the data: {how}.", before, cause)
            return True
        if course.held or not course.cleaned or self._view.datasets[dataset].dropped:
            fate = "It has been dropped since"
        elif not course.cleaned.key:
            fate = f"It was emptied at {format_time(course.cleaned.at)}"
        else:
            when = format_time(course.cleaned.at)
            fate = f"Run {course.cleaned.run} overwrote it with clean data at {when}"
        self._note(dataset, "safe", "cleaned", f"It held the data: {how}. {fate}.", before, cause)
        return False

    def _cause(self, carrier: Carrier) -> _Cause:
        return _Cause(nodes.label(self._view, carrier.run.job), carrier.run.id)

    def _source(self, carrier: Carrier) -> str:
        return nodes.label(self._view, carrier.source or self._root)

    def _note(
        self, key: str, effect: Effect, status: Status, why: str, before: list[str], cause: _Cause
    ) -> None:
        if entry := self.add_named(key, effect, why, before, further=1):
            entry["status"], entry["job"], entry["run"] = status, cause.job, cause.run

    def finish(self, run: Run, parts: int) -> None:
        """Say so if it had no outputs, and keep the nearest entries that the bounds allow."""
        if not self.affected:
            who = f"Run {run.id} of {run.job.name}" + (", with its child runs," if parts else "")
            what = "that it failed to write" if run.state in FAILED_STATES else "that it wrote"
            message = f"{who} reported no dataset {what}."
            self.gaps.append({"code": "no_outputs", "message": message, "at": self._root})
        self._note_pruned(run)
        depth, limit = self._bounds.depth, self._bounds.limit
        near = [e for e in self.affected.values() if depth is None or e["depth"] <= depth]
        kept = {entry["id"]: entry for entry in sorted(near, key=order)[:limit]}
        while broken := [k for k, e in kept.items() if not kept.keys() >= set(e["path"][1:])]:
            kept = {key: entry for key, entry in kept.items() if key not in broken}
        self.truncated |= len(kept) < len(self.affected)
        self.affected = kept
        shown = {*kept, self._root}
        self.gaps = [gap if gap["at"] in shown else {**gap, "at": None} for gap in self.gaps]

    def _note_pruned(self, run: Run) -> None:
        view, ended = self._view, run.ended or run.started
        datasets = (key for key, entry in self.affected.items() if entry["type"] == "dataset")
        subjects = [name for each in datasets for name in view.names.ids(each)]
        found = horizons_of(view.tx, subjects) if ended else ()
        if lost := [each.at for each in found if each.removed > parse_time(ended or "")]:
            message = (
                f"Runs that came after this one, before {format_time(max(lost))}, have been "
                "pruned. What they did with its data is not known."
            )
            self.gaps.append({"code": "pruned", "message": message, "at": self._root})


def _mark(entry: Affected, status: Status) -> None:
    if entry["effect"] == "changes":
        entry["status"] = status


def _pend(entry: Affected, spread: Spread) -> None:
    _mark(entry, "pending")
    if entry["type"] == "dataset" and entry["effect"] == "changes":
        again = entry["id"] in spread.courses
        news = "It was overwritten with clean data" if again else "No run has brought the data here"
        entry["why"] = f"{news}, but {entry['why']}"
