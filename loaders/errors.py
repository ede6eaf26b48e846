"""The errors that Headwater raises on purpose, and the wording they share."""

from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches


class HeadwaterError(Exception):
    """The base of every error that carries a message meant for the user."""


class InputError(HeadwaterError):
    """Bad input or usage. The message names the file, the place and the cure."""


class NotFoundError(InputError):
    """A name that the catalog does not know."""


class UnreachableError(HeadwaterError):
    """Neo4j cannot be fetched, started or reached, or does not hold a usable catalog."""


def suggest(word: str, choices: Iterable[str], *, noun: str | None = None) -> str:
    """A sentence to append to an error: the nearest choice, else a few of the `noun`."""
    spellings = {choice.casefold(): choice for choice in sorted(choices, reverse=True)}
    if near := get_close_matches(word.casefold()[:200], spellings, n=1):
        return f" Did you mean {quoted(spellings[near[0]])}?"
    if noun is None or not spellings:
        return ""
    names = sorted(spellings.values())
    more = f" and {len(names) - 12} more" if len(names) > 12 else ""
    return f" The {noun} are {', '.join(map(quoted, names[:12]))}{more}."


def looks_misspelt(word: str, other: str) -> bool:
    """Whether two names differ as a slip of the hand would, and not as a series does."""
    a, b = word.casefold(), other.casefold()
    if word == other or abs(len(a) - len(b)) > 1 or len(a) > 200:
        return False
    blocks = SequenceMatcher(None, a, b).get_opcodes()
    slips = "".join(a[i:j] + b[k:m] for tag, i, j, k, m in blocks if tag != "equal")
    if any(character.isdigit() for character in slips):  # sales_2024 and sales_2025
        return False
    words = zip(a.split("_"), b.split("_"), strict=False)
    if any(x != y and max(len(x), len(y)) < 5 for x, y in words):  # sales_eu and sales_us
        return False
    return len(slips) <= 2


def quoted(text: str) -> str:
    """Users' text for a message: quoted, with control characters escaped, and not endless."""
    return repr(shortened(text, 120))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
