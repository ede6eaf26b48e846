"""Where in its code a job does something."""

from typing import NamedTuple


class Place(NamedTuple):
    file: str | None = None
    line: int | None = None

    @classmethod
    def parse(cls, text: str | None) -> "Place":
        """From `FILE:LINE`, as a loader's gap has it."""
        file, _, line = (text or "").rpartition(":")
        return cls(file, int(line)) if file and line.isdecimal() else cls(text)


NOWHERE = Place()
