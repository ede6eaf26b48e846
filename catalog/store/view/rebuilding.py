"""Mends the view from the facts, a page at a time, however much of it is wrong or missing.

Only what differs is written, and each page is a publication of its own. So others may read and
write meanwhile, and a rebuild that is cut short is finished by the next.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from ....loaders.errors import counted
from ..checking.comparing import OwnerlessPage, glance
from ..checking.lineage import DatasetPage, JobPage, NamePage, PlanPage
from ..checking.pages import Page
from ..checking.rows import LoadPage
from ..checking.runs import RunPage, VersionPage
from ..connection import Database
from ..facts import aliases
from ..facts.statements import statements_of
from ..rows.leases import Progress
from ..transaction import Transaction
from . import properties
from .refresh import wire

Mend = Callable[[Any, list[str]], None]  # given a page, and the ids on it that differ


def rebuild(db: Database, progress: Progress) -> None:
    """It needs the facts and the loads. It changes neither, and no published row."""
    for part, mend in _PASSES:
        done = 0
        for ids in part.paged(db):
            if glance(db, part, ids) is None:
                while db.write(partial(_mended, part, ids, mend)) and part is OwnerlessPage:
                    pass  # its one page holds others each time
            done += len(ids)
            progress(f"Rebuilt {counted(done, part.kind)}")


def _mended(part: type[Page], ids: list[str], mend: Mend, tx: Transaction) -> int:
    tx.run("catalog/lock")
    page = part(tx, ids)
    if wrong := page.differing():
        mend(page, wrong)
    return len(wrong)


def _names(page: NamePage, wrong: list[str]) -> None:
    nodes = [page.nodes[key] for key in wrong if key in page.nodes]
    page.tx.run("rebuilding/set_names", names=nodes)
    page.tx.run("facts/remove_names", ids=[key for key in wrong if key not in page.nodes])
    alike = aliases.respell(page.tx, {node["_spelling"] for node in nodes})
    aliases.regroup(page.tx, alike | {node["id"] for node in nodes})


def _datasets(page: DatasetPage, wrong: list[str]) -> None:
    tx, views = page.tx, [page.views[key] for key in wrong if key in page.views]
    _mention(page, [name for view in views for name in page.names.ids(view.info.id)])
    tx.run("rebuilding/disown_columns", ids=wrong)
    loose = tx.values("view/remove_datasets", ids=[key for key in wrong if key not in page.views])
    tx.run("rebuilding/reset_datasets", datasets=list(map(properties.dataset, views)))
    columns = {column.id for view in views for column in view.columns}
    columns.update(tx.values("rebuilding/columns", ids=wrong))
    tx.run("rebuilding/single_columns", ids=sorted(columns))
    loose += tx.values("view/set_contents", datasets=list(map(properties.contents, views)))
    loose += wire(tx, views, [])
    for key in sorted(page.current.keys() & set(wrong)):
        tx.run("rows/mark_current", dataset=key, batches=page.current[key])
    tx.run("view/remove_strays", columns=list(set(loose)))


def _plans(page: PlanPage, wrong: list[str]) -> None:
    page.tx.run("view/remove_plans", ids=wrong)
    plans = [properties.plan(key, page.plans[key]) for key in wrong if key in page.plans]
    page.tx.run("view/add_plans", plans=plans)


def _jobs(page: JobPage, wrong: list[str]) -> None:
    tx, views = page.tx, [page.views[key] for key in wrong if key in page.views]
    _mention(page, wrong)
    loose = tx.values("view/remove_jobs", ids=[key for key in wrong if key not in page.views])
    tx.run("rebuilding/reset_jobs", jobs=list(map(properties.job, views)))
    loose += wire(tx, [], views)
    tx.run("view/remove_strays", columns=list(set(loose)))


def _mention(page: Page, subjects: list[str]) -> None:
    """A name that was lost took along the marks by which a publication finds its dependents."""
    mentions = {
        (statement.lane or statement.id, name)
        for facts in page.resolver.facts.about(subjects).values()
        for fact in facts
        for statement in statements_of([fact.record], fact.source)
        for name in statement.mentions
    }
    page.tx.run("facts/add_mentions", mentions=list(map(list, sorted(mentions))))


def _runs(page: RunPage, wrong: list[str]) -> None:
    page.tx.run("rebuilding/remove_runs", ids=[key for key in wrong if key not in page.nodes])
    page.tx.run("rebuilding/set_runs", runs=[page.nodes[key] for key in wrong if key in page.nodes])


def _versions(page: VersionPage, wrong: list[str]) -> None:
    page.tx.run("rebuilding/remove_versions", ids=[key for key in wrong if key not in page.nodes])
    nodes = [page.nodes[key] for key in wrong if key in page.nodes]
    page.tx.run("rebuilding/set_versions", versions=nodes)


def _loads(page: LoadPage, wrong: list[str]) -> None:
    page.tx.run("rebuilding/label_batches", ids=wrong)


def _ownerless(page: OwnerlessPage, wrong: list[str]) -> None:
    page.tx.run("rebuilding/remove_nodes", handles=wrong)


# A relationship can be made only once its far end is there, so some kinds have a second pass.
_PASSES: tuple[tuple[type[Page], Mend], ...] = (
    (NamePage, _names),
    (LoadPage, _loads),
    (DatasetPage, _datasets),
    (PlanPage, _plans),
    (OwnerlessPage, _ownerless),
    (DatasetPage, _datasets),
    (JobPage, _jobs),
    (RunPage, _runs),
    (VersionPage, _versions),
    (RunPage, _runs),
    (VersionPage, _versions),
)
