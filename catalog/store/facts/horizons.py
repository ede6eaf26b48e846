"""Horizons: from when the history of a name or a job is complete, once `prune` has thinned it."""

from collections.abc import Iterable
from typing import NamedTuple

from ....loaders.errors import InputError, quoted
from ....loaders.records import Record
from ....loaders.times import format_time
from ..ids import is_name
from ..names import Names
from ..transaction import Transaction
from .standing import LATEST, Fact, Facts


class Horizon(NamedTuple):
    subject: str
    at: int
    removed: int  # the time of the latest thing that went


class PrunedError(InputError):
    """What was asked needs history from before `horizon`."""

    def __init__(self, message: str, horizon: int = 0) -> None:
        super().__init__(message)
        self.horizon = horizon


def horizons_of(tx: Transaction, subjects: Iterable[str]) -> list[Horizon]:
    return [Horizon(**each) for each in tx.run("pruning/horizons", subjects=sorted(subjects))]


def latest_horizon(tx: Transaction, after: int) -> int | None:
    """The latest of all, if there is any after this time."""
    return next(iter(tx.values("pruning/latest_horizon", at=after)), None)


def require_history(tx: Transaction, names: Names, subjects: Iterable[str], at: int) -> None:
    """Refuse a time at which some of what was said of these names or jobs is gone."""
    passed = [] if at == LATEST else [each for each in horizons_of(tx, subjects) if each.at > at]
    if last := max(passed, key=lambda each: each.at, default=None):
        known = names.spellings(last.subject) if is_name(last.subject) else []
        whose = quoted(known[0].name) if known else "a job or a dataset that this involves"
        raise pruned(f"The history of {whose}", last.at, at)


def pruned(what: str, horizon: int, at: int) -> PrunedError:
    return PrunedError(
        f"{what} before {format_time(horizon)} has been pruned, so how it stood at "
        f"{format_time(at)} is not known. Give that horizon, or a later time.",
        horizon,
    )


class CompleteFacts(Facts):
    """The facts that stood at a past time, or an error if some of them have been pruned."""

    def __init__(self, tx: Transaction, at: int, names: Names) -> None:
        super().__init__(tx, at)
        self._names = names

    def about(self, subjects: Iterable[str]) -> dict[str, list[Fact[Record]]]:
        subjects = list(subjects)
        if subjects:
            require_history(self.tx, self._names, subjects, self.at)
        return super().about(subjects)
