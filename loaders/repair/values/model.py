"""What is asked about the values of two columns, and what is answered."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Pair(NamedTuple):
    """A target value, and a source value that it may have come from. `score` is from 0 to 1."""

    target: Any
    source: Any
    score: float


@dataclass(frozen=True)
class Match:
    """Evidence that one column came from another.

    `confidence` already allows for chance. A target value with no good source is in no pair, and
    one that the values cannot settle is in several.
    """

    method: str  # linear, symbols or edits
    confidence: float
    evidence: dict[str, Any]  # plain JSON
    pairs: tuple[Pair, ...] = ()
