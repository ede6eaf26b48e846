"""The rules of impact: what a dataset, column or job in some condition does to the next."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from ...loaders.errors import InputError, quoted, suggest
from ..store.ids import dataset_of, is_column
from ..store.view.model import Edge
from ..store.view.reader import View
from . import nodes
from .shapes import Effect, Gap
from .walk import Step

Condition = Literal[
    "gone",  # dropped or renamed
    "retyped",
    "changed",  # it holds other values
    "stale",  # the job that writes it, or something upstream, fails
    "behind",  # a run that should have written it, or something upstream, has failed
    "exposed",  # it holds the data of a bad run, or will
    "unknown",
    "fails",  # of a job
    "listed",  # it is in the report, but what follows from it is reached another way
]


class Change(NamedTuple):
    kind: str
    to: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Change":
        kind, colon, to = (part.strip() for part in text.partition(":"))
        if (kind in ("values", "drop") and not colon) or (kind in ("rename", "retype") and to):
            return cls(kind, to or None)
        kinds = ("values", "drop", "rename", "retype")
        raise InputError(
            f"{quoted(text)} is not a change.{'' if kind in kinds else suggest(kind, kinds)} "
            "Give values, drop, rename:NAME or retype:TYPE."
        )

    def __str__(self) -> str:
        return f"{self.kind}:{self.to}" if self.to else self.kind


class State(NamedTuple):
    node: str
    condition: Condition


class Consequence(NamedTuple):
    effect: Effect
    why: str


Steps = Iterator[Step[State, Consequence]]

_ONWARD: dict[Condition, tuple[Effect, str]] = {
    "changed": ("changes", ""),
    "stale": ("changes", ", which would no longer be refreshed"),
    "behind": ("changes", ", which is stale"),
    "exposed": ("changes", ", which the data reaches"),
    "unknown": ("unknown", ", on which the effect is not known"),
}


def _step(node: str, condition: Condition, effect: Effect, why: str) -> Step[State, Consequence]:
    return Step(State(node, condition), Consequence(effect, why))


class Consequences:
    def __init__(self, view: View, change: Change) -> None:
        self._view = view
        self._change = change
        self._verb = "renamed" if change.kind == "rename" else "dropped"
        self.gaps: list[Gap] = []

    def start(self, node: str) -> State:
        kind, to = self._change
        if kind == "retype":
            same = (self._view.columns[node].type or "").casefold() == (to or "").casefold()
            return State(node, "listed" if same else "retyped")
        return State(node, "changed" if kind == "values" else "gone")

    def preload(self, ids: Iterable[str]) -> None:
        own = [each for each in ids if not nodes.is_job(each)]
        own += map(dataset_of, own[:])
        edges = self._view.edges_from(own).values()
        self._view.users(own)
        nodes.preload(self._view, [*own, *(edge.target for each in edges for edge in each)])

    def expand(self, frontier: Sequence[State], _: int | None) -> dict[State, list[Step]]:
        active = [state for state in frontier if state.condition != "listed"]
        self.preload(state.node for state in active)
        self._view.uses(state.node for state in active if nodes.is_job(state.node))
        return {state: list(self._steps(state)) for state in active}

    def _steps(self, state: State) -> Steps:
        node, condition = state
        if nodes.is_job(node):
            return self._of_job(state)
        if not is_column(node):
            return self._of_dataset(state)
        return self._of_values(state) if condition in _ONWARD else self._of_definition(state)

    def _of_job(self, state: State) -> Steps:
        job = nodes.label(self._view, state.node)
        for use in self._view.uses[state.node]:
            if use.access == "write" and state.condition == "fails":
                yield _step(use.node, "stale", "breaks", f"{job}, which writes it, would fail.")
            elif use.access == "write":
                yield _step(use.node, "unknown", "unknown", f"{job}, which writes it, may fail.")

    def _of_dataset(self, state: State) -> Steps:
        view, (dataset, condition) = self._view, state
        name, users = nodes.label(view, dataset), view.users[dataset]
        edges = view.edges_from[dataset]
        readers = {use.job for use in users if use.access == "read"}
        unsure = {use.job for use in users if use.access == "unknown"} - readers
        readers |= {edge.job_id for edge in edges} - unsure
        for job in sorted(unsure):
            yield _step(job, "unknown", "unknown", f"It accesses {name}, in a way not known.")
        if condition == "gone":
            why = f"It reads {name}, which would be {self._verb}."
            yield from (_step(job, "fails", "breaks", why) for job in sorted(readers))
            return
        effect, clause = _ONWARD[condition]
        for job in sorted(readers):
            yield _step(job, "listed", effect, f"It reads {name}{clause}.")
        for edge in (each for each in edges if each.job_id in readers):
            yield _step(edge.target, condition, effect, f"{edge.job} makes it from {name}{clause}.")

    def _of_values(self, state: State) -> Steps:
        """A column whose values are other ones, stale or in doubt."""
        view, (column, condition) = self._view, state
        name, (effect, clause) = nodes.label(view, column), _ONWARD[condition]
        for use in view.users[column]:
            yield _step(use.job, "listed", effect, f"It uses {name}{clause}.")
        for edge in view.edges_from[column]:
            yield _step(edge.job_id, "listed", effect, f"It uses {name}{clause}.")
            yield from self._targets(edge, condition, effect, f"{_how(edge, name)}{clause}.")
        yield from self._opaque_readers(column, "listed")

    def _of_definition(self, state: State) -> Steps:
        """A column that is dropped, renamed or retyped."""
        view, (column, condition) = self._view, state
        name, gone = nodes.label(view, column), condition == "gone"
        clause = f", which would be {self._verb}"
        if not gone:
            clause = f", and nothing says whether it accepts {self._change.to}"
        effect: Effect = "breaks" if gone else "unknown"
        edges = view.edges_from[column]
        named = (edge for edge in edges if edge.exact and not edge.wildcard)
        jobs = {use.job for use in view.users[column]} | {edge.job_id for edge in named}
        for job in sorted(jobs):
            yield _step(job, "fails" if gone else "unknown", effect, f"It uses {name}{clause}.")
        for edge in edges:
            if edge.job_id in jobs and edge.exact:
                why = f"{_how(edge, name)}{clause}."
                yield from self._targets(edge, "stale" if gone else "unknown", effect, why)
                continue
            if not edge.exact:
                why = f"{edge.job} may use {name}{clause}."
                yield _step(edge.job_id, "unknown", "unknown", why)
                yield from self._targets(edge, "unknown", "unknown", why)
                continue
            fate = self._verb if gone else "retyped"
            why = f"{edge.job} takes {name} without naming it, and it would be {fate}."
            copied = is_column(edge.target) and not edge.indirect and self._is_copy(edge)
            yield _step(edge.job_id, "listed", "changes", why)
            yield from self._targets(edge, condition if copied else "changed", "changes", why)
        yield from self._opaque_readers(column, "unknown")

    def _is_copy(self, edge: Edge) -> bool:
        source, target = (self._view.columns[key].name for key in (edge.source, edge.target))
        return edge.subtype == "identity" or source == target

    def _targets(self, edge: Edge, condition: Condition, effect: Effect, why: str) -> Steps:
        """What an edge leads to: a column and its dataset, or a dataset and all of its columns."""
        dataset = dataset_of(edge.target)
        if is_column(edge.target):
            yield _step(edge.target, condition, effect, why)
            column = self._view.columns[edge.target].name
            yield _step(dataset, "listed", effect, f"Its column {column} is affected.")
        else:
            yield _step(dataset, condition, effect, why)
            columns = self._view.columns_of[dataset]
            yield from (_step(each.id, condition, effect, why) for each in columns)

    def _opaque_readers(self, column: str, job_condition: Condition) -> Steps:
        view, dataset = self._view, dataset_of(column)
        name = nodes.label(view, dataset)
        opaque = [edge for edge in view.edges_from[dataset] if edge.opaque]
        for edge in opaque:
            self.gaps.append(nodes.opaque_gap(view, edge, column))
            why = f"{edge.job} reads {name}, and which of its columns is not known."
            yield _step(edge.job_id, job_condition, "unknown", why)
            yield _step(edge.target, "unknown", "unknown", why)
        for edge in (each for each in view.edges_from[dataset] if each.unexplained):
            self.gaps.append(nodes.unreported_gap(view, edge, column))
            why = f"{edge.job} reads {name}, and did not report all that it takes from there."
            yield _step(edge.job_id, job_condition, "unknown", why)
            why = f"{edge.job} reads {name}, and did not report all that it fills this from."
            for target in view.columns_of[edge.target]:
                if target.name in edge.unexplained:
                    yield from self._targets(
                        edge._replace(target=target.id), "unknown", "unknown", why
                    )
        # A job that writes nothing, and has no operations, leaves no edge to go by.
        explained = {edge.job_id for edge in view.edges_from[dataset]}
        silent = {use.job for use in view.users[dataset] if use.access != "write"} - explained
        for job, found in sorted(view.resolver.jobs(silent).items()) if silent else ():
            if not found.plans and all(use.access != "write" for use in found.uses):
                why = f"{found.info.name.name} accesses {name}, but which columns is not known."
                self.gaps.append({"code": "no_column_lineage", "message": why, "at": column})
                yield _step(job, "listed", "unknown", why)


def _how(edge: Edge, source: str) -> str:
    if not edge.exact:
        return f"{edge.job} may use {source}"
    if edge.indirect:
        return f"{edge.job} uses {source} in a {(edge.subtype or 'condition').replace('_', ' ')}"
    return f"{edge.job} derives it from {source}"
