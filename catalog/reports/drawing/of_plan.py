"""The picture of a job's plan: its operations, and below them any normalized steps."""

from itertools import pairwise

from ...questions.graph_shapes import Plan, PlanField, PlanOperation
from ...questions.shapes import Step
from ..model import Span
from ..wording import count, json_text, listed, one_line, property_name
from .names import gap_note, heading, lighting
from .picture import Card, End, Entry, Link, Picture

_MOST_FIELDS = 6  # of an operation, where none is lit
_MOST_PARAMETERS = 2
_VERBS = {"read": "reads", "write": "writes", "transform": "makes"}


def picture(plan: Plan) -> Picture:
    chosen = plan["field"]
    operations = {operation["position"]: operation for operation in plan["operations"]}
    cards = [_operation(operation, chosen) for operation in operations.values()]
    links = [
        Link(
            End(f"operation:{before}"),
            End(f"operation:{position}"),
            lighting(operation["lit"] and operations[before]["lit"], chosen is not None),
        )
        for position, operation in operations.items()
        for before in dict.fromkeys(operation["follows"])
        if before in operations
    ]
    steps = [_step(step) for step in plan["steps"]]
    links += (Link(End(before.id), End(after.id)) for before, after in pairwise(steps))
    notes = gap_note(plan["gaps"]) if cards else ["No operations are recorded for this job."]
    return Picture(f"Plan of {plan['job']}", [*cards, *steps], links, notes)


def _operation(operation: PlanOperation, chosen: str | None) -> Card:
    position, kind, dataset = operation["position"], operation["type"], operation["dataset"]
    what = f"{_VERBS[kind]} {heading(dataset)[0]}" if dataset else operation["influence"] or kind
    lines = [Span(what, "normal" if dataset else "muted"), *_workings(operation)]
    every = _unique([*operation["outputs"], *operation["schema"]])
    if chosen is None:
        fields = _unique(operation["outputs"])
        shown = fields if len(fields) <= _MOST_FIELDS else fields[: _MOST_FIELDS - 1]
    else:
        fields = shown = [f for f in every if f["lit"]] or [
            field for field in _unique(operation["inputs"]) if field["lit"]
        ]
    if len(total := max(every, fields, key=len)) > len(shown) and chosen is None:
        lines.append(Span(f"{count(len(total), 'field')} in all", "muted"))
    return Card(
        f"operation:{position}",
        "operation",
        f"operation {position}: {operation['name']}, {f'{kind} {dataset}' if dataset else what}",
        operation["name"],
        lines=lines,
        entries=[_field(field, operation, chosen) for field in shown],
        marks=lighting(operation["lit"], chosen is not None),
        data={"name": operation["name"], "position": position, "dataset": dataset},
    )


def _unique(fields: list[PlanField]) -> list[PlanField]:
    found: dict[str, PlanField] = {}
    for field in fields:
        found.setdefault(field["id"], field)
    return list(found.values())


def _workings(operation: PlanOperation) -> list[Span]:
    if expression := one_line(operation["expression"]):
        return [Span(expression, "code")]
    if description := one_line(operation["description"]):
        return [Span(description, "muted")]
    settings = [
        Span(one_line(f"{name}: {value if isinstance(value, str) else json_text(value)}"), "code")
        for name, value in (operation["parameters"] or {}).items()
        if value not in (None, "", [], {})
    ]
    return settings[:_MOST_PARAMETERS]


def _field(field: PlanField, operation: PlanOperation, chosen: str | None) -> Entry:
    made = one_line(field["expression"]) if field in operation["outputs"] else ""
    told = made in ("", field["name"], one_line(operation["expression"]))
    return Entry(
        field["id"],
        field["name"],
        Span(field["type"].lower(), "muted") if field["type"] else None,
        [] if told else [Span(made, "code")],
        ["lit"] * field["lit"] + ["start"] * (field["id"] == chosen),
    )


def _step(step: Step) -> Card:
    position, words = step["position"], property_name(step["property"])
    lines = [Span(" + ".join(step["transformations"])), Span(words, "muted")]
    lines += [Span(f"kept as {step['keeps']}", "muted")] if step["keeps"] else []
    label = listed([f"normalized step {position}", *(line.text for line in lines)])
    return Card(f"step:{position}", "step", label, f"Normalized step {position}", "pill", lines)
