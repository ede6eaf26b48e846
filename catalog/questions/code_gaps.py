"""Which of a job's gaps leave it unknown what it does with columns."""

from ..store.view.reader import View
from . import nodes
from .shapes import Gap


def code_gaps(view: View, job: str, at: str | None) -> list[Gap]:
    """A script has its column lineage from its text, whether or not its rows were followed."""
    gaps = nodes.job_gaps(view, job, at)
    return [each for each in gaps if each["code"] != "not_captured" or not view.readings.get(job)]
