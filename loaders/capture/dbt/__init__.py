"""Running a dbt project, and following its rows. See docs/dbt.md."""

from .completing import write_completed
from .running import ProjectRun, run_project

__all__ = ["ProjectRun", "run_project", "write_completed"]
