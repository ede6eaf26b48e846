"""Rows, cells, row sets and their edges as they appear in results."""

from ..store.rows.reading import Contents, RowReader, SetContents
from .cells import Cell, Link, value_of
from .shapes import Edge, Node
from .show import step_details
from .walk import Step

PARENTS_IN = ":from:"  # between a row's id and a batch's, in the id of the set of its parents there


def row_node(
    reader: RowReader, cell: Cell, depth: int, contents: Contents, *, current: bool
) -> Node:
    row, load = cell.row, reader.loads[cell.row.batch]
    namespace, dataset = reader.view.datasets[reader.dataset_of(row)].name
    name, values = f"{dataset}[{row.key}]", contents.values
    if cell.column is not None:
        name, values = f"{name}.{cell.column}", value_of(cell.column, values)
    node: Node = {
        "id": cell.id,
        "type": "row",
        "namespace": namespace,
        "dataset": dataset,
        "column": cell.column,
        "name": name,
        "version": load.version,
        "key": row.key,
        "values": values,
        "current": current,
        "file": load.file,
        "sheet": load.sheet,
        "line": contents.line,
        "job": load.job.name,
        "run": contents.run,
        "depth": depth,
        "end": None,
    }
    if contents.forgotten:
        node["forgotten"] = True
    return node


def set_node(reader: RowReader, cell: Cell, depth: int, size: SetContents | None = None) -> Node:
    load = reader.loads[cell.row.batch]
    count, whole, _ = size or reader.sets([cell.row])[cell.row]
    namespace, dataset = reader.view.datasets[reader.dataset_of(cell.row)].name
    name = f"{dataset}[{'all ' * whole}{count:,} row{'s' * (count != 1)}]"
    # A stored set knows only its last batch. If that was added to others, it may reach into them.
    is_in_one_load = size is not None or load.series is None
    return {
        "id": cell.id,
        "type": "rowset",
        "namespace": namespace,
        "dataset": dataset,
        "column": cell.column,
        "name": name if cell.column is None else f"{name}.{cell.column}",
        "version": load.version,
        "count": count,
        "file": load.file if is_in_one_load else None,
        "sheet": load.sheet if is_in_one_load else None,
        "run": load.run if is_in_one_load else None,
        "depth": depth,
        "end": None,
    }


def row_edge(reader: RowReader, near: Cell, step: Step[Cell, Link], *, down: bool) -> Edge:
    rows, narrowed = step.edge
    guess = narrowed.guess if narrowed else None
    subtype = narrowed.subtype if narrowed else rows.influence
    source, target = (near, step.far) if down else (step.far, near)
    guesses = [each for each in (rows, guess) if each and each.basis == "inferred"]
    edge: Edge = {
        "source": source.id,
        "target": target.id,
        "kind": "indirect" if rows.influence or (narrowed and narrowed.indirect) else "direct",
        "subtype": subtype or ("origin" if rows.absolute else None),
        "basis": "inferred" if guesses else rows.basis,
        "confidence": min(
            (e.confidence for e in guesses if e.confidence is not None), default=None
        ),
        "exact": rows.exact and (narrowed is None or narrowed.exact),
        "expression": narrowed and narrowed.expression,
        "job": rows.load.job.name,
        "run": None if rows.load.inferred else rows.run,
    }
    if rows.steps and rows.load.plan:
        steps = step_details(reader.plans[rows.load.plan])
        edge["steps"] = [steps[position - 1] for position in rows.steps]
    return edge
