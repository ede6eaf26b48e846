"""Replies of the routes under /lineage. Each covers a part of a job, so they add up."""

from collections import defaultdict
from collections.abc import Iterator

from ...errors import quoted
from ...operations.origins import Read, Route, Source
from ...records import Access, Column, ColumnName, Gap, Name
from .entities import dataset_id, program, program_id
from .findings import Findings
from .held import Held
from .job import JobLineage
from .nodes import Node
from .platform_form import Linked, apply, by_name, from_reply

_DIRECTIONS = ("incoming", "outgoing")
_ACCESSES = {
    "read": ("read",),
    "write": ("write",),
    "both": ("read", "write"),
    "read_write": ("read", "write"),
    "unknown": ("unknown",),
}
_EMPTY = "the reply holds no lineage. Ask again with a wider `start` and `end`."
_ALL_FIELDS = "/lineage/allfieldlineage"


def read_operations(root: Node, findings: Findings) -> None:
    """/lineage/fields/{field}/operations"""
    sets: dict[Name, list[dict[str, Linked]]] = defaultdict(list)
    for direction in _DIRECTIONS:
        for name, listed in _latest(root[direction], findings.namespace).items():
            nodes = listed.items()
            sets[name].append(by_name((node, from_reply(node, name.namespace)) for node in nodes))
    if not sets:
        root.fail(_EMPTY)
    for name, both in sets.items():
        job, merged = findings.job(name, partial=True), both[0] | both[-1]
        is_one_version = all(merged[key] == each for key, each in both[0].items())
        for operations in [merged] if is_one_version else both:
            apply(operations, job, root)
        for dataset in job.outputs:
            _mark_partial(job, dataset, "only the operations that concern one field")


def read_all_fields(root: Node, findings: Findings) -> None:
    """/lineage/allfieldlineage, which names no program."""
    subject = dataset_id(root["entityId"], findings.namespace)
    fields = root["fields"].names()
    findings.schemas.add(subject, map(Column, fields))
    explained: set[str] = set()
    for direction, entry in _entries(root):
        job = findings.job(findings.fallback_job, partial=True)
        other = dataset_id(entry["entityId"], subject.namespace)
        source, target = (other, subject) if direction == "incoming" else (subject, other)
        written = _relate(entry["relations"], source, target, job, findings)
        if direction == "incoming":
            explained.update(written)
        elif target != subject:
            _mark_partial(job, target, f"only what comes from {quoted(subject.name)}")
    if root["incoming"].items():
        why = "CDAP's reply relates it to no field"
        rest = [Held(name, unknown=why) for name in fields if name not in explained]
        findings.job(findings.fallback_job, partial=True).output(subject).add(rest, {}, 0)


def read_field_summary(root: Node, findings: Findings) -> None:
    """/lineage/fields/{field}, which names neither that field nor its dataset."""
    entries = list(_entries(root))
    if not entries:
        root.fail(_EMPTY)
    subject = _subject(root, findings)
    job = findings.job(findings.fallback_job, partial=True)
    for direction, entry in entries:
        other = dataset_id(entry["dataset"], findings.namespace)
        findings.schemas.add(other, map(Column, entry["fields"].names()))
        source, target = (other, subject) if direction == "incoming" else (subject, other)
        job.access(Access(source, "read"))
        job.output(target).inputs.add(source)
        _mark_partial(job, target, "only one field, which it does not name")


def read_field_names(root: Node, findings: Findings) -> None:
    """/lineage/fields"""
    nodes = (each if isinstance(each.value, str) else each["name"] for each in root.items())
    findings.schemas.add(_subject(root, findings), (Column(each.name()) for each in nodes))


def read_dataset_lineage(root: Node, findings: Findings) -> None:
    """/lineage"""
    jobs: dict[Name, JobLineage] = {}
    for relation in root["relations"].items():
        name = _program(_entity(root["programs"], relation["program"]), findings.namespace)
        dataset = _dataset(_entity(root["data"], relation["data"]), findings.namespace)
        job = jobs[name] = findings.job(name, partial=True)
        for node in relation["accesses"].items() or [relation["access"]]:
            types = _ACCESSES.get(node.raw().lower())
            if types is None:
                node.fail("this is no kind of access. Make it read, write, both or unknown.")
            for type in types:
                job.access(Access(dataset, type))
    if not jobs:
        root.fail(_EMPTY)
    for job in jobs.values():
        for dataset in job.accessed("write"):
            job.output(dataset).inputs.update(set(job.accessed("read")) - {dataset})
        for dataset in job.accessed("unknown"):
            message = (
                f"The job {quoted(job.name.name)} accesses {quoted(dataset.name)} in an unknown "
                "way, so it may read or write it."
            )
            findings.schemas.add_gap(dataset, Gap("unknown_access", message))


def _entries(root: Node) -> Iterator[tuple[str, Node]]:
    return ((direction, entry) for direction in _DIRECTIONS for entry in root[direction].items())


def _latest(entries: Node, namespace: str) -> dict[Name, Node]:
    """Each program's operations. It has several sets if its code changed within the range."""
    latest: dict[Name, tuple[float, Node]] = {}
    for entry in entries.items():
        if not entry["programs"].items():
            entry["programs"].fail("no program is listed. Save the reply from CDAP again.")
        for each in entry["programs"].items():
            name = program_id(each["program"], namespace)
            time = each["lastExecutedTimeInSeconds"].value
            time = time if isinstance(time, int | float) else 0
            if name not in latest or time > latest[name][0]:
                latest[name] = time, entry["operations"]
    return {name: operations for name, (_, operations) in latest.items()}


def _relate(
    relations: Node, source: Name, target: Name, job: JobLineage, findings: Findings
) -> list[str]:
    """Add edges between two datasets, and return the columns that they lead to."""
    read, feeders = Read(source, 0, "", None), defaultdict[str, list[str]](list)
    for relation in relations.items():
        # A dropped field has no destination, and a generated one no source.
        column, written = (relation[end].name_or("") for end in ("source", "destination"))
        findings.schemas.add(source, [Column(column)] if column else [])
        if column and written:
            feeders[written].append(column)
            job.use([Held(column, column=ColumnName(source, column))])
    findings.schemas.add(target, map(Column, feeders))
    fields = [
        Held(name, origins=tuple((Source(read, column), Route()) for column in columns))
        for name, columns in feeders.items()
    ]
    job.access(Access(source, "read"))
    output = job.output(target)
    output.inputs.add(source)
    output.tells_subtypes = False
    output.add(fields, {}, 0)
    return list(feeders)


def _mark_partial(job: JobLineage, dataset: Name, covers: str) -> None:
    message = (
        f"A reply from CDAP covers {covers}, so {quoted(dataset.name)} may have other sources. "
        f"Ingest its {_ALL_FIELDS} in place of that reply."
    )
    job.outputs[dataset].gaps.append(Gap("partial_reply", message))


def _subject(root: Node, findings: Findings) -> Name:
    if not findings.subject:
        root.fail(
            "this reply does not say which dataset it is about. Name it with --dataset, or save "
            f"{_ALL_FIELDS} instead."
        )
    return Name(findings.namespace, findings.subject)


def _entity(table: Node, key: Node) -> Node:
    found = table[key.name()]
    if not found:
        key.fail(f"{quoted(key.name())} is not listed in {table.path}. Save the whole reply.")
    return found["entityId"]


def _dataset(entity: Node, namespace: str) -> Name:
    if old := entity["id"]:  # older releases nest their ids
        name = old.first("instanceId", "streamName").name()
        return Name(old["namespace"]["id"].name_or(namespace), name)
    return dataset_id(entity, namespace)


def _program(entity: Node, namespace: str) -> Name:
    if old := entity["id"]:
        application = old["application"]
        namespace = application["namespace"]["id"].name_or(namespace)
        return program(namespace, application["applicationId"].name(), old["id"].name())
    return program_id(entity, namespace)
