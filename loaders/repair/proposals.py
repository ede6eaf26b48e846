"""What was found, in the terms of the result."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from ..records import ColumnName
from .derivations import LEAST_CONFIDENCE, Derivation
from .direction import direction
from .links import Link
from .model import FoundColumn, FoundForeignKey, FoundRows
from .naming import is_key_name
from .pairing import AMBIGUOUS, UNMATCHED
from .profiles import Profile, Table, spaced
from .references import Reference

_EXAMPLES = 3


def names(columns: Sequence[Profile]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)


def foreign_key(each: Reference, tables: Sequence[Table]) -> FoundForeignKey:
    child, parent = (tables[end[0].table].input.name for end in (each.child, each.parent))
    confidence = round(each.confidence, 3)
    return FoundForeignKey(
        child, names(each.child), parent, names(each.parent), confidence, each.known_by
    )


def columns(
    each: Derivation, keys: Collection[Profile], children: Collection[Profile]
) -> list[FoundColumn]:
    """`keys` and `children` are the columns that are keys and foreign keys."""

    def method(link: Link) -> str:
        if link.method != "copy":
            return link.method
        if link.source in keys and link.target.unique:
            return "key"
        named = is_key_name(link.source) and not link.source.unique
        return "foreign_key" if named or link.source in children else "copy"

    return [
        FoundColumn(
            ColumnName(each.source.input.name, link.source.name),
            ColumnName(each.target.input.name, link.target.name),
            method(link),
            round(link.confidence, 3),
            link.evidence | _differences(link, each) | {"examples": _example_values(link, each)},
            direction(each),
        )
        for link in sorted(each.links, key=lambda link: link.target.position)
        if link.confidence >= LEAST_CONFIDENCE
    ]


def rows(each: Derivation) -> FoundRows:
    origin, (source_rows, target_rows) = each.pairing.origin, each.pairing.pairs
    used = each.anchor or each.links
    examples = tuple(
        {
            "source": {link.source.name: link.source.shown(source_rows[at]) for link in used},
            "target": {link.target.name: link.target.shown(target_rows[at]) for link in used},
        }
        for at in spaced(len(target_rows), _EXAMPLES)
    )
    return FoundRows(
        each.source.input.name,
        each.target.input.name,
        round(each.confidence, 3),
        tuple((link.source.name, link.target.name) for link in used),
        (source_rows, target_rows),
        len(target_rows),
        int((origin == UNMATCHED).sum()),
        int((origin == AMBIGUOUS).sum()),
        examples,
        direction(each),
    )


def _differences(link: Link, each: Derivation) -> dict[str, str]:
    """A note for a copy whose values are not equal on every pair of rows."""
    if link.method != "copy":
        return {}
    equal = link.fits(*each.pairing.pairs)
    return {} if equal.all() else {"note": f"{equal.sum():,} of {len(equal):,} equal"}


def without_source(target: Table, derivations: Sequence[Derivation]) -> list[str]:
    """A note of the columns that nothing explains, if the table's rows have a source."""
    sure = [each for each in derivations if each.target is target and each.sure]
    explained = {link.target for each in sure for link in each.sure_links}
    left = ", ".join(column.name for column in target.columns if column not in explained)
    return (
        [f"No sure source was found for these columns of {target.name}: {left}."]
        if sure and left
        else []
    )


def _example_values(link: Link, each: Derivation) -> list[dict[str, Any]]:
    """Distinct values from paired rows, changed ones first."""
    pairs = each.pairing.pairs if each.pairing.matched else each.pairing.rivals
    source_rows, target_rows = (rows[spaced(len(rows), 200)] for rows in pairs)
    good = link.fits(source_rows, target_rows) & (link.target.codes[target_rows] >= 0)
    same = link.source.cells[source_rows] == link.target.cells[target_rows]
    shown = {
        link.target.shown(target_rows[at]): link.source.shown(source_rows[at])
        for at in np.argsort(same, kind="stable")
        if good[at]
    }
    return [{"source": shown[target], "target": target} for target in list(shown)[:_EXAMPLES]]
