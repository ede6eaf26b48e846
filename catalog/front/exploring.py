"""The methods of `Catalog` that give a view of it to look around in."""

from ...loaders.errors import InputError
from ...loaders.times import Time
from ..questions.graph.question import GraphQuestion, graph
from ..questions.graph_shapes import Graph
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
        count("steps up", up)
        count("steps down", down)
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
