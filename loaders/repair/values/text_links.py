"""For each target text, the source texts that it could most simply have been made from."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import OSA

from . import metrics
from .inverted import InvertedIndex
from .nearest import Nearest, Way
from .text_column import TextColumn, without_middle_initials

_TRIAL = 16  # names to turn around, to see whether the rest are worth it
_MARGIN = 0.05  # sources whose scores are this close cannot be told apart


class Link(NamedTuple):
    """`edits` is 0 for the same letters, and 1 for initials. `places` are in the source."""

    change: str  # symbols, case, order, initials or typos
    edits: int
    places: list[int]


def by_symbols(source: TextColumn, target: TextColumn, places: Sequence[int]) -> dict[int, Link]:
    index, letters = source.by_letters, target.letters
    return {n: Link("symbols", 0, found) for n in places if (found := index[letters[n]])}


def by_edits(
    source: TextColumn, target: TextColumn, places: Sequence[int], way: Way
) -> dict[int, Link]:
    links = by_symbols(source, target, places)
    for place in places:
        if place not in links and (link := _by_words(source, target.plain[place])):
            links[place] = link
    left = [place for place in places if place not in links]
    texts = without_middle_initials([target.plain[place] for place in left])
    found = source.finder.nearest(texts, way) if left else {}
    # A typo hides a change of order from the look-up by words.
    reordered = any(link.change == "order" for link in links.values())
    far = [n for n in range(len(left)) if n not in found or found[n].edits > 1]
    if not reordered and 2 * (len(left) - len(found)) > len(places):
        trial = _turned_nearest(source, {n: texts[n] for n in far[:_TRIAL]}, way)
        reordered = sum(each.edits <= 2 for each in trial.values()) >= 2
    suspects = {n: texts[n] for n in far if reordered or "," in target.values[left[n]]}
    for n, nearest in _turned_nearest(source, suspects, way).items():
        if n not in found or nearest.edits < found[n].edits:
            found[n] = nearest
    for n, (edits, near) in found.items():
        # A slip seldom makes words that the source knows: Mary Jones is not Mark James mistyped.
        words = texts[n].split()
        if edits < 2 or not (all(map(str.isalpha, words)) and source.words.issuperset(words)):
            links[left[n]] = Link("typos", max(edits, 1), near)
    return links


def scored(source: TextColumn, target: TextColumn, place: int, link: Link) -> dict[int, float]:
    """The link's best sources, with their scores."""
    text = target.values[place]
    if link.change == "symbols":
        same = {n: 1.0 for n in link.places if source.values[n] == text}
        return same or _closest(text, {n: source.values[n] for n in link.places}, 0.99)
    if link.change != "typos":
        return dict.fromkeys(link.places, {"case": 0.98, "order": 0.95}.get(link.change, 0.85))
    plain = target.plain[place]
    first = source.plain[link.places[0]]
    plain = min(plain, _turned(plain), key=lambda each: OSA.distance(each, first))
    # Two letters that changed places are one slip, though Levenshtein counts two.
    slips = {n: OSA.distance(plain, source.plain[n]) for n in link.places}
    fewest = min(slips.values())
    scores = {n: metrics.similarity(plain, source.plain[n]) for n in slips if slips[n] == fewest}
    best = max(scores.values())
    return {n: round(score, 4) for n, score in scores.items() if score >= best - _MARGIN}


def _turned_nearest(source: TextColumn, texts: dict[int, str], way: Way) -> dict[int, Nearest]:
    names = [n for n, text in texts.items() if _is_name(text.split())]
    found = source.finder.nearest([_turned(texts[n]) for n in names], way) if names else {}
    return {names[n]: nearest for n, nearest in found.items()}


def _closest(text: str, sources: dict[int, str], score: float) -> dict[int, float]:
    edits = {n: metrics.edits(text, each) for n, each in sources.items()}
    fewest = min(edits.values())
    return {n: score for n in edits if edits[n] == fewest}


def _by_words(source: TextColumn, plain: str) -> Link | None:
    if places := source.by_plain_letters[plain.replace(" ", "")]:
        return Link("case", 0, places)
    words = plain.split()
    if not _is_name(words):
        return None
    orders = [words, words[1:] + words[:1], words[-1:] + words[:-1], words[::-1]]
    for order in orders[1 : 2 if len(words) == 2 else 4]:
        if places := source.by_plain_letters["".join(order)]:
            return Link("order", 0, places)
    if min(map(len, words)) > 1 or max(map(len, words)) == 1:
        return None
    surname_last = [order for order in orders[:2] if len(order[-1]) > 1]
    for order in surname_last:
        if places := _spelling_out(source, order, source.by_initial, f"{order[0][0]} {order[-1]}"):
            return Link("initials", 1, places)
    if len(words[-1]) == 1 and (
        places := _spelling_out(source, words, source.by_last_initial, f"{words[0]} {words[-1]}")
    ):
        return Link("initials", 1, places)
    return None


def _spelling_out(
    source: TextColumn, words: list[str], index: InvertedIndex, key: str
) -> list[int]:
    """The sources under the key that have these words, or words with these initials."""
    return [n for n in index[key] if _abbreviates(words, source.plain[n].split())]


def _abbreviates(words: list[str], full: list[str]) -> bool:
    if len(full) < 2:
        return False
    if 2 in (len(words), len(full)):  # a middle name on one side alone contradicts nothing
        words, full = [words[0], words[-1]], [full[0], full[-1]]
    return len(words) == len(full) and all(
        word in (whole, whole[0]) for word, whole in zip(words, full, strict=True)
    )


def _is_name(words: list[str]) -> bool:
    """Numbers are not, since their order matters: 03 04 is another day than 04 03."""
    return 2 <= len(words) <= 4 and all(map(str.isalpha, words))


def _turned(plain: str) -> str:
    first, _, rest = plain.partition(" ")
    return f"{rest} {first}" if rest else first
