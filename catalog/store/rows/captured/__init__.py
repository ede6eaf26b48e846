"""Storing a captured run: several batches that point into each other, all published or none."""

from .request import CapturedRun, Shape
from .storing import store_captured

__all__ = ["CapturedRun", "Shape", "store_captured"]
