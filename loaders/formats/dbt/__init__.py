"""dbt's artifacts: a manifest, with the catalog and the run results beside it. See docs/dbt.md."""

from .finding import artifact_kind, companions, project_manifest
from .read import Project, read_dbt

__all__ = ["Project", "artifact_kind", "companions", "project_manifest", "read_dbt"]
