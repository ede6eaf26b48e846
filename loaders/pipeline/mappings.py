"""Schema mappings: how a column on one side of a transformation follows from the other side."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..errors import InputError, quoted, suggest
from .frames import column

# A column's name; several names; or {column: other column} or {column: (other columns, function)}
MappingSpec = str | Iterable[Hashable] | Mapping[Any, Any]


@dataclass(frozen=True)
class Same:
    """A column as it is."""

    name: Hashable


@dataclass(frozen=True, eq=False)
class Applied:
    """A function of whole columns."""

    function: Callable[..., Any]
    arguments: tuple["Formula", ...]
    names: frozenset[Hashable]


Formula = Same | Applied


def names_in(formula: Formula) -> frozenset[Hashable]:
    return frozenset([formula.name]) if isinstance(formula, Same) else formula.names


def applied(function: Callable[..., Any], arguments: Iterable[Formula]) -> Applied:
    arguments = tuple(arguments)
    return Applied(function, arguments, frozenset().union(*map(names_in, arguments)))


def chained(formula: Formula, step: Callable[[Hashable], Formula | None]) -> Formula | None:
    """The formula over one step further away, if `step` gives one for each column that it needs."""
    if isinstance(formula, Same):
        return step(formula.name)
    replacements = {name: step(name) for name in names_in(formula)}
    if None in replacements.values():
        return None
    done: dict[Formula, Formula] = {Same(k): v for k, v in replacements.items() if v is not None}
    if all(old == new for old, new in done.items()):
        return formula
    for part in _in_order([formula]):
        if isinstance(part, Applied):
            done[part] = applied(part.function, (done[each] for each in part.arguments))
    return done[formula]


def evaluate(formulas: Iterable[Formula], frame: pd.DataFrame) -> list[pd.Series]:
    formulas = list(formulas)
    done: dict[Formula, pd.Series] = {}
    for part in _in_order(formulas):
        if isinstance(part, Applied):
            done[part] = _call(part, [done[each] for each in part.arguments], frame)
        elif part.name in frame.columns:
            done[part] = column(frame, part.name)
        else:
            hint = suggest(str(part.name), map(str, frame.columns), noun="columns")
            raise InputError(f"there is no column {quoted(str(part.name))}.{hint}")
    return [done[each] for each in formulas]


def _call(formula: Applied, arguments: list[pd.Series], frame: pd.DataFrame) -> pd.Series:
    about = f"the mapping's function of {', '.join(sorted(map(str, formula.names)))}"
    try:
        result = formula.function(*arguments)
        values = result.array if isinstance(result, pd.Series) else result
        return pd.Series(values, index=frame.index)
    except Exception as error:
        raise InputError(
            f"{about} raised {type(error).__name__}: {error}. "
            "It is given whole columns, and must return a column of the same length."
        ) from error


def _in_order(formulas: list[Formula]) -> list[Formula]:
    """Each part once, after its arguments. A long sequence nests too deeply to recurse."""
    ordered: dict[Formula, None] = {}
    pending = list(formulas)
    while pending:
        part = pending[-1]
        arguments = part.arguments if isinstance(part, Applied) else ()
        if waiting := [each for each in arguments if each not in ordered]:
            pending += waiting
        else:
            ordered[pending.pop()] = None
    return list(ordered)


def parse_names(spec: object) -> tuple[Hashable, ...]:
    if spec is None:
        return ()
    if isinstance(spec, bool) or callable(spec):
        raise InputError(f"it takes the names of columns, not {spec!r}.")
    return tuple(spec) if isinstance(spec, Iterable) and not isinstance(spec, str) else (spec,)


def parse_mapping(spec: object) -> dict[Hashable, Formula]:
    if not isinstance(spec, Mapping):
        return {name: Same(name) for name in parse_names(spec)}
    formulas: dict[Hashable, Formula] = {}
    for name, other in spec.items():
        if isinstance(other, tuple) and len(other) == 2 and callable(other[1]):
            formulas[name] = applied(other[1], map(Same, parse_names(other[0])))
        elif isinstance(other, Hashable) and not callable(other):
            formulas[name] = Same(other)
        else:
            raise InputError(
                f"write what {quoted(str(name))} maps to as a column's name, or as a pair such as "
                '(["a", "b"], lambda a, b: a + b).'
            )
    return formulas
