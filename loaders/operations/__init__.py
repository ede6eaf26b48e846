"""Field operations: reads, transforms and writes, turned into lineage between columns."""

from .recorder import Recorder

__all__ = ["Recorder"]
