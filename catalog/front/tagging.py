"""What a `tag` call means: which dataset or column, and whether it changes anything."""

from ...loaders.errors import InputError, NotFoundError, quoted, suggest
from ...loaders.records import Tagging
from ..questions import nodes, tags
from ..questions.lookup import find_column, find_dataset
from ..store import publishing
from ..store.transaction import Transaction
from ..store.view.model import ColumnInfo, DatasetInfo
from ..store.view.reader import View, view_at
from .receipts import Receipt
from .session import Session, checked

_LONGEST = 200


class _AlreadySoError(Exception):
    """Leaves the publication with nothing stored."""


def tag(
    session: Session,
    dataset: str,
    tag: str,
    *,
    column: str | None = None,
    remove: bool = False,
    stop: bool = False,
    namespace: str | None = None,
) -> Receipt:
    if remove and stop:
        raise InputError("Give --remove or --stop, not both. --remove also takes back a stop.")
    given, scope = checked("tag", tag).strip(), session.scope(namespace)
    if len(given) > _LONGEST:
        raise InputError(f"A tag may have at most {_LONGEST} characters.")
    warnings: list[str] = []

    def choose(tx: Transaction) -> Tagging:
        view = view_at(tx, None)
        owner = find_dataset(view, dataset, scope)
        place = owner if column is None else _listed_column(view, owner, column)
        known = (*place.tags, *place.stops)
        same = (each for each in known if each.casefold() == given.casefold())
        word = given if given in known else next(same, given)
        if not remove and word in (place.stops if stop else place.tags):
            raise _AlreadySoError
        if word not in known and remove:
            raise _nothing_to_remove(view, owner, place, word)
        if word not in known and stop:
            warnings[:] = _idle_stop(view, owner, place, word)
        name = place.name if isinstance(place, ColumnInfo) else None
        return Tagging(owner.name, name, word, "remove" if remove else "stop" if stop else "add")

    try:
        outcome = publishing.publish_tagging(session.db, choose)
    except _AlreadySoError:
        return {"status": "unchanged", "ingest": None, "warnings": []}
    return {"status": "stored", "ingest": outcome.ingest, "warnings": outcome.warnings + warnings}


def _listed_column(view: View, dataset: DatasetInfo, text: str) -> ColumnInfo:
    column = find_column(view, dataset, text)[0]
    if column.position is None:
        raise InputError(
            f"A job refers to {quoted(column.name)}, but no schema of {quoted(dataset.name.name)} "
            "lists it. Ingest the schema, and then tag the column."
        )
    return column


def _arriving(view: View, dataset: DatasetInfo, place: DatasetInfo | ColumnInfo) -> set[str]:
    """The tags that a column inherits, or that a dataset or any of its columns does."""
    inheritance = tags.inherited_by(view, dataset)
    places = [dataset, *view.columns_of[dataset.id]] if place is dataset else [place]
    return {each["tag"].casefold() for it in places for each in inheritance.of(it.id)}


def _nothing_to_remove(
    view: View, dataset: DatasetInfo, place: DatasetInfo | ColumnInfo, word: str
) -> InputError:
    name = quoted(nodes.label(view, place.id))
    if word.casefold() in _arriving(view, dataset, place):
        return InputError(f"{name} only inherits {quoted(word)}. To keep it out, give --stop.")
    hint = suggest(word, (*place.tags, *place.stops), noun="tags")
    return NotFoundError(f"{name} has no tag {quoted(word)}.{hint}")


def _idle_stop(
    view: View, dataset: DatasetInfo, place: DatasetInfo | ColumnInfo, word: str
) -> list[str]:
    arriving = _arriving(view, dataset, place)
    if word.casefold() in arriving:
        return []
    name = quoted(nodes.label(view, place.id))
    return [f"{name} does not inherit {quoted(word)} now.{suggest(word, arriving)}"]
