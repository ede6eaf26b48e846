"""The `transformation` decorator, and what it declares."""

import inspect
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import wraps
from typing import Any, TypedDict, Unpack, get_args, overload

from ..errors import InputError, quoted, suggest
from ..records import Influence
from .graph import Call, Declared, Function, declarations_of, mark, name_of, tables_in
from .mappings import Formula, MappingSpec, Same, parse_mapping, parse_names
from .properties import Properties


class Declaration(TypedDict, total=False):
    filter: bool
    dispatcher: bool
    complete: bool
    aggregator: bool
    context_free_aggregator: bool
    key_preserving_aggregator: str | Iterable[Hashable]
    forward_key_map: MappingSpec
    backward_key_map: MappingSpec
    backward_total_map: bool | Mapping[Any, Any]
    procedure: Function
    inverse: Function
    black_box: bool
    keeps: MappingSpec
    forward: Mapping[Any, Any]
    backward: Mapping[Any, Any]
    derives: Mapping[Any, str | Iterable[Hashable]]
    indirect: Influence
    input: str
    output: int


@overload
def transformation(function: Function, /, **declared: Unpack[Declaration]) -> Function: ...
@overload
def transformation(**declared: Unpack[Declaration]) -> Callable[[Function], Function]: ...
def transformation(
    function: Function | None = None, /, **declared: Unpack[Declaration]
) -> Function:
    """Declare how a function's output rows come from its input rows. See docs/pipelines.md.

    Called with DataFrames, the function is what it was. Called with a pipeline's tables, it
    becomes a step of that pipeline. Stack the decorator to declare each `input` or `output`.
    """

    def decorate(function: Function) -> Function:
        plain, earlier = declarations_of(function)
        try:
            declarations = (*earlier, _parse(declared))
        except InputError as error:
            raise InputError(f"@transformation on {name_of(plain)}: {error}") from None
        if (declarations[-1].input, declarations[-1].output) in [
            (e.input, e.output) for e in earlier
        ]:
            raise InputError(
                f"{name_of(plain)} is declared twice for the same input and output. "
                "Give all of those properties to one @transformation."
            )

        @wraps(plain)
        def step(*arguments: Any, **keywords: Any) -> Any:
            if tables_in([*arguments, *keywords.values()]):
                return Call.add(plain, declarations, arguments, keywords)
            return plain(*arguments, **keywords)

        mark(step, plain, declarations)
        return step

    if function is not None and not callable(function):
        raise InputError(f"Name each property, as in @transformation({function}=True).")
    return decorate if function is None else decorate(function)


def _parse(declared: Declaration) -> Declared:
    known = Declaration.__optional_keys__
    for name in declared.keys() - known:
        raise InputError(f"{quoted(name)} is no property.{suggest(name, known, noun='properties')}")
    indirect = declared.get("indirect")
    if indirect is not None and indirect not in get_args(Influence):
        hint = suggest(str(indirect), get_args(Influence), noun="kinds")
        raise InputError(f"indirect={indirect!r} is no kind of influence.{hint}")
    properties = properties_of(declared)
    if (indirect or declared.get("black_box")) and properties.best != "black_box":
        word = "indirect" if indirect else "a black box"
        raise InputError(f"it cannot be both {word} and a {properties.best.replace('_', ' ')}.")
    output = declared.get("output")
    if output is not None and (not isinstance(output, int) or output < 0):
        raise InputError("output is a frame's place in the tuple that it returns, from 0.")
    derives = declared.get("derives", {})
    if not isinstance(derives, Mapping):
        raise InputError('write derives as {"output column": ["input column", ...]}.')
    return Declared(
        properties,
        {name: parse_names(sources) for name, sources in derives.items()},
        indirect,
        declared.get("input"),
        declared.get("output"),
        stated=bool(declared.keys() - {"input", "output", "derives"}),
    )


def properties_of(declared: Declaration) -> Properties:
    def mapping(name: str) -> dict[Hashable, Formula]:
        spec: Any = declared.get(name, False)
        says_all = spec is True and name == "backward_total_map"
        if spec is None or spec is False or says_all:
            return {}
        try:
            return parse_mapping(spec)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None

    forward_key, backward_key = mapping("forward_key_map"), mapping("backward_key_map")
    forward = mapping("keeps") | mapping("forward") | forward_key
    backward = mapping("backward") | mapping("backward_total_map") | backward_key
    # A column that is only copied, or renamed, maps both ways.
    forward, backward = _reversed(backward) | forward, _reversed(forward) | backward
    is_filter = bool(declared.get("filter"))
    if is_filter and any(Same(name) != each for name, each in (forward | backward).items()):
        raise InputError("a filter leaves every column as it is, so it can map none to another.")
    total = (
        is_filter
        or declared.get("backward_total_map") is True
        or bool(mapping("backward_total_map"))
    )
    grouped_by = tuple(forward_key) if forward_key and declared.get("complete") is False else None
    forward_key = {} if grouped_by else forward_key
    preserved_key = tuple(forward_key) or tuple(mapping("key_preserving_aggregator")) or None
    context_free = bool(preserved_key or declared.get("context_free_aggregator"))
    aggregator = bool(context_free or declared.get("aggregator"))
    procedure, needs_input = _procedure(declared, aggregator)
    return Properties(
        filter=is_filter,
        dispatcher=bool(total or backward_key or declared.get("dispatcher")),
        complete=bool(aggregator or declared.get("complete")),
        aggregator=aggregator,
        context_free=context_free,
        preserved_key=preserved_key,
        grouped_by=grouped_by,
        forward=forward,
        backward=backward,
        total=total,
        input_keys=(tuple(backward_key),) if backward_key else (),
        output_keys=tuple(filter(None, [preserved_key, grouped_by])),
        procedure=procedure,
        procedure_needs_input=needs_input,
    )


def _reversed(formulas: dict[Hashable, Formula]) -> dict[Hashable, Formula]:
    return {each.name: Same(name) for name, each in formulas.items() if isinstance(each, Same)}


def _procedure(declared: Declaration, aggregator: bool) -> tuple[Function | None, bool]:
    inverse, procedure = declared.get("inverse"), declared.get("procedure")
    if inverse is not None and not aggregator:
        raise InputError(
            "an inverse gives lineage only for an aggregator. Declare aggregator=True if it is "
            "one, and otherwise give a procedure."
        )
    chosen = procedure if inverse is None else inverse
    if chosen is None:
        return None, False
    for count in (1,) if inverse else (1, 2):
        try:
            inspect.signature(chosen).bind(*[None] * count)
        except (TypeError, ValueError):
            continue
        return chosen, count == 2
    raise InputError(
        "an inverse is a function of some output rows, and a procedure a function of those, "
        "or of those and the whole input."
    )
