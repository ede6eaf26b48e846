"""The declaration that a function appears to meet, on the rows that it was given."""

from collections.abc import Hashable, Iterator
from itertools import combinations
from typing import Any

from ..errors import InputError
from .claims import Instance, claims_of, input_key, output_key
from .declarations import properties_of
from .graph import Port

_KEYS_TRIED = 30


def suggestion(port: Port, case: Instance, *, declared: bool = False) -> str:
    found = next((each for each in _candidates(case) if _holds(each, case)), None)
    where: dict[str, Any] = {} if port.alone else {"input": port.input_name}
    where |= {"output": port.output} if port.call.several else {}
    opening = "" if declared else f"{port.label} has no declaration, so it is a black box. "
    if found is None:
        return f"{opening}No property appears to hold, which black_box=True would say."
    options = ", ".join(f"{name}={value!r}" for name, value in (where | found).items())
    return f"{opening}On this data it behaves as @transformation({options})."


def _holds(declaration: Any, case: Instance) -> bool:
    try:
        claims = claims_of(properties_of(declaration), alone=case.alone)
        return not any(test(case) for _, test in claims)
    except InputError:
        return False


def _candidates(case: Instance) -> Iterator[dict[str, Any]]:
    """Best first."""
    if not len(case.input) or not len(case.output):
        return
    if not case.alone and _only_removes(case):
        yield {"indirect": "filter"}
    shared = [name for name in case.input.columns if name in case.output.columns]
    if len(shared) == len(case.input.columns):
        yield (
            {"filter": True}
            if len(shared) == len(case.output.columns)
            else {"backward_total_map": True}
        )
    kept = [name for name in shared if _holds({"keeps": [name]}, case)]
    for key in _keys(kept):
        if input_key(key, case) is None:
            yield {"backward_key_map": _spelt(key), **_others(kept, key)}
            break
    for key in _keys(kept):
        if output_key(key, case) is None:
            yield {"forward_key_map": _spelt(key), **_others(kept, key)}
            break
    keeps = _others(kept, ())
    yield {"dispatcher": True, **keeps}
    for name in case.output.columns[:_KEYS_TRIED]:
        if case.output[name].dtype.kind != "f" and name not in shared:  # else it would be kept
            yield {"key_preserving_aggregator": name, **keeps}
    # A top ten also gives fewer rows than it takes, but none fewer of a handful.
    if len(case.result(case.probes)) < len(case.probes) and len(case.output) < len(case.input):
        yield {"context_free_aggregator": True, **keeps}
        yield {"aggregator": True, **keeps}
    if keeps:
        yield keeps


def _only_removes(case: Instance) -> bool:
    """As the subtracted side of a difference does."""
    without = case.without_input
    return without.holds(case.output) and not case.holds(without.output)


def _keys(columns: list[Hashable]) -> list[tuple[Hashable, ...]]:
    small = [key for size in (1, 2) for key in combinations(columns, size)]
    return [*small[:_KEYS_TRIED], *([tuple(columns)] if len(columns) > 2 else [])]


def _spelt(key: tuple[Hashable, ...]) -> object:
    return key[0] if len(key) == 1 and isinstance(key[0], str) else list(key)


def _others(kept: list[Hashable], key: tuple[Hashable, ...]) -> dict[str, object]:
    others = tuple(name for name in kept if name not in key)
    return {"keeps": _spelt(others)} if others else {}
