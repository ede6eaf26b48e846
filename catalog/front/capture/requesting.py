"""From what an engine saw to what the store is asked to keep."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....loaders.capture.composing import compose
from ....loaders.capture.describing import described
from ....loaders.capture.model import Capture, CapturedTable, Origin
from ....loaders.records import Gap, Job, Name, Run
from ...store.rows.captured import CapturedRun, Shape, is_recognised
from ...store.view.reader import View
from ..session import Session
from .keys import chosen_keys
from .options import CaptureOptions
from .withholding import Withholding


class Requester:
    """Unless `code_is_known` from an ingest, the capture gives the job's column lineage too."""

    def __init__(
        self, session: Session, runs: Sequence[Run], options: CaptureOptions, *, code_is_known: bool
    ) -> None:
        self._session = session
        self._runs = runs
        self._options = options
        self._code_is_known = code_is_known
        self.warnings: list[str] = []

    def request(self, capture: Capture) -> CapturedRun:
        tables, lineage, options = capture.tables, compose(capture), self._options

        def look(view: View) -> tuple[Withholding, dict[Name, Shape], list[str]]:
            held = Withholding(view, tables, lineage, options, code_is_known=self._code_is_known)
            withheld = {table.dataset: held.of(table.dataset) for table in tables}
            keys, warnings = chosen_keys(view, tables, options.keys, withheld)
            shapes = {name: Shape(keys[name], withheld[name], held.everything) for name in keys}
            return held, shapes, [*held.warnings, *warnings]

        held, shapes, warnings = self._session.ask(look)
        fit = [e for table in tables for e in self._fit(table, shapes[table.dataset], held)]
        if list(map(id, fit)) != list(map(id, tables)):
            return self.request(replace(capture, tables=fit))
        self.warnings += warnings
        job = self._runs[0].job
        records = [_gaps(job, capture)] if self._code_is_known else described(job, capture, lineage)
        return CapturedRun(tables, lineage, shapes, self._runs, records)

    def _fit(
        self, table: CapturedTable, shape: Shape, held: Withholding
    ) -> Iterator[CapturedTable]:
        """The table, or what of it can be stored."""
        name, found = table.dataset, table.found
        if held.names_columns(table):
            self.warnings.append(
                f"{name.name} is not stored, as values that are left out may name its columns."
            )
            if found:
                yield replace(table, left=None)
        elif found and found.partial and not is_recognised(self._session.db, name, found, shape):
            yield self._apart(table)
            if table.left:
                yield replace(table, found=None)
        else:
            yield table

    def _apart(self, table: CapturedTable) -> CapturedTable:
        """Part of a table must not take the place of the whole, so it is a dataset of its own."""
        assert table.found
        name, job = table.dataset, self._runs[0].job
        own = Name(name.namespace, f"{name.name} as read by {job.name}")
        why = (
            f"Which stored rows of {name.name} these are is not known: it has changed, or the "
            "columns that were read do not tell its rows apart. Read its key too, or all of it."
        )
        self.warnings.append(f"{own.name}: {why}")
        whole = replace(table.found, partial=False)
        return CapturedTable(
            own, whole, key=table.key, origin=Origin(Gap("not_captured", why), (name,))
        )


def _gaps(job: Name, capture: Capture) -> Job:
    """Where its latest run was not followed.

    The reasons stay with the rows: a database's words may quote a value, and `forget` erases
    nothing of a job.
    """
    message = "Its latest run has rows that were not followed. A trace of them says more."
    places = dict.fromkeys(gap.at for gap in capture.gaps)
    return Job(job, "captured rows", gaps=tuple(Gap("not_captured", message, e) for e in places))
