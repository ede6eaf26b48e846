"""CDAP: field operations, replies of its lineage API, and exported pipelines."""

from .detect import is_cdap
from .read import read_cdap

__all__ = ["is_cdap", "read_cdap"]
