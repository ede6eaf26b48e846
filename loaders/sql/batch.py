"""Reads many scripts, each after those that define its tables."""

from collections.abc import Callable, Sequence

from ..records import Script
from .binding import analyse, outline
from .model import Analysis, Lookup


def analyse_all(
    scripts: Sequence[Script], lookup: Lookup, progress: Callable[[str], None] | None = None
) -> list[Analysis]:
    """One analysis for each script, in the order given."""
    return [analyse(script, lookup(outline(script).wants)) for script in scripts]
