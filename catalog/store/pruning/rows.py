"""Which loads stay. A batch stays or goes whole, so that a version is never a part of itself."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, pairwise
from typing import Literal, NamedTuple

from ..ids import job_id, name_id
from ..rows.loads import Load, State
from .inventory import Inventory
from .model import Loss, Policy, Removal, reached

Reason = Literal["current", "source", "discard", "run"]

_LOADS_A_QUERY = 20


class Stay(NamedTuple):
    """Why a load stays. One that the policy alone would remove names who needs it."""

    reason: Reason
    needed_by: str | None = None  # a name's id


class Rows:
    def __init__(self, found: Inventory, policy: Policy, in_use: Iterable[str]) -> None:
        """`in_use` holds the versions that recent runs read or wrote."""
        self._found, self._policy, self._loads = found, policy, found.loads
        self.kept: dict[str, Stay] = {}
        self._own: set[str] = set()  # those that the policy itself keeps
        batches = sorted((e for e in self._loads.values() if e.kind == "rows"), key=_order)
        self._of_dataset = _grouped(batches, lambda each: found.dataset(each.name or ""))
        # An alias may be removed, and then each name has its own rows again.
        self._series = [*self._of_dataset.values(), *_grouped(batches, _name).values()]
        self._adds_to: dict[str, list[str]] = defaultdict(list)
        for before, batch in (pair for each in self._series for pair in pairwise(each)):
            self._adds_to[batch.id] += [before.id] if batch.mode != "replace" else []
        self._attached: dict[str, list[Load]] = defaultdict(list)  # links and discards, by batch
        self._children: dict[str, dict[str, bool]] = defaultdict(dict)  # and if they are bound
        for load in self._loads.values():
            targets = [each.batch for each in found.touches[load.id] if each.attached]
            for batch, bound, attached in found.touches[load.id]:
                if attached:
                    self._attached[batch].append(load)
                for child in [] if attached else targets or [load.id]:
                    self._children[batch][child] = bound or self._children[batch].get(child, False)
        self._current = {
            b.id: b for each in self._of_dataset.values() for b in State.after(each).batches
        }
        self._leading = self._ways_to_current()
        self.recent = dict.fromkeys(self._recent())
        self._decide(batches, in_use)

    def _ways_to_current(self) -> dict[str, str | None]:
        """Each batch from which a current one was made, with the next on a shortest way there."""
        parents = defaultdict(list)
        for batch, children in self._children.items():
            for child in children:
                parents[child].append(batch)
        onward: dict[str, str | None] = dict.fromkeys(self._current)
        pending = list(onward)
        for child in pending:
            for batch in parents[child]:
                if batch in self._loads and batch not in onward:
                    onward[batch] = child
                    pending.append(batch)
        return onward

    def _way_on(self, load: Load) -> Iterator[str]:
        """The batches by which the one that a load's discards count toward leads on, if it does."""
        batch = load.toward or load.id
        while batch in self._leading:
            yield batch
            batch = self._leading[batch]

    def _decide(self, batches: list[Load], in_use: Iterable[str]) -> None:
        current = [key for each in self._series for key in State.after(each).ids]
        # Nobody is told why a recent one stays.
        self.kept = dict.fromkeys([*current, *self.recent], Stay("current"))
        self._own = set(self.kept)
        self._spread(list(self.kept))
        self._keep(self._audited(), "source")
        last = {job_id(each.job): each.id for each in batches}  # later discards count toward it
        self._keep([*in_use, *last.values()], "run")
        self._keep(self._trails(), "discard")
        for load in self._loads.values():
            about = (each.batch for each in self._found.touches[load.id])
            counts = load.toward is None or load.toward in self.kept
            if load.kind == "discard" and counts and any(each in self.kept for each in about):
                self.kept.setdefault(load.id, Stay("discard"))

    def _recent(self) -> Iterator[str]:
        policy = self._policy
        for batches in self._of_dataset.values():
            yield from policy.recent([(each.at, each.id) for each in batches], self._found.now)
            if policy.cutoff is not None:  # what was current then
                yield from [each.id for each in batches if each.at <= policy.cutoff][-1:]
            for batch in batches:
                if not (batch.dataset and policy.covers(batch.dataset.namespace)):
                    yield batch.id

    def _keep(self, keys: Iterable[str], reason: Reason) -> None:
        new = [
            each for each in dict.fromkeys(keys) if each in self._loads and each not in self.kept
        ]
        self.kept.update(dict.fromkeys(new, Stay(reason)))
        self._spread(new)

    def _spread(self, pending: list[str]) -> None:
        """Keep all that these loads rest on. Those that come first give the reasons."""
        for key in pending:
            load, stay = self._loads[key], self.kept[key]
            if key in self._own:
                stay = Stay("source", load.name)
            for needed in self._needs(load):
                if needed in self._loads and needed not in self.kept:
                    self.kept[needed] = stay
                    pending.append(needed)

    def _needs(self, load: Load) -> Iterator[str]:
        if load.kind == "discard":
            return
        found = self._found
        yield from self._adds_to[load.id]
        yield from (each.id for each in self._attached[load.id] if each.kind == "link")
        touched = [each.batch for each in found.touches[load.id] if each.batch in self._loads]
        dataset = found.dataset(load.name or "")
        own = {e for e in touched if found.dataset(_name(self._loads[e])) == dataset}
        if not (load.captured and own):
            yield from touched
            return
        # Each version of a table that is changed in place touches the one before, but its copies
        # point straight at the first. So only the rows can tell which versions they need.
        yield from (each for each in touched if load.id in self._own or each not in own)
        yield from found.db.read(lambda tx: tx.values("pruning/pointed_at", batch=load.id))

    def _audited(self) -> set[str]:
        """A job's replaced batches that took in an earlier append, and those that lead on from
        them to a current one. They are why an audit finds no hole in that append."""
        starts, seen = set[str](), set[tuple[str, str]]()
        for load in self._current.values():
            links = [each for each in self._attached[load.id] if each.kind == "link"]
            for reader in (load, *links):
                job = job_id(reader.job)
                pending = [e for read in reader.reads for e in self._adds_to[read.batch]]
                for batch in pending:
                    if (job, batch) not in seen:
                        seen.add((job, batch))
                        pending += self._adds_to[batch]
                        takers = (self._loads.get(each) for each in self._children[batch])
                        starts.update(e.id for e in takers if e and e.job == reader.job)
        leading = self._leading.keys()
        return reached(starts & leading, lambda each: self._children[each].keys() & leading)

    def _trails(self) -> Iterator[str]:
        """Where a trace down from a current row ends at a discard, which a reload leaves shown."""
        found, loads = self._found, self._loads
        if len(self.kept) == len(loads):
            return
        later = [each.id for each in self._current.values() if (each.version or 0) > 1]
        copies = found.db.read(lambda tx: tx.values("pruning/with_selves", batches=later))
        selves = (b.id for e in copies for b in self._of_dataset[found.dataset(_name(loads[e]))])
        below = reached(
            [*self._current, *selves],
            lambda key: (child for child, bound in self._children[key].items() if bound),
        )
        outputs = _grouped(self._current.values(), lambda each: each.job.name)
        given = {
            "batches": dict.fromkeys(below, True),
            "standing": dict.fromkeys(self._current, True),
            "leading": dict.fromkeys(self._leading, True),
            "current": {job: [each.id for each in batches] for job, batches in outputs.items()},
        }
        asked = []
        for key, load in loads.items():
            about = {each.batch for each in found.touches[key]} & below
            needed = chain([key], about, self._way_on(load))
            if about and load.kind != "link" and any(each not in self.kept for each in needed):
                asked.append(key)
        for start in range(0, len(asked), _LOADS_A_QUERY):
            some = {**given, "loads": asked[start : start + _LOADS_A_QUERY]}
            for each in found.db.read(lambda tx, e=some: tx.run("pruning/shown_discards", **e)):
                load = loads[each["load"]]
                yield from (load.id, each["batch"], *self._way_on(load))
                # A later run that took the row after all is what keeps the discard from showing.
                takers = (loads[e] for e in each["takers"] if e in loads and load.captured)
                yield from (e.id for e in takers if e.name == load.name and e.order > load.order)

    def removals(self) -> list[Removal]:
        """The latest first, so that what is left never points at what is gone."""
        successors: dict[str, list[Load]] = defaultdict(list)
        for series in self._series:
            following = series[-1]
            for batch in reversed(series):
                if batch.id in self.kept:
                    following = batch
                else:
                    successors[batch.id].append(following)
        found, upstream = [], self._upstream()
        for load in sorted(self._loads.values(), key=_order, reverse=True):
            if load.id in self.kept:
                continue
            about = [load.id, load.toward, *(e.batch for e in self._found.touches[load.id])]
            after = successors[load.id] or [e for key in about for e in successors[key or ""]]
            until = max([load.at + 1, *(each.at for each in after)])
            losses = [Loss(name, load.at, until) for name in upstream(load)]
            sealed = {each.ingest for each in after}
            found.append(Removal("load", [load.ingest], load=load, losses=losses, sealed=sealed))
        return found

    def _upstream(self) -> Callable[[Load], set[str]]:
        """A load's name, and those from whose rows a trace down would have reached it."""
        parents: dict[str, set[str]] = defaultdict(set)
        for load in self._loads.values():
            for read in load.reads:
                child = name_id(read.into) if read.into else _name(load)
                parents[child].add(name_id(read.dataset))
        above = cache(lambda own: reached(own, parents.__getitem__) - {""})
        return lambda e: above(frozenset([_name(e), *(name_id(r.dataset) for r in e.reads)]))


def _order(load: Load) -> tuple[int, int]:
    return load.order


def _name(load: Load) -> str:
    return load.name or ""


def _grouped(loads: Iterable[Load], key: Callable[[Load], str]) -> dict[str, list[Load]]:
    groups: dict[str, list[Load]] = {}
    for load in loads:
        groups.setdefault(key(load), []).append(load)
    return groups
