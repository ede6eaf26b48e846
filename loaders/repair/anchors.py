"""The columns that may pair the rows of two tables: one that identifies them, or several."""

from collections.abc import Collection, Iterator, Sequence
from math import log

import numpy as np

from . import chance
from .links import Link
from .naming import same_name
from .overlap import Overlap
from .profiles import NULL, Profile, Table, spaced

Ends = tuple[Profile, Profile]

_LEAST_SHARE = 0.25
_SINGLES = 4
_COUNTERS = 2
_STARTS = 2
_PROBES = 24
_MOST_CANDIDATES = 200_000


def shared_values(source: Table, target: Table, overlap: Overlap) -> list[Link]:
    """The columns of the target with many values that a column of the source holds too."""
    shares = overlap.between(target, source)
    links = (
        Link(source.columns[across], target.columns[down], agreement=float(shares[down, across]))
        for down, across in np.argwhere(shares >= _LEAST_SHARE)
    )
    return [link for link in links if link.source.varies and link.target.varies]


def identifies(column: Profile) -> bool:
    return column.distinct >= 0.8 * column.filled


def singles(links: Sequence[Link], referring: Collection[Ends]) -> list[Link]:
    """The links that may pair rows alone, the likeliest first."""

    def fit_to_try(link: Link) -> bool:
        source, target = link.ends
        if link.options is not None or link.ends in referring:
            return True
        if source.counter:  # it holds any small number
            return identifies(target) or same_name(source, target)
        if identifies(source):
            return True
        if link.agreement < 0.95 or target.filled > source.filled:
            return False
        return chance.is_multi_subset(source, target) or chance.subset(source, target) > 0

    def merit(link: Link) -> tuple[float, ...]:
        source, target = link.ends
        return (
            link.options is not None,
            round(link.agreement, 1),
            source.unique and target.unique,
            round(log(target.distinct)),
            same_name(source, target),
            -target.position,
        )

    ranked = sorted(filter(fit_to_try, links), key=merit, reverse=True)
    counters = [link for link in ranked if link.source.counter and link.ends not in referring]
    return [link for link in ranked if link not in counters[_COUNTERS:]][:_SINGLES]


def combinations(source: Table, target: Table, links: Sequence[Link]) -> Iterator[list[Link]]:
    """Sets of links that hold together on the same rows, found from a few rows of the target."""
    links = [
        link
        for link in links
        if link.agreement >= 0.7 and (not link.source.counter or same_name(*link.ends))
    ]
    if not _tell_rows_apart(links, source):
        return
    ranked = sorted(links, key=lambda link: (-link.target.distinct, *_preference(link)))
    ranked = [link for link in ranked if not link.source.counter]  # those were tried alone
    seen = set[Ends]()
    for start in ranked[:_STARTS]:
        if start.ends in seen:
            continue
        chosen = _vote(start, links, source, target)
        seen.update(link.ends for link in chosen)
        if _tell_rows_apart(chosen, source):
            yield chosen


def _preference(link: Link) -> tuple[float, ...]:
    unlike = abs(log(link.source.distinct / link.target.distinct))
    return not same_name(*link.ends), unlike


def _tell_rows_apart(links: Sequence[Link], source: Table) -> bool:
    sizes = {link.target: link.source.distinct for link in links}
    free = any(not link.source.patterned for link in links)
    return free and len(sizes) > 1 and sum(map(log, sizes.values())) >= log(source.rows / 2)


def _vote(start: Link, links: Sequence[Link], source: Table, target: Table) -> list[Link]:
    """Each probe takes the source row most like it, and the links that most of them share win."""
    filled = np.flatnonzero(start.target.codes >= 0)
    probes = filled[spaced(len(filled), _PROBES)]
    found = [np.flatnonzero(start.source.cells == cell) for cell in start.origin(probes)]
    sizes = np.array([len(rows) for rows in found])
    kept = np.flatnonzero(sizes)
    kept = kept[(np.cumsum(sizes[kept]) <= _MOST_CANDIDATES) | (np.arange(len(kept)) < 6)]
    if len(kept) < 3:
        return []
    probes, sizes = probes[kept], sizes[kept]
    rows = np.concatenate([found[at] for at in kept])
    wanted = {link: link.origin(probes) for link in links}
    fits = [link.source.cells[rows] == np.repeat(wanted[link], sizes) for link in links]
    by_target: dict[Profile, np.ndarray] = {}
    for link, fit in zip(links, fits, strict=True):
        weighted = fit * np.float32(log(link.target.distinct) + 0.1 * same_name(*link.ends))
        by_target[link.target] = np.maximum(by_target.get(link.target, 0), weighted)
    scores, ends = sum(by_target.values(), np.zeros(len(rows))), np.cumsum(sizes)
    winners = [e - n + int(scores[e - n : e].argmax()) for e, n in zip(ends, sizes, strict=True)]
    rates = {
        link: float(fit[winners].mean())
        for link, fit in zip(links, fits, strict=True)
        if (wanted[link] != NULL).any()
    }
    chosen: list[Link] = []
    for link in sorted(rates, key=lambda link: (-rates[link], *_preference(link))):
        free = all(link.source is not c.source and link.target is not c.target for c in chosen)
        ample = sum(log(each.source.distinct) for each in chosen) >= 2 * log(source.rows) + 3
        if free and rates[link] >= 0.75 and (rates[link] == 1 or not ample):
            chosen.append(link)
    return chosen
