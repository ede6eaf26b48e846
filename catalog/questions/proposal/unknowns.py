"""Gaps for what a proposal names and the catalog does not know, so that nothing was compared."""

from collections.abc import Iterator

from ....loaders.records import Name
from .. import nodes
from ..shapes import Gap
from .revision import Revision
from .wording import last_part

_SYSTEM = {"information_schema", "pg_catalog", "sys"}


def nothing_compared(revision: Revision) -> Iterator[Gap]:
    """Wrong settings make all of a proposal seem new, and what is new breaks nothing."""
    strangers = revision.strangers()
    if strangers and (revision.replaces_sources or not _is_addition(revision, strangers)):
        message = (
            "The catalog knows none of the datasets in the proposal, so nothing was compared. "
            "Check that --namespace, --dialect and headwater.toml are as they were for the ingest."
        )
        yield {"code": "nothing_compared", "message": message, "at": None}


def unknown_reads(revision: Revision) -> Iterator[Gap]:
    """The datasets that a script newly reads, and that are known nowhere or have been dropped."""
    before, after = revision.before, revision.after
    uses = after.uses(after.readings(sorted(revision.jobs)))
    reads = [use for each in uses.values() for use in each if use.access == "read"]
    keys = {each.node for each in reads}
    known, users = before.datasets(keys), before.users(keys)
    after.users(after.datasets(keys))
    for job, dataset, _ in reads:
        was, now = known.get(dataset), after.datasets.get(dataset)
        if now is None or any(each.job == job for each in users[dataset]):
            continue
        writers = {each.job for each in after.users[dataset] if each.access == "write"}
        if was and was.dropped and now.dropped and job not in writers:
            state = "has been dropped"
        elif was or now.has_schema or now.dropped or writers - {job} or _is_built_in(now.name.name):
            continue
        else:
            state = "neither the catalog nor the proposal knows"
        message = (
            f"{nodes.label(after, job)} now reads {now.name.name}, which {state}. "
            "Check the name, or ingest its definition."
        )
        file, line = nodes.script_place(after, job)
        yield Gap(code="unknown_dataset", message=message, at=None, file=file, line=line)


def _is_addition(revision: Revision, strangers: list[str]) -> bool:
    """Whether all is new by name too, and joins a known folder or is a single dataset."""
    before, after = revision.before, revision.after
    datasets, jobs = before.everything()
    tables = {last_part(each.name.name) for each in before.datasets(datasets).values()}
    old = [each.name for each in before.jobs(jobs).values()]
    new = [each.name for each in after.jobs(revision.jobs).values()]
    if set(map(_stem, old)) & set(map(_stem, new)):
        return False
    if all(last_part(each.name.name) in tables for each in after.datasets(strangers).values()):
        return False
    return len(strangers) == 1 or (bool(new) and set(map(_folder, new)) <= set(map(_folder, old)))


def _folder(job: Name) -> tuple[str, str]:
    return job.namespace, job.name.rpartition("/")[0]


def _stem(job: Name) -> str:
    return job.name.rpartition("/")[2]


def _is_built_in(name: str) -> bool:
    return not _SYSTEM.isdisjoint(name.casefold().split(".")[:-1])
