"""The plugins whose properties make their lineage certain, as steps."""

import re
from collections.abc import Callable

from ...errors import quoted
from ...operations.names import STAR
from .locations import MACRO, Properties
from .nodes import is_name, storable
from .steps import NotUnderstoodError, Step
from .wrangler import wrangle

_AGGREGATE = re.compile(r"([^:]+):\s*(\w+)\s*\(([^()]*)\)")
_QUALIFIED = re.compile(r"'[^']*'|\b([A-Za-z_]\w*)\.(\w+)")
_ALIAS = re.compile(r"\sas\s", re.IGNORECASE)


def steps_of(
    plugin: str, properties: Properties, inputs: list[str], outputs: list[str] | None
) -> list[Step]:
    """`inputs` and `outputs` are the names of the fields that reach and leave the stage."""
    if plugin not in _PLUGINS and plugin != "Wrangler":
        raise NotUnderstoodError("says nothing of fields")
    if STAR in inputs and plugin not in ("Joiner", "GroupByAggregate"):
        raise NotUnderstoodError("has no input schema")
    if plugin == "Wrangler":
        return wrangle(properties, inputs, outputs)
    return _PLUGINS[plugin](properties, inputs)


def _projection(properties: Properties, inputs: list[str]) -> list[Step]:
    keep, drop = _listed(properties, "keep"), _listed(properties, "drop")
    drops = tuple(name for name in inputs if name in drop or (keep and name not in keep))
    steps = [Step("drop", inputs=drops, drops=drops)] if drops else []
    for name, type in _pairs(properties, "convert").items():
        expression = storable(f"{name} as {type}")
        steps.append(Step(f"convert {name}", "transform", (name,), (name,), expression=expression))
    if renames := _pairs(properties, "rename"):
        old = tuple(renames)
        steps.append(Step("rename", "rename", old, tuple(renames.values()), drops=old))
    return steps


def _group_by(properties: Properties, inputs: list[str]) -> list[Step]:
    keys, aggregates = _listed(properties, "groupByFields"), _listed(properties, "aggregates")
    steps, names = [Step("group", inputs=keys, influence="group_by")], []
    for text in aggregates:
        if not (found := _AGGREGATE.fullmatch(text)):
            raise NotUnderstoodError("has an aggregate that is not a function of one field")
        name, field = found[1].strip(), found[3].strip()
        names.append(name)
        # All aggregates see the stage's input, so each takes its name only at the end.
        steps.append(
            Step(
                f"aggregate {name}",
                inputs=() if field in (STAR, "") else (field,),
                outputs=(f"{name}()",),
                subtype="aggregation",
                expression=storable(f"{found[2]}({field})"),
            )
        )
    results = tuple(f"{name}()" for name in names)
    drops = (*inputs, *results)
    return [*steps, Step("select", "rename", (*keys, *results), (*keys, *names), drops)]


def _joiner(properties: Properties, inputs: list[str]) -> list[Step]:
    selected = [[p.strip() for p in _ALIAS.split(e)] for e in _listed(properties, "selectedFields")]
    if not selected or not all(all(parts) and "." in parts[0][:-1] for parts in selected):
        raise NotUnderstoodError("does not list its fields as `stage.field as name`")
    sources = tuple(parts[0] for parts in selected)
    names = tuple(each[-1] if each[1:] else each[0].rstrip(".").split(".")[-1] for each in selected)
    if properties.get("conditionType") == "advanced":
        condition = _plain(properties, "conditionExpression")
        stages = {alias: stage for stage, alias in _pairs(properties, "inputAliases", "=").items()}
        mentioned = _QUALIFIED.findall(condition)
        keys = tuple(f"{stages.get(head, head)}.{field}" for head, field in mentioned if head)
    else:
        condition, keys = _plain(properties, "joinKeys"), _listed(properties, "joinKeys", "[&=]")
    join = Step("join", inputs=keys, influence="join", expression=storable(condition) or None)
    return [join, Step("select", "rename", sources, names, tuple(inputs))]


def _deduplicate(properties: Properties, inputs: list[str]) -> list[Step]:
    keys = _listed(properties, "uniqueFields") or tuple(inputs)
    steps = [Step("group", inputs=keys, influence="group_by")]
    if chosen_by := tuple(_pairs(properties, "filterOperation")):
        steps.append(Step("choose", inputs=chosen_by, influence="filter"))
    return steps


def _distinct(properties: Properties, inputs: list[str]) -> list[Step]:
    keys = _listed(properties, "fields") or tuple(inputs)
    drops = tuple(name for name in inputs if name not in keys)
    return [Step("group", inputs=keys, drops=drops, influence="group_by")]


def _plain(properties: Properties, key: str) -> str:
    text = properties.get(key, "")
    if MACRO in text:
        raise NotUnderstoodError(f"has a macro in {quoted(key)}")
    return text


def _listed(properties: Properties, key: str, separator: str = ",") -> tuple[str, ...]:
    items = tuple(filter(None, map(str.strip, re.split(separator, _plain(properties, key)))))
    if not all(map(is_name, items)):
        raise NotUnderstoodError(f"has a control character in {quoted(key)}")
    return items


def _pairs(properties: Properties, key: str, sign: str = ":") -> dict[str, str]:
    pairs = [[part.strip() for part in each.split(sign)] for each in _listed(properties, key)]
    if not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise NotUnderstoodError(f"does not give {quoted(key)} as pairs with {quoted(sign)}")
    return {pair[0]: pair[1] for pair in pairs}


_PLUGINS: dict[str, Callable[[Properties, list[str]], list[Step]]] = {
    "Projection": _projection,
    "GroupByAggregate": _group_by,
    "Joiner": _joiner,
    "Deduplicate": _deduplicate,
    "Distinct": _distinct,
}
