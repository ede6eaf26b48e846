"""The picture of a job's plan: its operations, and below them any normalized steps."""

from itertools import pairwise

from ....loaders.errors import counted
from ...questions.graph_shapes import Plan, PlanField, PlanOperation
from ...questions.shapes import Step
from ..model import Span
from ..wording import json_text, listed, one_line, property_name
from .names import gap_note, heading, lighting
from .picture import Card, End, Entry, Link, Picture

_MOST_FIELDS = 6  # of an operation, where none is lit
_MOST_PARAMETERS = 2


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
    position, name, dataset = operation["position"], operation["name"], operation["dataset"]
    kind = operation["influence"] or operation["type"]
    if dataset and operation["type"] != "transform":
        # What it reads or writes says more than an engine's name for the operation.
        title = f"{operation['type'].capitalize()} {heading(dataset)[0]}"
        lines = [Span(name, "muted")] * (dataset not in name)
    else:
        title = name.removesuffix(f" {dataset}") if dataset else name
        lines = [Span(kind, "muted")] * (kind != name.lower())
        lines += [Span(f"makes {heading(dataset)[0]}")] if dataset else []
    shown, total = _fields(operation, chosen)
    lines += _workings(operation, shown)
    if chosen is None and total > len(shown):
        lines.append(Span(f"{counted(total, 'field')} in all", "muted"))
    return Card(
        f"operation:{position}",
        "operation",
        f"operation {position}: {name}, {f'{kind} {dataset}' if dataset else kind}",
        f"{position}. {title.removeprefix(f'{position}: ')}",
        lines=lines,
        entries=[_field(field, operation, chosen) for field in shown],
        marks=lighting(operation["lit"], chosen is not None),
        data={"name": name, "position": position, "dataset": dataset},
    )


def _fields(operation: PlanOperation, chosen: str | None) -> tuple[list[PlanField], int]:
    """Those that are lit, or else a few that it makes or writes; and how many there are."""
    taken = _unique(operation["inputs"])
    every = _unique([*operation["outputs"], *operation["schema"]])
    if chosen is not None:
        return [f for f in every if f["lit"]] or [f for f in taken if f["lit"]], len(every)
    own = (every or taken) if operation["type"] == "write" else _unique(operation["outputs"])
    shown = own if len(own) <= _MOST_FIELDS else own[: _MOST_FIELDS - 1]
    return shown, max(len(every), len(own))


def _unique(fields: list[PlanField]) -> list[PlanField]:
    found: dict[str, PlanField] = {}
    for field in fields:
        found.setdefault(field["id"], field)
    return list(found.values())


def _workings(operation: PlanOperation, shown: list[PlanField]) -> list[Span]:
    """Its expression, unless the fields that are shown spell it out; or else its parameters."""
    if expression := one_line(operation["expression"]):
        spelled = listed(f"{one_line(field['expression'])} AS {field['name']}" for field in shown)
        return [Span(expression, "code")] * (expression != spelled)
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
