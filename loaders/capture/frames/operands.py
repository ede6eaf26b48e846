"""What an argument adds to a column: another column, a value taken from data, or a constant."""

import ast
import inspect
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ..model import Hop, Relation
from .calls import Call
from .holdings import is_own, keeps_state, locals_of, outer_names
from .origins import counted_rows, expressions, origin_of
from .shadows import (
    FRAMES,
    VALUE,
    Cell,
    NotFollowed,
    Shadow,
    cell_of,
    counted,
    deciding,
    derived,
    hop,
    inexact,
    matched,
    merged,
    taken,
)
from .sites import text_of

_COLLECTIONS = (list, tuple, set, frozenset, dict)
_ARRAYS = (np.ndarray, pd.Index, ExtensionArray)
_DEEPEST = 3
_MOST_ITEMS = 50  # of a collection whose items are looked at one by one
_OUTSIDE = "Values that come through NumPy, a list or a variable are not followed"


def onto(call: Call, shadow: Shadow, index: Any) -> Shadow:
    """Another frame, aligned by its labels."""
    if (parents := matched(shadow.index, index)) is None:
        return shadow
    keys = deciding(merged(shadow.levels), "join", call.text)
    return taken(shadow, parents, keys, call.site.drop("no label matches in"))


def column(call: Call, value: Any, index: Any, node: ast.expr | None = None) -> Cell:
    """A value as a column under this index. `node` is its expression, if that is known."""
    if isinstance(value, pd.Series):
        return onto(call, call.look(value), index).cells[0]
    if hasattr(call, "me") and value is call.me.index and len(value) == len(index):
        return merged(call.me.levels)
    if isinstance(value, np.ndarray) and value.shape == (len(index),) and node:
        try:
            return derived(_choice(call, node, len(index)), text_of(node))
        except NotFollowed:
            pass
    return constant(call, value, len(index), node)


def columns(call: Call, value: Any, index: Any, labels: Any, down: bool = False) -> list[Cell]:
    """A value for each column of a DataFrame. A Series goes across them, unless `down`."""
    if isinstance(value, pd.DataFrame):
        other = call.look(value)
        cells = onto(call, other, index).cells
        if other.labels.equals(labels):
            return list(cells)
        return [merged(cells[i] for i in other.places(label)) for label in labels]
    if isinstance(value, pd.Series) and not down:
        other, places = call.look(value), value.index.get_indexer(labels)
        return [
            repeated(taken(other, [place]).cells[0], len(index)) if place >= 0 else ()
            for place in places
        ]
    if isinstance(value, dict):
        return [column(call, value.get(label), index) for label in labels]
    return [column(call, value, index)] * len(labels)


def repeated(cell: Cell, size: int) -> Cell:
    """The cell of a relation with one row, in every row."""
    zeros = np.zeros(size, dtype=np.int64)
    hops: list[Hop] = [hop(part.relation, {VALUE: (part,)}, parents=zeros) for part in cell]
    return cell_of(Relation(size, (VALUE,), tuple(hops))) if cell else ()


def constant(
    call: Call,
    value: Any,
    size: int,
    node: ast.expr | None = None,
    func: FunctionType | None = None,
    depth: int = 0,
) -> Cell:
    """Nothing, unless the value is from data or may be. `func` has it as its variable `node`."""
    ledger = call.ledger
    if (cell := ledger.scalar(value)) is not None:
        return repeated(cell, size)
    if value is None or isinstance(value, type | ModuleType | pd.RangeIndex):
        return ()
    if isinstance(value, (*FRAMES, *_ARRAYS)):
        if isinstance(value, FRAMES) and (shadow := ledger.kept(value)):
            ledger.glimpse(shadow.relations())
        return call.lost(size, _OUTSIDE)
    if inspect.isroutine(value) or isinstance(value, partial):
        return _held(call, value, size, depth + 1) if depth < _DEEPEST else ()
    if not func and (rows := counted_rows(call, value, node)):
        count = hop(rows.rows, {VALUE: counted(rows, call.text)}, rows=np.zeros(value, np.int64))
        return repeated(cell_of(Relation(1, (VALUE,), (count,))), size)
    origin = origin_of(call, value, node, func)
    shadows = list(filter(None, map(ledger.kept, origin.frames)))
    if not (shadows or (origin.unclear and ledger.left())):
        return ()
    if isinstance(value, _COLLECTIONS) and len(value) <= _MOST_ITEMS and depth < _DEEPEST:
        items = [*value, *value.values()] if isinstance(value, dict) else value
        inner = node if func else None
        return inexact(merged(constant(call, e, size, inner, func, depth + 1) for e in items))
    ledger.glimpse(each for shadow in shadows for each in shadow.relations())
    return call.lost(size, _OUTSIDE)


def function(call: Call, func: Any, size: int, *, passed: bool = True) -> Cell:
    """What a function of the user's brings in besides its argument.

    With `passed`, pandas hands it the call's other arguments.
    """
    if call.touched:
        return call.lost(size, "A function that reads another frame is not followed")
    if call.held and keeps_state(call.held):
        call.ledger.leak(call.me)
        return call.lost(size, "A function that keeps something between its calls is not followed")
    extra = [*(call.arg("args") or ()), *call.unclaimed()] if passed else []
    return merged(constant(call, each, size) for each in (func, *extra))


def aggregating(call: Call, how: Any, *, passed: bool = False) -> Cell:
    """What an aggregate takes besides its column. `how` is a name, a function, or several."""
    if isinstance(how, dict | list | tuple):
        parts = how.values() if isinstance(how, dict) else how
        return inexact(merged(aggregating(call, each, passed=passed) for each in parts))
    if isinstance(how, str):
        return merged(call.me.levels) if how in ("idxmin", "idxmax") else ()
    return function(call, how, call.me.size, passed=passed) if callable(how) else ()


def with_fill_value(call: Call, shadow: Shadow) -> Shadow:
    """Many methods take a `fill_value`, which may stand in any of the result's cells."""
    if not (fill := inexact(constant(call, call.arg("fill_value"), shadow.size))):
        return shadow
    return shadow.having(merged([cell, fill]) for cell in shadow.cells)


def in_order(call: Call, values: Any, index: Any) -> Cell:
    """Values that become an index. A Series is taken in order, and not by its labels."""
    if isinstance(values, pd.Series):
        return call.look(values).cells[0]
    return column(call, values, index)


def _held(call: Call, func: Any, size: int, depth: int) -> Cell:
    if isinstance(func, partial):
        held = [func.func, *func.args, *func.keywords.values()]
        return merged(constant(call, each, size, depth=depth) for each in held)
    if not isinstance(func, FunctionType):
        owner, node = getattr(func, "__self__", None), next(iter(expressions(call, func)), None)
        return constant(call, owner, size, node, depth=depth)
    if not is_own(func):
        return ()
    named = [(ast.Name(name, ast.Load()), each) for name, each in outer_names(func).items()]
    named += [(None, each) for each in func.__defaults__ or ()]
    return merged(
        constant(call, each, size, node, func, depth) for node, each in named if each is not func
    )


def _choice(call: Call, node: ast.expr, size: int) -> Cell:
    """`np.where(...)`, written in place. NumPy asked each Series in it for its values, in order."""
    if not isinstance(node, ast.Call) or node.keywords or len(node.args) != 3:
        raise NotFollowed
    if _looked_up(call, node.func) is not np.where:
        raise NotFollowed
    given, cells = list(call.ledger.arrays.pop(node, [])), []
    for each in node.args:
        if isinstance(each, ast.Call) and _looked_up(call, each.func) is np.where:
            cells.append(_choice(call, each, size))
        elif isinstance(getattr(each, "operand", each), ast.Constant):
            cells.append(())
        elif isinstance(value := _looked_up(call, each), str | int | float | np.number):
            cells.append(constant(call, value, size, each))
        elif given and given[0].size == size and len(given[0].cells) == 1:
            cells.append(given.pop(0).cells[0])
        else:
            raise NotFollowed
    if given:
        raise NotFollowed
    return merged([deciding(cells[0], "conditional", None), inexact(merged(cells[1:]))])


def _looked_up(call: Call, node: ast.expr) -> Any:
    """A variable's value or a module's member. Nothing of the user's is run to find it."""
    if isinstance(node, ast.Name):
        return variable(call, node.id)
    if isinstance(node, ast.Attribute) and inspect.ismodule(owner := _looked_up(call, node.value)):
        return vars(owner).get(node.attr)
    return None


def variable(call: Call, name: str) -> Any:
    return locals_of(call.caller).get(name, call.caller.f_globals.get(name))
