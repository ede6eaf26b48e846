"""Which of a dataset's writes are current."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import dropwhile

from ....loaders.records import Name, Write
from ..facts.standing import Fact


@dataclass(frozen=True)
class CurrentWrite:
    """A write whose lineage still holds between datasets, between columns, or both."""

    fact: Fact[Write]
    datasets: bool
    columns: bool
    exact: bool  # false once a later write that told less had other inputs
    only: frozenset[str] | None = None  # it stands for just these columns, whose gaps it mends


def current_writes(
    writes: list[Fact[Write]], identify: Callable[[Name], str]
) -> list[CurrentWrite]:
    """Apply the rule to `writes`, which are in order of time.

    An overwrite retires all earlier writes, an append none, and any other the same job's.
    But a write retires nothing at a grain of which it reports nothing. What was inferred
    comes last, and stands until an overwrite leaves it nothing to explain.
    """
    writes = _with_data(writes)
    guesses = [
        CurrentWrite(fact, datasets=False, columns=True, exact=False)
        for position, fact in enumerate(writes)
        if fact.record.basis == "inferred" and not any(map(_explains_all, writes[position:]))
    ]
    writes = [fact for fact in writes if fact.record.basis != "inferred"]
    inputs = {fact.id: set(map(identify, fact.record.inputs)) for fact in writes}
    writes = [_sparing(fact, identify(fact.record.dataset) in inputs[fact.id]) for fact in writes]
    retiring = [(n, fact) for n, fact in enumerate(writes) if fact.record.mode != "append"]

    def agrees(later: Fact[Write], earlier: Fact[Write]) -> bool:
        # A load names only the parents that its rows point to. If a source's job, or its own,
        # is known to read them all, the load is a run of that code and no rival to it.
        same_code = earlier.source is not None or earlier.record.job == later.record.job
        is_load = later.record.partial and not earlier.record.partial
        # So is a run of a script's own job that says less than the script does.
        is_run = earlier.is_parsed and later.source is None and later.record.edges is None
        is_run = is_run and earlier.record.job == later.record.job
        return (is_run or (is_load and same_code)) and inputs[later.id] <= inputs[earlier.id]

    current = []
    for position, fact in enumerate(writes):
        successors = [later for n, later in retiring if n > position and _retires(later, fact)]
        rivals = [later.record for later in successors if not agrees(later, fact)]
        datasets = _tells_datasets(fact.record) and not any(map(_tells_datasets, rivals))
        if fact.record.partial and _reloaded_and_relinked(writes[position + 1 :]):
            continue
        columns = fact.record.edges is not None and all(each.edges is None for each in rivals)
        only = None if columns else _mended(fact, rivals)
        if datasets or columns or only:
            last = successors[-1] if successors else fact
            exact = inputs[last.id] == inputs[fact.id] or agrees(last, fact)
            # Code that is declared to fill a run's gaps may well read what the run could not see.
            exact |= bool(fact.source and last.record.unexplained)
            current.append(CurrentWrite(fact, datasets, columns or bool(only), exact, only))
    return current + guesses


def _explains_all(fact: Fact[Write]) -> bool:
    write = fact.record
    return write.mode == "overwrite" and write.edges is not None and not write.unexplained


def _with_data(writes: list[Fact[Write]]) -> list[Fact[Write]]:
    """Once a table that was emptied is filled again, what earlier runs put there is gone.

    Until then their lineage stands, so that what was made from it can still be traced.
    """
    kept: list[Fact[Write]] = []
    gone = 0
    for fact in writes:
        if fact.record.outcome is not None:
            gone = gone if fact.record.outcome == "failed" else len(kept)
            continue
        is_run = fact.source is None and fact.record.basis != "inferred"
        if gone and is_run and _tells_datasets(fact.record):
            kept[:gone], gone = [each for each in kept[:gone] if each.source], 0
        kept.append(fact)
    return kept


def _sparing(fact: Fact[Write], reads_itself: bool) -> Fact[Write]:
    """A table that is rewritten from itself, as by a compaction, keeps what others put there."""
    if reads_itself and fact.record.mode == "overwrite" and fact.record.basis != "declared":
        return replace(fact, record=replace(fact.record, mode=None))
    return fact


def _mended(fact: Fact[Write], rivals: list[Write]) -> frozenset[str]:
    """The columns that a source explains, and the run that would retire it does not."""
    if fact.source is None or fact.record.edges is None:
        return frozenset()
    last = next(each for each in reversed(rivals) if each.edges is not None)
    told = {*(edge.target for edge in fact.record.edges), *fact.record.generated}
    has_star = any(not (e.column or e.target or e.influence) for e in fact.record.edges)
    return frozenset(each for each in last.unexplained if has_star or each in told)


def _reloaded_and_relinked(later: list[Fact[Write]]) -> bool:
    """A replace with no pointers, and the links or appends after it, report together."""
    loads = (fact.record for fact in later if fact.record.partial)
    return any(load.inputs for load in dropwhile(lambda load: load.mode != "overwrite", loads))


def _tells_datasets(write: Write) -> bool:
    return bool(write.inputs or write.possible_inputs) or write.edges is not None


def _retires(later: Fact[Write], earlier: Fact[Write]) -> bool:
    if (later.at, later.source, later.run) == (earlier.at, earlier.source, earlier.run):
        return False  # what one source or one run says adds up
    if later.is_parsed and earlier.is_parsed and earlier.record.mode == "append":
        return False  # one script makes the table anew, and the other still adds to it
    if later.record.mode is None:
        return later.record.job == earlier.record.job
    return later.record.mode == "overwrite"
