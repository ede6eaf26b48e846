"""What a proposal changes, dataset by dataset."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ....loaders.records import Column, ColumnEdge, Write
from ...store.ids import column_id, job_id
from ..column_types import same_type
from ..impact.conditions import Altered, Change
from ..places import Place
from .logic import rewritten
from .revision import Revision, Said
from .wording import Wording

ADD, DROP, VALUES = Change("add"), Change("drop"), Change("values")
UNKNOWN = Change("unknown")  # the code that made it can no longer be read

_Lineage = dict[str | None, set[tuple[object, ...]]]  # by column. None: of the whole dataset


class Difference(NamedTuple):
    dataset: str
    column: str | None
    change: Change
    place: Place


def differences(revision: Revision) -> list[Difference]:
    said = {dataset: revision.said(dataset) for dataset in revision.datasets}
    changed = [key for key, (was, now) in said.items() if _ids(was) != _ids(now)]
    for view in (revision.before, revision.after):
        view.columns_of(view.datasets(changed))
        view.jobs(revision.jobs)
    found = {key: list(_Comparison(revision, key, *said[key]).differences()) for key in changed}
    written: dict[str, list[str]] = defaultdict(list)
    for dataset, (was, now) in said.items():
        for job in {e.job for e in was.writes} & {e.job for e in now.writes}:
            written[job_id(job)].append(dataset)
    for job, outputs in written.items():
        own = [Altered(*each[:3]) for dataset in outputs for each in found.get(dataset, ())]
        if job in revision.jobs and not any(each.change == UNKNOWN for each in own):
            for dataset in rewritten(revision, job, outputs, own):
                place = Place(revision.file_of(said[dataset][1]))
                others = (each for each in found.get(dataset, ()) if each.change != VALUES)
                found[dataset] = [*others, Difference(dataset, None, VALUES, place)]
    return list(dict.fromkeys(each for key in sorted(found) for each in found[key]))


def _ids(said: Said) -> set[str]:
    return {fact.id for fact in said.facts}


class _Comparison:
    def __init__(self, revision: Revision, dataset: str, was: Said, now: Said) -> None:
        self._revision, self._dataset, self._was, self._now = revision, dataset, was, now
        self._file = revision.file_of(now) or revision.file_of(was)
        self._others = revision.said_by_other_scripts(dataset)
        # A new file that makes a known table anew is compared with the one that made it so far.
        replaces = not was.writes and now.overwrites
        self._old = self._lineage(self._others.writes if replaces else was.writes)
        self._new = self._lineage(now.writes)
        self._jobs = {job_id(each.job) for each in (*was.writes, *now.writes)}

    def differences(self) -> Iterator[Difference]:
        known, now = self._revision.before.datasets.get(self._dataset), self._now
        if known is None or known.dropped:
            if (now.complete or now.writes) and not now.dropped:
                yield self._difference(None, ADD)
            return
        unread = any(map(self._revision.new_gaps, self._jobs))
        unread |= any(each.gaps and each.edges is None for each in now.writes)
        if now.dropped and not self._was.dropped:
            yield self._difference(None, DROP)
        elif self._is_abandoned():
            yield self._difference(None, UNKNOWN if unread else DROP)
        else:
            yield from self._of_columns(unread)

    def _is_abandoned(self) -> bool:
        """Whether the sources that defined it no longer do, and no other script does."""
        was, now, revision = self._was, self._now, self._revision
        if now.writes or now.definitions or self._others.complete or revision.is_of_project(now):
            return False
        left = revision.after.datasets.get(self._dataset)
        return was.complete or (was.overwrites and not (left and left.has_schema))

    def _of_columns(self, unread: bool) -> Iterator[Difference]:
        old, new = self._old_columns(), self._now.columns
        if not self._was.complete:  # another source may spell them otherwise
            known = {name.casefold(): name for name in old if name not in new}
            new = {known.get(name.casefold(), name): column for name, column in new.items()}
        gone = [name for name in old if name not in new and self._is_gone(name, unread)]
        come = [name for name in new if name not in old]
        renamed = self._renames(gone, come)
        for name in gone:
            change = Change("rename", renamed[name]) if name in renamed else DROP
            yield self._difference(name, change, renamed.get(name))
        yield from (self._difference(e, ADD) for e in come if e not in renamed.values())
        for name in (each for each in old if each in new):
            was, now = old[name].type, new[name].type
            if was and now and not same_type(was, now):
                yield self._difference(name, Change("retype", now))
        if unread:
            if self._old != self._new:
                yield self._difference(None, UNKNOWN)
            return
        kept = [name for name in old if name not in gone]
        changed = [e for e in (None, *kept) if self._old.get(e) != self._new.get(e)]
        for each in [None] if None in changed else changed:
            yield self._difference(each, VALUES)

    def _old_columns(self) -> dict[str, Column]:
        """What the proposal's sources never defined is taken from the catalog."""
        if self._was.complete:
            return self._was.columns
        known = self._revision.before.columns_of[self._dataset]
        return {e.name: Column(e.name, e.type) for e in known if e.position} | self._was.columns

    def _is_gone(self, name: str, unread: bool) -> bool:
        was, now = self._was, self._now
        if name in now.without - was.without:
            return True
        if now.complete:
            # A first look at a project's sources, as with a new catalog.json, drops nothing.
            return was.complete or not self._revision.is_of_project(was)
        if unread or was.complete or self._revision.is_of_project(was) or name not in was.columns:
            return False
        after, key = self._revision.after, column_id(self._dataset, name)
        left = after.columns.get(key)
        return not (left and (left.declared or left.generated or after.edges_into[key]))

    def _renames(self, gone: list[str], come: list[str]) -> dict[str, str]:
        """Certain where a statement says so, or where one new column is made just as it was."""
        if not (gone and come):
            return {}
        scripts = (e for job in self._revision.jobs for e in self._revision.scripts(job)[1])
        wording = Wording(each for each in scripts if each.file == self._file)
        found = {}
        for old in gone:
            making = self._old.get(old)
            alike = [new for new in come if making and self._new.get(new) == making]
            is_alone = sum(self._old.get(each) == making for each in gone) == 1
            stated = [new for new in come if wording.renames(old, new)]
            if len(named := stated or (alike if is_alone else [])) == 1:
                found[old] = named[0]
        return found

    def _lineage(self, writes: list[Write]) -> _Lineage:
        names, found = self._revision.after.names, defaultdict(set)
        for write in writes:
            inputs = frozenset(map(names.dataset, write.inputs)) if write.edges is None else None
            found[None].add((write.mode, inputs))
            for edge in write.edges or ():
                found[edge.target].add((names.dataset(edge.source), *_making(edge)))
        return dict(found)

    def _difference(self, column: str | None, change: Change, now: str | None = None) -> Difference:
        """Its place is that of an edge that is new, or else of any that fills the column."""
        target, names = now or column, self._revision.after.names
        edges = [
            e for w in self._now.writes for e in w.edges or () if e.target == target and e.file
        ]
        old = self._old.get(target, ())
        edges.sort(key=lambda edge: (names.dataset(edge.source), *_making(edge)) in old)
        place = Place(edges[0].file, edges[0].line) if edges else Place(self._file)
        return Difference(self._dataset, column, change, place)


def _making(edge: ColumnEdge) -> tuple[object, ...]:
    """A plain copy is the same under whichever alias it is read."""
    expression = None if edge.subtype == "identity" else "".join((edge.expression or "").split())
    return edge.column, edge.influence, edge.subtype, expression, edge.excluding, edge.masking
