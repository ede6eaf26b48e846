"""What would these sources reach, if they took the place of those that the catalog has?"""

import re
from collections import defaultdict
from collections.abc import Iterator

from ....loaders.records import Gap
from ...store.ids import column_id, dataset_of, is_column
from ...store.view.reader import View
from .. import nodes
from ..impact.conditions import Altered, Change, State
from ..impact.findings import Findings
from ..impact.redefinitions import Redefinitions
from ..places import Place
from ..shapes import Effect, Impact, Proposed
from ..walk import Bounds
from .differences import ADD, UNKNOWN, VALUES, Difference, differences
from .migrations import Migrations
from .overlay import Overlay
from .positions import Shift, shifts
from .revision import Revision
from .unknowns import nothing_compared, unknown_reads

# The gaps that mean that a database would refuse the statement.
_UNBOUND = ("unknown_column", "ambiguous_column", "duplicate_column", "column_count", "wrong_type")
_REORDER = Change("reorder")


def impact(revision: Revision, bounds: Bounds) -> Impact:
    found = differences(revision)
    view = Overlay(revision.before, revision.after, revision.jobs, revision.superseded())
    nodes.preload(view, (each.dataset for each in found))
    view.columns_of(each.dataset for each in found)
    files = {Altered(*each[:3]): each.place.file for each in found if _redefines(each)}
    altered = list(files)
    migrations = Migrations(view, files)
    redefinitions = Redefinitions(view, altered, _makers(revision, found), migrations.spares)
    shifted = _shifts(revision, view, redefinitions)
    found += (_reorder(revision, key) for key in sorted({each.cause for each in shifted}))
    found.sort(key=lambda each: view.datasets[each.dataset].name)
    report = _Report(view, Change("proposed"), redefinitions)
    failures = {
        job: gaps[0]
        for job in sorted(revision.jobs | {each.job for each in shifted})
        if (gaps := [gap for gap in revision.new_gaps(job) if gap.code in _UNBOUND])
    }
    broken = {e.node for job in failures for e in view.uses[job] if e.access == "write"}
    found = [each for each in found if not (each.change == UNKNOWN and each.dataset in broken)]
    report.gaps += nothing_compared(revision)
    report.add_differences(found, bounds)
    report.add_failures(failures, altered, bounds)
    report.add_shifts(shifted, bounds)
    report.gaps += unknown_reads(revision)
    for job in sorted(revision.after.jobs(revision.jobs)):
        report.gaps += (nodes.gap(each, None) for each in revision.new_gaps(job))
    for dataset in revision.after.datasets(
        e.dataset for e in found if e.change == UNKNOWN
    ).values():
        report.gaps += (nodes.gap(each, dataset.id) for each in dataset.gaps)
    told = {e.message for job in failures for e in revision.new_gaps(job) if e.code in _UNBOUND}
    report.gaps = [gap for gap in report.gaps if gap["message"] not in told]
    return {**report.result(), "proposed": [_proposed(view, each) for each in found]}


def _shifts(revision: Revision, view: View, redefinitions: Redefinitions) -> list[Shift]:
    """Those that matter, of the scripts that will run again and that nothing else breaks."""
    found = [each for each in shifts(revision) if each.targets or revision.new_gaps(each.job)]
    retired = redefinitions.retired(each.job for each in found)

    def matters(shift: Shift) -> bool:
        reorder = _reorder(revision, shift.cause)
        altered = Altered(*reorder[:3])
        return not (
            shift.job in retired
            or any(each.effect == "breaks" for each in redefinitions.verdicts.get(shift.job, ()))
            or Migrations(view, {altered: reorder.place.file}).spares(shift.job, altered)
        )

    return list(filter(matters, found))


def _reorder(revision: Revision, dataset: str) -> Difference:
    return Difference(dataset, None, _REORDER, Place(revision.file_of(revision.said(dataset)[1])))


def _redefines(difference: Difference) -> bool:
    is_new = difference.change == ADD and difference.column is None
    return not is_new and difference.change not in (VALUES, UNKNOWN, _REORDER)


def _makers(revision: Revision, found: list[Difference]) -> dict[str, set[str]]:
    """Each revised job, with the datasets whose new definition is in its own script."""
    defined: dict[str | None, set[str]] = defaultdict(set)
    for dataset in {each.dataset for each in found}:
        for fact in revision.said(dataset)[1].definitions:
            defined[fact.source].add(dataset)
    return {
        job: set().union(*(defined[source] for source in revision.drawn_from(job)))
        for job in revision.jobs
    }


def _proposed(view: View, difference: Difference) -> Proposed:
    name = view.datasets[difference.dataset].name
    return {
        "namespace": name.namespace,
        "dataset": name.name,
        "column": difference.column,
        "change": str(difference.change),
        "file": difference.place.file,
        "line": difference.place.line,
    }


class _Report(Findings):
    def add_differences(self, found: list[Difference], bounds: Bounds) -> None:
        starts = [state for each in found for state in self._states(each)]
        nodes.preload(self._view, (each.node for each in starts))
        starts = [e for e in starts if not is_column(e.node) or self._view.columns.get(e.node)]
        self.start = {key: nodes.node(self._view, key, 0) for key, _ in starts}
        self.follow({each: [each.node] for each in starts}, bounds)

    def add_failures(
        self, failures: dict[str, Gap], altered: list[Altered], bounds: Bounds
    ) -> None:
        """The scripts whose new text does not bind. The cause may be a change, or a mere slip."""
        starts = {}
        for job, gap in failures.items():
            words = set(re.findall(r"\w+", gap.message.casefold()))
            causes = (e.state.node for e in altered if (e.column or "").casefold() in words)
            before = [each for each in causes if each in self.start][:1]
            self.add_named(job, "breaks", gap.message, before, 1, Place.parse(gap.at))
            starts[State(job, "fails")] = [*before, job]
        self.follow(starts, bounds)

    def add_shifts(self, shifted: list[Shift], bounds: Bounds) -> None:
        view, starts = self._view, {}
        for job, cause, targets in shifted:
            why = f"goes by position, and the columns of {nodes.label(view, cause)} have moved."
            place = nodes.script_place(view, job)
            self.add_named(job, "changes", f"It {why}", [cause], 1, place)
            why = f"{nodes.label(view, job)} {why}"
            for target in targets:
                whole = () if is_column(target) else view.columns_of[target]
                self.add_named(dataset_of(target), "changes", why, [cause], 1, place)
                for key in (target, *(each.id for each in whole)):
                    self.add_named(key, "changes", why, [cause], 1, place)
                    starts[State(key, "changed")] = list(dict.fromkeys([cause, key]))
        self.follow(starts, bounds)

    def _states(self, difference: Difference) -> Iterator[State]:
        dataset, column, change, _ = difference
        if _redefines(difference):
            yield Altered(dataset, column, change).state
        elif change == _REORDER:
            yield State(dataset, "listed")
        elif change != ADD:
            condition = "changed" if change == VALUES else "unknown"
            yield State(dataset if column is None else column_id(dataset, column), condition)
            whole = self._view.columns_of[dataset] if column is None else ()
            yield from (State(each.id, condition) for each in whole)

    def _improves(self, key: str, effect: Effect) -> bool:
        """A dataset that the proposal changes may also be broken by it."""
        if key in self.start and effect == "breaks":
            return key not in self.affected
        return super()._improves(key, effect)
