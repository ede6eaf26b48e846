"""Maps the cells of a text file or a sheet onto the columns that its header names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...errors import InputError, quoted
from .header import Header, Line
from .names import check_headers, check_width, trim
from .values import Value, key_text

HEADER_HINT = " If the header is elsewhere, give --header-line."


@dataclass(frozen=True)
class Layout:
    line: int  # where the header starts
    headers: tuple[str, ...]
    kept: tuple[int, ...]  # the cell of each header
    unnamed: tuple[int, ...]  # cells before the last header that must stay empty
    width: int  # up to and including the last header

    def stray(self, cells: Sequence[Value]) -> int | None:
        """The position of a value that stands under no header."""
        for position in (*self.unnamed, *range(self.width, len(cells))):
            if position < len(cells) and key_text(cells[position]).strip():
                return position
        return None

    def pick(self, cells: Sequence[Value]) -> list[Value]:
        count = len(cells)
        return [cells[position] if position < count else None for position in self.kept]


def lay_out(
    sample: Sequence[Line], header: Header, place: Callable[[int], str], notes: list[str]
) -> Layout:
    """The layout under a header, with a note for each thing that it leaves out or assumes."""
    line, below = sample[header.position], sample[header.position + 1 :]
    at = place(line.number)
    if header.rival is not None:
        rival = sample[header.rival]
        raise InputError(
            f"{at}: {_shown(line)} may be the header, or a title above {_shown(rival)}. "
            f"Give --header-line {line.number} or --header-line {rival.number}."
        )
    check_width(len(line.filled), at)
    if header.position:
        notes.append(
            f"{at} was taken as the header, and the title above it ({_shown(sample[0])}) was "
            "skipped. If that is wrong, give --header-line."
        )
    names = {position: cell for position, cell in enumerate(line.cells) if trim(cell)}
    if line.has_figures:
        notes.append(
            f"{at} was taken as the header, though it holds numbers or dates ({_shown(line)}). "
            "If the table has no header, add one."
        )
    index = min(names, default=0) - 1
    labels = [row.cells[index].strip() for row in below if index in row.filled]
    if labels and all(label.isdecimal() for label in labels):
        notes.append(f"{at}: the unnamed first column holds row numbers, and was left out.")
    elif labels:
        names = {index: f"column_{index + 1}", **names}
        notes.append(f"{at}: the unnamed first column was named {quoted(names[index])}.")
    headers = check_headers(list(names.values()), at, HEADER_HINT)
    width = max(names) + 1
    unnamed = (i for i in range(width) if i not in names and not (labels and i == index))
    return Layout(line.number, headers, tuple(names), tuple(unnamed), width)


def _shown(line: Line) -> str:
    return quoted(", ".join(line.texts[:20]))
