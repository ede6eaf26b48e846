"""Methods that have no rule, and values that leave pandas."""

from typing import Any

import numpy as np

from ..calls import Call, follows
from ..shadows import FRAMES, NotFollowed, Shadow, unknown, width_of

_WRITERS = ("to_feather", "to_hdf", "to_orc", "to_pickle", "to_stata", "to_xml")


@follows("*", "*")
def anything_else(call: Call) -> None:
    if isinstance(call.made, FRAMES) or call.method in _WRITERS:
        raise NotFollowed
    if isinstance(call.result, float | np.number) and call.subject is not None:
        call.ledger.put_scalar(call.result, call.lost(1))
    elif call.result is not None and call.subject is not None:
        call.ledger.glimpse(call.me.relations())
    several: Any = call.result.values() if isinstance(call.result, dict) else call.result
    if isinstance(call.result, dict | tuple | list):
        for each in several:
            if not isinstance(each, FRAMES):
                break
            if call.ledger.kept(each) is None:
                gap = call.site.gap(f"{call.name} is not followed")
                call.ledger.put(each, unknown(each, gap, call.reads()))


@follows("DataFrame Series", "update", changes=True)
@follows("DataFrame", "isetitem", changes=True)
@follows("window", "*")
def values_only(call: Call) -> Shadow:
    """The rows stay, and their values are not followed."""
    if not call.made.index.equals(call.me.index):
        raise NotFollowed
    cells = [call.lost(call.me.size)] * width_of(call.made)
    other = call.arg("other")
    if call.name == "DataFrame.update" and isinstance(other, FRAMES):
        changed = call.me.labels.isin(call.look(other).labels)
        cells = [cells[0] if hit else old for hit, old in zip(changed, call.me.cells, strict=True)]
    return call.me.having(cells)


@follows("DataFrame", "items iterrows itertuples to_dict to_records")
@follows("Series", "__iter__ items item tolist to_list to_dict unique")
@follows("groupby", "__iter__")
def as_python(call: Call) -> None:
    call.ledger.leak(call.me)


@follows("DataFrame Series", "values to_numpy __array__")
@follows("Series", "array")
def as_array(call: Call) -> None:
    call.ledger.leak(call.me)
    if call.method == "__array__" and call.site.node:
        given = call.ledger.arrays.setdefault(call.site.node, [])
        given[:] = [*given[-63:], call.me]
    call.ledger.guard(call.subject, call.result, call.site)
