"""The recorder, which a job tells what it does as it runs."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from typing import Any, TypeVar

from pydantic import ValidationError

from ..errors import InputError, quoted
from ..records import Influence, Record, Run, WriteMode, digest
from ..times import format_time, now
from .datasets import Datasets
from .job import JobBuilder
from .problems import SpecError, explain
from .specs import (
    AccessSpec,
    AccessType,
    DatasetSpec,
    JobSpec,
    ReadSpec,
    StageSpec,
    TransformSpec,
    WriteSpec,
)
from .values import NameText, Spec

Names = str | Iterable[str]
# One name; names or {"name": ..., "type": ...} mappings; or a mapping from names to types.
Fields = str | Iterable[Any] | Mapping[Any, Any]

_S = TypeVar("_S", bound=Spec)


class _RunSpec(Spec):
    namespace: NameText
    run: NameText | None = None


class Recorder:
    """Collects one run of a job. A faulty call raises `InputError` and records nothing."""

    def __init__(
        self,
        job: str,
        *,
        namespace: str,
        run: str | None = None,
        description: str | None = None,
        owners: Names = (),
        tags: Names = (),
    ) -> None:
        self._label = quoted(str(job))
        self._finished = False
        with self._call("record"):
            given = _spec(_RunSpec, namespace=namespace, run=run)
            spec = _spec(
                JobSpec, name=job, description=description, owners=_list(owners), tags=_list(tags)
            )
        self._datasets = Datasets("declare it with dataset()")
        self._job = JobBuilder(spec, given.namespace, self._datasets)
        self._started = format_time(now())
        self._run = given.run or digest("run", self._job.name, self._started)

    @property
    def run(self) -> str:
        """The run's id."""
        return self._run

    def dataset(
        self,
        name: str,
        columns: Fields = (),
        *,
        namespace: str | None = None,
        description: str | None = None,
        owners: Names = (),
        tags: Names = (),
    ) -> None:
        """Declare a dataset. `columns`, if given, is its whole schema."""
        with self._call("dataset"):
            spec = _spec(
                DatasetSpec,
                name=name,
                namespace=namespace,
                description=description,
                columns=_fields(columns),
                owners=_list(owners),
                tags=_list(tags),
            )
            self._datasets.declare(spec, self._job.name.namespace)

    def read(
        self,
        dataset: str,
        fields: Fields | None = None,
        *,
        name: str | None = None,
        alias: str | None = None,
        namespace: str | None = None,
        description: str | None = None,
        expression: str | None = None,
    ) -> None:
        """Read some fields of a dataset, or all. `alias` qualifies them, as a file's `as` does."""
        self._add(
            ReadSpec,
            "read",
            dataset=dataset,
            fields=_fields(fields),
            name=name,
            namespace=namespace,
            description=description,
            expression=expression,
            **{"as": alias},
        )

    def transform(
        self,
        name: str | None = None,
        inputs: Fields = (),
        outputs: Fields = (),
        *,
        indirect: Influence | None = None,
        aggregate: bool = False,
        description: str | None = None,
        expression: str | None = None,
    ) -> None:
        """Derive each output from all inputs. No inputs: generate. No outputs: drop."""
        self._add(
            TransformSpec,
            "transform",
            name=name,
            inputs=_fields(inputs),
            outputs=_fields(outputs),
            indirect=indirect,
            aggregate=aggregate,
            description=description,
            expression=expression,
        )

    def write(
        self,
        dataset: str,
        fields: Fields | None = None,
        *,
        mode: WriteMode | None = None,
        name: str | None = None,
        namespace: str | None = None,
        description: str | None = None,
        expression: str | None = None,
    ) -> None:
        """Write some fields, or all, to the dataset's columns of the same names."""
        self._add(
            WriteSpec,
            "write",
            dataset=dataset,
            fields=_fields(fields),
            mode=mode,
            name=name,
            namespace=namespace,
            description=description,
            expression=expression,
        )

    def access(
        self, dataset: str, type: AccessType = "unknown", *, namespace: str | None = None
    ) -> None:
        """Note a dataset that the job touches, with no word on its fields."""
        with self._call("access"):
            spec = _spec(AccessSpec, dataset=dataset, type=type, namespace=namespace)
            self._job.access(spec.dataset, spec.namespace, spec.type)

    @contextmanager
    def stage(self, name: str) -> Iterator["Recorder"]:
        """Group the operations of a `with` block under a name."""
        with self._call("stage"):
            self._job.begin_stage(_spec(StageSpec, name=name).name)
        try:
            yield self
        finally:
            self._job.end_stage()

    def _finish(self, error: str | None = None) -> list[Record]:
        """End the run. One that failed leaves its plan so far, and no lineage."""
        self._finished = True
        job, plan = self._job, self._job.plan()
        plan_id = plan.id if plan else None
        run = Run(
            job.name,
            self._run,
            "completed" if error is None else "failed",
            started=self._started,
            ended=format_time(now()),
            error=error and error.encode(errors="backslashreplace").decode(),
            reads=job.versions("read"),
            writes=job.versions("write") if error is None else (),
            plan=plan_id,
            operation_times=tuple(job.times),
        )
        plans = [plan] if plan else []
        if error is not None:
            return [*plans, run]
        part = digest("part", job.accessed("write"))
        return [*self._datasets.records(), *plans, job.job(plan_id, part), run, *job.writes()]

    def _add(
        self, model: type[ReadSpec | TransformSpec | WriteSpec], kind: str, **given: object
    ) -> None:
        with self._call(kind):
            self._job.add(_spec(model, type=kind, at=format_time(now()), **given))

    @contextmanager
    def _call(self, method: str) -> Iterator[None]:
        try:
            if self._finished:
                raise SpecError("the run has ended. Make the call inside its `with` block.")
            yield
        except SpecError as error:
            raise InputError(f"Job {self._label}, {method}(): {error}") from None


def _spec(model: type[_S], **given: object) -> _S:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise SpecError(next(explain(error)).message) from None


def _list(given: object) -> object:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        return given
    # A set's order differs between processes, and would give each run its own plan.
    return sorted(given, key=str) if isinstance(given, set | frozenset) else list(given)


def _fields(given: object) -> object:
    if isinstance(given, Mapping):
        return [
            {"name": _label(name), "type": None if type is None else str(type)}
            for name, type in given.items()
        ]
    items = _list(given)
    return [_label(item) for item in items] if isinstance(items, list) else items


def _label(name: object) -> object:
    """A DataFrame's columns may be numbered."""
    return str(name) if isinstance(name, Integral) else name
