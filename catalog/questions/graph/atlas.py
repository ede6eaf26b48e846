"""Datasets and jobs as one graph, at one time or at two that are compared."""

from collections.abc import Iterable, Iterator, Sequence

from ....loaders.records import Name
from ...store.ids import is_job, job_id
from ...store.view.links import Link, Links
from ...store.view.model import DatasetInfo, JobInfo
from ...store.view.reader import View


class Moment:
    """The steps from each node, at one time.

    A step from a dataset follows its lineage, so a script's other tables are not its neighbours.
    """

    def __init__(self, view: View) -> None:
        self.view = view
        self.links = Links(view)
        self._steps: dict[tuple[str, bool], list[Link]] = {}

    def load(self, ids: Iterable[str]) -> None:
        """Fetch in bulk what `steps` would fetch one at a time."""
        ids = list(ids)
        self.view.jobs(self.links.accesses(filter(is_job, ids)))
        around = self.links.around(self.view.datasets(each for each in ids if not is_job(each)))
        loose: set[str] = set()
        for up, down, accesses in around.values():
            writers, readers = {link.job for link in up}, {link.job for link in down}
            loose.update(
                j for j, how in accesses if j not in (writers if how == "write" else readers)
            )
        accessed = self.links.accesses(loose).values()
        self.links.around(
            self.view.datasets({key for each in accessed for key, how in each if how == "write"})
        )

    def steps(self, node: str, *, down: bool) -> list[Link]:
        if (node, down) not in self._steps:
            found = self._of_job(node, down) if is_job(node) else self._of_dataset(node, down)
            self._steps[node, down] = list(found)
        return self._steps[node, down]

    def _of_job(self, job: str, down: bool) -> Iterator[Link]:
        for dataset, how in self.links.accesses.get(job) or ():
            if (how == "write") == down:
                yield Link(job, dataset, exact=how != "unknown")

    def _of_dataset(self, dataset: str, down: bool) -> Iterator[Link]:
        if (around := self.links.around.get(dataset)) is None:
            return
        known = around.down if down else around.up
        yield from known
        jobs = {link.job for link in known}
        failure = self.view.datasets[dataset].failed
        if failure and not down and (job := job_id(failure.job)) not in jobs:
            jobs.add(job)
            yield Link(job, None, "reported")  # a failed run leaves no lineage
        for job, how in around.accesses:
            if job not in jobs and (how == "write") != down:
                yield from self._without_lineage(dataset, job, down, exact=how != "unknown")

    def _without_lineage(self, dataset: str, job: str, down: bool, exact: bool) -> list[Link]:
        """A job that only reads, or only writes. One that others replaced is gone."""
        others = [link.far for link in self.steps(job, down=down) if link.far]
        written = others if down else [dataset]
        if others and all(self._is_made_by_others(each, job) for each in written):
            return []
        return [Link(job, None, exact=exact)]

    def _is_made_by_others(self, dataset: str, job: str) -> bool:
        makers = {link.job for link in self.links.around[dataset].up}
        return bool(makers) and job not in makers


class Atlas:
    """All that is in any of its moments: the time asked about, and perhaps the present."""

    def __init__(self, views: Sequence[View]) -> None:
        self.moments = [Moment(view) for view in views]

    def load(self, ids: Iterable[str]) -> None:
        ids = list(ids)
        for moment in self.moments:
            moment.load(ids)

    def describe(self, ids: Iterable[str]) -> None:
        """Fetch in bulk what `info` would fetch one at a time."""
        ids = set(ids)
        for moment in self.moments:
            moment.view.jobs(filter(is_job, ids))
            moment.view.datasets(each for each in ids if not is_job(each))

    def steps(self, node: str, *, down: bool) -> list[Link]:
        return [link for moment in self.moments for link in moment.steps(node, down=down)]

    def column_counts(self, datasets: list[str]) -> dict[str, int]:
        found = (moment.links.column_counts(datasets) for moment in reversed(self.moments))
        return {key: count for each in found for key, count in each.items()}

    def versions(self, node: str) -> list[DatasetInfo | JobInfo | None]:
        """What each moment knows of a node."""
        views = (moment.view for moment in self.moments)
        return [(view.jobs if is_job(node) else view.datasets).get(node) for view in views]

    def info(self, node: str) -> DatasetInfo | JobInfo:
        return next(each for each in self.versions(node) if each is not None)

    def name(self, node: str) -> Name:
        return self.info(node).name

    def kind(self, node: str) -> str:
        info = self.info(node)
        return info.kind if isinstance(info, JobInfo) else "dataset"
