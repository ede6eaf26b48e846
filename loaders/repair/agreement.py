"""Once rows are paired: which columns agree on them, as copies, lines or small edits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log

import numpy as np
from rapidfuzz import fuzz, process, utils

from . import chance
from .links import Link, Test
from .naming import same_name
from .profiles import NULL, Profile, Table, spaced

_SAMPLE = 300
_SHIFTED = 100
_GLANCE = 96
_PROBE = 10  # pairs enough to rule out most columns
_LEAST_AGREEMENT = 0.5
_DIGITS = 10
_ALIKE = 60  # on RapidFuzz's scale of 100
DOUBTFUL = 0.6  # the confidence of what is real, but may well not be lineage


def promising(
    source: Table, target: Table, pairs: tuple[np.ndarray, np.ndarray], anchor: Sequence[Link]
) -> bool:
    """A quick look at a few pairs, for any column that could prove them right."""
    rows = _sample(pairs, _GLANCE)
    taken = {column for link in anchor for column in link.ends}
    sources, targets = (
        [c for c in table.columns if c.varies and not c.patterned and c not in taken]
        for table in (source, target)
    )
    if len(rows[0]) < 3:
        return False
    return any(any(propose(sources, targets, rows)) for propose in (_copies, _lines, _edits))


def agreeing(
    source: Table, target: Table, pairs: tuple[np.ndarray, np.ndarray], anchor: Sequence[Link]
) -> list[Link]:
    """The best source of each target column that is not in `anchor`, which paired the rows."""
    rows = _sample(pairs, _SAMPLE)
    taken = {link.target for link in anchor}
    sources = [column for column in source.columns if column.varies]
    targets = [column for column in target.columns if column.varies and column not in taken]
    if len(rows[0]) < 3 or not targets:
        return []
    tried = len(sources) * len(targets)
    implied = {link.source for link in anchor}
    best: dict[Profile, list[Link]] = {}
    for propose in (_copies, _lines, _edits):
        exact = {t for t, links in best.items() if any(each.agreement == 1 for each in links)}
        for link in propose(sources, [column for column in targets if column not in exact], rows):
            if weighed := _weigh(link, rows, tried):
                nats = 0.0 if link.source in implied else weighed.nats
                best.setdefault(link.target, []).append(replace(weighed, nats=nats))
    return [_settle(links) for links in best.values()]


def _sample(pairs: tuple[np.ndarray, np.ndarray], most: int) -> tuple[np.ndarray, np.ndarray]:
    distinct = np.unique(pairs[0], return_index=True)[1]  # a repeated row is no new evidence
    some = distinct[spaced(len(distinct), most)]
    return pairs[0][some], pairs[1][some]


def _settle(links: list[Link]) -> Link:
    def merit(link: Link) -> tuple[float, ...]:
        changed = link.method != "copy"
        sure = round(link.confidence, 1)
        return sure, link.agreement - 0.02 * changed, same_name(*link.ends)

    first, *others = sorted(links, key=merit, reverse=True)
    if equals := [link.source.name for link in others if merit(link) == merit(first)]:
        evidence = first.evidence | {"fits_as_well": equals}
        return replace(first, evidence=evidence, confidence=min(first.confidence, DOUBTFUL))
    return first


def _weigh(link: Link, rows: tuple[np.ndarray, np.ndarray], tried: int) -> Link | None:
    """Compare how often the pairs agree with how often wrong pairs do."""
    source, target = link.ends
    filled = (source.codes[rows[0]] >= 0) & (target.codes[rows[1]] >= 0)
    source_rows, target_rows = rows[0][filled], rows[1][filled]
    count = len(source_rows)
    if count < 3:
        return None
    fitting = link.fits(source_rows, target_rows)
    hits = int(fitting.sum())
    if hits < _LEAST_AGREEMENT * count or not np.ptp(target.codes[target_rows[fitting]]):
        return None

    mixed = np.random.default_rng(0).permuted(np.tile(source_rows, (4, 1)), axis=1)
    shuffled = float(link.fits(mixed.ravel(), np.tile(target_rows, 4)).mean())
    own = chance.surprise(hits, count, shuffled) - log(tried) * (not same_name(source, target))
    if own < 0:
        return None
    nats = 0.0
    if not source.counter and not target.counter:
        nats = chance.surprise(hits, count, max(_shifted(link, source_rows, target_rows), shuffled))
    confidence = chance.confidence(own - 1)
    enough = 0.75 if shuffled < 0.1 else 1 - 0.1 * (1 - shuffled)
    if hits < enough * count or (source.counter and target.counter and link.method != "copy"):
        confidence = min(confidence, DOUBTFUL)
    evidence = link.evidence | {"rows_compared": count, "rows_agreeing": hits}
    nats = max(nats - log(tried), 0.0)
    return replace(
        link, confidence=confidence, nats=nats, agreement=hits / count, evidence=evidence
    )


def _shifted(link: Link, source_rows: np.ndarray, target_rows: np.ndarray) -> float:
    """The most that the columns agree when either table is moved by a few rows."""
    rates = []
    for side, column in enumerate(link.ends):
        rows, total = [source_rows[:_SHIFTED], target_rows[:_SHIFTED]], len(column.codes)
        moved = (rows[side] + np.array(chance.shifts(total))[:, None]) % total
        rows[side], rows[1 - side] = moved.ravel(), np.tile(rows[1 - side], len(moved))
        fits = link.fits(*rows).reshape(moved.shape).sum(axis=1)
        rates.append((fits / np.maximum((column.codes[moved] >= 0).sum(axis=1), 1)).max())
    return float(max(rates))


def _copies(
    sources: list[Profile], targets: list[Profile], rows: tuple[np.ndarray, np.ndarray]
) -> Iterator[Link]:
    if not sources or not targets:
        return
    left = np.array([column.cells[rows[0]] for column in sources])[:, None]
    right = np.array([column.cells[rows[1]] for column in targets])[None]
    filled = (left != NULL) & (right != NULL)
    hits = ((left == right) & filled).sum(axis=2)
    by_chance = ((np.roll(left, left.shape[2] // 2, axis=2) == right) & filled).sum(axis=2)
    enough = by_chance + _LEAST_AGREEMENT * (filled.sum(axis=2) - by_chance)
    for one, other in np.argwhere((hits >= 3) & (hits > enough)):
        yield Link(sources[one], targets[other])


def _lines(
    sources: list[Profile], targets: list[Profile], rows: tuple[np.ndarray, np.ndarray]
) -> Iterator[Link]:
    sources, targets = (
        [c for c in each if c.numeric and c.distinct > 2] for each in (sources, targets)
    )
    if not sources or not targets:
        return
    xs = np.array([column.numbers[rows[0]] for column in sources])
    ys = np.array([column.numbers[rows[1]] for column in targets])
    with np.errstate(all="ignore"):
        left, right = (np.nan_to_num(np.sign(np.diff(each))) for each in (xs, ys))
    together, moves = np.abs(left @ right.T), np.abs(left) @ np.abs(right).T
    for one, other in np.argwhere((moves >= 3) & (together >= 0.7 * moves)):
        with np.errstate(all="ignore"):
            line = _fit(xs[one], ys[other])
        if line:
            source, target = sources[one], targets[other]
            evidence = {"a": float(f"{line[0]:.10g}"), "b": float(f"{line[1]:.10g}")}
            test = _on_line(source, target, *line)
            yield Link(source, target, "linear", evidence=evidence, test=test)


def _fit(x: np.ndarray, y: np.ndarray) -> tuple[float, float, float] | None:
    """The slope, the intercept, and how far rounding may have moved a value off the line."""
    filled = ~np.isnan(x + y)
    order = np.argsort(x[filled])
    x, y = x[filled][order], y[filled][order]
    if min(len(np.unique(x)), len(np.unique(y))) < 3:
        return None
    half = len(x) // 2
    run, rise = x[-half:] - x[:half], y[-half:] - y[:half]
    a = np.median(rise[run > 0] / run[run > 0]) if (run > 0).any() else np.nan
    b = np.median(y - a * x)
    unit = next((10.0**-d for d in range(9) if np.allclose(y, y.round(d), 1e-13, 0)), 0.0)
    noise = 2e-7 * np.abs(y).max() if not unit else 1e-12 * np.abs(y).max()
    if np.median(np.abs(y - a * x - b)) <= noise:
        unit = 0.0  # whole numbers that lie on the line were not rounded
    for _ in range(2):
        near = np.abs(y - a * x - b) <= 2 * unit + noise
        if len(np.unique(x[near])) < 3:
            return None
        dx = x[near] - x[near].mean()
        a = dx @ (y[near] - y[near].mean()) / (dx @ dx)
        b = y[near].mean() - a * x[near].mean()
    b = 0.0 if abs(b) <= noise else b
    if not np.isfinite(a + b) or a == 0 or (abs(a - 1) < 1e-12 and b == 0):
        return None
    if unit:
        near = np.abs(y - a * x - b) <= 2 * unit + noise
        a, b = _shortest(x[near], y[near], float(a), unit / 2 + noise) or (a, b)
    return float(a), float(b), float(0.65 * unit + noise)


def _shortest(x: np.ndarray, y: np.ndarray, a: float, slack: float) -> tuple[float, float] | None:
    """The line in the fewest digits that is within `slack` of every point, if there is one."""
    lines: list[tuple[int, bool, float, float]] = []
    for digits in range(1, _DIGITS + 1):
        slope = float(f"{a:.{digits}g}")
        off = y - slope * x
        low, high = off.max() - slack, off.min() + slack
        intercepts = (0.0, *(float(f"{(low + high) / 2:.{n}g}") for n in range(1, _DIGITS + 1)))
        lines += [
            (digits + n, n > 0, slope, b) for n, b in enumerate(intercepts) if low <= b <= high
        ]
    return min(lines)[2:] if lines else None


def _on_line(source: Profile, target: Profile, a: float, b: float, slack: float) -> Test:
    def test(source_rows: np.ndarray, target_rows: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            off = a * source.numbers[source_rows] + b - target.numbers[target_rows]
            return np.abs(off) <= slack

    return test


def _edits(
    sources: list[Profile], targets: list[Profile], rows: tuple[np.ndarray, np.ndarray]
) -> Iterator[Link]:
    sources = [column for column in sources if column.kind == "text"]
    for target in (column for column in targets if column.kind == "text" and sources):
        some = np.flatnonzero(target.codes[rows[1]] >= 0)[:_PROBE]
        if len(some) < 3:
            continue
        left = np.array([source.texts[rows[0][some]] for source in sources])
        right = np.tile(target.texts[rows[1][some]], len(sources))
        alike = _similar(left.ravel(), right).reshape(left.shape)
        changed = alike & (left != right.reshape(left.shape))
        # Few values are often equal by chance, so some must differ, unless there are many.
        likely = alike.mean(axis=1) >= _LEAST_AGREEMENT
        likely &= changed.any(axis=1) | (target.distinct > _PROBE)
        for at in np.flatnonzero(likely):
            yield Link(sources[at], target, "edits", test=_alike(sources[at], target))


def _similar(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    scores = process.cpdist(left, right, scorer=fuzz.ratio, processor=utils.default_process)
    return (scores >= _ALIKE) & (left != "")


def _alike(source: Profile, target: Profile) -> Test:
    return lambda left, right: _similar(source.texts[left], target.texts[right])
