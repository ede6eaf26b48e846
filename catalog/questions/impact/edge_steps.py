"""What an edge, or a job that fails, passes a condition on to."""

from ...store.ids import dataset_of, is_column
from ...store.view.model import Edge
from ...store.view.reader import View
from .. import nodes
from ..shapes import Effect
from .conditions import Condition, Steps, step
from .verdicts import defines


def outputs(view: View, job: str) -> list[str]:
    """What a job writes, apart from the tables that its script only sets up, from no input."""
    written = [use.node for use in view.uses[job] if use.access == "write"]
    own = {dataset for dataset in written if defines(view, job, dataset)}
    fed = {
        key for key, edges in view.edges_into(own).items() if any(e.job_id == job for e in edges)
    }
    return [dataset for dataset in written if dataset not in own or dataset in fed]


def targets(view: View, edge: Edge, condition: Condition, effect: Effect, why: str) -> Steps:
    """A column and its dataset, or a dataset and all of its columns."""
    dataset, place = dataset_of(edge.target), nodes.place(edge)
    yield step(edge.target, condition, effect, why, place)
    if is_column(edge.target):
        column = view.columns[edge.target].name
        yield step(dataset, "listed", effect, f"Its column {column} is affected.", place)
    else:
        columns = view.columns_of[dataset]
        yield from (step(each.id, condition, effect, why, place) for each in columns)
