"""Facets are read from the messages that hold them, so that they cost nothing until asked for."""

from collections.abc import Iterable
from typing import Any

from ....loaders.messages import Facets, run_story, subject_story, timed_story
from ....loaders.records import Name, Run
from ..facts.standing import LATEST
from ..view.model import DatasetInfo, JobInfo
from ..view.reader import View
from .stories import Story, read_stories

Json = dict[str, Any]

LATEST_READ = 100


def of_run(view: View, run: Run) -> Json:
    """Its own facets, and under `datasets`, those that it gave each of its datasets."""
    said = _said(view, run_story(run.job, run.id))
    datasets: dict[str, Json] = {}
    for name, facets in (item for _, each in said for item in each.datasets.items()):
        datasets.setdefault("/".join(name), {}).update(facets)
    kept = {name: standing for name, each in datasets.items() if (standing := _standing([each]))}
    return _standing(each.run for _, each in said) | ({"datasets": kept} if kept else {})


def of_job(view: View, job: JobInfo, latest: Run | None) -> Json:
    """From its job events, and from its latest run."""
    stories = [
        subject_story("job", job.name),
        *([run_story(job.name, latest.id)] if latest else ()),
    ]
    return _standing(each.job for _, each in _said(view, *stories))


def of_dataset(view: View, dataset: DatasetInfo) -> Json:
    """From its dataset events, and from the run that last wrote it."""
    names: list[Name] = [dataset.name, *dataset.aliases]
    stories = [subject_story("dataset", name) for name in names]
    if dataset.updated:
        stories.append(run_story(dataset.updated.job, dataset.updated.run))
    return _standing(e.datasets.get(name, {}) for _, e in _said(view, *stories) for name in names)


def _said(view: View, *beginnings: str) -> list[tuple[int, Facets]]:
    """What the stories that begin so had said by the view's time, in order of time."""
    ranges = [[each, timed_story(each, view.at)] for each in beginnings]
    keys = view.tx.values("events/latest", ranges=ranges, limit=LATEST_READ)
    stories = read_stories(view.tx, keys, whole=view.at != LATEST).values()
    if not stories:
        return []
    from ....loaders.formats import events  # the readers are slow to import

    needed = read_stories(view.tx, filter(None, (each.messages[0].needs for each in stories)))
    said = [
        (
            max((fact.at for fact in story.facts), default=0),
            events.facets(
                story.messages, needed.get(story.messages[0].needs or "", Story()).messages, view.at
            ),
        )
        for story in stories
    ]
    return sorted(said, key=lambda each: each[0])


def _standing(said: Iterable[Json]) -> Json:
    latest = {name: facet for each in said for name, facet in each.items()}
    return {name: facet for name, facet in sorted(latest.items()) if facet is not None}
