"""What is to be stored of a captured run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .....loaders.capture.composing import Lineage
from .....loaders.capture.model import CapturedTable
from .....loaders.records import Name, Record, Run


class Shape(NamedTuple):
    """How a dataset's rows are kept. Columns are spelt as its snapshots' headers are."""

    key: tuple[str, ...] = ()
    withheld: frozenset[str] = frozenset()  # later runs leave these out too
    keys_only: bool = False


@dataclass(frozen=True)
class CapturedRun:
    tables: Sequence[CapturedTable]
    lineage: Mapping[Name, Lineage]
    shapes: Mapping[Name, Shape]
    runs: Sequence[Run]  # one for each job. The store adds the versions that it read and wrote
    records: Sequence[Record] = ()  # what else the first of them says

    def run_of(self, table: CapturedTable) -> Run:
        """The one that wrote it, else the first that is known to have read it."""
        jobs = [table.job] + [
            other.job
            for other in self.tables
            if other.dataset in self.lineage
            and any(e.parent.dataset == table.dataset for e in self.lineage[other.dataset].links)
        ]
        return next((run for job in jobs for run in self.runs if run.job == job), self.runs[0])
