"""The changes in a script's text that the differences in its lineage do not explain."""

from collections import Counter
from collections.abc import Collection, Iterator

from ...store.view.reader import View
from ..impact.conditions import Altered
from .remainders import Side, differ
from .revision import Revision
from .wording import Tokens, Wording, bare, last_part


def rewritten(
    revision: Revision, job: str, outputs: Collection[str], found: Collection[Altered]
) -> Iterator[str]:
    """Those of a job's outputs that may hold other data, for a reason that is not among `found`."""
    views = revision.before, revision.after
    wordings = [Wording(each) for each in revision.scripts(job)]
    names = {key: last_part(each.name.name) for key, each in views[1].datasets(outputs).items()}
    every = {*names.values(), *_outputs(views, job)}
    for dataset, name in names.items():
        own = [each for each in found if each.dataset == dataset]
        if any(each.column is None for each in own):
            continue
        others = every - {name}
        old, new = (
            Side(list(_writing(each, others)), _order(view, dataset))
            for view, each in zip(views, wordings, strict=True)
        )
        retyped = {e.column.casefold() for e in own if e.column and e.change.kind == "retype"}
        explained = {e.column.casefold() for e in own if e.column and e.change.kind != "retype"}
        explained |= {
            e.change.to.casefold() for e in own if e.change.kind == "rename" and e.change.to
        }
        if differ(old, new, explained, retyped):
            yield dataset


def _writing(wording: Wording, others: set[str]) -> Iterator[Tokens]:
    """The statements for one output. One that writes none, as for a temporary table, may feed any.

    Before each comes how often the other outputs that it names have been written by then.
    """
    writes: Counter[str] = Counter()
    for statement, name in zip(wording.statements, wording.targets, strict=True):
        if name in others:
            writes[name] += statement[0] not in ("create", "alter", "drop")
            continue
        named = sorted(each for each in set(map(bare, statement)) if writes[each])
        yield from ((f"after {writes[each]} writes of {each}",) for each in named)
        yield statement


def _order(view: View, dataset: str) -> list[str]:
    return [e.name.casefold() for e in view.columns_of[dataset] if e.position and not e.parent]


def _outputs(views: Collection[View], job: str) -> Iterator[str]:
    for view in views:
        keys = (use.node for use in view.uses.get(job) or () if use.access == "write")
        yield from (last_part(each.name.name) for each in view.datasets(keys).values())
