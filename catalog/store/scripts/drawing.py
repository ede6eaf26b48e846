"""Working out the lineage of scripts that are new, or whose tables have changed.

What is drawn from a script is a source of its own, revised in the ingest that called for it.
So SQL and its schemas may come in any order, and an unchanged script is not parsed again.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from ....loaders.records import Dataset, Job, Reading, Record, Script, Table, digest
from ....loaders.sql.model import Analysis, Wanted
from ....loaders.times import parse_time
from ..facts.journal import Journal, Source
from ..facts.standing import PARSED, Fact, Facts, only, revisions_of
from ..facts.statements import statements_of
from .tables import KnownTables

_MOST_TURNS = 3  # of one script, when scripts feed each other in a circle


@dataclass
class Drawn:
    """What one publication drew."""

    analyses: list[Analysis] = field(default_factory=list)
    revised: set[str] = field(
        default_factory=set
    )  # the subjects of scripts that themselves changed

    @property
    def records(self) -> list[Record]:
        return [record for each in self.analyses for record in each.records]

    @property
    def gaps(self) -> list[str]:
        gaps = (gap for each in self.records if isinstance(each, Job) for gap in each.gaps)
        return list(dict.fromkeys(f"{e.at}: {e.message}" if e.at else e.message for e in gaps))


def draw(
    journal: Journal, ingest: int, at: int, keys: set[str], progress: Callable[[str], None]
) -> Drawn:
    """`keys` are of the scripts that may have changed, or whose tables may have."""
    return _Drawing(journal, progress).draw(ingest, at, keys)


class _Drawing:
    """Scripts and readings are known here by the id of the source that is drawn from them."""

    def __init__(self, journal: Journal, progress: Callable[[str], None]) -> None:
        self._journal, self._tx, self._progress = journal, journal.tx, progress
        self._tables = KnownTables(journal.tx)
        self._fetched: dict[str, set[str]] = {}
        self._scripts: dict[str, Fact[Script]] = {}
        self._readings: dict[str, Reading] = {}
        self._changed: set[str] = set()  # where the script itself is new, other or gone
        self._analyses: dict[str, Analysis] = {}
        self._turns: dict[str, int] = {}
        self._readers: dict[str, set[str]] = {}  # of each dataset, among those just analysed

    def draw(self, ingest: int, at: int, keys: set[str]) -> Drawn:
        pending = self._outdated(self._fetch(keys))
        while pending:
            pending = self._outdated(self._analyse(pending) - pending)
        before = self._journal.spoken_of(self._changed)
        self._store(ingest, at)
        analyses = [self._analyses[key] for key in sorted(self._analyses)]
        return Drawn(analyses, before | self._journal.spoken_of(self._changed))

    def _fetch(self, keys: set[str]) -> set[str]:
        for subject, facts in Facts(self._tx).about(keys - self._fetched.keys()).items():
            scripts = {_source_of(fact): fact for fact in only(Script, facts)}
            readings = {fact.source or "": fact.record for fact in only(Reading, facts)}
            self._scripts |= scripts
            self._readings |= readings
            self._fetched[subject] = sources = {*scripts, *readings}
            self._changed |= {
                key
                for key in sources
                if key not in scripts
                or key not in readings
                or readings[key].script != scripts[key].record
            }
        return {source for key in keys for source in self._fetched[key]}

    def _outdated(self, sources: set[str]) -> set[str]:
        due = {key for key in sources if key in self._changed and key not in self._turns}
        others = [
            key
            for key in sources - due
            if key in self._scripts and self._turns.get(key, 0) < _MOST_TURNS
        ]
        wanted = {key: _wanted(self._readings[key]) for key in others}
        self._tables.load(each for tables in wanted.values() for each in tables)
        for key, tables in wanted.items():
            now = self._tables.lookup(tables, without=key)
            if any(now.get(each, Table(each.name)) != was for each, was in tables.items()):
                due.add(key)
        return due

    def _analyse(self, sources: set[str]) -> set[str]:
        """Returns the scripts that read what these describe, or used to."""
        from ....loaders.sql.batch import analyse_all  # the parser is slow to import

        tables, names = self._tables, self._tables.names
        spoken = [each for each in self._journal.spoken_of(sources) if each.startswith("d")]
        names.load(spoken)
        described = set(map(names.dataset, spoken))
        for key in sources:
            tables.redraw(key, 0, ())
            self._turns[key] = self._turns.get(key, 0) + (key in self._analyses)
        keys = sorted(sources & self._scripts.keys())
        scripts = [self._scripts[key].record for key in keys]
        analyses = analyse_all(scripts, tables.lookup, self._progress) if scripts else []
        defined = (e for each in analyses for e in each.records if isinstance(e, Dataset))
        read = [wanted for each in analyses for wanted in _wanted(each.reading)]
        tables.load([*(Wanted(each.dataset, False) for each in defined), *read])
        for key, analysis in zip(keys, analyses, strict=True):
            self._analyses[key], self._readings[key] = analysis, analysis.reading
            described |= tables.redraw(key, _since(self._scripts[key]), analysis.records)
            for wanted in _wanted(analysis.reading):
                self._readers.setdefault(tables.dataset(wanted), set()).add(key)
        found = self._tx.run("facts/dependents", datasets=sorted(described))
        stored = self._fetch({e["subject"] for e in found if e["subject"].startswith("s")})
        return stored.union(*(self._readers.get(each, ()) for each in described))

    def _store(self, ingest: int, at: int) -> None:
        sources = [
            Source(key, None, [], key) for key in sorted(self._changed - self._scripts.keys())
        ]
        for key, analysis in sorted(self._analyses.items()):
            script, records = self._scripts[key], (analysis.reading, *analysis.records)
            statements = statements_of(records, key)
            sources.append(
                Source(script.record.file, None, statements, key, script.id, _since(script))
            )
        history = revisions_of(self._tx, (each.id for each in sources))
        by_time: dict[int, list[Source]] = {}
        for source in sources:
            after = (each.at + 1 for each in history[source.id])
            by_time.setdefault(max([at, *after]), []).append(source)
        for time, group in by_time.items():
            self._journal.add_sources(ingest, time, group)


def _source_of(script: Fact[Script]) -> str:
    """Facts of one time are in the order of their sources, which is thus that of the files."""
    file = script.record.file
    order = re.sub(r"\d+", lambda number: number[0].zfill(14), file)[:300]
    return f"{PARSED}{order} {digest(script.source, script.record.job, file)}"


def _since(script: Fact[Script]) -> int:
    return parse_time(script.record.at) if script.record.at else script.at


def _wanted(reading: Reading) -> dict[Wanted, Table]:
    return {Wanted(each.name, each.name in reading.any_case): each for each in reading.tables}
