"""How far changes to definitions carry, and what each script that they reach makes of them.

This is settled before the walk, since a script must meet all of its alterations at once: a UNION
of two stars survives when both lose a column, and fails when one does.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from ...store.ids import dataset_of, is_column
from ...store.view.model import Edge
from ...store.view.reader import View
from .. import nodes
from ..shapes import Gap
from .conditions import Altered, Change, State
from .retirement import Retirement
from .verdicts import Verdict, judge, judge_revised

_ASKED = ""  # in place of a job, for the alterations that the question makes
_MOST_ROUNDS = 50  # for one job. Only scripts that feed each other in a cycle can get there


class Redefinitions:
    """`revised` jobs are those of a proposal, each with the datasets that it changes itself.

    `spares` says whether a job is out of an alteration's reach, whatever its text.
    """

    def __init__(
        self,
        view: View,
        asked: Collection[Altered] = (),
        revised: dict[str, set[str]] | None = None,
        spares: Callable[[str, Altered], bool] = lambda *_: False,
    ) -> None:
        self._spares = spares
        self._retirement = Retirement(view)
        self.gaps: list[Gap] = []
        self._view = view
        self._revised = revised or {}
        self._made: dict[str, dict[str, set[Altered]]] = defaultdict(dict)  # by dataset, then job
        self._outputs: dict[str, set[str]] = defaultdict(set)
        self.asked = {each.dataset for each in asked}
        self.given: dict[str, set[Altered]] = {}  # what reaches each job
        self.verdicts: dict[str, list[Verdict]] = {}  # of the jobs that have scripts
        self._settle(self._note(_ASKED, asked))
        made = [each for jobs in self._made.values() for own in jobs.values() for each in own]
        self.changes: dict[State, Change] = {e.state: e.change for e in sorted(made, key=repr)}

    def retired(self, jobs: Iterable[str]) -> set[str]:
        """Those that nothing can harm any more. What a proposal revises is meant to run."""
        return self._retirement.among(each for each in jobs if each not in self._revised)

    def _settle(self, frontier: set[str]) -> None:
        met: dict[str, set[str]] = defaultdict(set)
        rounds: Counter[str] = Counter()
        while frontier:
            reached = list(self._reached(frontier))
            for job, dataset in reached:
                met[job].add(dataset)
            jobs, frontier = sorted({job for job, _ in reached}), set()
            scripted, retired = self._view.readings(jobs), self.retired(jobs)
            for job in jobs:
                reaching = {
                    each
                    for dataset in met[job]
                    for maker, made in self._made[dataset].items()
                    if maker != job
                    for each in made
                }
                felt = {e for e in reaching if job not in retired and not self._spares(job, e)}
                given = {e for e in felt if e.dataset not in self._revised.get(job, ())}
                if reaching and job in scripted and not any(self._leaves(job, e) for e in felt):
                    self.given.setdefault(job, set())
                    self.verdicts.setdefault(job, [])  # so its edges do not condemn it either
                if given == self.given.get(job, set()):
                    continue
                if rounds[job] == _MOST_ROUNDS:
                    self.gaps.append(_unsettled(self._view, job))
                    continue
                rounds[job] += 1
                self.given[job] = given
                frontier |= self._note(job, self._onward(job, given))

    def _leaves(self, job: str, altered: Altered) -> bool:
        """Whether the job carries what is altered to another dataset."""
        edges = self._view.edges_from[altered.state.node]
        return any(e.job_id == job and dataset_of(e.target) != altered.dataset for e in edges)

    def _reached(self, datasets: set[str]) -> Iterator[tuple[str, str]]:
        """Each job that reads or writes one of these datasets, and which."""
        view = self._view
        altered = (each for key in datasets for own in self._made[key].values() for each in own)
        ids = {*datasets, *(each.state.node for each in altered)}
        for node, uses in view.users(ids).items():
            yield from ((use.job, dataset_of(node)) for use in uses)
        for node, edges in view.edges_from(ids).items():
            yield from ((edge.job_id, dataset_of(node)) for edge in edges)

    def _onward(self, job: str, given: set[Altered]) -> list[Altered]:
        view, is_revised = self._view, job in self._revised
        readings = view.readings.get(job)
        if not readings:
            return [carried for each in given for carried in self._carried(job, each)]
        ask = judge_revised if is_revised else judge
        verdicts = self.verdicts[job] = [e for each in readings for e in ask(view, each, given)]
        return [each.onward for each in verdicts if each.onward]

    def _carried(self, job: str, altered: Altered) -> Iterator[Altered]:
        """A job with no script passes a change on where it copies a column without naming it."""
        view, node = self._view, altered.state.node
        if not is_column(node):
            return
        edges = [edge for edge in view.edges_from[node] if edge.job_id == job and edge.exact]
        named = any(use.job == job for use in view.users[node])
        fails = altered.change.kind != "retype" and (named or not all(e.wildcard for e in edges))
        for edge in () if fails else edges:
            if edge.wildcard and is_copy(view, edge):
                yield Altered(
                    dataset_of(edge.target), view.columns[edge.target].name, altered.change
                )

    def _note(self, job: str, made: Iterable[Altered]) -> set[str]:
        """Replace what a job alters, and return the datasets for which that is news."""
        grouped: dict[str, set[Altered]] = {dataset: set() for dataset in self._outputs[job]}
        for each in made:
            grouped.setdefault(each.dataset, set()).add(each)
        news = {key for key, own in grouped.items() if own != self._made[key].get(job, set())}
        for dataset in news:
            self._made[dataset][job] = grouped[dataset]
        self._outputs[job] = set(grouped)
        return news


def _unsettled(view: View, job: str) -> Gap:
    message = (
        f"The change still had new effects on {nodes.label(view, job)} after {_MOST_ROUNDS} "
        "rounds, and was followed no further. Its scripts may feed each other in a cycle."
    )
    return {"code": "unsettled", "message": message, "at": job}


def is_copy(view: View, edge: Edge) -> bool:
    if edge.indirect or not is_column(edge.target):
        return False
    source, target = (view.columns[key].name for key in (edge.source, edge.target))
    return edge.subtype == "identity" or source == target
