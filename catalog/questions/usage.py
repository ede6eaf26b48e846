"""Which of a dataset's columns does nothing use?"""

from ..store.view.model import DatasetInfo
from ..store.view.reader import View
from .code_gaps import code_gaps
from .shapes import Unused
from .tag_routes import holders


def unused(view: View, dataset: DatasetInfo) -> Unused:
    """A nested field is used with the column that holds it, and that column with any field."""
    columns = view.columns_of[dataset.id]
    ids = [each.id for each in columns]
    edges, users = view.edges_from([dataset.id, *ids]), view.users([dataset.id, *ids])
    holder = holders(columns)
    direct = {key for key in ids if edges[key] or users[key]}

    def around(key: str) -> list[str]:
        return [key, *around(holder[key])] if key in holder else [key]

    holding = {each for key in direct for each in around(key)}
    idle = [e.name for e in columns if e.id not in holding and direct.isdisjoint(around(e.id))]
    return {"columns": idle, "unless": _vague_readers(view, dataset, ids) if idle else []}


def _vague_readers(view: View, dataset: DatasetInfo, columns: list[str]) -> list[str]:
    """The jobs that read it, and may take more of its columns than is known."""
    onward = view.edges_from[dataset.id]
    told = {edge.job_id for edge in onward}
    told |= {use.job for key in columns for use in view.users[key]}
    readers = {use.job for use in view.users[dataset.id] if use.access != "write"}
    jobs = view.jobs(readers | told).values()
    vague = {job.name.name for job in jobs if code_gaps(view, job.id, None)}
    vague |= {job.name.name for job in view.jobs(readers - told).values()}
    vague |= {edge.job for edge in onward if edge.opaque or edge.guessed or edge.unexplained}
    return sorted(vague)
