"""Whether a column of text is a selection from another, with small changes."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from .arrays import spread
from .model import Match, Pair
from .nearest import Way
from .text_chance import Tally, Verdict, doubtful_edits, judge
from .text_column import TextColumn
from .text_links import Link, by_edits, by_symbols, scored

_WAYS: dict[str, Way] = {"edits": "auto", "scan": "scan", "ngrams": "ngrams", "mtree": "mtree"}
_METHODS = ("auto", "symbols", *_WAYS)

_SAMPLES = (32, 256)
_LEAST_LEAD = 0.15
_CLEAR_LEAD = 0.8
_NO_STRANGERS = 0.97  # the share of values linked above which few can be there by chance
_LEAST_SHARE = 0.5
_CONVINCING = 0.8
_CHANCE = "The values cannot tell: an unrelated column like this one could match as well."

_Linker = Callable[[TextColumn, Sequence[int]], dict[int, Link]]


def match_texts(
    source: Sequence[str] | TextColumn,
    target: Sequence[str] | TextColumn,
    *,
    tried: int = 1,
    method: str = "auto",
    at_least: float = 0,
) -> Match | None:
    """The source value behind each target value, or None if the columns seem unrelated.

    `tried` is the number of pairs of columns that the caller is testing. `method` is `symbols`,
    `edits`, or `auto` for the first of those that explains the target. `scan`, `ngrams` and
    `mtree` are `edits` with the way of searching fixed, and differ only in speed.
    """
    if method not in _METHODS:
        raise ValueError(f"Unknown method {method!r}. Choose from {', '.join(_METHODS)}.")
    x = source if isinstance(source, TextColumn) else TextColumn(source)
    y = target if isinstance(target, TextColumn) else TextColumn(target)
    if len(x) < 2 or len(y) < 2:
        return None
    sample = random.Random(0).sample(range(len(y)), min(len(y), _SAMPLES[-1]))
    symbols = partial(by_symbols, x)
    if method == "symbols" or (method == "auto" and _all_linked(symbols, y, sample)):
        return _match(x, y, symbols, sample, tried, at_least, "symbols")
    edits = partial(by_edits, x, way=_WAYS.get(method, "auto"))
    return _match(x, y, edits, sample, tried, at_least, None if method == "auto" else "edits")


def _all_linked(link: _Linker, y: TextColumn, sample: list[int]) -> bool:
    return all(len(link(y, places)) == len(places) for places in (sample, range(len(y))))


def _match(
    x: TextColumn,
    y: TextColumn,
    link: _Linker,
    sample: list[int],
    tried: int,
    at_least: float,
    method: str | None,
) -> Match | None:
    if (
        verdict := _judge_samples(x, y, link, sample, tried)
    ) is None or verdict.confidence < at_least:
        return None
    links = link(y, range(len(y)))
    real, doubtful = Tally.of(links.values(), len(y)), set()
    if len(links) < _NO_STRANGERS * len(y) and any(real.found):
        doubtful = doubtful_edits(real, _of_decoys(y, link, _SAMPLES[-1]))
    links = {place: links[place] for place in sorted(links) if links[place].edits not in doubtful}
    if not links:
        return None
    pairs = tuple(
        Pair(y.values[place], x.values[origin], score)
        for place, each in links.items()
        for origin, score in scored(x, y, place, each).items()
    )
    changes = Counter(each.change for each in links.values())
    method = method or ("symbols" if set(changes) == {"symbols"} else "edits")
    evidence = _symbols(pairs) if method == "symbols" else {"changes": dict(changes)}
    evidence |= _summary(pairs, len(y), verdict)
    return Match(method, round(verdict.confidence, 4), evidence, pairs)


def _judge_samples(
    x: TextColumn, y: TextColumn, link: _Linker, sample: list[int], tried: int
) -> Verdict | None:
    """From the smallest sample that settles it. None if the columns are unrelated."""
    verdict = None
    for size in _SAMPLES:
        places, whole = sample[:size], size >= len(sample)
        real = Tally.of(link(y, places).values(), len(places))
        if real.found.total() < _LEAST_SHARE * real.total * (1 if whole else 0.7):
            return None
        verdict = judge(real, _of_decoys(y, link, size), x.fullness, tried)
        # The same letters throughout still pair the values, though they prove nothing.
        if verdict.lead < _LEAST_LEAD * (1 if whole else 0.3) and real.share(0) < 0.9:
            return None
        if verdict.confidence > 0.999 and verdict.lead > _CLEAR_LEAD:
            break
    return verdict


def _of_decoys(y: TextColumn, link: _Linker, size: int) -> Tally:
    count = min(size, len(y.decoys))
    return Tally.of(link(y.decoys, range(count)).values(), count)


def _symbols(pairs: Sequence[Pair]) -> dict[str, Any]:
    inserted, deleted = set(), set()
    for target, source, _ in pairs:
        if target != source:
            for symbol in {each for each in target + source if not each.isalnum()}:
                if growth := target.count(symbol) - source.count(symbol):
                    (inserted if growth > 0 else deleted).add(symbol)
    return {
        "symbols": sorted(inserted | deleted),
        "inserted": sorted(inserted),
        "deleted": sorted(deleted),
    }


def _summary(pairs: Sequence[Pair], total: int, verdict: Verdict) -> dict[str, Any]:
    sources = Counter(pair.target for pair in pairs)
    sure = [pair for pair in pairs if sources[pair.target] == 1]
    shown = [pair for pair in sure if pair.score < 1] or sure or pairs
    summary: dict[str, Any] = {
        "share": round(len(sources) / total, 4),
        "chance": round(verdict.chance, 4),
        "ambiguous": len(sources) - len(sure),
        "examples": [
            {"source": shown[n].source, "target": shown[n].target} for n in spread(len(shown), 3)
        ],
    }
    if verdict.confidence < _CONVINCING:
        summary["note"] = _CHANCE
    return summary
