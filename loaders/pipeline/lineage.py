"""A finished run, and lazy tracing through it: nothing is worked out until it is asked for."""

import logging
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from ..errors import InputError, NotFoundError, quoted, suggest
from .execution import Results, execute
from .frames import Positions, RowIndex, data, protected
from .graph import Graph, Port, StepError, Table
from .links import Links
from .mappings import Same, evaluate
from .normalize import Step
from .planning import Hop, Layout
from .tracers import Cost, Tracer, values_behind

_log = logging.getLogger("headwater")


class StepSummary(TypedDict):
    property: str
    transformations: list[str]
    input: str | None  # which of a function's several inputs it concerns


def summary(step: Step[Port]) -> StepSummary:
    return {
        "property": step.properties.best,
        "transformations": [port.call.name for port in step.parts],
        "input": step.parts[0].input_name,
    }


class Lineage(dict[str, pd.DataFrame]):
    """The rows that a trace reached, for each dataset on its way.

    `exact` is false if they may be more than the truth: past a black box, or a spent budget.
    """

    exact: bool = True
    steps: Sequence[StepSummary] = ()

    def __repr__(self) -> str:
        frames = [f"{name}:\n{frame}" for name, frame in self.items()]
        return "\n\n".join(
            [*frames, *([] if self.exact else ["This may be wider than the truth."])]
        )


class Hops:
    """Traces rows from one kept table to the next."""

    def __init__(self, results: Results, budget: int) -> None:
        self._results = results
        self._budget = budget
        self._tracers: dict[Hop, Tracer] = {}
        self._links: dict[Hop, Links] = {}
        self.cost = Cost()

    def back(self, hop: Hop, positions: Positions, *, apart: bool) -> Links:
        if not len(positions):
            return Links.of([])
        columns = self._results.columns
        wanted = data(self._results.frames[hop.target].take(positions))
        for step in reversed(hop.steps[1:]):
            with _naming(step):
                behind = columns[step.parts[0].source]
                owners, wanted = values_behind(step.properties, wanted, behind, apart=apart)
            positions = positions[owners]
            if not len(wanted):
                return Links.of([])
        with _naming(hop.steps[0]):
            links = self._tracer(hop).trace(wanted, self._budget, apart=apart)
        return links._replace(outputs=positions[links.outputs])

    def whole(self, hop: Hop) -> Links:
        """Every output row's lineage, which is also what a forward trace needs."""
        if hop not in self._links:
            everything = np.arange(len(self._results.frames[hop.target]))
            self._links[hop] = self.back(hop, everything, apart=True)
        return self._links[hop]

    def _tracer(self, hop: Hop) -> Tracer:
        step, frames = hop.steps[0], self._results.frames

        def transform(frame: pd.DataFrame) -> pd.DataFrame:
            for port in step.parts:
                # Nothing comes of nothing, and many functions fail on an empty frame.
                if len(frame) or not port.alone:
                    frame = port.apply(frame, frames)
            return frame

        if hop not in self._tracers:
            outputs = self._results.columns[step.parts[-1].target]
            alone = step.parts[0].alone
            self._tracers[hop] = Tracer(
                step.properties, frames[hop.source], transform, outputs, alone=alone, cost=self.cost
            )
        return self._tracers[hop]


@contextmanager
def _naming(step: Step[Port]) -> Iterator[None]:
    try:
        yield
    except StepError as error:
        raise StepError(f"{error} (Tracing called it with only some of its rows.)") from error
    except InputError as error:
        labels = " + ".join(port.label for port in step.parts)
        raise InputError(f"The step {labels} cannot be traced: {error}") from error


def _row_or_mask(rows: pd.Series, frame: pd.DataFrame) -> Any:
    if not pd.api.types.is_bool_dtype(rows):
        is_row = len(rows) and set(rows.index) <= set(frame.columns)  # as `iloc` gives it
        return rows.to_frame().T.infer_objects() if is_row else rows
    if len(rows) == len(frame) and not rows.index.equals(frame.index):
        raise InputError("The mask has another index than the dataset. Make it from run[dataset].")
    return rows.to_numpy(bool, na_value=False)


class PipelineRun:
    """The results of a pipeline. `run[name]` is a dataset's DataFrame."""

    def __init__(
        self, graph: Graph, layout: Layout, results: Results, *, unchecked: bool, budget: int
    ) -> None:
        self._named = dict(graph.named)
        self._layout = layout
        self._results = results
        self._unchecked = unchecked
        self._hops = Hops(results, budget)
        self._on_taken: Callable[[str, pd.DataFrame], None] = lambda dataset, frame: None
        self._indexes: dict[tuple[Table, tuple[Hashable, ...]], RowIndex] = {}

    def __getitem__(self, dataset: str) -> pd.DataFrame:
        frame = protected(self._results.frames[self._table(dataset)])
        self._on_taken(dataset, frame)
        return frame

    @property
    def steps(self) -> list[StepSummary]:
        """The normalized sequence."""
        return [summary(step) for hop in self._layout.hops for step in hop.steps]

    @property
    def kept_rows(self) -> int:
        """How many rows of intermediate results are kept for tracing."""
        return sum(len(frame) for table, frame in self._results.frames.items() if not table._name)

    def check(self) -> list[str]:
        """Test every declaration on this run's data, by running the functions again.

        It raises for one that is wrong, and returns notes on the functions that have none.
        """
        self._results.warnings = execute(self._layout, self._results.frames, check=True).warnings
        self._unchecked = False
        return list(self._results.warnings)

    def trace(
        self,
        dataset: str,
        rows: Any = None,
        *,
        key: Any = None,
        where: Mapping[Hashable, Any] | None = None,
        down: bool = False,
    ) -> Lineage:
        """The source rows behind some rows of a dataset, or with `down`, the rows that they fed.

        `rows` is a boolean mask, or a DataFrame of the dataset's rows. `key` is a key, or for a
        dataset that has none, a position from 1. With none of these, all the rows are traced.
        """
        table = self._table(dataset)
        reached = {table: self._choose(table, rows, key, where)}
        if self._unchecked:
            for warning in self.check():
                _log.warning(warning)
        lineage, steps = Lineage(), []
        for hop in self._layout.hops if down else reversed(self._layout.hops):
            near, far = (hop.source, hop.target) if down else (hop.target, hop.source)
            if near not in reached:
                continue
            found, exact = reached[near], True
            if len(found) and down:
                found, exact = self._hops.whole(hop).forward(found)
            elif len(found):
                links = self._hops.back(hop, found, apart=False)
                found, exact = np.unique(links.inputs), not len(links.inexact)
            reached[far] = np.union1d(reached[far], found) if far in reached else found
            lineage.exact &= exact
            steps += (hop.steps if down else reversed(hop.steps)) if len(found) else ()
        lineage.steps = list(map(summary, steps))
        for name, other in self._named.items():
            if other in reached and other is not table:
                lineage[name] = self._results.frames[other].take(reached[other])
        return lineage

    def _table(self, dataset: str) -> Table:
        if dataset not in self._named:
            hint = suggest(str(dataset), self._named, noun="datasets")
            raise NotFoundError(f"The pipeline has no dataset {quoted(str(dataset))}.{hint}")
        return self._named[dataset]

    def _choose(
        self, table: Table, rows: Any, key: Any, where: Mapping[Hashable, Any] | None
    ) -> Positions:
        frame = self._results.frames[table]
        if sum(each is not None for each in (rows, key, where)) > 1:
            raise InputError("Choose rows in one way: with rows, key or where.")
        if where is not None and not isinstance(where, Mapping):
            raise InputError('Write where as {"column": value}, or give a mask as rows.')
        if isinstance(rows, pd.Series):
            rows = _row_or_mask(rows, frame)
        if key is not None and not table._key:
            if str(key).isdecimal() and 1 <= int(key) <= len(frame):
                return np.array([int(key) - 1])
            raise NotFoundError(
                f"{table._label} has no key, so give a position from 1 to {len(frame)}."
            )
        if key is not None:
            parts = key if isinstance(key, tuple | list) else [key]
            if len(parts) != len(table._key):
                raise InputError(f"The key of {table._label} is {', '.join(map(str, table._key))}.")
            where = dict(zip(table._key, parts, strict=True))
        if where is not None:
            return self._matching(
                table, [pd.Series([each]) for each in where.values()], tuple(where)
            )
        if isinstance(rows, pd.DataFrame):
            rows = data(rows)
            return self._matching(
                table, evaluate(map(Same, rows.columns), rows), tuple(rows.columns)
            )
        mask = np.ones(len(frame), bool) if rows is None else np.asarray(rows)
        if mask.dtype != bool or mask.shape != (len(frame),):
            raise InputError(f"Give rows as a DataFrame, or as a mask of {len(frame)} booleans.")
        return np.flatnonzero(mask)

    def _matching(
        self, table: Table, values: list[pd.Series], names: tuple[Hashable, ...]
    ) -> Positions:
        if (table, names) not in self._indexes:
            frame = data(self._results.frames[table])
            try:
                self._indexes[table, names] = RowIndex(
                    evaluate(map(Same, names), frame), len(frame)
                )
            except InputError as error:
                raise NotFoundError(f"In {table._label} {error}") from None
        index = self._indexes[table, names]
        groups = index.find(values, len(values[0]) if values else 1)
        if (groups < 0).any():
            missing = {
                name: each.tolist()[int(groups.argmin())]
                for name, each in zip(names, values, strict=True)
            }
            raise NotFoundError(f"{table._label} has no row with {missing}. Types must match too.")
        return np.sort(index.expand(np.unique(groups))[1])
