"""The methods of `Catalog` that give a view of it to look around in."""

from numbers import Integral

from ...loaders.errors import InputError
from ...loaders.times import Time
from ..questions import plan
from ..questions.activity import activity
from ..questions.graph.question import GraphQuestion, graph
from ..questions.graph_shapes import Activity, Graph, Plan
from ..questions.lookup import find_job, find_run_of
from ..store.view.reader import View
from .session import Session, Texts, count, texts


class Exploring:
    _session: Session

    def graph(
        self,
        dataset: str | None = None,
        *,
        job: str | None = None,
        column: str | None = None,
        up: int = 2,
        down: int = 2,
        expand: Texts = (),
        ungroup: Texts = (),
        open: Texts = (),
        indirect: bool = False,
        compare: bool = False,
        limit: int | None = 1000,
        as_of: Time | None = None,
        namespace: str | None = None,
    ) -> Graph:
        """The datasets and jobs around a dataset or a job, or with neither, all of them.

        `column` lights that column's whole path. `compare` marks what has changed since `as_of`.
        """
        if compare and as_of is None:
            raise InputError("--compare marks what has changed since a time. Give it in --as-of.")
        if not all(isinstance(steps, Integral) and steps >= 0 for steps in (up, down)):
            raise InputError("The steps up and down must each be a whole number, 0 or more.")
        question = GraphQuestion(
            self._session.scope(namespace),
            dataset,
            job,
            column,
            up,
            down,
            texts(expand),
            texts(ungroup),
            texts(open),
            indirect,
            compare,
            count("limit", limit),
        )
        return self._session.ask(lambda view: graph(view, question), as_of)

    def plan(
        self,
        job: str | None = None,
        *,
        run: str | None = None,
        field: str | None = None,
        as_of: Time | None = None,
        namespace: str | None = None,
    ) -> Plan:
        """The operations of a job or a run. `field`, an id or a name, is lit through them."""
        scope = self._session.scope(namespace)

        def question(view: View) -> Plan:
            if run is not None:
                return plan.of_run(view, find_run_of(view, run, job, scope), field)
            if job is None:
                raise InputError("Name a job, or give --run.")
            return plan.of_job(view, find_job(view, job, scope), field)

        return self._session.ask(question, as_of)

    def activity(
        self, *, limit: int | None = 10, as_of: Time | None = None, namespace: str | None = None
    ) -> Activity:
        """The latest and the failed runs, stale datasets and gaps. `limit` bounds each list."""
        scope, most = self._session.scope(namespace), count("limit", limit)
        return self._session.ask(lambda view: activity(view, scope, most), as_of)
