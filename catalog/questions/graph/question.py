"""From what was asked to the nodes that are shown."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ....loaders.errors import InputError, NotFoundError, quoted
from ...store.ids import job_id
from ...store.view.reader import View, view_at
from ..graph_shapes import Graph
from ..lookup import Scope, find_column, find_dataset, find_job
from .atlas import Atlas
from .choice import Choice
from .light import Light
from .parts import Parts

T = TypeVar("T")

_LIT_COLUMNS_PER_NODE = 10


@dataclass(frozen=True)
class GraphQuestion:
    scope: Scope
    dataset: str | None
    job: str | None
    column: str | None
    up: int
    down: int
    expand: Sequence[str]
    ungroup: Sequence[str]
    open: Sequence[str]
    indirect: bool
    compare: bool
    limit: int | None

    def __post_init__(self) -> None:
        if self.dataset is not None and self.job is not None:
            raise InputError("Start from a dataset or from a job, not both.")
        if self.column is not None and self.dataset is None:
            raise InputError("--column lights a column of the dataset at the start. Name that too.")
        for text in self.expand:
            if not re.fullmatch(r"(up|down):[dj]\w+", text):
                raise InputError(f"Write --expand {quoted(text)} as up:ID or down:ID.")
        for text in self.ungroup:
            if not re.fullmatch(r"g-\w+-(up|down)-\w+-[0-9]{1,6}", text):
                raise InputError(f"{quoted(text)} is not the id of a group.")


def graph(view: View, question: GraphQuestion) -> Graph:
    views = [view, view_at(view.tx, None, view.names)] if question.compare else [view]
    atlas, light = Atlas(views), Light()
    choice = Choice(atlas, question.limit, question.ungroup)
    start = _start(views, question)
    if start is None:
        _choose_everything(atlas, choice, question.scope, question.limit)
    else:
        choice.admit(start)
        if question.column is not None:
            _light(views, start, question.column, question, light)
            for down, steps in light.steps.items():
                choice.follow(start, lambda near, steps=steps: list(steps[near]), down=down)
        choice.walk(start, {False: question.up, True: question.down})
        for failed in _failed_writes(view, start) if question.job and question.down else ():
            choice.admit(failed)
    _expand(choice, question.expand)
    choice.join()
    opened = {_dataset_id(views, text, question.scope) for text in question.open}
    return Parts(atlas, choice, light, opened).graph(start, indirect=question.indirect)


def _start(views: list[View], question: GraphQuestion) -> str | None:
    dataset, job, scope = question.dataset, question.job, question.scope
    if dataset is not None:
        return _in_any(views, lambda view: find_dataset(view, dataset, scope))[0][1].id
    if job is not None:
        return _in_any(views, lambda view: find_job(view, job, scope))[0][1].id
    return None


def _failed_writes(view: View, job: str) -> list[str]:
    """What the job's latest run failed to write. It leaves no lineage that would lead there."""
    runs, _ = view.runs_of(job, 1)
    names = [each.dataset for run in runs for each in run.attempted]
    datasets = view.datasets(map(view.names.dataset, names)).values()
    return sorted(each.id for each in datasets if each.failed and job_id(each.failed.job) == job)


def _dataset_id(views: list[View], text: str, scope: Scope) -> str:
    """An id may be of a dataset that this time lacks: a link keeps it while the time changes."""
    if re.fullmatch("d[0-9a-f]{20}", text):
        return text
    return _in_any(views, lambda view: find_dataset(view, text, scope))[0][1].id


def _in_any(views: list[View], find: Callable[[View], T]) -> list[tuple[View, T]]:
    found, missing = [], []
    for view in views:
        try:
            found.append((view, find(view)))
        except NotFoundError as error:
            missing.append(error)
    if not found:
        raise missing[-1]
    return found


def _light(
    views: list[View], start: str, column: str, question: GraphQuestion, light: Light
) -> None:
    having = [view for view in views if view.datasets.get(start)]
    limit = question.limit and question.limit * _LIT_COLUMNS_PER_NODE
    for view, starts in _in_any(having, lambda e: find_column(e, e.datasets[start], column)):
        light.add(view, starts, limit, indirect=question.indirect)


def _choose_everything(atlas: Atlas, choice: Choice, scope: Scope, limit: int | None) -> None:
    """Datasets with the jobs that make them, then what reads them, then jobs that touch none."""

    def by_name(found: Iterable[list[str]]) -> list[str]:
        ids = {key for each in found for key in each}
        atlas.describe(ids)
        return [key for name, key in sorted((atlas.name(e), e) for e in ids) if scope.admits(name)]

    most = limit and limit + 1
    datasets = by_name(e.links.first_datasets(scope.namespace, most) for e in atlas.moments)
    choice.fill(datasets)
    choice.step([each for each in datasets if each in choice.shown], down=True)
    if not choice.truncated:
        jobs = by_name(moment.view.everything()[1] for moment in atlas.moments)
        atlas.load(jobs)
        for job in jobs:
            if not (atlas.steps(job, down=False) or atlas.steps(job, down=True)):
                choice.admit(job)


def _expand(choice: Choice, wanted: Sequence[str]) -> None:
    """In any order, since one step may show the node that another leaves from."""
    pending = {(side == "down", node) for side, _, node in (e.partition(":") for e in wanted)}
    while ready := sorted(each for each in pending if each[1] in choice.shown):
        pending.difference_update(ready)
        for down in (False, True):
            choice.step([node for side, node in ready if side == down], down=down)
