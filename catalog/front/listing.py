"""The methods of `Catalog.rows` that read rows."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, TypedDict, Unpack

from ...loaders.errors import InputError
from ...loaders.times import Time
from ..questions import row_list
from ..questions.graph_shapes import RowPage
from ..questions.shapes import Node
from ..store.rows.listing import Place, confirm
from ..store.rows.reading import RowReader
from ..store.view.reader import View
from .choosing import Key, Where, conditions, whole_key
from .session import Session, check_keywords, count, optional_time


class Choice(TypedDict, total=False):
    """Which rows to list. `set` is the id of a trace's row set, and stands in for a dataset."""

    key: Key
    where: Where
    contains: str | None
    version: int | str | None
    set: str | None
    offset: int
    as_of: Time | None
    namespace: str | None


class Listing:
    _session: Session

    def stream(
        self, dataset: str | None = None, **choice: Unpack[Choice]
    ) -> tuple[RowPage, Iterator[Node]]:
        """What `list` gives with no limit: the page without its rows, and those as they come."""
        session, question = self._session, self._question(dataset, None, choice)
        at = optional_time(choice.get("as_of"))
        selection = session.ask_at(partial(row_list.select, question=question), at)

        def query(name: str, **parameters: object) -> list[Any]:
            return session.db.read(lambda tx: tx.values(name, **parameters))

        def nodes(view: View, chunk: list[Place]) -> list[Node]:
            confirm(RowReader(view), selection.parts)
            return row_list.nodes_at(view, chunk)

        def rows() -> Iterator[Node]:
            # The last, empty chunk confirms that the rows did not end because they were removed.
            for chunk in chain(row_list.chunks(selection.places(query)), [[]]):
                yield from session.ask_at(partial(nodes, chunk=chunk), at)

        return selection.heading, rows()

    def list(
        self, dataset: str | None = None, *, limit: int | None = 50, **choice: Unpack[Choice]
    ) -> RowPage:
        """A page of a dataset's rows or of a row set's, in the order of their loads and files."""
        question = self._question(dataset, count("limit", limit), choice)
        return self._session.ask(partial(row_list.page, question=question), choice.get("as_of"))

    def _question(
        self, dataset: str | None, limit: int | None, choice: Choice
    ) -> row_list.RowsQuestion:
        check_keywords(choice, Choice.__optional_keys__)
        version, offset = choice.get("version"), choice.get("offset") or 0
        if version is not None and (choice.get("as_of") or choice.get("set")) is not None:
            raise InputError("--version chooses the rows by itself. Leave out --as-of and --set.")
        count("offset", offset)
        return row_list.RowsQuestion(
            self._session.scope(choice.get("namespace")),
            dataset,
            choice.get("set"),
            None if version is None else str(version),
            whole_key(choice.get("key")),
            conditions(choice.get("where")),
            str(choice.get("contains") or ""),
            offset,
            limit,
        )
