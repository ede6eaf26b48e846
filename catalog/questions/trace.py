"""Where did this come from, and where does it go?"""

from dataclasses import dataclass, replace

from ..store.facts.standing import LATEST
from ..store.rows.reading import RowReader
from ..store.view.model import DatasetInfo
from ..store.view.reader import View, view_at, view_of_run
from .answer import Found, Grain, as_trace, only_the_ends
from .cells import Cell
from .lookup import RowChoice, Scope, find_column, find_dataset, find_row, find_rows, find_version
from .row_trace import RowTrace
from .schema_trace import trace_columns, trace_datasets
from .shapes import Trace
from .walk import Bounds

# An absolute trace shows few of the nodes that it passes, so it may pass more than its limit.
_WALKED_PER_SHOWN = 100


@dataclass(frozen=True)
class TraceQuestion:
    dataset: str
    scope: Scope
    column: str | None
    rows: RowChoice
    version: str | None
    down: bool
    absolute: bool
    indirect: bool
    bounds: Bounds


def trace(view: View, question: TraceQuestion) -> Trace:
    bounds, down = question.bounds, question.down
    if question.absolute and bounds.limit:
        bounds = replace(bounds, limit=bounds.limit * _WALKED_PER_SHOWN)
    dataset = _start(view, question, bounds)
    grain: Grain
    if question.rows:
        grain = "row" if question.column is None else "cell"
        found = _trace_rows(view, dataset, question, bounds)
    else:
        if question.version is not None:
            written = find_version(RowReader(view), dataset, question.version).at
            view = view_at(view.tx, written, view.names)
        if question.column is None:
            grain, found = "dataset", trace_datasets(view, dataset, bounds, down=down)
        else:
            starts = find_column(view, dataset, question.column)
            found = trace_columns(view, starts, bounds, down=down, indirect=question.indirect)
            grain = "column"
    if question.absolute:
        found = only_the_ends(found, question.bounds.limit, down=down)
    return as_trace(found, grain, down=down)


def _start(view: View, question: TraceQuestion, bounds: Bounds) -> DatasetInfo:
    """Where the name is given in full, one query finds the dataset and all that the walk reads."""
    text, scope, found = question.dataset, question.scope, None
    if not question.rows and question.version is None and bounds.depth is None:
        column, down = question.column, question.down
        found = view.read_ahead(scope.namespace, text, column, bounds.cap, down=down)
    return found or find_dataset(view, text, scope)


def _trace_rows(view: View, dataset: DatasetInfo, question: TraceQuestion, bounds: Bounds) -> Found:
    """A version chooses the rows to start from. Links that came after it still count."""
    rows, columns_view = RowReader(view), view
    state = rows.state(dataset.id)
    version = None if question.version is None else find_version(rows, dataset, question.version)
    if question.rows.row is not None:
        row = find_row(rows, question.rows.row)
        version = None if rows.is_current(row.batch) else rows.loads[row.batch]
    if version is not None:
        state = rows.state_at(version)
        if question.column and question.column.casefold() in map(str.casefold, version.columns):
            columns_view = view_of_run(view, version.at)  # it may since have gone
    starts = find_rows(rows, dataset, state, question.rows, bounds.cap or LATEST)
    columns: list[str | None] = [None]
    if question.column is not None:
        columns = [each.name for each in find_column(columns_view, dataset, question.column)]
    tracer = RowTrace(
        rows, down=question.down, indirect=question.indirect, origins=question.absolute
    )
    by_key = question.rows.key is not None and question.version is None
    cells = [Cell(row, column) for row in starts for column in columns]
    return tracer.trace(cells, bounds, starts[0].key if by_key else None)
