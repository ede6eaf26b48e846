"""Where in its code a job does something."""

import re
from typing import NamedTuple


class Place(NamedTuple):
    file: str | None = None
    line: int | None = None

    @classmethod
    def parse(cls, text: str | None) -> "Place":
        """From a gap's place: `FILE:LINE` if a reader left it, and `FILE line LINE` if a run."""
        found = re.fullmatch(r"(.+)(?::| line )([0-9]{1,18})", text or "", re.DOTALL)
        return cls(found[1], int(found[2])) if found else cls(text)


NOWHERE = Place()
