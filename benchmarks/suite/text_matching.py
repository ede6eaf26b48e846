"""What does each index gain in matching texts, and is the default faster than a RapidFuzz scan?"""

import random
import string
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

# pyright does not follow the package-dir mapping that gives these their names.
from headwater.loaders.repair import values  # pyright: ignore[reportMissingImports]
from headwater.loaders.repair.values import metrics  # pyright: ignore[reportMissingImports]
from headwater.loaders.repair.values.mtree import MTree  # pyright: ignore[reportMissingImports]
from headwater.loaders.repair.values.nearest import (  # pyright: ignore[reportMissingImports]
    Finder,
    allowed_edits,
)
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from ..bench import Bench, require
from ..results import Result, Target
from ..timing import Run, interleaved

_METRICS = {"Levenshtein": metrics.levenshtein, "MLCS": metrics.mlcs, "Jaccard": metrics.jaccard}
_SCAN_BATCH = 256


class _Names(NamedTuple):
    source: list[str]
    punctuated: list[str]
    mistyped: list[str]

    def __str__(self) -> str:
        return f"{len(self.source):,} against {len(self.mistyped):,}"


def measure(bench: Bench) -> Iterator[Result]:
    for size in (2_000,) if bench.quick else (10_000, 5_000, 2_000):
        names = _names(size, 1_000)
        sample = 20 if bench.quick else 100
        yield _symbols(names, sample)
        for name, metric in _METRICS.items():
            yield _mtree(names, name, metric, sample)
        yield from _searches(names, Target("at least", 1), sample=1_000, rounds=9)
    scale = 5 if bench.quick else 1
    large = _names(200_000 // scale, 20_000 // scale)
    rounds = 1 if bench.quick else 3
    yield from _searches(large, Target("at least", 5), sample=2_048 // scale, rounds=rounds)


def _symbols(names: _Names, sample: int) -> Result:
    def indexed() -> list[list[int]]:
        source, target = values.TextColumn(names.source), values.TextColumn(names.punctuated)
        return [source.by_letters[letters] for letters in target.letters]

    def one_by_one() -> list[list[int]]:
        source = values.TextColumn(names.source).letters
        target = values.TextColumn(names.punctuated[:sample]).letters
        return [[n for n, each in enumerate(source) if each == letters] for letters in target]

    (fast, found), (slow, expected) = _once(indexed), _once(one_by_one)
    require(found[:sample] == expected, "the inverted index finds other matches")
    slow *= len(names.punctuated) / sample
    figures = f"{_s(fast)}; no index {_s(slow)}, scaled from {sample} targets"
    return Result(f"Symbols, times faster by inverted index, {names}", slow / fast, None, figures)


def _mtree(names: _Names, name: str, metric: Callable[[str, str], float], sample: int) -> Result:
    def one_by_one(text: str) -> tuple[float, list[int]]:
        distances = [metric(text, each) for each in names.source]
        least = min(distances)
        return least, [n for n, distance in enumerate(distances) if distance == least]

    targets, scale = names.mistyped[:sample], len(names.mistyped) / sample
    building, tree = _once(lambda: MTree(names.source, metric))
    searching, found = _once(lambda: [tree.nearest(text) for text in targets])
    scanning, expected = _once(lambda: [one_by_one(text) for text in targets])
    require(found == expected, f"the M-tree finds other matches by {name}")
    fast, slow = building + searching * scale, scanning * scale
    figures = f"{_s(fast)}; no index {_s(slow)}; searches scaled from {sample} targets"
    return Result(f"{name}, times faster by M-tree, {names}", slow / fast, None, figures)


def _searches(names: _Names, target: Target, *, sample: int, rounds: int) -> Iterator[Result]:
    """Each side starts from two lists of strings, and builds whatever index it needs."""

    def search(way: str) -> dict[int, Any]:
        return Finder(names.source).nearest(names.mistyped, way)

    scan = partial(_full_scan, names.source, names.mistyped[:sample])
    expected = scan()
    for way in ("auto", "ngrams"):
        found = {n: each for n, each in search(way).items() if n < sample}
        require(found == expected, f"the {way} search and the scan find other matches")
    whole = partial(values.match_texts, names.source, names.mistyped)
    sides = (scan, partial(search, "auto"), partial(search, "ngrams"), whole)
    scanned, *timings = interleaved(*map(_timed, sides), rounds=rounds, warm_ups=0)
    base = scanned.seconds * len(names.mistyped) / sample
    scaled = f", scaled from {sample:,} targets" if sample < len(names.mistyped) else ""
    labels = {"Default search": target, "N-gram filter": None, "All of `match_texts`": None}
    for (label, bound), timing in zip(labels.items(), timings, strict=True):
        figures = f"{_s(timing.seconds)}; scan {_s(base)}{scaled}"
        measured = f"{label}, times faster than RapidFuzz, {names}"
        yield Result(measured, base / timing.seconds, bound, figures)


def _full_scan(source: list[str], targets: list[str]) -> dict[int, tuple[int, list[int]]]:
    """Every pair by `cdist`, with a cut-off and on one core, as the default search runs."""
    found = {}
    for first in range(0, len(targets), _SCAN_BATCH):
        batch = targets[first : first + _SCAN_BATCH]
        limits = [allowed_edits(len(text)) for text in batch]
        distances = cdist(
            batch, source, scorer=Levenshtein.distance, score_cutoff=max(limits), dtype=np.uint8
        )
        for n, least in enumerate(distances.min(axis=1).tolist()):
            if least <= limits[n]:
                found[first + n] = least, np.flatnonzero(distances[n] == least).tolist()
    return found


def _names(sources: int, targets: int) -> _Names:
    """Of the mistyped, a quarter have two typos, and one in fifty is a stranger to the source."""
    draw = random.Random(7)

    def word(syllables: int) -> str:
        parts = (draw.choice("bcdfghjklmnprstvwz") + draw.choice("aeiou") for _ in range(syllables))
        return ("".join(parts) + draw.choice(("", "n", "r", "s", "ll"))).title()

    def typo(text: str) -> str:
        at, letter = draw.randrange(len(text)), draw.choice(string.ascii_lowercase)
        return text[:at] + draw.choice(("", letter, letter + text[at])) + text[at + 1 :]

    firsts = [word(draw.choice((2, 3))) for _ in range(1_000)]
    lasts = [word(draw.choice((2, 3, 4))) for _ in range(5_000)]
    people: dict[str, None] = {}
    while len(people) < sources + targets:
        people[f"{draw.choice(firsts)} {draw.choice(lasts)}"] = None
    source, strangers = list(people)[:sources], list(people)[sources:]
    chosen = draw.sample(source, targets)
    mistyped = [
        strangers[n] if n % 50 == 0 else typo(typo(name) if n % 4 == 0 else name)
        for n, name in enumerate(chosen)
    ]
    punctuated = [name.replace(" ", draw.choice(("-", ". ", "_", ""))) for name in chosen]
    return _Names(source, punctuated, mistyped)


def _once(work: Callable[[], Any]) -> tuple[float, Any]:
    started = perf_counter()
    answer = work()
    return perf_counter() - started, answer


def _timed(work: Callable[[], object]) -> Callable[[], Run]:
    return lambda: Run(_once(work)[0], 0, "")


def _s(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"
