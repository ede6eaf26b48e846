"""Running a pipeline's functions, and keeping only the results that tracing will need."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from .checks import check_call
from .frames import data, protected
from .graph import Table
from .planning import Layout


@dataclass
class Results:
    frames: dict[Table, pd.DataFrame] = field(default_factory=dict)  # the kept ones
    columns: dict[Table, list[Hashable]] = field(default_factory=dict)  # of every table
    warnings: list[str] = field(default_factory=list)


def execute(layout: Layout, given: Mapping[Table, pd.DataFrame], *, check: bool) -> Results:
    """`given` holds the sources. If it holds an earlier run's results too, they are what go on."""
    results = Results()
    frames = dict(given)
    readers = Counter(table for call in layout.calls for _, table in call.inputs)
    results.columns = {table: data(frame).columns.tolist() for table, frame in frames.items()}
    for call in layout.calls:
        tables = [table for _, table in call.inputs]
        inputs = {table: frames[table] for table in tables}
        shared = [check or table in layout.kept or readers[table] > 1 for table in tables]
        made = call.apply(
            [protected(inputs[t]) if s else inputs[t] for t, s in zip(tables, shared, strict=True)]
        )
        if check:
            ports = {
                port: step.properties for port, step in layout.singles.items() if port.call is call
            }
            results.warnings += check_call(call, ports, inputs, made)
        for number, table in call.outputs.items():
            frames.setdefault(table, made[number])
            results.columns[table] = data(frames[table]).columns.tolist()
        readers.subtract(tables)
        for table in {*tables, *call.outputs.values()} - layout.kept:
            if readers[table] == 0:
                del frames[table]
    results.frames = frames
    return results
