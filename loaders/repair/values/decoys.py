"""Values that look like a column's own, and came from nowhere: what chance has to work with."""

import random
import re

from rapidfuzz.distance import Postfix, Prefix

_COUNT = 256
_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"[0-9]{1,18}")


def splices(values: list[str], count: int = _COUNT) -> list[str]:
    """Each is the start of one value and the end of another, as `John Taylor` or `C00149`.

    The two are close in sorted order, so that a splice of dates or codes stays within their range.
    """
    draw = random.Random(0)
    ordered = sorted(values if len(values) <= 4 * count else draw.sample(values, 4 * count))
    reach = max(len(ordered) // 8, 8)
    made: dict[str, None] = {}
    for _ in range(min(4 * count, 16 * len(ordered))):
        place = draw.randrange(len(ordered))
        partner = draw.randrange(max(place - reach, 0), min(place + reach, len(ordered)))
        if (splice := _splice(ordered[place], ordered[partner])) is not None:
            made[splice] = None
        if len(made) == count:
            break
    return list(made)


def crowding(values: list[str]) -> float:
    """The share of made-up values that the column holds: splices, or a number's successors."""
    held = set(values)
    sample = random.Random(0).sample(values, min(len(values), _COUNT // 2))
    kinds = [
        splices(values, _COUNT // 2),
        *([_successor(each, n) for each in sample] for n in (1, 2, 3)),
    ]
    return max(sum(each in held for each in made) / max(len(made), 1) for made in kinds)


def _successor(text: str, from_the_end: int) -> str | None:
    numbers = list(_NUMBER.finditer(text))
    if len(numbers) < from_the_end:
        return None
    number = numbers[-from_the_end]
    following = str(int(number[0]) + 1).zfill(len(number[0]))
    return text[: number.start()] + following + text[number.end() :]


def _splice(first: str, second: str) -> str | None:
    """Cut between words if two or more differ, or else in the middle of what differs."""
    ours, theirs = list(_WORD.finditer(first)), list(_WORD.finditer(second))
    differing = [n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a[0] != b[0]]
    if len(differing) >= 2:
        word = differing[len(differing) // 2]
        return first[: ours[word].start()] + second[theirs[word].start() :]
    if len(ours) > 1 and all(word[0].isalpha() for word in ours):
        return None  # half of one surname and half of another is nobody's
    start = Prefix.similarity(first, second)
    stop = min(len(first), len(second)) - Postfix.similarity(first, second)
    cut = (start + stop + 1) // 2
    splice = first[:cut] + second[cut:]
    return None if splice in (first, second) else splice
