"""The readers of a dataset that no edge or use ties to a column, and that may yet depend on it."""

import re

from ...store.ids import dataset_of
from ...store.view.reader import View
from .. import nodes
from ..code_gaps import code_gaps
from ..shapes import Effect, Gap
from .conditions import Altered, Change, Condition, Steps, step
from .edge_steps import targets
from .verdicts import judge

_STAR = re.compile(r"\*(?!\s*\))")  # but not that of COUNT(*)


class Unexplained:
    def __init__(self, view: View) -> None:
        self._view = view
        self._noted: set[str] = set()
        self.gaps: list[Gap] = []

    def note_unread_code(self, dataset: str) -> None:
        """What was not understood of a job may concern any column of a dataset that it accesses."""
        if dataset not in self._noted:
            self._noted.add(dataset)
            for use in self._view.users[dataset]:
                if use.access != "write":
                    self.gaps += code_gaps(self._view, use.job, at=None)

    def exposures(self, column: str, effect: Effect, what: str) -> Steps:
        """An exposure never names columns, so that is no gap: it is taken to show them all."""
        for job in self._silent(dataset_of(column)):
            if self._view.jobs[job].kind == "exposure":
                yield step(job, "listed", effect, f"It may show {what}.")

    def stars(self, column: str, effect: Effect, what: str) -> Steps:
        """A query that writes nothing has no edges. It returns the columns that it would miss."""
        view, dataset = self._view, dataset_of(column)
        drop = Altered(dataset, view.columns[column].name, Change("drop"))
        users = {use.job for use in view.users[column]}
        for job, readings in view.readings(self._silent(dataset)).items():
            if job in users or view.jobs[job].kind != "job":
                continue
            for reading in (each for each in readings if _STAR.search(each.script.text)):
                for verdict in judge(view, reading, [drop])[:1]:
                    if verdict.effect in ("changes", "breaks"):
                        yield step(job, "listed", effect, f"It returns {what}.", verdict.place)

    def readers(self, column: str, job_condition: Condition) -> Steps:
        view, dataset = self._view, dataset_of(column)
        name, edges = nodes.label(view, dataset), view.edges_from[dataset]
        self.note_unread_code(dataset)
        for edge in (each for each in edges if each.opaque or each.guessed):
            self.gaps.append(nodes.opaque_gap(view, edge, column))
            why = f"{edge.job} reads {name}, and which of its columns is not known."
            yield step(edge.job_id, job_condition, "unknown", why, nodes.place(edge))
            yield step(edge.target, "unknown", "unknown", why, nodes.place(edge))
        for edge in (each for each in edges if each.unexplained):
            self.gaps.append(nodes.unreported_gap(view, edge, column))
            why = f"{edge.job} reads {name}, and did not report all that it takes from there."
            yield step(edge.job_id, job_condition, "unknown", why)
            why = f"{edge.job} reads {name}, and did not report all that it fills this from."
            for target in view.columns_of[edge.target]:
                if target.name in edge.unexplained:
                    onto = edge._replace(target=target.id)
                    yield from targets(view, onto, "unknown", "unknown", why)
        yield from self._blind(column)

    def _blind(self, column: str) -> Steps:
        """A job that writes nothing, and has no operations or script, leaves nothing to go by."""
        view, dataset = self._view, dataset_of(column)
        silent = [job for job in self._silent(dataset) if view.jobs[job].kind != "exposure"]
        silent = sorted(set(silent) - view.readings(silent).keys())
        for job, found in sorted(view.resolver.jobs(silent).items()) if silent else ():
            if not found.plans and all(use.access in ("read", "unknown") for use in found.uses):
                name = nodes.label(view, dataset)
                why = f"{found.info.name.name} accesses {name}, but which columns is not known."
                self.gaps.append({"code": "no_column_lineage", "message": why, "at": column})
                yield step(job, "listed", "unknown", why)

    def _silent(self, dataset: str) -> list[str]:
        """The jobs that access it, and make no dataset from it."""
        view = self._view
        explained = {edge.job_id for edge in view.edges_from[dataset]}
        return sorted({use.job for use in view.users[dataset] if use.access != "write"} - explained)
