"""The verdicts on scripts, as steps of the walk from the alterations that cause them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ...store.ids import column_id, dataset_of, is_column
from ...store.view.model import Edge
from ...store.view.reader import View
from .. import nodes
from ..shapes import Effect
from ..walk import Step
from .conditions import Altered, Condition, Consequence, State, Steps, step
from .edge_steps import outputs, targets
from .redefinitions import Redefinitions
from .verdicts import Verdict, defines

_LEFT: dict[Effect, Condition] = {
    "breaks": "stale",
    "changes": "changed",
    "unknown": "unknown",
    "safe": "listed",
}


def script_steps(view: View, found: Redefinitions) -> dict[State, list[Step[State, Consequence]]]:
    written = [each for verdicts in found.verdicts.values() for each in verdicts if each.dataset]
    nodes.preload(view, [*found.verdicts, *map(_node, written)])
    view.uses(job for job, verdicts in found.verdicts.items() if any(map(_fails, verdicts)))
    steps: dict[State, list[Step[State, Consequence]]] = defaultdict(list)
    for job, verdicts in sorted(found.verdicts.items()):
        script = _Script(view, job, found.given[job], found.asked)
        for verdict in verdicts:
            for cause, each in script.steps(verdict):
                steps[cause].append(each)
    return steps


def _node(verdict: Verdict) -> str:
    dataset = verdict.dataset or ""
    return dataset if verdict.column is None else column_id(dataset, verdict.column)


def _fails(verdict: Verdict) -> bool:
    return verdict.dataset is None and verdict.effect == "breaks"


class _Script:
    def __init__(self, view: View, job: str, given: set[Altered], asked: set[str]) -> None:
        self._view = view
        self._job = job
        self._given = sorted(given, key=repr)
        self._asked = asked
        self._used = [each for each in self._given if self._uses(each)]

    def steps(self, verdict: Verdict) -> Iterator[tuple[State, Step[State, Consequence]]]:
        if verdict.effect == "safe" and not (self._used or verdict.onward):
            return
        for cause in self._causes(verdict):
            steps = self._of_output(verdict) if verdict.dataset else self._of_job(verdict, cause)
            yield from ((cause, each) for each in steps)

    def _uses(self, altered: Altered) -> bool:
        view, (node, condition) = self._view, altered.state
        used = any(use.job == self._job and use.access != "write" for use in view.users[node])
        return condition != "extended" and (used or bool(self._targets(altered)))

    def _targets(self, altered: Altered) -> list[str]:
        edges = self._view.edges_from[altered.state.node]
        return [edge.target for edge in edges if edge.job_id == self._job]

    def _causes(self, verdict: Verdict) -> list[State]:
        """Those that feed what it concerns, or that its reason names, or else that are used."""
        candidates = self._used or self._given
        if len(self._given) > 1:
            node, words = _node(verdict), set(re.findall(r"\w+", verdict.why.casefold()))
            feeding = [each for each in candidates if node in self._targets(each)]
            named = [each for each in self._given if (each.column or "").casefold() in words]
            candidates = feeding or [e for e in named if e in candidates] or named or candidates
        return list(dict.fromkeys(each.state for each in candidates))

    def _of_job(self, verdict: Verdict, cause: State) -> Steps:
        view, job, (effect, why, place, *_) = self._view, self._job, verdict
        yield step(job, "listed", effect, why, place)
        if effect != "breaks":
            return
        failure = f"{nodes.label(view, job)}, which writes it, would fail."
        for dataset in outputs(view, job):
            if not self._makes_the_change(dataset):
                yield step(dataset, "broken", "breaks", failure, place)
        for edge in self._derivations(cause.node):
            if not self._makes_the_change(dataset_of(edge.target)):
                yield from targets(view, edge, "stale", "breaks", failure)

    def _derivations(self, node: str) -> Iterator[Edge]:
        """The job's edges from a column, and on through its own tables."""
        view, frontier = self._view, {node} if is_column(node) else set()
        seen = set(frontier)
        while frontier:
            found = view.edges_from(sorted(frontier)).values()
            edges = [edge for each in found for edge in each if edge.job_id == self._job]
            reached = {edge.target for edge in edges}
            nodes.preload(view, reached)
            yield from edges
            wholes = view.columns_of(each for each in reached if not is_column(each)).values()
            reached.update(column.id for columns in wholes for column in columns)
            frontier = set(filter(is_column, reached)) - seen
            seen |= frontier

    def _of_output(self, verdict: Verdict) -> Steps:
        view, (effect, why, place, dataset, column, onward) = self._view, verdict
        if dataset is None or not view.datasets.get(dataset):
            return
        if self._makes_the_change(dataset) and not onward:
            return
        condition, node = _LEFT[effect], _node(verdict)
        if onward and (onward.state.node == dataset or view.columns.get(onward.state.node)):
            yield step(*onward.state, effect, why, place)
            if onward.change.kind == "retype":  # and unless that is safe, its values differ too
                yield step(node, condition, effect, why, place)
        elif column is None:
            yield step(dataset, "broken" if effect == "breaks" else condition, effect, why, place)
        elif view.columns.get(node):
            yield step(node, condition, effect, why, place)
        if column is not None:
            yield step(dataset, "listed", effect, f"Its column {column} is affected.", place)

    def _makes_the_change(self, dataset: str) -> bool:
        return dataset in self._asked and defines(self._view, self._job, dataset)
