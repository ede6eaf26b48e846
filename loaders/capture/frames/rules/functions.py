"""Code of the user's that pandas runs on each row: functions, and the text of `eval`."""

import ast
import dis
import inspect
import re
from itertools import pairwise
from typing import Any

import pandas as pd

from ..calls import Call, follows
from ..labelling import label_sources, labelled
from ..operands import column, function, variable
from ..shadows import Cell, NotFollowed, Shadow, derived, inexact, merged, width_of

_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`(?P<quoted>[^`]*)`"""
    r"|@(?P<variable>\w+)(?P<more>\s*[.\[(])?|\.\s*(?P<member>[^\W\d]\w*)|(?P<name>\w+)"
)
_ASSIGNMENT = re.compile(r"\s*`?([^`=<>!]+?)`?\s*=(?!=)(.*)")
_WITHIN_A_ROW = {"isna", "isnull", "notna", "notnull", "isin", "between", "abs", "round", "astype"}


def mentioned(call: Call, me: Shadow, text: str) -> Cell:
    """What the expression of a `query` or an `eval` reads."""
    cells, accessor = [], False
    for token in _TOKEN.finditer(text):
        name = token["quoted"] or token["name"]
        if token["variable"]:
            value = (call.kwargs.get("local_dict") or {}).get(token["variable"])
            value = variable(call, token["variable"]) if value is None else value
            unclear = isinstance(value, pd.Series | pd.DataFrame)  # aligned, or a set to be in
            node = ast.Name(token["variable"], ast.Load())
            cells.append(call.lost(me.size) if unclear else column(call, value, me.index, node))
        elif member := token["member"]:
            if not (accessor or member in _WITHIN_A_ROW or member in ("str", "dt")):
                cells.append(call.lost(me.size))
            accessor = member in ("str", "dt")
        elif name and (me.places(name) or name in me.index.names):
            cells.append(me.named(name))
        elif name == "index":
            cells.append(merged(me.levels))
    return merged(cells)


@follows("DataFrame", "eval")
def evaluate(call: Call) -> Shadow:
    me, text = call.me, call.arg("expr")
    if not call.made.index.equals(me.index) or "target" in call.kwargs:
        raise NotFollowed
    if call.made.ndim == 1:
        return me.having([derived(mentioned(call, me, text), call.text)])
    cells, labels = list(me.cells), call.made.columns
    cells += [()] * (len(labels) - len(cells))
    for line in filter(str.strip, text.splitlines()):
        if not (parts := _ASSIGNMENT.fullmatch(line)):
            raise NotFollowed
        now = Shadow(me.rows, tuple(cells), me.levels, me.index, labels)
        [place] = now.places(parts[1])
        cells[place] = derived(mentioned(call, now, parts[2]), call.text)
    return me.having(cells)


@follows("DataFrame", "map applymap")
def each_cell(call: Call) -> Shadow:
    extra = function(call, call.arg("func"), call.me.size)
    return call.me.having(derived(merged([cell, extra]), call.text) for cell in call.me.cells)


@follows("DataFrame Series", "apply")
def apply(call: Call) -> Shadow:
    me, func, made = call.me, call.arg("func"), call.result
    by_row = call.across() if call.subject.ndim == 2 else call.arg("by_row", True)
    if not (by_row and callable(func) and made.index.equals(me.index)):
        raise NotFollowed
    labels = _labels_read(func, me) if call.subject.ndim == 2 and not call.arg("raw") else None
    if call.subject.ndim == 1:
        read = me.whole
    elif labels is None:
        read = inexact(me.whole)
    else:
        read = merged(merged(me.levels) if e is None else me.named(e) for e in labels)
        read = inexact(read) if width_of(made) > 1 or _branches(func) else read
    cell = derived(merged([read, function(call, func, me.size)]), call.text)
    return labelled(me.having([cell] * width_of(made)), label_sources(call))


def _labels_read(func: Any, me: Shadow) -> list[Any] | None:
    """If a function uses its row only as in `row["a"]` and `row.a`, those labels.

    `row.name` gives None, for the index.
    """
    if not inspect.isfunction(func) or not func.__code__.co_argcount:
        return None
    row = func.__code__.co_varnames[0]
    if row in func.__code__.co_cellvars:
        return None
    steps = [each for each in dis.get_instructions(func) if each.opname != "EXTENDED_ARG"]
    found = []
    for at, (step, then) in enumerate(pairwise(steps)):
        names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
        if "FAST" not in step.opname or row not in names:
            continue
        if "STORE" in step.opname or row in names[:-1]:
            return None
        after = steps[at + 2] if at + 2 < len(steps) else then
        subscript = after.opname == "BINARY_SUBSCR" or after.argrepr == "[]"
        attribute = then.opname == "LOAD_ATTR" and not hasattr(pd.Series, then.argval)
        if then.opname == "LOAD_ATTR" and then.argval == "name":
            found.append(None)
        elif attribute or (then.opname == "LOAD_CONST" and subscript):
            found.append(then.argval)
        else:
            return None
    return found if all(each is None or me.places(each) for each in found) else None


def _branches(func: Any) -> bool:
    return any("JUMP" in each.opname for each in dis.get_instructions(func))
