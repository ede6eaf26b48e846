"""The rules of impact: what a dataset, column or job in some condition does to the next.

They go by edges. What a changed definition does to a job that has a script is not for them to
say: the script itself is asked, and its verdicts join their steps.
"""

from collections.abc import Iterable, Sequence

from ...store.ids import dataset_of, is_column, is_job
from ...store.view.model import Edge
from ...store.view.reader import View
from .. import nodes
from ..column_types import narrows
from ..places import NOWHERE, Place
from ..shapes import Effect, Gap
from ..walk import Step
from .conditions import Change, Condition, State, Steps, step
from .edge_steps import outputs, targets
from .redefinitions import Redefinitions, is_copy
from .script_steps import script_steps
from .unexplained import Unexplained

_ONWARD: dict[Condition, tuple[Effect, str]] = {
    "changed": ("changes", ""),
    "broken": ("changes", ", which would no longer be refreshed"),
    "stale": ("changes", ", which would no longer be refreshed"),
    "behind": ("changes", ", which is stale"),
    "exposed": ("changes", ", which the data reaches"),
    "unknown": ("unknown", ", on which the effect is not known"),
}
# The conditions that an effect on a job leaves it, and what it derives, in.
_LEFT: dict[Effect, tuple[Condition, Condition]] = {
    "breaks": ("fails", "stale"),
    "changes": ("listed", "changed"),
    "unknown": ("unknown", "unknown"),
}


class Consequences:
    def __init__(self, view: View, change: Change, found: Redefinitions | None = None) -> None:
        self._view = view
        self._change = change
        self._found = found or Redefinitions(view)
        self._of_scripts = script_steps(view, self._found)
        self._unexplained = Unexplained(view)

    @property
    def gaps(self) -> list[Gap]:
        return [*self._found.gaps, *self._unexplained.gaps]

    def preload(self, ids: Iterable[str]) -> None:
        view, own = self._view, [each for each in ids if not is_job(each)]
        own += map(dataset_of, own[:])
        edges = [edge for each in view.edges_from(own).values() for edge in each]
        jobs = {use.job for each in view.users(own).values() for use in each}
        jobs.update(edge.job_id for edge in edges)
        view.readings(jobs)
        nodes.preload(view, [*own, *jobs, *(edge.target for edge in edges)])

    def expand(self, frontier: Sequence[State], _: int | None) -> dict[State, list[Step]]:
        active = [state for state in frontier if state.condition != "listed"]
        self.preload(state.node for state in active)
        self._view.uses(state.node for state in active if is_job(state.node))
        found = {each: [*self._of_scripts.get(each, ()), *self._steps(each)] for each in active}
        reached = {far.node for steps in found.values() for far, *_ in steps}
        edges = self._view.edges_from(e.node for e in active if not is_job(e.node))
        reached -= {edge.job_id for each in edges.values() for edge in each}  # these still write
        retired = self._found.retired(filter(is_job, reached))
        return {key: [e for e in steps if e[0].node not in retired] for key, steps in found.items()}

    def _steps(self, state: State) -> Steps:
        node, condition = state
        if is_job(node):
            return self._of_job(state)
        if not is_column(node):
            return self._of_dataset(state)
        return self._of_values(state) if condition in _ONWARD else self._of_definition(state)

    def _of_job(self, state: State) -> Steps:
        job = nodes.label(self._view, state.node)
        why, place = f"{job}, which writes it,", nodes.script_place(self._view, state.node)
        for dataset in outputs(self._view, state.node):
            if state.condition == "fails":
                yield step(dataset, "broken", "breaks", f"{why} would fail.", place)
            else:
                yield step(dataset, "unknown", "unknown", f"{why} may fail.", place)

    def _of_dataset(self, state: State) -> Steps:
        view, (dataset, condition) = self._view, state
        self._unexplained.note_unread_code(dataset)
        if condition == "extended":
            return
        name, users = nodes.label(view, dataset), view.users[dataset]
        edges = view.edges_from[dataset]
        readers = {use.job for use in users if use.access == "read"}
        unsure = {use.job for use in users if use.access == "unknown"} - readers
        readers |= {edge.job_id for edge in edges} - unsure
        for job in sorted(unsure):
            yield step(job, "unknown", "unknown", f"It accesses {name}, in a way not known.")
        if condition == "gone":
            why = f"It reads {name}, which would be {_fate(self._change_of(state))}."
            for job in sorted(readers - self._found.verdicts.keys()):
                yield step(job, "fails", "breaks", why)
            return
        effect, clause = _ONWARD[condition]
        for job in sorted(readers):
            if condition == "broken" and view.jobs[job].kind == "exposure":
                yield step(job, "listed", "breaks", f"It shows {name}, whose job would fail.")
            else:
                yield step(job, "listed", effect, f"It reads {name}{clause}.", _first(edges, job))
        onward = "stale" if condition == "broken" else condition
        for edge in (each for each in edges if each.job_id in readers):
            why = f"{edge.job} makes it from {name}{clause}."
            place = nodes.place(edge) if edge.file else nodes.script_place(view, edge.job_id)
            yield step(edge.target, onward, effect, why, place)

    def _of_values(self, state: State) -> Steps:
        """A column whose values are other ones, stale or in doubt."""
        view, (column, condition) = self._view, state
        name, (effect, clause) = nodes.label(view, column), _ONWARD[condition]
        edges, why = view.edges_from[column], f"It uses {name}{clause}."
        for edge in edges:
            yield step(edge.job_id, "listed", effect, why, nodes.place(edge))
            yield from targets(view, edge, condition, effect, f"{_how(edge, name)}{clause}.")
        yield from (step(use.job, "listed", effect, why) for use in view.users[column])
        yield from self._unexplained.exposures(column, effect, f"{name}{clause}")
        yield from self._unexplained.stars(column, effect, f"{name}{clause}")
        yield from self._unexplained.readers(column, "listed")

    def _of_definition(self, state: State) -> Steps:
        """A column that is dropped, renamed or retyped."""
        view, (column, condition), change = self._view, state, self._change_of(state)
        name, fate = nodes.label(view, column), _fate(change)
        effect, clause = _on_a_user(view.columns[column].type, change)
        of_job, of_output = _LEFT[effect]
        judged = self._found.verdicts.keys()
        edges = [edge for edge in view.edges_from[column] if edge.job_id not in judged]
        named = (edge for edge in edges if edge.exact and not edge.wildcard)
        jobs = {use.job for use in view.users[column]} - judged | {edge.job_id for edge in named}
        for job in sorted(jobs):
            yield step(job, of_job, effect, f"It uses {name}{clause}.", _first(edges, job))
        for edge in edges:
            if not edge.exact:
                why = f"{edge.job} may use {name}{clause}."
                yield step(edge.job_id, "unknown", "unknown", why, nodes.place(edge))
                yield from targets(view, edge, "unknown", "unknown", why)
                continue
            if edge.job_id in jobs:
                yield from targets(view, edge, of_output, effect, f"{_how(edge, name)}{clause}.")
                if not (edge.wildcard and State(edge.target, condition) in self._found.changes):
                    continue
            why = f"{edge.job} takes {name} without naming it, and it would be {fate}."
            yield step(edge.job_id, "listed", "changes", why, nodes.place(edge))
            left = condition if is_copy(view, edge) else "changed"
            yield from targets(view, edge, left, "changes", why)
        shown = "unknown" if condition == "gone" else "changes"
        yield from self._unexplained.exposures(column, shown, f"{name}, which would be {fate}")
        yield from self._unexplained.readers(column, "unknown")

    def _change_of(self, state: State) -> Change:
        return self._found.changes.get(state, self._change)


def _on_a_user(old_type: str | None, change: Change) -> tuple[Effect, str]:
    if change.kind != "retype":
        return "breaks", f", which would be {_fate(change)}"
    if narrows(old_type, change.to):
        return "changes", f", which {change.to} narrows"
    return "unknown", f", and nothing says whether it accepts {change.to}"


def _fate(change: Change) -> str:
    return {"rename": "renamed", "retype": "retyped"}.get(change.kind, "dropped")


def _first(edges: Iterable[Edge], job: str) -> Place:
    return next((nodes.place(edge) for edge in edges if edge.job_id == job), NOWHERE)


def _how(edge: Edge, source: str) -> str:
    if not edge.exact:
        return f"{edge.job} may use {source}"
    if edge.indirect:
        return f"{edge.job} uses {source} in a {(edge.subtype or 'condition').replace('_', ' ')}"
    return f"{edge.job} derives it from {source}"
