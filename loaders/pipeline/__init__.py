"""Row lineage through ordinary DataFrame functions, from the properties declared for them.

It follows Cui and Widom, "Lineage Tracing for General Data Warehouse Transformations" (2001).
docs/pipelines.md explains the terms, and why each rule is sound.
"""

from .declarations import transformation
from .pipeline import Pipeline

__all__ = ["Pipeline", "transformation"]
