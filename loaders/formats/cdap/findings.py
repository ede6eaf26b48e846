"""All that one file says, and the names to use where it gives none."""

from ...records import Basis, Name, Record
from .job import JobLineage
from .schemas import Schemas


class Findings:
    def __init__(self, job: str, subject: str | None, namespace: str) -> None:
        self.fallback_job = Name(namespace, job)
        self.subject = subject  # the dataset that a reply is about
        self.namespace = namespace
        self.schemas = Schemas()
        self._jobs: dict[Name, JobLineage] = {}

    def job(self, name: Name, basis: Basis = "reported", *, partial: bool = False) -> JobLineage:
        if name not in self._jobs:
            self._jobs[name] = JobLineage(name, basis, self.schemas, partial=partial)
        return self._jobs[name]

    def records(self) -> list[Record]:
        # Jobs with the same operations share one plan.
        of_jobs = (record for name in sorted(self._jobs) for record in self._jobs[name].records())
        return [*self.schemas.records(), *dict.fromkeys(of_jobs)]
