"""What there is to say, in words, of a job's plan."""

from collections.abc import Mapping

from ...loaders.errors import counted
from ..questions.graph_shapes import Plan, PlanField, PlanOperation
from .model import Document, Sheet, Span, section
from .runs import excerpt
from .wording import gap_rows, gap_section, listed, property_name

_COLUMNS = (
    *("record", "position", "follows", "name", "type", "namespace", "dataset", "influence"),
    *("expression", "parameters", "id", "lit", "property", "transformations", "code", "message"),
)


def document(plan: Plan) -> Document:
    """With a field lit, only what it passes through."""
    operations = [each for each in plan["operations"] if each["lit"] or not plan["field"]]

    def names(fields: list[PlanField]) -> str:
        return listed(each["name"] for each in fields if each["lit"] or not plan["field"])

    rows = [
        (
            Span(f"{each['position']}. {each['name']}", "name"),
            listed(map(str, each["follows"])),
            each["type"],
            each["dataset"],
            names(each["inputs"]),
            names(each["outputs"]),
            each["influence"],
            Span(code, "code") if (code := excerpt(_expression(each, plan["field"]))) else None,
        )
        for each in operations
    ]
    steps = [
        (each["position"], " + ".join(each["transformations"]), property_name(each["property"]))
        for each in plan["steps"]
    ]
    what = ("Name", "Follows", "Type", "Dataset", "Inputs", "Outputs", "Influence", "Expression")
    blocks = [
        *section("Operations", what, rows),
        *section("Normalized sequence", ("Step", "Transformations", "Traced as"), steps),
        *gap_section(plan["gaps"], {gap["at"] or "": plan["job"] for gap in plan["gaps"]}),
    ]
    return Document(_title(plan, len(operations)), blocks)


def sheet(plan: Plan) -> Sheet:
    """Each operation, followed by the fields that it makes."""
    rows: list[Mapping[str, object]] = []
    for each in plan["operations"]:
        rows.append({**each, "record": "operation"})
        rows += ({**e, "record": "field", "position": each["position"]} for e in each["outputs"])
    rows += ({**each, "record": "step"} for each in plan["steps"])
    return Sheet(_COLUMNS, [*rows, *gap_rows(plan["gaps"])])


def _title(plan: Plan, shown: int) -> str:
    whose = f"run {plan['run']} of {plan['job']}" if plan["run"] else plan["job"]
    operations = counted(len(plan["operations"]), "operation")
    fields = (field for each in plan["operations"] for field in each["outputs"])
    if name := next((field["name"] for field in fields if field["id"] == plan["field"]), None):
        return f"{name} passes through {shown:,} of the {operations} of {whose}"
    return f"{operations} of {whose}"


def _expression(operation: PlanOperation, field: str | None) -> str:
    made = [e for e in operation["outputs"] if e["expression"] and (e["lit"] or not field)]
    computed, whole = (
        "; ".join(f"{e['name']} = {e['expression']}" for e in made),
        operation["expression"],
    )
    return (computed or whole if field else whole or computed) or ""
