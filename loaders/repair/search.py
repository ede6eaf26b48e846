"""Find keys, foreign keys, and column and row lineage, given only tables."""

from collections.abc import Callable, Sequence

from headwater.loaders.repair.model import Findings, Input


def search(inputs: Sequence[Input], progress: Callable[[str], None]) -> Findings:
    """All that the tables tell of where they came from. `progress` is told of each step."""
    return Findings()
