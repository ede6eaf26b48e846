"""Running a user's script, and taking over each pipeline that it makes."""

import runpy
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import pandas as pd

from ..errors import HeadwaterError, InputError
from .graph import place_of
from .lineage import PipelineRun
from .pipeline import Pipeline, watcher

Start = Callable[[bool], PipelineRun]


class Runner(Protocol):
    def given(self, pipeline: Pipeline, dataset: str, frame: pd.DataFrame) -> None: ...
    def run(self, pipeline: Pipeline, start: Start, check: bool | None) -> PipelineRun: ...


class _Watcher:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.given = runner.given
        self.pipelines: list[Pipeline] = []
        self.started: set[Pipeline] = set()

    def made(self, pipeline: Pipeline) -> None:
        self.pipelines.append(pipeline)

    def run(self, pipeline: Pipeline, start: Start, check: bool | None) -> PipelineRun:
        self.started.add(pipeline)
        return self._runner.run(pipeline, start, check)


def run_with(runner: Runner, target: Path | Pipeline, arguments: Sequence[str] = ()) -> None:
    """Hand every run to `runner`. A pipeline that a script makes but does not run is run last."""
    watching = _Watcher(runner)
    token = watcher.set(watching)
    try:
        if isinstance(target, Pipeline):
            watching.made(target)
        else:
            _execute(target, arguments)
        for pipeline in watching.pipelines:
            if pipeline not in watching.started:
                pipeline.run()
    finally:
        watcher.reset(token)


def _execute(path: Path, arguments: Sequence[str]) -> None:
    try:
        with _as_python_would(path, arguments):
            runpy.run_path(str(path), run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            raise InputError(f"{path} exited with {stop.code!r}.") from None
    except SyntaxError as error:
        raise InputError(f"{error.filename or path} line {error.lineno}: {error.msg}.") from error
    except InputError as error:
        if error.__cause__ or "\n" in str(error):  # it says its own place
            raise
        raise type(error)(
            f"{place_of(error, str(path)).removeprefix(' at ') or path}: {error}"
        ) from None
    except (HeadwaterError, BrokenPipeError):
        raise
    except Exception as error:
        where = place_of(error, str(path))
        raise InputError(f"{path} raised {type(error).__name__}{where}: {error}") from error


@contextmanager
def _as_python_would(path: Path, given: Sequence[str]) -> Iterator[None]:
    """The script can import its neighbours, and sees none of our arguments."""
    arguments, folders = sys.argv, list(sys.path)
    sys.argv = [str(path), *given]
    sys.path.insert(0, str(path.resolve().parent))
    try:
        yield
    finally:
        sys.argv, sys.path[:] = arguments, folders
