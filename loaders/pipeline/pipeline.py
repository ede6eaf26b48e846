"""`Pipeline`: named datasets, and the functions between them."""

import logging
from collections.abc import Callable, Hashable, Iterable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from ..errors import InputError, quoted, suggest
from .execution import execute
from .frames import data, protected
from .graph import Graph, Table, check_columns
from .lineage import PipelineRun
from .mappings import parse_names
from .planning import Layout, lay_out

DEFAULT_BUDGET = 2000

_READERS: dict[str, Callable[..., Any]] = {
    ".csv": pd.read_csv,
    ".tsv": pd.read_table,
    ".xlsx": pd.read_excel,
    ".parquet": pd.read_parquet,
    ".jsonl": lambda path, **options: pd.read_json(path, lines=True, **options),
}

_log = logging.getLogger("headwater")


class Watcher(Protocol):
    """Hears of the pipelines that a script makes, and runs them in its own way."""

    def made(self, pipeline: "Pipeline") -> None: ...
    def given(self, pipeline: "Pipeline", dataset: str, frame: pd.DataFrame) -> None: ...
    def run(
        self, pipeline: "Pipeline", start: Callable[[bool], PipelineRun], check: bool | None
    ) -> PipelineRun: ...


watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Pipeline:
    """A job: sources, the functions that are applied to them, and outputs.

    `budget` is the most calls that the search through a plain aggregator may make in one trace.
    """

    def __init__(
        self,
        job: str,
        *,
        namespace: str | None = None,
        description: str | None = None,
        owners: str | Iterable[str] = (),
        budget: int = DEFAULT_BUDGET,
    ) -> None:
        self._job = job
        self._namespace = namespace
        self._description = description
        self._owners = (owners,) if isinstance(owners, str) else tuple(owners)
        self._budget = budget
        self._graph = Graph()
        self._sources: dict[Table, pd.DataFrame] = {}
        self._files: dict[Table, tuple[Path, str | None]] = {}  # with the sheet
        if watching := watcher.get():
            watching.made(self)

    def source(
        self,
        dataset: str,
        rows: pd.DataFrame | str | Path,
        *,
        key: str | Iterable[Hashable] = (),
        **options: Any,
    ) -> Table:
        """A dataset to start from: a DataFrame, or a file that pandas reads with `options`."""
        table = Table(self._graph, dataset)
        if isinstance(rows, str | Path):
            sheet = options.get("sheet_name")
            self._files[table] = Path(rows), sheet if isinstance(sheet, str) else None
            rows = _read(Path(rows), options)
        elif options or not isinstance(rows, pd.DataFrame):
            raise InputError(
                f"The source {quoted(dataset)} takes a DataFrame, or a file with options."
            )
        check_columns(rows, f"The source {quoted(dataset)}")
        _check_key(dataset, parse_names(key), list(data(rows).columns))
        self._name(table, dataset, key)
        self._sources[table] = protected(rows)
        if table not in self._files and (watching := watcher.get()):
            watching.given(self, dataset, rows)
        return table

    def output(self, dataset: str, table: Table, *, key: str | Iterable[Hashable] = ()) -> Table:
        """Make a function's result a dataset. Further functions may still be applied to it."""
        if not isinstance(table, Table) or table._graph is not self._graph:
            raise InputError(
                f"The output {quoted(dataset)} must be what a @transformation, or .pipe(), "
                "returned for this pipeline's tables."
            )
        self._name(table, dataset, key)
        return table

    def run(self, *, check: bool | None = None, normalize: bool = True) -> PipelineRun:
        """Run the functions, ready to trace any row lazily. It needs no catalog.

        Declarations are tested before the first trace; with `check=True` now, and with False
        never. Without `normalize`, no steps are combined and every result is kept.
        """

        def start(check: bool | None) -> PipelineRun:
            layout = self._layout(normalize)
            results = execute(layout, self._sources, check=bool(check))
            for name, table in self._graph.named.items():
                _check_key(name, table._key, results.columns[table])
            return PipelineRun(
                self._graph, layout, results, unchecked=check is None, budget=self._budget
            )

        if watching := watcher.get():
            return watching.run(self, start, check)
        run = start(check)
        for warning in run._results.warnings:
            _log.warning(warning)
        return run

    def _layout(self, normalize: bool = True) -> Layout:
        if len(self._graph.named) == len(self._sources):
            raise InputError(
                f"The pipeline {quoted(self._job)} has no output. "
                "Name its result with pipeline.output(name, table)."
            )
        return lay_out(self._graph, self._sources, combine=normalize)

    def _name(self, table: Table, name: str, key: str | Iterable[Hashable]) -> None:
        if name in self._graph.named:
            raise InputError(f"The pipeline already has a dataset {quoted(name)}.")
        if table._name is not None:
            raise InputError(
                f"{quoted(name)} would be the same table as {quoted(table._name)}. "
                "To copy a dataset, pass it through a filter that keeps every row."
            )
        table._name, table._key = name, parse_names(key)
        self._graph.named[name] = table


def _check_key(dataset: str, key: tuple[Hashable, ...], columns: list[Hashable]) -> None:
    for name in (each for each in key if each not in columns):
        hint = suggest(str(name), map(str, columns), noun="columns")
        raise InputError(f"{quoted(dataset)} has no column {quoted(str(name))} for its key.{hint}")


def _read(path: Path, options: dict[str, Any]) -> pd.DataFrame:
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise InputError(f"{path}: read it with pandas yourself, and pass the DataFrame.")
    try:
        return reader(path, **options)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error
