"""From a catalog file's bytes to its records."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from pydantic import ValidationError

from ...errors import InputError, quoted
from ...operations.datasets import Datasets
from ...operations.job import JobBuilder
from ...operations.problems import Path, SpecError, explain
from ...operations.specs import JobSpec
from ...records import DEFAULT_NAMESPACE, Name, Record, Run, digest
from ...text import decode
from .document import Document, is_extra
from .syntax import parse
from .tree import Node, ParseError

MAX_BYTES = 20_000_000
_MOST_ERRORS = 20


def read_catalog_file(
    content: bytes, label: str, namespace: str | None, encoding: str | None = None
) -> list[Record]:
    """The records of a YAML or JSON catalog file. `label` names the file in messages."""
    errors = _Errors(label)
    documents = _validated(_parsed(content, label, encoding), errors)
    stated = {document.namespace for _, document in documents if document.namespace}
    fallback = stated.pop() if len(stated) == 1 else namespace or DEFAULT_NAMESPACE

    datasets = Datasets("list it under `datasets`")
    for node, document in documents:
        for index, dataset in enumerate(document.datasets):
            with suppress(SpecError), errors.at(node, "datasets", index):
                datasets.declare(dataset, document.namespace or fallback)
    errors.raise_any()

    jobs: dict[Name, JobBuilder] = {}
    for node, document in documents:
        for index, spec in enumerate(document.jobs):
            job = JobBuilder(spec, document.namespace or fallback, datasets)
            # A job stops at its first error, since most later ones would only follow from it.
            with suppress(SpecError):
                with errors.at(node, "jobs", index):
                    if jobs.setdefault(job.name, job) is not job:
                        raise SpecError(f"two jobs are called {quoted(spec.name)}. Rename one.")
                _build(job, spec, errors, node, ("jobs", index))
    errors.raise_any()

    # Jobs with the same operations share one plan.
    records = dict.fromkeys(record for name in sorted(jobs) for record in _records(jobs[name]))
    return [*datasets.records(), *records]


class _Errors:
    """Collects errors, so that one attempt shows several."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._found: dict[tuple[int, str], None] = {}

    def add(self, line: int, message: str) -> None:
        self._found[line, message] = None
        if len(self._found) > _MOST_ERRORS:
            self.raise_any()

    @contextmanager
    def at(self, node: Node, *path: str | int) -> Iterator[None]:
        try:
            yield
        except SpecError as error:
            self.add(node.line_of(path, error.word), str(error))
            raise

    def raise_any(self) -> None:
        lines = [f"{self._label} line {line}: {message}" for line, message in sorted(self._found)]
        if len(lines) > _MOST_ERRORS:
            lines[_MOST_ERRORS:] = [f"{self._label} has more errors than these {_MOST_ERRORS}."]
        if lines:
            raise InputError("\n".join(lines)) from None


def _parsed(content: bytes, label: str, encoding: str | None) -> list[Node]:
    if len(content) > MAX_BYTES:
        raise InputError(
            f"{label} is larger than the limit of {MAX_BYTES // 1_000_000} MB for a catalog "
            "file. Split it into several."
        )
    try:
        nodes = parse(decode(content, label, encoding), json_only=label.lower().endswith(".json"))
    except ParseError as error:
        raise InputError(f"{label} line {error.line}: {error}") from None
    for node in nodes:
        if isinstance(node.value, dict):
            for key in list(filter(is_extra, node.value)):
                del node.value[key]
    return nodes


def _validated(nodes: list[Node], errors: _Errors) -> list[tuple[Node, Document]]:
    documents = []
    for node in nodes:
        try:
            documents.append((node, Document.model_validate(node.value)))
        except ValidationError as error:
            for path, message in islice(explain(error), 10 * _MOST_ERRORS):
                errors.add(node.line_of(path), message)
    errors.raise_any()
    # An empty file would retire all that it said before, and is more often an accident.
    if not any(document.model_fields_set - {"namespace"} for _, document in documents):
        errors.add(1, "the file is empty. Add `datasets` or `jobs`; to say none, `datasets: []`.")
    errors.raise_any()
    return documents


def _build(job: JobBuilder, spec: JobSpec, errors: _Errors, node: Node, path: Path) -> None:
    for index, operation in enumerate(spec.operations):
        with errors.at(node, *path, "operations", index):
            job.add(operation)
    for number, stage in enumerate(spec.stages):
        with errors.at(node, *path, "stages", number):
            job.begin_stage(stage.name)
        for index, operation in enumerate(stage.operations):
            with errors.at(node, *path, "stages", number, "operations", index):
                job.add(operation)
        job.end_stage()
    for index, read in enumerate(spec.reads):
        with errors.at(node, *path, "reads", index):
            job.access(read.name, read.namespace, "read")
    for index, write in enumerate(spec.writes):
        with errors.at(node, *path, "writes", index):
            job.access(write.name, write.namespace, "write", write.mode)
    for index, access in enumerate(spec.accesses):
        with errors.at(node, *path, "accesses", index):
            job.access(access.dataset, access.namespace, access.type)


def _records(job: JobBuilder) -> Iterator[Record]:
    plan = job.plan()
    plan_id = plan.id if plan else None
    if plan:
        yield plan
    yield job.job(plan_id)
    yield Run(
        job.name,
        digest("run", job.name, plan_id),
        "declared",
        reads=job.versions("read"),
        writes=job.versions("write"),
        plan=plan_id,
        operation_times=tuple(job.times) if any(job.times) else (),
    )
    yield from job.writes()
