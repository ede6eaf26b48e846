"""Which operations does a job have, and how does one field pass through them?"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...loaders import records
from ...loaders.errors import NotFoundError, quoted, suggest
from ...loaders.times import parse_time
from ..store.ids import job_id
from ..store.view.model import JobInfo
from ..store.view.reader import View, view_of_run
from . import nodes
from .graph_shapes import Plan, PlanField, PlanOperation
from .outline import outline
from .shapes import Gap, OperationDetails
from .show import operation_details, step_details
from .walk import reachable

_RUNS_SEARCHED = 20  # for the times of a job's operations


def of_job(view: View, job: JobInfo, field: str | None) -> Plan:
    runs, _ = view.runs_of(job.id, _RUNS_SEARCHED)
    # Another job may since have overwritten the lineage that an outline is drawn from.
    done = next((each for each in runs if each.state == "completed"), None)
    plans, gaps = _plans(view, _after(view, done, job), job)
    timed = [(plan, next((e for e in runs if e.plan == key), None)) for key, plan in plans.items()]
    return _result(job, None, timed, field, gaps)


def of_run(view: View, run: records.Run, field: str | None) -> Plan:
    """A run that reported no plan has the one that its job had when it ended."""
    job = view.jobs[job_id(run.job)]
    if plans := view.resolver.plans(filter(None, [run.plan])):
        gaps = []
    else:
        then = _after(view, run, job)
        plans, gaps = _plans(then, then, job)
        message = "This run reported no plan of its own. This is its job's, as it was then."
        gaps = gaps or [_gap("plan_of_job", message, job)]
    return _result(job, run.id, [(plan, run) for plan in plans.values()], field, gaps)


def _after(view: View, run: records.Run | None, job: JobInfo) -> View:
    then = view_of_run(view, parse_time(run.ended)) if run and run.ended else view
    return then if then.jobs.get(job.id) else view


def _plans(view: View, outlined: View, job: JobInfo) -> tuple[dict[str, records.Plan], list[Gap]]:
    if plans := view.resolver.plans(view.resolver.jobs([job.id])[job.id].plans):
        return plans, []
    plan = outline(outlined, job.id)
    rest = (
        "This outline is drawn from its lineage."
        if plan.operations
        else "Nor is it known to read or write anything. Its runs may have child runs that do."
    )
    return {"": plan}, [_gap("no_plan", f"{job.name.name} reported no operations. {rest}", job)]


def _gap(code: str, message: str, job: JobInfo) -> Gap:
    return {"code": code, "message": message, "at": job.id}


def _result(
    job: JobInfo,
    run: str | None,
    plans: Sequence[tuple[records.Plan, records.Run | None]],
    field: str | None,
    gaps: list[Gap],
) -> Plan:
    whole = _joined(plan for plan, _ in plans)
    chosen = None if field is None else _find_field(whole, field)
    lit, vague = (set(), []) if chosen is None else _lit(whole, chosen)
    for name in vague:
        message = f"{name} does not say which of its inputs feed which outputs, so all are lit."
        gaps.append(_gap("no_field_lineage", message, job))
    details = (each for plan, timed in plans for each in operation_details(plan, timed))
    return {
        "job": job.name.name,
        "namespace": job.name.namespace,
        "run": run,
        "field": None if chosen is None else _id(chosen),
        "operations": [_operation(whole, n, each, lit) for n, each in enumerate(details)],
        "steps": [step for plan, _ in plans for step in step_details(plan)],
        "gaps": [*(nodes.gap(each, job.id) for each in job.gaps), *gaps],
    }


def _joined(plans: Iterable[records.Plan]) -> records.Plan:
    """A job's plans side by side. An operation that names none before it follows its inputs."""
    operations: list[records.Operation] = []
    fields: list[records.Field] = []
    for plan in plans:
        first, base = len(operations), len(fields)
        fields += (replace(e, id=e.id + base, inputs=_moved(e.inputs, base)) for e in plan.fields)
        makers: dict[int, int] = {}
        for position, each in enumerate(plan.operations):
            follows = each.follows or sorted({makers[key] for key in each.inputs if key in makers})
            makers |= dict.fromkeys(each.outputs, position)
            moved = replace(
                each,
                inputs=_moved(each.inputs, base),
                outputs=_moved(each.outputs, base),
                schema=_moved(each.schema, base),
                follows=_moved(follows, first),
            )
            operations.append(moved)
    return records.Plan(tuple(operations), tuple(fields))


def _moved(numbers: Iterable[int], by: int) -> tuple[int, ...]:
    return tuple(each + by for each in numbers)


def _id(field: int) -> str:
    return f"f{field + 1}"


def _find_field(plan: records.Plan, text: str) -> int:
    """By its id, or else the last to have that name."""
    found = [each for each in plan.fields if _id(each.id) == text]
    found = found or [each for each in plan.fields if each.name == text]
    found = found or [each for each in plan.fields if each.name.casefold() == text.casefold()]
    if not found:
        hint = suggest(text, {each.name for each in plan.fields}, noun="fields")
        raise NotFoundError(f"The plan has no field {quoted(text)}.{hint}")
    return found[-1].id


def _lit(plan: records.Plan, chosen: int) -> tuple[set[int], list[str]]:
    """The fields before and after one, and the operations on the way that make this too wide."""
    before: dict[int, Sequence[int]] = defaultdict(tuple)
    vague = []
    for operation in plan.operations:
        made = [plan.fields[each] for each in operation.outputs]
        tells = bool(operation.schema) or any(each.inputs for each in made)
        stars = [each for each in operation.inputs if plan.fields[each].name == "*"]
        for field in made:
            told = field.inputs or (stars if field.name == "*" else ())
            before[field.id] = told if tells else operation.inputs
        if not tells and len(made) > 1 and len(operation.inputs) > 1:
            vague.append(operation)
    after = defaultdict(list)
    for field, sources in before.items():
        for source in sources:
            after[source].append(field)
    up, down = reachable([chosen], before.__getitem__), reachable([chosen], after.__getitem__)
    crossed = (e for e in vague if up.intersection(e.outputs) or down.intersection(e.inputs))
    return up | down, [each.name for each in crossed]


def _operation(
    plan: records.Plan, position: int, details: OperationDetails, lit: set[int]
) -> PlanOperation:
    def fields(ids: Iterable[int]) -> list[PlanField]:
        return [
            {
                "id": _id(each.id),
                "name": each.name,
                "type": each.type,
                "expression": each.expression,
                "lit": each.id in lit,
            }
            for each in map(plan.fields.__getitem__, ids)
        ]

    operation = plan.operations[position]
    return {
        **details,
        "position": position + 1,
        "follows": [each + 1 for each in operation.follows],
        "inputs": fields(operation.inputs),
        "outputs": fields(operation.outputs),
        "schema": fields(operation.schema),
        "lit": not lit.isdisjoint((*(operation.outputs or operation.inputs), *operation.schema)),
    }
