"""One job, from its operations and accesses to its records."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ..errors import quoted
from ..records import Access, Gap, Job, Name, Operation, Plan, Version, Write, WriteMode
from .datasets import Datasets
from .problems import SpecError
from .scope import Stage
from .specs import AccessType, JobSpec, ReadSpec, TransformSpec, WriteSpec
from .steps import Steps
from .targets import Target


class JobBuilder:
    def __init__(self, spec: JobSpec, namespace: str, datasets: Datasets) -> None:
        self.name = Name(spec.namespace or namespace, spec.name)
        self.times: list[str | None] = []
        self._spec = spec
        self._datasets = datasets
        self._steps = Steps(datasets)
        self._operations: set[str] = set()
        self._accesses: set[Access] = set()

    def begin_stage(self, name: str) -> None:
        scope = self._steps.scope
        if outer := self._steps.stage:
            raise SpecError(f"stages do not nest. End {quoted(outer.name)} before {quoted(name)}.")
        if name in scope.stages:
            raise SpecError(f"two stages are called {quoted(name)}. Rename one.")
        self._steps.stage = scope.stages[name] = Stage(name, scope.now)

    def end_stage(self) -> None:
        if stage := self._steps.stage:
            self._steps.scope.end_stage(stage)
        self._steps.stage = None

    def add(self, spec: ReadSpec | TransformSpec | WriteSpec) -> None:
        steps = self._steps
        stage = steps.stage.name if steps.stage else None
        name = spec.name or f"{spec.type}#{len(steps.plan) + 1}"
        name = f"{stage}.{name}" if stage else name
        if name in self._operations:
            raise SpecError(f"two operations are called {quoted(name)}. Rename one.")
        operation = Operation(
            name,
            spec.type,
            description=spec.description or None,
            expression=spec.expression or None,
            stage=stage,
        )
        if isinstance(spec, TransformSpec):
            steps.transform(spec, replace(operation, influence=spec.indirect))
        else:
            dataset = self._datasets.find(spec.dataset, spec.namespace, self.name.namespace)
            if isinstance(spec, ReadSpec):
                steps.read(spec, replace(operation, dataset=dataset), dataset)
            else:
                steps.write(spec, replace(operation, dataset=dataset), dataset)
            self._accesses.add(Access(dataset, spec.type))
        self._operations.add(name)
        self.times.append(spec.at)
        steps.scope.now = len(steps.plan)

    def access(
        self, name: str, namespace: str | None, type: AccessType, mode: WriteMode | None = None
    ) -> None:
        dataset = self._datasets.find(name, namespace, self.name.namespace)
        self._datasets.see(dataset)
        self._accesses.add(Access(dataset, type))
        if type == "write":
            self._steps.targets.setdefault(dataset, Target(dataset)).modes.add(mode)
        elif type == "unknown":
            message = (
                f"The job {quoted(self.name.name)} accesses {quoted(name)} in an unknown way, "
                "so it may read or write it."
            )
            self._datasets.add_gap(dataset, Gap("unknown_access", message))

    def plan(self) -> Plan | None:
        return self._steps.plan.build()

    def accessed(self, type: AccessType) -> tuple[Name, ...]:
        return tuple(sorted(access.dataset for access in self._accesses if access.type == type))

    def versions(self, type: AccessType) -> tuple[Version, ...]:
        return tuple(map(Version, self.accessed(type)))

    def job(self, plan: str | None, part: str = "") -> Job:
        return Job(
            self.name,
            part=part,
            description=self._spec.description or None,
            owners=tuple(dict.fromkeys(self._spec.owners)),
            tags=tuple(dict.fromkeys(self._spec.tags)),
            accesses=tuple(sorted(self._accesses)),
            uses=tuple(sorted(self._steps.uses)),
            plan=plan,
        )

    def writes(self) -> Iterator[Write]:
        reads, targets = self._steps.reads, self._steps.targets
        counts = Counter(read.dataset for read in reads)
        reread = {dataset for dataset, count in counts.items() if count > 1}
        feeders = {dataset: target.reads() for dataset, target in targets.items()}
        feeding = set().union(*feeders.values())
        idle = [read for read in reads if read not in feeding]
        all_inputs, unknown = self.accessed("read"), self.accessed("unknown")
        listed = set(all_inputs) - counts.keys()
        for dataset, target in sorted(targets.items()):
            inputs, edges, gaps = set(all_inputs), None, ()
            if target.last_write is not None:
                inputs = listed | {read.dataset for read in feeders[dataset]}
                inputs |= {read.dataset for read in idle if read.position < target.last_write}
                edges, gaps = target.edges(reread)
            yield Write(
                self.name,
                dataset,
                "declared",
                mode=target.mode,
                inputs=tuple(sorted(inputs)),
                possible_inputs=tuple(n for n in unknown if n not in inputs and n != dataset),
                edges=edges,
                generated=target.generated(),
                gaps=gaps,
            )
