"""Records as stored statements.

A statement is what was said, and is known by its content. A fact is one occasion on which
it was said. An hourly job therefore adds a few small facts a run, and no new statement.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from ....loaders.errors import UnreachableError
from ....loaders.records import Dataset, Job, Name, Plan, Record, Run, Write, digest
from ..ids import INDEXED_LENGTH, job_id, name_id, run_key

if TYPE_CHECKING:
    from pydantic import TypeAdapter

_KINDS: dict[str, type[Record]] = {
    "dataset": Dataset,
    "write": Write,
    "plan": Plan,
    "job": Job,
    "run": Run,
}


@dataclass(frozen=True)
class Statement:
    id: str
    kind: str
    subject: str  # the id of the name, job, run or plan that it is about
    source: str | None
    body: str
    names: tuple[Name, ...]  # every dataset in it
    mentions: tuple[str, ...]  # names whose columns or aliases change what it means
    label: str | None  # a job's name or a run's id, to find it by
    job: str | None


def statements_of(records: Iterable[Record], source: str | None) -> list[Statement]:
    """The statements for some records, and for each dataset and job that they only name."""
    records = list(records)
    described = {record.dataset for record in records if isinstance(record, Dataset | Write)}
    named = {name for record in records for name in _names(record)}
    jobs = {record.job for record in records if isinstance(record, Write | Run)}
    jobs -= {record.job for record in records if isinstance(record, Job)}
    records += [*map(Dataset, named - described), *(Job(job, part="named") for job in jobs)]
    unique = {each.id: each for each in (_statement(record, source) for record in records)}
    return [unique[key] for key in sorted(unique)]


def decode(kind: str, body: str) -> Record:
    try:
        return _adapter(kind).validate_json(body)
    except (KeyError, ValueError) as error:
        raise UnreachableError(
            "This catalog holds facts that a newer Headwater wrote. Upgrade Headwater to read them."
        ) from error


def _statement(record: Record, source: str | None) -> Statement:
    kind = type(record).__name__.lower()
    plain = _adapter(kind).dump_python(record, mode="json", exclude_defaults=True)
    body = json.dumps(plain, sort_keys=True, separators=(",", ":"))
    label = job = None
    mentions: Iterable[Name] = ()
    match record:
        case Dataset():
            subject = name_id(record.dataset)
        case Write():
            subject, mentions = name_id(record.dataset), _inputs(record)
        case Plan():
            subject = record.id
        case Job():
            subject, label, mentions = job_id(record.job), record.job.name, _names(record)
        case Run():
            subject, label, job = run_key(record.job, record.id), record.id, job_id(record.job)
    return Statement(
        id=digest(kind, source, body),
        kind=kind,
        subject=subject,
        source=source,
        body=body,
        names=tuple(sorted(set(_names(record)))),
        mentions=tuple(sorted(map(name_id, set(mentions)))),
        label=label and label[:INDEXED_LENGTH],
        job=job,
    )


def _inputs(write: Write) -> set[Name]:
    return {*write.inputs, *write.possible_inputs, *(edge.source for edge in write.edges or ())}


def _names(record: Record) -> Iterator[Name]:
    match record:
        case Dataset():
            yield record.dataset
        case Write():
            yield from (record.dataset, *_inputs(record))
        case Job():
            yield from (each.dataset for each in (*record.accesses, *record.uses))
        case Run():
            yield from (each.dataset for each in (*record.reads, *record.writes))
        case Plan():
            pass


@cache
def _adapter(kind: str) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter  # a trace of the current view never needs it

    return TypeAdapter(_KINDS[kind])
