"""Working out the lineage of scripts that are new, or whose tables have changed.

What is drawn from a script is a source of its own, revised in the ingest that called for it.
So SQL and its schemas may come in any order, and an unchanged script is not parsed again.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ....loaders.records import Dataset, Gap, Job, Reading, Record, Script, Table, digest
from ....loaders.sql.model import Analysis, Wanted
from ....loaders.times import format_time, parse_time
from ..facts.journal import Journal, Source
from ..facts.standing import PARSED, Fact, Facts, only, revisions_of
from ..facts.statements import statements_of
from ..ids import is_name, is_script
from .tables import KnownTables

_MOST_TURNS = 200  # of one script: one for each level that it reads, or scripts in a circle
_UNSETTLED = Gap("sql_limit", "Its tables kept changing, so its lineage may be out of date.")


@dataclass
class Drawn:
    """What one publication drew."""

    analyses: list[Analysis] = field(default_factory=list)
    revised: set[str] = field(default_factory=set)  # the subjects of scripts that changed

    @property
    def records(self) -> list[Record]:
        return [record for each in self.analyses for record in each.records]

    @property
    def gaps(self) -> list[str]:
        gaps = (gap for each in self.records if isinstance(each, Job) for gap in each.gaps)
        return list(dict.fromkeys(f"{e.at}: {e.message}" if e.at else e.message for e in gaps))


def draw(
    journal: Journal, ingest: int | None, at: int, keys: set[str], progress: Callable[[str], None]
) -> Drawn:
    """`keys` are of the scripts that may have changed, or whose tables may have.

    With no `ingest`, as after an undo, each new drawing takes the place of the last one.
    """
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
        self._born: dict[str, int] = {}  # when each script's file first came, or it ran
        self._unchecked: set[str] = set()  # those whose tables may have changed since
        self._unsettled: set[str] = set()
        self._turns: dict[str, int] = {}
        self._readers: dict[str, set[str]] = {}  # of each dataset, among those just analysed

    def draw(self, ingest: int | None, at: int, keys: set[str]) -> Drawn:
        pending = self._outdated(self._fetch(keys))
        while pending:
            # Those that define and alter one table are read together, so each sees it in its turn.
            chains = list(map(self._tables.describers, self._analyse(pending)))
            fellows = {key for e in chains if len(e) > 1 and e - pending for key in e}
            self._fetch(set(map(_subject_of, fellows)))
            if fellows and max(self._turns.get(each, 0) for each in fellows) < _MOST_TURNS:
                pending |= fellows
            else:
                pending = self._outdated(self._unchecked)
        before = self._journal.spoken_of(self._changed)
        self._store(ingest, at)
        analyses = [self._analyses[key] for key in sorted(self._analyses)]
        return Drawn(analyses, before | self._journal.spoken_of(self._changed))

    def _fetch(self, keys: set[str]) -> set[str]:
        said = Facts(self._tx).about(keys - self._fetched.keys())
        given = {fact.source or "" for facts in said.values() for fact in only(Script, facts)}
        history = revisions_of(self._tx, given) if given else {}
        first = {source: min(each.at for each in history[source]) for source in given}
        for subject, facts in said.items():
            scripts = {}
            for fact in only(Script, facts):
                born = _since(fact) if fact.record.at else first[fact.source or ""]
                key = _source_of(fact, subject, born)
                scripts[key], self._born[key] = fact, born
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
        self._unchecked = set()
        due = {key for key in sources if key in self._changed and key not in self._turns}
        others = (sources - due) & self._scripts.keys()
        wanted = {key: _wanted(self._readings[key]) for key in others}
        self._tables.load(each for tables in wanted.values() for each in tables)
        for key, tables in wanted.items():
            now = self._tables.lookup(tables, without=key)
            if any(now.get(each, Table(each.name)) != was for each, was in tables.items()):
                (due if self._turns.get(key, 0) < _MOST_TURNS else self._unsettled).add(key)
        return due

    def _analyse(self, sources: set[str]) -> set[str]:
        """Returns the datasets that these describe, or used to."""
        from ....loaders.sql.batch import analyse_all  # the parser is slow to import

        tables, names = self._tables, self._tables.names
        spoken = [each for each in self._journal.spoken_of(sources) if is_name(each)]
        names.load(spoken)
        described = set(map(names.dataset, spoken))
        for key in sources:
            tables.redraw(key, 0, ())
            self._turns[key] = self._turns.get(key, 0) + (key in self._analyses)
        keys = sorted(sources & self._scripts.keys())
        scripts = [replace(self._scripts[e].record, at=format_time(self._born[e])) for e in keys]
        analyses = analyse_all(scripts, tables.lookup, self._progress) if scripts else []
        defined = (e for each in analyses for e in each.records if isinstance(e, Dataset))
        read = [wanted for each in analyses for wanted in _wanted(each.reading)]
        tables.load([*(Wanted(each.dataset, False) for each in defined), *read])
        for key, analysis in zip(keys, analyses, strict=True):
            self._readings[key] = replace(analysis.reading, script=self._scripts[key].record)
            self._analyses[key] = replace(analysis, reading=self._readings[key])
            described |= tables.redraw(key, _since(self._scripts[key]), analysis.records)
            for wanted in _wanted(analysis.reading):
                self._readers.setdefault(tables.dataset(wanted), set()).add(key)
        found = self._tx.run("facts/dependents", datasets=sorted(described))
        stored = self._fetch({e["subject"] for e in found if is_script(e["subject"])})
        self._unchecked |= stored.union(*(self._readers.get(each, ()) for each in described))
        self._unchecked -= sources
        tables.read(described)
        return described

    def _store(self, ingest: int | None, at: int) -> None:
        sources = [
            Source(key, None, [], key) for key in sorted(self._changed - self._scripts.keys())
        ]
        for key, analysis in sorted(self._analyses.items()):
            script, records = self._scripts[key], (analysis.reading, *analysis.records)
            if key in self._unsettled:
                records = (*records, Job(script.record.job, part="limit", gaps=(_UNSETTLED,)))
            statements = statements_of(records, key)
            sources.append(
                Source(script.record.file, None, statements, key, script.id, _since(script))
            )
        history = revisions_of(self._tx, (each.id for each in sources))
        groups: dict[tuple[int, int], list[Source]] = {}
        for source in sources:
            last = max(history[source.id], default=None)
            if last and ingest is None:
                self._journal.remove_revision(source.id, last.ingest)
                groups.setdefault((last.ingest, last.at), []).append(source)
            else:
                time = max(at, last.at + 1) if last else at
                groups.setdefault((ingest or 0, time), []).append(source)
        for (number, time), group in groups.items():
            self._journal.add_sources(number, time, group)


def _source_of(script: Fact[Script], subject: str, born: int) -> str:
    """Sources sort as their scripts apply: by when each first came, and then by file."""
    file = script.record.file
    order = re.sub(r"\d+", lambda number: number[0].zfill(20), file.lower())[:400]
    return f"{PARSED}{born + 2**63:016x} {order} {digest(script.source, file)} {subject}"


def _subject_of(source: str) -> str:
    return source.rpartition(" ")[2]


def _since(script: Fact[Script]) -> int:
    return parse_time(script.record.at) if script.record.at else script.at


def _wanted(reading: Reading) -> dict[Wanted, Table]:
    return {Wanted(each.name, each.name in reading.any_case): each for each in reading.tables}
