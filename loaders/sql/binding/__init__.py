"""Lineage from parsed SQL, and what a change would do to a script. See docs/sql.md."""

from .analysis import analyse, outline
from .impact import what_if

__all__ = ["analyse", "outline", "what_if"]
