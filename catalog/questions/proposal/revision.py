"""Which jobs a proposal revises, and what its own sources said of a dataset before and say now.

The view will not do for this. It joins all sources, so a live database that still has a column
would hide that a branch drops it.
"""

from dataclasses import dataclass
from functools import cached_property

from ....loaders.records import Column, Dataset, Gap, Reading, Record, Script, Write
from ...store.facts.standing import Fact, only
from ...store.ids import is_job, is_name, job_id, script_job, script_key
from ...store.view.reader import View

Facts = list[Fact[Record]]


@dataclass
class Said:
    """What some sources say of one dataset."""

    facts: Facts

    @cached_property
    def descriptions(self) -> list[Dataset]:
        return [fact.record for fact in only(Dataset, self.facts)]

    @property
    def definitions(self) -> Facts:
        """The facts that give it columns, or take them or the whole of it away."""
        return [
            fact
            for fact in self.facts
            if (isinstance(fact.record, Write) and fact.record.outcome == "dropped")
            or (isinstance(fact.record, Dataset) and (_tells(fact) or fact.record.without))
        ]

    @cached_property
    def writes(self) -> list[Write]:
        return [fact.record for fact in only(Write, self.facts) if not fact.record.outcome]

    @property
    def complete(self) -> bool:
        return any(each.coverage == "complete" for each in self.descriptions)

    @property
    def overwrites(self) -> bool:
        return any(each.mode == "overwrite" for each in self.writes)

    @property
    def dropped(self) -> bool:
        outcomes = [fact.record.outcome for fact in only(Write, self.facts)]
        return "dropped" in outcomes and not self.complete

    @cached_property
    def without(self) -> set[str]:
        return {name for each in self.descriptions for name in each.without}

    @cached_property
    def columns(self) -> dict[str, Column]:
        """With no complete schema, those that are written count too."""
        found: dict[str, Column] = {}
        for each in self.descriptions:
            if each.coverage == "complete":
                found = {}
            found = {name: column for name, column in found.items() if name not in each.without}
            found |= {column.name: column for column in each.columns if each.coverage != "seen"}
        for write in () if self.complete else self.writes:
            for name in (*(edge.target for edge in write.edges or ()), *write.generated):
                if name is not None:
                    found.setdefault(name, Column(name))
        return found


class Revision:
    """`subjects` are those that the proposed sources spoke of, or speak of, changed or not."""

    def __init__(self, before: View, after: View, subjects: set[str]) -> None:
        self.before, self.after = before, after
        names = sorted(each for each in subjects if is_name(each))
        jobs = sorted(set(filter(is_job, map(script_job, subjects))))
        after.names.load(names)
        self.datasets = sorted(set(map(after.names.dataset, names)))
        spellings = [key for each in self.datasets for key in after.names.ids(each)]
        keys = {*names, *spellings, *jobs, *map(script_key, jobs)}
        self._was, self._now = (view.resolver.facts.about(keys) for view in (before, after))
        self._sources = {e.source for key in keys for e in self._news(key) if not e.is_parsed}
        rewritten = {
            job for job in jobs if self._code(self._was, job) != self._code(self._now, job)
        }
        self._sources.update(*map(self.drawn_from, rewritten))
        self._sources.discard(None)
        self._projects = {
            fact.source for facts in self._now.values() for fact in only(Script, facts)
        }
        self.jobs = rewritten | {job for job in jobs if self._is_redeclared(job)}
        for dataset in self.datasets:
            was, now = self.said(dataset)
            changed = set(was.writes) ^ set(now.writes)
            self.jobs.update(job_id(each.job) for each in changed)

    def said(self, dataset: str) -> tuple[Said, Said]:
        was, now = map(self._own, self._about(dataset))
        return was, now

    def said_by_other_scripts(self, dataset: str) -> Said:
        facts = self._about(dataset)[0]
        return Said([each for each in facts if each.is_parsed and each.source not in self._sources])

    def superseded(self) -> set[str]:
        """The scripts whose outputs the proposal all makes anew, as a copy of them would."""
        remade = {key for key in self.datasets if self.said(key)[1].overwrites}
        writes = (write for key in remade for write in self.said_by_other_scripts(key).writes)
        uses = self.before.uses({job_id(each.job) for each in writes if each.mode == "overwrite"})
        return {
            job
            for job in uses.keys() - self.jobs
            if remade.issuperset(use.node for use in uses[job] if use.access == "write")
        }

    def is_of_project(self, said: Said) -> bool:
        """Whether a source that holds scripts, such as dbt's, says it outside of them."""
        return any(each.source in self._projects for each in said.facts)

    def strangers(self) -> list[str]:
        """The datasets that the proposal speaks of, if the catalog knows none of them."""
        sides = {key: self._about(key) for key in self.datasets}
        known = {
            key: was
            for key, (was, now) in sides.items()
            if any(each.source in self._sources for each in now)
        }
        return [] if any(known.values()) else list(known)

    @property
    def replaces_sources(self) -> bool:
        return any(each.source in self._sources for facts in self._was.values() for each in facts)

    def scripts(self, job: str) -> tuple[list[Script], list[Script]]:
        key = script_key(job)
        if key not in self._now:  # the proposal leaves it alone
            same = [each.script for each in self.after.readings.get(job) or ()]
            return same, same
        was, now = (only(Script, side.get(key, ())) for side in (self._was, self._now))
        return [each.record for each in was], [each.record for each in now]

    def drawn_from(self, job: str) -> set[str | None]:
        """The sources that hold what was read from a job's scripts."""
        return {each.source for each in self._readings(job)}

    def file_of(self, said: Said) -> str | None:
        """That of the script which defines it or writes it, and not of one that only reads it."""
        sources = (each.source for each in (*said.definitions, *only(Write, said.facts)))
        return next((self._files[each] for each in sources if each in self._files), None)

    def new_gaps(self, job: str) -> list[Gap]:
        old, new = self.before.jobs.get(job), self.after.jobs.get(job)
        known = {(gap.code, gap.message) for gap in old.gaps} if old else set()
        return [gap for gap in (new.gaps if new else ()) if (gap.code, gap.message) not in known]

    @cached_property
    def _files(self) -> dict[str | None, str]:
        readings = (fact for job in sorted(self.jobs) for fact in self._readings(job))
        return {fact.source: fact.record.script.file for fact in readings}

    def _own(self, facts: Facts) -> Said:
        """Where a script speaks of a dataset, what its project says beside it is only notes."""
        has_script = any(each.is_parsed and _tells(each) for each in facts)
        left_out = self._projects if has_script else ()
        return Said([e for e in facts if e.source in self._sources and e.source not in left_out])

    def _about(self, dataset: str) -> tuple[Facts, Facts]:
        ids = self.after.names.ids(dataset)
        was, now = (
            [e for key in ids for e in side.get(key, ())] for side in (self._was, self._now)
        )
        return was, now

    def _readings(self, job: str) -> list[Fact[Reading]]:
        key = script_key(job)
        return only(Reading, [*self._was.get(key, ()), *self._now.get(key, ())])

    def _news(self, key: str) -> Facts:
        was, now = ({each.id: each for each in side[key]} for side in (self._was, self._now))
        return [each for key, each in (was | now).items() if (key in was) != (key in now)]

    def _is_redeclared(self, job: str) -> bool:
        """New words on a job whose script is the same, such as an owner, do not revise it."""
        has_script = any(self.scripts(job))
        return not has_script and any(not each.is_parsed for each in self._news(job))

    @staticmethod
    def _code(side: dict[str, Facts], job: str) -> set[tuple[object, ...]]:
        scripts = (fact.record for fact in only(Script, side[script_key(job)]))
        return {
            (e.text, e.dialect, e.database, e.schema, e.mode, e.target and e.target.name)
            for e in scripts
        }


def _tells(fact: Fact[Record]) -> bool:
    """Whether it does more than name the dataset."""
    return not isinstance(fact.record, Dataset) or fact.record.coverage != "seen"
