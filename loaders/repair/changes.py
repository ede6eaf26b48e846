"""Which columns are worth testing for changed numbers or edited text, and what the tests find."""

from collections.abc import Collection, Sequence
from functools import cache
from math import sqrt

import numpy as np

from .derivations import LEAST_CONFIDENCE
from .links import Link, Test
from .naming import same_name
from .overlap import Overlap
from .profiles import Profile, Table, combine, commonest_share, hash_cells, locate
from .values import Match, NumberColumn, TextColumn, match_numbers, match_texts

_FEW = 120  # pairs of columns of one kind, up to which all are tested
_MOST_NUMBERS = 3000  # about how many tests a large search may make
_MOST_TEXTS = 300
_LEAST_SOURCES = 2  # tested for each target column, however large the search
_LEAST_AFFIXES = 0.15
_QUANTILES = np.linspace(0.02, 0.98, 33)


class Finder:
    """Ranks sources by cheap profiles. `skipped` counts likely ones that were left untested."""

    def __init__(self, tables: Sequence[Table], targets: Sequence[Table]) -> None:
        usable = [c for table in tables for c in table.columns if c.distinct > 2]
        self._numbers = [column for column in usable if column.numeric and len(column.line) > 2]
        self._texts = [column for column in usable if column.kind == "text"]
        self._affixes = cache(lambda: Overlap.of_affixes(self._texts))
        self._prepared_numbers = cache(lambda column: NumberColumn(column.numbers))
        self._prepared_texts = cache(_prepare_text)
        self._shape = cache(_shape)
        self._is_full_range = cache(_is_full_range)
        self._targets = {table.position for table in targets}
        self.skipped = 0

    def links(
        self, sources: Sequence[Table], target: Table, explained: Collection[Profile]
    ) -> dict[Table, list[Link]]:
        tables = {table.position: table for table in sources}
        found: dict[Table, list[Link]] = {}
        for columns, most in ((self._numbers, _MOST_NUMBERS), (self._texts, _MOST_TEXTS)):
            offered = [column for column in columns if column.table in tables]
            wanted = sum(column.table in self._targets for column in columns)
            tried = wanted * len(offered)
            for column in (column for column in columns if column.table == target.position):
                if not offered or column in explained or column.counter:
                    continue
                likely = [s for s in offered if column.unique or not s.counter]
                if tried > _FEW:
                    likely = self._likely(likely, column)
                limit = max(_LEAST_SOURCES, most // wanted, self._share_of_smallest(column, most))
                self.skipped += len(likely[limit:])
                for source in likely[:limit]:
                    if link := self._test(source, column, tried):
                        found.setdefault(tables[source.table], []).append(link)
        return found

    def _share_of_smallest(self, column: Profile, most: int) -> int:
        """A few small tables among large ones are the likeliest targets, and get more tests."""
        kind = self._numbers if column.numeric else self._texts
        return most // (4 * sum(len(other.codes) <= len(column.codes) for other in kind))

    def _likely(self, sources: Sequence[Profile], target: Profile) -> list[Profile]:
        measure = self._unlike_numbers if target.numeric else self._unlike_texts
        scores = {source: measure(source, target) for source in sources}
        likely = [source for source in sources if scores[source] <= 1]
        return sorted(likely, key=lambda s: (not same_name(s, target), scores[s]))

    def _unlike_numbers(self, source: Profile, target: Profile) -> float:
        """The distance between z-scores, as a share of what a selection of rows could explain."""
        if target.distinct > 1.25 * source.distinct or target.filled > 1.25 * source.filled:
            return np.inf
        if self._is_full_range(source) and target.filled != source.filled:
            return np.inf
        ours, theirs = self._shape(target), self._shape(source)
        distance = min(np.abs(ours - theirs).mean(), np.abs(ours[::-1] + theirs).mean())
        rounding = 1 / target.distinct if target.distinct < source.distinct else 0
        allowed = 2.5 * sqrt(abs(1 / target.filled - 1 / source.filled)) + rounding + 1e-4
        return float(distance / allowed)

    def _unlike_texts(self, source: Profile, target: Profile) -> float:
        if target.distinct > 2 * source.distinct or source.counter or source.counts.min() > 2:
            return np.inf
        return _LEAST_AFFIXES / max(self._affixes().share(target, source), 1e-9)

    def _test(self, source: Profile, target: Profile, tried: int) -> Link | None:
        if target.numeric:
            pair = self._prepared_numbers(source), self._prepared_numbers(target)
            match = match_numbers(*pair, tried=tried, at_least=_least(tried))
        else:
            pair = self._prepared_texts(source), self._prepared_texts(target)
            match = match_texts(*pair, tried=tried, at_least=_least(tried))
        return _link(source, target, match) if match and match.pairs else None


def _least(tried: int) -> float:
    """In a small search, a match that proves nothing alone may pair rows along with others."""
    return LEAST_CONFIDENCE if tried > _FEW else 0.0


def _prepare_text(column: Profile) -> TextColumn:
    return TextColumn(np.repeat(column.values, column.counts))


def _is_full_range(column: Profile) -> bool:
    """Such a column holds any selection from any other like it."""
    repeats = column.filled > 2 * column.distinct
    return column.counter or (repeats and commonest_share(np.diff(column.line), 1) > 0.6)


def _shape(column: Profile) -> np.ndarray:
    """Quantiles as z-scores, which a rising line leaves as they are."""
    with np.errstate(all="ignore"):
        quantiles = np.nanquantile(column.numbers, _QUANTILES)
        return np.nan_to_num((quantiles - quantiles.mean()) / quantiles.std())


def _link(source: Profile, target: Profile, match: Match) -> Link | None:
    targets = target.find(hash_cells([pair.target for pair in match.pairs]))
    sources = source.find(hash_cells([pair.source for pair in match.pairs]))
    known = np.flatnonzero((targets >= 0) & (sources >= 0))
    order = known[np.argsort(targets[known], kind="stable")]
    targets, sources = targets[order], sources[order]
    if (source.hashes[sources] == target.hashes[targets]).all():
        return None  # a copy, which was weighed as one
    return Link(
        source,
        target,
        match.method,
        max(match.confidence, LEAST_CONFIDENCE * _is_rescaled(source, target, match)),
        agreement=len(np.unique(targets)) / target.distinct,
        evidence=match.evidence,
        options=(targets, sources),
        test=_among(source, target, combine([source.hashes[sources], target.hashes[targets]])),
    )


def _is_rescaled(source: Profile, target: Profile, match: Match) -> bool:
    """Values cannot prove a line between two full ranges, but it is worth showing."""
    if match.method != "linear" or abs(match.evidence["a"]) == 1 or match.evidence["rounded_to"]:
        return False
    if source.counter:  # with values missing, any shift of the line fits as well
        return False
    ends = np.ptp(target.line) / abs(match.evidence["a"]) / np.ptp(source.line)
    return match.evidence["share"] == 1 and target.distinct >= 5 and bool(ends > 0.95)


def _among(source: Profile, target: Profile, pairs: np.ndarray) -> Test:
    ordered = np.sort(pairs)

    def test(source_rows: np.ndarray, target_rows: np.ndarray) -> np.ndarray:
        cells = combine([source.cells[source_rows], target.cells[target_rows]])
        return locate(ordered, cells) >= 0

    return test
