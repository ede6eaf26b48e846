"""`impact --proposed`: an ingest that is rehearsed, asked about, and taken back."""

import os
from collections.abc import Iterable

from ...loaders.errors import InputError
from ..questions.proposal import impact
from ..questions.proposal.revision import Revision
from ..questions.shapes import Impact, Proposed
from ..questions.walk import Bounds
from ..store.view.reader import View
from .ingesting import rehearse
from .session import Session, check_names

Source = str | os.PathLike[str]


def proposed_impact(
    session: Session,
    proposed: Source | Iterable[Source],
    bounds: Bounds,
    *,
    source: str | None,
    dialect: str | None,
    namespace: str | None,
) -> Impact:
    sources = [proposed] if isinstance(proposed, str | os.PathLike) else list(proposed)
    if not sources:
        raise InputError("--proposed needs a file or a folder to compare with the catalog.")
    check_names(source=source, namespace=namespace)
    if not session.ask(lambda view: view.names.some()):
        raise InputError(
            "The catalog is empty, so there is nothing to compare the proposal with. Ingest the "
            "main branch first, or give --neo4j or HEADWATER_NEO4J for the catalog that holds it."
        )

    def ask(before: View, after: View, subjects: set[str]) -> Impact:
        return impact.impact(Revision(before, after, subjects), bounds)

    result = rehearse(
        session, sources, ask=ask, source=source, namespace=namespace, dialect=dialect
    )
    if len(moves := _moves(result.get("proposed", []))) > 1:
        message = (  # a gap, so that a gate does not pass for having compared nothing
            f"{len(moves)} datasets would be dropped and added elsewhere, as from {moves[0][0]} to "
            f"{moves[0][1]}. Unless they move, read the branch with the database and schema, or "
            "the dbt target, of the ingest."
        )
        result["gaps"].insert(0, {"code": "other_target", "message": message, "at": None})
    return result


def _moves(proposed: list[Proposed]) -> list[tuple[str, str]]:
    dropped, added = (
        {
            each["dataset"].rpartition(".")[2]: each["dataset"]
            for each in proposed
            if each["column"] is None and each["change"] == change
        }
        for change in ("drop", "add")
    )
    return [(dropped[table], added[table]) for table in dropped if table in added]
