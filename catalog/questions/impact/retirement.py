"""Which of a script's writes still stand, and so whether a change can still harm it."""

from collections.abc import Iterable

from ....loaders.records import Write
from ...store.facts.standing import Fact, in_order, only
from ...store.ids import job_id
from ...store.view.currency import current_writes
from ...store.view.reader import View


class Retirement:
    def __init__(self, view: View) -> None:
        self._view = view
        self._writes: dict[str, list[Fact[Write]]] = {}
        self._retired: dict[str, bool] = {}

    def among(self, jobs: Iterable[str]) -> set[str]:
        """The scripts that write something, all of which other scripts have since made anew."""
        view, jobs = self._view, set(jobs)
        uses = view.uses(view.readings(jobs - self._retired.keys()))
        outputs = {job: [e.node for e in uses[job] if e.access == "write"] for job in uses}
        self._load(key for keys in outputs.values() for key in keys)
        for job, keys in outputs.items():
            self._retired[job] = bool(keys) and all(self._is_replaced(job, key) for key in keys)
        return {job for job in jobs if self._retired.get(job)}

    def stands(self, job: str, dataset: str) -> bool:
        """Whether what the job made there is neither replaced nor dropped."""
        self._load([dataset])
        is_dropped = any(each.record.outcome == "dropped" for each in self._writes[dataset][-1:])
        return not (is_dropped or self._is_replaced(job, dataset))

    def _is_replaced(self, job: str, dataset: str) -> bool:
        scripted = [each for each in self._writes[dataset] if each.is_parsed]
        own = {e.id for e in scripted if job_id(e.record.job) == job and not e.record.outcome}
        if not own or len(own) == len(scripted):
            return False
        current = [each.fact for each in current_writes(scripted, self._view.names.dataset)]
        remade = any(each.record.mode == "overwrite" for each in current)
        is_definition = any(e.id in own and e.record.mode == "append" for e in scripted)
        return remade and not is_definition and own.isdisjoint(each.id for each in current)

    def _load(self, datasets: Iterable[str]) -> None:
        names, new = self._view.names, set(datasets) - self._writes.keys()
        names.load(new)
        said = self._view.resolver.facts.about(key for each in new for key in names.ids(each))
        for dataset in new:
            facts = in_order(fact for key in names.ids(dataset) for fact in said[key])
            self._writes[dataset] = only(Write, facts)
