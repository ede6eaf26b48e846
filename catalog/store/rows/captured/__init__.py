"""Storing a captured run: several batches that point into each other, all published or none."""

from .contents import is_recognised
from .request import CapturedRun, Shape
from .storing import store_captured

__all__ = ["CapturedRun", "Shape", "is_recognised", "store_captured"]
