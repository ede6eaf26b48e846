"""Storing what sources now say, in place of what they said before."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...loaders.times import format_time
from .facts.journal import Source
from .facts.standing import Revision, revisions_of, standing_revision
from .publishing import Publication


@dataclass(frozen=True)
class Sources:
    """Each of `folders` is its project, and the prefix of its sources' names."""

    given: Sequence[Source] = ()
    folders: Sequence[tuple[str, str]] = ()
    is_deleted: Callable[[str], bool] = lambda _: False
    at: int | None = None


def revise(publication: Publication, sources: Sources) -> tuple[list[Source], dict[str, str]]:
    """The revisions to store, deleted files among them, and what becomes of each source."""
    if not (sources.given or sources.folders):
        return [], {}
    tx, time = publication.tx, publication.now if sources.at is None else sources.at
    given = {source.name for source in sources.given}
    under = {
        name: project
        for project, prefix in sources.folders
        for name in tx.values("facts/sources_under", folder=prefix, project=project)
        if name not in given
    }
    gone = [Source.of(name, (), under[name]) for name in sorted(under) if sources.is_deleted(name)]
    _warn_of_other_projects(publication, sources.given)
    history = revisions_of(tx, [source.id for source in (*sources.given, *gone)])
    new, fates = [], {}
    for source in (*sources.given, *gone):
        revisions, is_gone = history[source.id], source.name not in given
        standing = standing_revision(revisions, time)
        same = standing is not None and standing.content == source.content
        # A stated time is itself a fact: a revision may yet arrive from just before it.
        said = any(each[:2] == (time, source.content) for each in revisions)
        if is_gone and (same or standing is None):
            continue
        fate = "retired" if is_gone else "replaced" if standing else "new"
        fates[source.name] = "unchanged" if same or said else fate
        if not (same if sources.at is None else said):
            new.append(source)
            _warn_if_overtaken(publication, source, [*revisions, Revision(time, source.content, 0)])
    return new, fates


def _warn_of_other_projects(publication: Publication, sources: Sequence[Source]) -> None:
    ours = [[source.id, source.project] for source in sources if source.project is not None]
    for name, project in map(dict.values, publication.tx.run("facts/other_projects", sources=ours)):
        publication.warnings.append(
            f"{name} was last ingested from the project {project!r}, and this takes its place. "
            "If they are two projects, undo this and give each a name in its headwater.toml."
        )


def _warn_if_overtaken(publication: Publication, source: Source, revisions: list[Revision]) -> None:
    latest = standing_revision(revisions)
    if latest and latest.content != source.content:
        publication.warnings.append(
            f"{source.name} is stored as history only: what ingest {latest.ingest} said of it, "
            f"as of {format_time(latest.at)}, still stands."
            + (
                " Its SQL is not read."
                if any(e.kind == "script" for e in source.statements)
                else ""
            )
        )
