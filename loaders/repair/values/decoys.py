"""Values that look like a column's own, and came from nowhere: what chance has to work with."""

import random
import re
from os.path import commonprefix

_COUNT = 256
_WORD = re.compile(r"[^\W_]+")


def splices(values: list[str]) -> list[str]:
    """Each is the start of one value and the end of another, as `John Taylor` or `C00149`.

    The two are close in sorted order, so that a splice of dates or codes stays within their range.
    """
    ordered, draw = sorted(values), random.Random(0)
    reach = max(len(ordered) // 8, 8)
    made: dict[str, None] = {}
    for _ in range(min(4 * _COUNT, 16 * len(ordered))):
        place = draw.randrange(len(ordered))
        first = ordered[place]
        second = ordered[draw.randrange(max(place - reach, 0), min(place + reach, len(ordered)))]
        if (splice := _splice(first, second)) is not None:
            made[splice] = None
        if len(made) == _COUNT:
            break
    return list(made)


def _splice(first: str, second: str) -> str | None:
    """Cut between words if two or more differ, or else in the middle of what differs."""
    ours, theirs = list(_WORD.finditer(first)), list(_WORD.finditer(second))
    differing = [n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a[0] != b[0]]
    if len(differing) >= 2:
        word = differing[len(differing) // 2]
        return first[: ours[word].start()] + second[theirs[word].start() :]
    if (
        differing
        and len(ours) > 1
        and ours[differing[0]][0].isalpha()
        and first[0].isalpha()
        and len(ours) < 3
    ):
        return None  # half of one surname and half of another is nobody's
    start = len(commonprefix([first, second]))
    stop = min(len(first), len(second)) - len(commonprefix([first[::-1], second[::-1]]))
    cut = (start + stop + 1) // 2
    splice = first[:cut] + second[cut:]
    return None if splice in (first, second) else splice
