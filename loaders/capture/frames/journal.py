"""What was read and written, in order. It is matched with the files' rows when the run ends."""

import shutil
import tempfile
import weakref
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ...formats.tables import ReadOptions
from ...formats.tables.frame import label_text
from ...formats.tables.limits import MAX_HEADER
from ...formats.tables.names import fold, trim
from ...records import Gap, Name
from ..model import Origin, Relation
from .memory import frozen
from .shadows import Cell, Shadow, assembled, column_names, width_of
from .sites import Site


@dataclass(frozen=True)
class Place:
    """A dataset that has its name, or a file that gets one from its path."""

    dataset: Name | None = None
    path: Path | None = None
    sheet: str | None = None  # only where the workbook has several
    key: tuple[str, ...] = field(default=(), compare=False)


class Copy(NamedTuple):
    """A private copy of a file, and how to read it."""

    path: Path
    options: ReadOptions


class Piece(NamedTuple):
    """One frame that was read or written."""

    flat: Any  # its values as `flattened` gives them
    rows: Relation
    cells: list[Any]  # for each column: of a read, its name in `rows`; of a write, its Cell


@dataclass
class Read:
    place: Place
    site: Site
    copy: Copy | None = None
    whole: bool = True  # false: it may have stopped before the end
    partial: bool = False  # it asked for only some of the rows or columns
    unfinished: bool = False  # it comes in chunks, and their end has not been reached
    skipped: Any = ()  # lines, from 0
    converted: bool = False  # its values need not look like the file's
    origin: Origin | None = None  # of a query that is a dataset of its own
    aliases: Mapping[str, str] = field(default_factory=dict)  # to the table's own names
    fallback: Name | None = None  # its name, if it does not fit another read of its dataset
    pieces: list[Piece] = field(default_factory=list)

    def add(self, frame: Any, levels: bool = False) -> Shadow:
        """The frame's shadow. Its relation gets its hop when the run ends."""
        width, depth = width_of(frame), frame.index.nlevels
        shadow, names = assembled(len(frame), width, depth), column_names(width, depth)
        flat, places = flattened(frame, levels)
        flat.columns = [self.aliases.get(each.lower(), each) for each in flat.columns]
        self.pieces.append(Piece(flat, shadow.rows, [names[each] for each in places]))
        return shadow


class Chunks(NamedTuple):
    """What the ledger keeps for a reader that gives a file in chunks."""

    read: Read
    has_index: bool


@dataclass
class Write:
    place: Place
    site: Site
    copy: Copy | None = None
    appends: bool = False
    before: Any = None  # what it adds to, if the run has not written that: a Copy or a frame
    converted: bool = False
    partial: bool = False  # it may add to rows that cannot be seen
    pieces: list[Piece] = field(default_factory=list)

    def add(self, frame: Any, shadow: Shadow, levels: bool = False) -> None:
        flat, places = flattened(frame, levels)
        cells: list[Cell] = [*shadow.cells, *shadow.levels]
        self.pieces.append(Piece(flat, shadow.rows, [cells[each] for each in places]))


class Journal:
    def __init__(self) -> None:
        self.events: list[Read | Write] = []
        self.gaps: list[Gap] = []
        self.scratch = Scratch()

    def last(self, place: Place) -> Read | Write | None:
        return next((each for each in reversed(self.events) if each.place == place), None)


class Scratch:
    """Copies of files, and the tables open on them. They go when nothing refers to this."""

    def __init__(self) -> None:
        self.stack = ExitStack()
        self._folder: Path | None = None
        weakref.finalize(self, self.stack.close)

    def copy(self, path: Path) -> Path:
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix="headwater-"))
            self.stack.callback(shutil.rmtree, self._folder, ignore_errors=True)
        return shutil.copyfile(path, Path(tempfile.mkdtemp(dir=self._folder), path.name))


def flattened(frame: Any, levels: bool = False) -> tuple[Any, list[int]]:
    """A copy with plain, distinct headers, and each one's place among the columns and levels.

    Named levels of the index come first, and with `levels` the others too.
    """
    data = frozen(frame.to_frame(frame.name or "value") if frame.ndim == 1 else frame)
    width, index = data.shape[1], data.index
    labels = [_header(each) for each in data.columns]
    kept = [
        i
        for i, name in enumerate(index.names)
        if (levels if name is None else _header(name) not in labels)
    ]
    labels = [*(_header(index.names[i]) for i in kept), *labels]
    data.index = pd.RangeIndex(len(data))
    data.columns = range(width)
    for at, level in enumerate(kept):
        data.insert(at, width + level, index.get_level_values(level))
    places, seen = list(data.columns), {}
    for number, label in enumerate(labels, 1):
        label = label or f"column_{number}"
        while fold(label) in seen:
            label = f"{label}_{number}"
        seen[fold(label)] = label
    data.columns = list(seen.values())
    return data, places


def _header(label: Any) -> str:
    return trim(label_text(label)[: MAX_HEADER - 20])
