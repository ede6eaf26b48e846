"""Records as stored statements.

A statement is what was said, and is known by its content. A fact is one occasion on which
it was said. An hourly job therefore adds a few small facts a run, and no new statement.

If its words change in every run, as when an expression holds the date, it does add statements.
But they share a *lane*, in which the latest makes all before it moot, and only that is read.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ....loaders.errors import UnreachableError
from ....loaders.records import (
    Alias,
    Dataset,
    Job,
    Name,
    Plan,
    Reading,
    Record,
    Run,
    Script,
    Tagging,
    Write,
    digest,
    stated,
)
from ..ids import INDEXED_LENGTH, job_id, name_id, run_key, script_key

if TYPE_CHECKING:
    from pydantic import TypeAdapter

_KINDS: dict[str, type[Record]] = {
    "dataset": Dataset,
    "write": Write,
    "plan": Plan,
    "job": Job,
    "run": Run,
    "alias": Alias,
    "tagging": Tagging,
    "script": Script,
    "reading": Reading,
}

_MOST_RECENT = 4096
_MOST_KEPT_LENGTH = 20_000
_recent: dict[int, "Statement"] = {}  # by the id of its record, which it keeps alive


class Statement(NamedTuple):
    id: str
    kind: str
    subject: str  # the id of the name, job, run or plan that it is about
    source: str | None
    body: str
    names: tuple[Name, ...]  # every dataset in it
    mentions: tuple[str, ...]  # names whose columns or aliases change what it means
    label: str | None  # a job's name or a run's id, to find it by
    job: str | None
    lane: str | None
    record: Record

    @property
    def key(self) -> tuple[str, str | None]:
        """How a run's fact refers to it."""
        return (self.lane, self.id) if self.lane else (self.id, None)


def statements_of(records: Iterable[Record], source: str | None) -> list[Statement]:
    """The statements of a source, or with None, of a run."""
    timed = timed_statements(((0, each) for each in records), source)
    return sorted((statement for _, statement in timed), key=lambda each: each.id)


def timed_statements(
    facts: Iterable[tuple[int, Record]], source: str | None = None
) -> list[tuple[int, Statement]]:
    """Adds one for each dataset and job that is named before anything describes it."""
    said = [(at, record, _statement(record, source)) for at, record in facts]
    described: dict[tuple[type, Name], int] = {}
    named: dict[tuple[type, Name], int] = {}
    for at, record, statement in sorted(said, key=lambda each: each[0], reverse=True):
        if isinstance(record, Dataset | Write | Tagging):
            described[Dataset, record.dataset] = at
        if isinstance(record, Job | Write | Run):
            (described if isinstance(record, Job) else named)[Job, record.job] = at
        later = {each.dataset for each in record.writes} if isinstance(record, Run) else ()
        for name in statement.names:
            if name not in later or (Dataset, name) not in described:
                named[Dataset, name] = at
    found = [(at, statement) for at, _, statement in said]
    for (kind, name), at in named.items():
        if described.get((kind, name), at + 1) > at:
            found.append((at, _statement(_bare(kind, name), source)))
    found.sort(key=lambda each: (each[0], each[1].id))
    return list({(at, each.lane or each.id): (at, each) for at, each in found}.values())


def decode(kind: str, body: str) -> Record:
    """An hourly job's statements are read again with each of its events, so small ones are kept."""
    small = kind != "run" and len(body) <= _MOST_KEPT_LENGTH
    return (_decoded if small else _decoded.__wrapped__)(kind, body)


@lru_cache(_MOST_RECENT // 4)
def _decoded(kind: str, body: str) -> Record:
    try:
        return _adapter(kind).validate_json(body)
    except (KeyError, ValueError) as error:
        raise UnreachableError(
            "This catalog holds facts that a newer Headwater wrote. Upgrade Headwater to read them."
        ) from error


def _statement(record: Record, source: str | None) -> Statement:
    """Readers give the very same objects for each run that repeats another."""
    if source is not None or isinstance(record, Run):
        return _made(record, source)
    if (known := _recent.get(id(record))) is None:
        if len(_recent) >= _MOST_RECENT:
            _recent.clear()
        known = _recent[id(record)] = _made(record, source)
    return known


def _made(record: Record, source: str | None) -> Statement:
    import orjson  # a question never needs it

    kind = type(record).__name__.lower()
    plain = _adapter(kind).dump_python(record, mode="json", exclude_defaults=True)
    body = orjson.dumps(plain, option=orjson.OPT_SORT_KEYS).decode()
    label = job = None
    mentions: Iterable[Name] = ()
    match record:
        case Dataset() | Tagging():
            subject = name_id(record.dataset)
        case Write():
            subject, mentions = name_id(record.dataset), _inputs(record)
        case Plan():
            subject = record.id
        case Job():
            subject, label, mentions = job_id(record.job), record.job.name, names_in(record)
        case Run():
            subject, label, job = run_key(record.job, record.id), record.id, job_id(record.job)
        case Alias():
            subject = name_id(record.other)
        case Script():
            subject = script_key(job_id(record.job))
        case Reading():
            subject = script_key(job_id(record.script.job))
            mentions = (table.name for table in record.tables)
    return Statement(
        id=digest(kind, source, body),
        kind=kind,
        subject=subject,
        source=source,
        body=body,
        names=tuple(sorted(set(names_in(record)))),
        mentions=tuple(sorted(map(name_id, set(mentions)))),
        label=label and label[:INDEXED_LENGTH],
        job=job,
        lane=_lane(record) if source is None else None,
        record=record,
    )


@lru_cache(_MOST_RECENT)
def _bare(kind: type, name: Name) -> Record:
    return Dataset(name) if kind is Dataset else Job(name, part="named")


def _lane(record: Record) -> str | None:
    """What two records of runs must share for the later to leave nothing of the earlier."""
    match record:
        case Write(partial=False, mode="append"):
            edges = record.edges and tuple(replace(e, expression=None) for e in record.edges)
            return digest("append", stated(replace(record, edges=edges)))
        case Write(partial=False):
            grains = bool(record.inputs or record.possible_inputs), record.edges is None
            effect = record.mode, record.outcome, record.dataset in record.inputs
            return digest("write", record.job, record.dataset, effect, grains)
        case Dataset() if record.description or record.owners or record.tags:
            told = bool(record.description), bool(record.owners), bool(record.tags)
            return digest(
                "dataset", stated(replace(record, description=None, owners=(), tags=())), told
            )
        case Job():
            told = bool(record.description), bool(record.owners), bool(record.tags)
            return digest("job", record.job, record.part, told, record.withdrawn)
    return None


def _inputs(write: Write) -> set[Name]:
    return {*write.inputs, *write.possible_inputs, *(edge.source for edge in write.edges or ())}


def names_in(record: Record) -> Iterator[Name]:
    match record:
        case Dataset() | Tagging():
            yield record.dataset
        case Write():
            yield from (record.dataset, *_inputs(record))
        case Job():
            yield from (each.dataset for each in (*record.accesses, *record.uses))
        case Run():
            yield from (each.dataset for each in (*record.reads, *record.writes, *record.attempted))
        case Alias():
            yield from (record.other, record.preferred)
        case Plan() | Script() | Reading():
            pass


@cache
def _adapter(kind: str) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter  # a trace of the current view never needs it

    return TypeAdapter(_KINDS[kind])
