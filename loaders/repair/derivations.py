"""Whether one table came from another: pair their rows, then weigh what agrees on the pairs."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from math import log

import numpy as np

from . import anchors, chance, pairing
from .agreement import DOUBTFUL, agreeing, promising
from .anchors import Ends
from .links import Link
from .model import DEFAULT_CONFIDENCE
from .naming import is_key_name, same_name, subject
from .pairing import Pairing
from .profiles import Table

LEAST_CONFIDENCE = 0.3
WHOLE = 0.98  # a share of rows that leaves room for a few edits by hand
_PRIOR = -4.0
_CONFIRMED = 8.0  # nats from the other columns that prove the pairs right
_STRICT = 0.99


@dataclass(frozen=True)
class Context:
    """`tried` counts all pairs of columns. `referring` holds foreign keys, as (parent, child)."""

    tried: int
    referring: Collection[Ends]
    one_to_one: Collection[Ends]


@dataclass(frozen=True, eq=False)
class Derivation:
    """`anchor` paired the rows, and is empty if their order did. `links` are to be proposed.

    `in_union` says that the smaller table is one of several disjoint parts that make up the other.
    """

    source: Table
    target: Table
    anchor: tuple[Link, ...]
    links: tuple[Link, ...]
    pairing: Pairing
    confidence: float
    in_union: bool = False

    @property
    def sure(self) -> bool:
        return self.confidence >= DEFAULT_CONFIDENCE

    @property
    def sure_links(self) -> list[Link]:
        return [link for link in self.links if link.confidence >= DEFAULT_CONFIDENCE]


def may_feed(source: Table, target: Table) -> bool:
    roles = source.input.role != "target" and target.input.role != "source"
    return roles and source is not target and source.rows > 1 and target.rows > 1


def has_roles(source: Table, target: Table) -> bool:
    return source.input.role == "source" or target.input.role == "target"


def derive(
    source: Table,
    target: Table,
    links: Sequence[Link],
    context: Context,
    earlier: Derivation | None = None,
) -> Derivation | None:
    """The best account of the target by the source, from the likely `links` or an `earlier` one."""
    found: list[Derivation] = []
    known = [earlier.anchor] if earlier and earlier.anchor else []
    for anchor in chain(_anchors(source, target, links, context), known):
        each = _attempt(source, target, anchor, context)
        if each and each.confidence >= LEAST_CONFIDENCE:
            found.append(each)
            whole = each.sure and each.pairing.matched >= WHOLE * target.rows
            if whole and (_by_key(each) or _firm_pairs(each) == each.pairing.matched):
                break
    if not found:
        return None
    best = max(found, key=_merit)
    # Columns may be proved by their values and still not agree on rows, as after a shuffle.
    links = [_as_paired(link, best.pairing) for link in best.links]
    for other in found:
        explained = {link.target for link in links}
        links += [link for link in other.sure_links if link.target not in explained]
    return replace(best, links=tuple(links))


def _merit(each: Derivation) -> tuple[float, ...]:
    explained = _firm_pairs(each) * len(each.sure_links)
    key = each.sure and _by_key(each)
    named = key and is_key_name(each.anchor[0].source)
    return each.sure, explained, key, named, each.confidence, each.pairing.matched


def _firm_pairs(each: Derivation) -> int:
    """The pairs that no identifying column contradicts, as it would a match by chance."""
    firm = np.ones(each.pairing.matched, bool)
    for link in each.sure_links:
        if anchors.identifies(link.source):
            firm &= link.fits(*each.pairing.pairs)
    return int(firm.sum())


def _by_key(each: Derivation) -> bool:
    if len(each.anchor) != 1:
        return False
    [link] = each.anchor
    return link.options is None and link.source.unique and link.target.unique


def _as_paired(link: Link, paired: Pairing) -> Link:
    """A column that is equal on every pair is a copy, whatever its other values resemble."""
    source_rows, rows = paired.pairs
    if link.method == "copy" or not len(rows) or len(paired.rivals[0]) > len(rows):
        return link
    if (link.source.cells[source_rows] != link.target.cells[rows]).any():
        return link
    return Link(link.source, link.target, confidence=link.confidence, nats=link.nats)


def _anchors(
    source: Table, target: Table, links: Sequence[Link], context: Context
) -> Iterator[Sequence[Link]]:
    yield from ([link] for link in anchors.singles(links, context.referring))
    yield from anchors.combinations(source, target, links)
    if source.rows == target.rows:
        yield ()


def _attempt(
    source: Table, target: Table, anchor: Sequence[Link], context: Context
) -> Derivation | None:
    prior = _PRIOR - log(context.tried) + 3 * has_roles(source, target)
    own = _own_evidence(anchor, source, target)
    if len(anchor) > 1 and own + prior < -2:
        return None
    changed = any(link.options is not None for link in anchor)
    plausible = len(anchor) == 1 and _plausible(anchor[0], source, target)
    needs_proof = own + prior < -1 and not changed and not plausible
    if needs_proof and len(anchor) == 1 and not anchors.identifies(anchor[0].source):
        return None
    paired = pairing.by_values(anchor) if anchor else pairing.by_position(target.rows)
    if needs_proof and not promising(source, target, paired.pairs, anchor):
        return None
    others = [_doubted(link, paired) for link in agreeing(source, target, paired.pairs, anchor)]

    references = [link for link in anchor if _refers(link, context.referring)]
    if references and not all(_refers(link, context.one_to_one) for link in references):
        # A child shares much with its parent, such as a status. Only a true copy is lineage.
        others = [link for link in others if _is_true_copy(link, paired)]
        rest = [link for link in anchor if link not in references]
        selected = has_roles(source, target) and references[0].ends not in context.referring
        if not selected:
            if not rest or paired.covered < _STRICT:
                own = 0.0
            if not own and not others:
                return None
            return _conclude(source, target, anchor, rest, others, paired, own + prior)
    found = _conclude(source, target, anchor, anchor, others, paired, own + prior)
    if found and references and len(found.sure_links) <= len(references):
        extends = any(c.varies for c in target.columns if all(c is not r.target for r in anchor))
        if extends and not has_roles(source, target):
            return capped(found, DOUBTFUL)
    return found


def _conclude(
    source: Table,
    target: Table,
    anchor: Sequence[Link],
    proposed: Sequence[Link],
    others: Sequence[Link],
    paired: Pairing,
    nats: float,
) -> Derivation | None:
    confirming = sum({link.source: link.nats for link in others}.values())
    confirmed = confirming >= _CONFIRMED
    confidence = chance.confidence(nats + confirming)
    changed = [link.confidence for link in anchor if link.options is not None]
    if changed:
        confidence = max(confidence if confirmed or len(anchor) > 1 else 0.0, *changed)
    elif len(anchor) == 1:
        confidence = max(confidence, _plausible(anchor[0], source, target) * bool(proposed))
    if confidence < LEAST_CONFIDENCE:
        return None
    trusted = [link for link in others if link.confidence >= DEFAULT_CONFIDENCE]
    if anchor:
        paired = pairing.refined(paired, trusted)
    elif trusted:
        paired = pairing.without_twins(paired, trusted)
    else:
        return None
    if not changed and not _enough_rows(source, target, anchor, paired, confirmed):
        confidence = min(confidence, DOUBTFUL)
    links = [replace(link, confidence=confidence) for link in proposed]
    links += [replace(link, confidence=min(link.confidence, confidence)) for link in others]
    return Derivation(source, target, tuple(anchor), tuple(links), paired, confidence)


def capped(each: Derivation, most: float) -> Derivation:
    links = tuple(replace(link, confidence=min(link.confidence, most)) for link in each.links)
    return replace(each, links=links, confidence=min(each.confidence, most))


def _enough_rows(
    source: Table, target: Table, anchor: Sequence[Link], paired: Pairing, confirmed: bool
) -> bool:
    """Tables that share only some rows may be siblings, or draw on one vocabulary."""
    share = max(paired.covered, paired.used)
    if confirmed or len(anchor) > 1:
        return share >= 0.7 or has_roles(source, target)
    covered = paired.covered * (target.rows / anchor[0].target.filled if anchor else 1)
    return max(covered, paired.used) >= 0.9 if has_roles(source, target) else covered >= WHOLE


def _own_evidence(anchor: Sequence[Link], source: Table, target: Table) -> float:
    if len(anchor) > 1:
        rows = np.arange(target.rows)
        cells = [link.origin(rows) for link in anchor]
        sources, targets = zip(*(link.ends for link in anchor), strict=True)
        return chance.joint_subset(sources, targets, cells)
    if not anchor or anchor[0].options is not None:
        return 0.0
    one, other = anchor[0].ends
    places = one.find(other.hashes)
    held, wanted = one.counts[places[places >= 0]], other.counts[places >= 0]
    if np.minimum(held, wanted).sum() < 0.9 * wanted.sum() and not has_roles(source, target):
        return 0.0  # no selection repeats values: the source only lists them
    nats = max(chance.subset(one, other), chance.multi_subset(one, other))
    named = same_name(one, other) and bool(subject(other, target))
    gappy = one.counter and other.unique and not other.counter and one.kind != "date"
    if gappy and anchor[0].agreement == 1 and (named or has_roles(source, target)):
        reach = chance.spread(other, one)
        nats = max(nats, reach + 3 * has_roles(source, target) if reach > 0 else 0.0)
    return nats + 2 * named if nats > 0 else 0.0


def _plausible(link: Link, source: Table, target: Table) -> float:
    """An even chance for a multi-subset that values cannot prove, but names or roles suggest."""
    one, other = link.ends
    named = same_name(one, other) and is_key_name(other) and not other.counter
    told = source.input.role == "source" and target.input.role == "target"
    suggested = (named or told) and other.distinct >= 8
    return 0.5 if suggested and chance.is_multi_subset(one, other) else 0.0


def _doubted(link: Link, paired: Pairing) -> Link:
    """A sum equals its only term, so a column must fit where there are several rows too."""
    rows = paired.rivals[1]
    several, fitting = len(np.unique(rows)), len(np.unique(rows[link.fits(*paired.rivals)]))
    if several >= 10 and fitting < several / 2:
        return replace(link, confidence=min(link.confidence, DOUBTFUL))
    return link


def _is_true_copy(link: Link, paired: Pairing) -> bool:
    rivals_fit = not len(paired.rivals[0]) or link.fits(*paired.rivals).mean() >= _STRICT
    return bool(link.agreement >= _STRICT and rivals_fit)


def _refers(link: Link, references: Collection[Ends]) -> bool:
    return link.ends in references or link.ends[::-1] in references
