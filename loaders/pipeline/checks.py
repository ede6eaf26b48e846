"""Testing what was declared against the real input, since a wrong claim gives wrong lineage."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..errors import InputError
from .claims import Instance, Refutation, Test, claims_of
from .frames import RowIndex, data, protected, rows_of
from .graph import Call, Port, StepError, Table
from .mappings import Same, evaluate
from .properties import Properties
from .suggestions import suggestion

_SHRINKING_TRIES = 80
_ROWS_SHOWN = 10
_RUN = 3  # neighbours are often related, so rows are probed in short runs


class DeclarationError(InputError):
    """A function does not behave as was declared."""


def check_call(
    call: Call,
    ports: Mapping[Port, Properties],
    inputs: Mapping[Table, pd.DataFrame],
    outputs: Sequence[pd.DataFrame],
) -> list[str]:
    """Raises for a wrong declaration, and returns notes on what has none."""
    copies = [inputs[table].copy(deep=True) for _, table in call.inputs]
    again = call.apply(copies)
    for (name, table), copy in zip(call.inputs, copies, strict=True):
        if not _identical(copy, inputs[table]):
            raise DeclarationError(
                f"{call.name} changes its input `{name}`, which tracing needs as it was. "
                "Use .assign(), or start the function with .copy()."
            )
    if varying := next(filter(None, map(_difference, outputs, again)), None):
        message = f"{call.name} is not deterministic: called twice on the same rows, {varying}."
        if all(properties.is_opaque for properties in ports.values()):
            return [message]
        raise DeclarationError(
            f"{message} Seed what is random, pass the time in as an argument, "
            "or declare it with black_box=True."
        )
    _check_influences(call, inputs, outputs)
    notes = []
    for port, properties in ports.items():
        frame = inputs[port.source]
        case = Instance(
            frame,
            outputs[port.output],
            lambda rows, port=port: port.apply(rows, inputs),
            probes(data(frame)),
            alone=port.alone,
        )
        _check_port(port, properties, case)
        if not port.declared.stated:
            notes.append(suggestion(port, case))
    return notes


def _check_influences(
    call: Call, inputs: Mapping[Table, pd.DataFrame], outputs: Sequence[pd.DataFrame]
) -> None:
    for number in call.outputs:
        ports = [Port(call, each, number) for each in range(len(call.inputs))]
        direct = {
            n for p in ports if not p.declared.indirect for n in data(inputs[p.source]).columns
        }
        for port in (each for each in ports if each.declared.indirect):
            own = set(data(inputs[port.source]).columns) - direct
            if given := [name for name in data(outputs[number]).columns if name in own]:
                raise DeclarationError(
                    f"{port.label} is declared indirect, but its column {given[0]!r} is in the "
                    "output. An input that gives values needs a property, such as a key-map."
                )


def _check_port(port: Port, properties: Properties, case: Instance) -> None:
    name = port.label
    try:
        derives = port.declared.derives
        evaluate(map(Same, derives if len(case.output) else ()), case.output)
        if not len(case.input):
            return
        evaluate((Same(each) for sources in derives.values() for each in sources), case.input)
        for claim, test in claims_of(properties, alone=port.alone):
            if refutation := test(case):
                small, refutation = _shrunk(test, case, refutation)
                raise DeclarationError(
                    f"{name} is declared {claim}, but {refutation.why}.\n"
                    f"{_shown(small, refutation)}\n{suggestion(port, case, declared=True)}"
                )
    except DeclarationError:
        raise
    except StepError as error:
        raise DeclarationError(
            f"{error}\nThat was with only some of its rows, to test its declaration. "
            "Make it work on any subset of them, or declare it with black_box=True."
        ) from error
    except InputError as error:
        raise DeclarationError(
            f"The declaration of {name} does not fit its data: {error}"
        ) from error


def probes(frame: pd.DataFrame) -> list[int]:
    """Rows to try alone: the odd ones, runs of neighbours, and some that share a value."""
    count, random = len(frame), np.random.default_rng(0)
    if count <= 8 * _RUN:
        return list(range(count))
    chosen = [0, count - 1]
    window = frame.iloc[: 100 * _ROWS_SHOWN]
    for name in random.permutation(len(frame.columns))[:4]:
        index = RowIndex([window.iloc[:, name]], len(window))
        repeated = index.repeated()
        chosen += (
            index.members(int(index.groups[repeated[0]]))[:2].tolist() if len(repeated) else []
        )
    nulls = frame.isna().to_numpy(bool)
    chosen += [int(each) for each in nulls.argmax(axis=0)[nulls.any(axis=0)][:4]]
    for start in random.integers(0, count - _RUN, 4):
        chosen += range(start, start + _RUN)
    return list(dict.fromkeys(chosen))


def _shrunk(test: Test, case: Instance, refutation: Refutation) -> tuple[Instance, Refutation]:
    """Drop rows, in halves and then ever smaller runs, while the claim still fails."""
    tries, pieces = _SHRINKING_TRIES, 1
    while tries > 0 and len(case.input) > 1:
        focus = set(refutation.rows) if len(refutation.rows) < len(case.input) // 2 else set()
        others = [row for row in range(len(case.input)) if row not in focus]
        for run in np.array_split(np.array(others, np.intp), min(pieces, len(others))):
            kept = sorted(set(range(len(case.input))) - set(run.tolist()))
            tries -= 1
            try:
                smaller = (
                    case.part(kept, [*refutation.rows[:_ROWS_SHOWN], *case.probes])
                    if kept
                    else None
                )
                found = smaller and test(smaller)
            except InputError:  # it fails in another way on so few rows
                continue
            if smaller and found:
                smaller.probes = list(dict.fromkeys(smaller.probes))
                case, refutation, pieces = smaller, found, max(pieces - 1, 2)
                break
            if tries <= 0:
                break
        else:
            if pieces >= len(others):
                break
            pieces *= 2
    return case, refutation


def _shown(case: Instance, refutation: Refutation) -> str:
    def text(frame: pd.DataFrame) -> str:
        lines = (
            frame.to_string(index=False, max_rows=_ROWS_SHOWN).splitlines()
            if len(frame)
            else ["no rows"]
        )
        return "\n".join("    " + line for line in lines)

    parts = [f"Given:\n{text(case.input)}", f"it returns:\n{text(case.output)}"]
    some = list(refutation.rows)
    some = some[:1] if len(some) == len(case.input) else some
    if 0 < len(some) < len(case.input):
        parts += [
            f"Given only:\n{text(case.input.take(some))}",
            f"it returns:\n{text(case.result(some))}",
        ]
    return "\n".join(parts)


def _identical(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    if first.shape != second.shape or not first.columns.equals(second.columns):
        return False
    return first.index.equals(second.index) and (
        first.equals(second) or rows_of(first) == rows_of(second)
    )


def _difference(first: pd.DataFrame, second: pd.DataFrame) -> str | None:
    """How two results differ, other than in the order of their rows."""
    first, second = data(protected(first)), data(second)
    if _identical(first, second) or Counter(rows_of(first)) == Counter(rows_of(second)):
        return None
    if first.shape == second.shape and first.columns.equals(second.columns):
        varying = [str(n) for n in first.columns if rows_of(first, [n]) != rows_of(second, [n])]
        return f"it gave other values of {', '.join(varying)}"
    return "it gave other rows"
