"""What there is to show of the catalog, a dataset, a job or a run."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..questions import shapes
from .model import Block, Document, Note, Sheet, Span, facts, section
from .wording import count, gap_section, listed, one_line, property_name

# For each type of details, its lists of parts: the key, and each part's `record` and shape in CSV.
_PARTS: dict[str, dict[str, tuple[str, type]]] = {
    "catalog": {"datasets": ("dataset", shapes.DatasetSummary), "jobs": ("job", shapes.JobSummary)},
    "dataset": {
        "columns": ("column", shapes.ColumnDetails),
        "aliases": ("alias", shapes.Named),
        "upstream": ("upstream", shapes.Named),
        "downstream": ("downstream", shapes.Named),
        "jobs": ("job", shapes.Accessor),
        "versions": ("load", shapes.Load),
        "gaps": ("gap", shapes.Gap),
    },
    "job": {
        "datasets": ("dataset", shapes.Accessor),
        "operations": ("operation", shapes.OperationDetails),
        "steps": ("step", shapes.Step),
        "runs": ("run", shapes.RunSummary),
    },
    "run": {
        "read": ("read", shapes.Named),
        "wrote": ("wrote", shapes.Named),
        "loads": ("load", shapes.Load),
        "operations": ("operation", shapes.OperationDetails),
        "steps": ("step", shapes.Step),
    },
}


def document(details: shapes.Details) -> Document:
    match details["type"]:
        case "catalog":
            return Document("Catalog", _catalog(details))
        case "dataset":
            return Document(f"Dataset {details['name']}", _dataset(details))
        case "job":
            return Document(f"Job {details['name']}", _job(details))
        case "run":
            return Document(f"Run {details['id']}", _run(details))


def _catalog(catalog: shapes.Overview) -> list[Block]:
    datasets = [
        (_name(it), it["namespace"], it["columns"], it.get("rows"), listed(it["owners"]))
        for it in catalog["datasets"]
    ]
    jobs = [(_name(it), it["namespace"], listed(it["owners"])) for it in catalog["jobs"]]
    if not datasets and not jobs:
        return [Note("The catalog is empty. Try: headwater demo")]
    return [
        Note(f"{count(len(datasets), 'dataset')} and {count(len(jobs), 'job')}.", "muted"),
        *section("Datasets", ("Name", "Namespace", "Columns", "Rows", "Owners"), datasets),
        *section("Jobs", ("Name", "Namespace", "Owners"), jobs),
    ]


def _dataset(dataset: shapes.DatasetDetails) -> list[Block]:
    home = dataset["namespace"]
    columns = [
        (
            Span(column["name"], "name"),
            column.get("type"),
            column["origin"],
            listed(column["tags"]),
            one_line(column.get("description")),
            None if column["declared"] else Span("in no schema", "warning"),
        )
        for column in dataset["columns"]
    ]
    loads = dataset["versions"]
    versions = sum(load.get("version") is not None for load in loads)
    return [
        facts(
            ("Namespace", home),
            ("Description", one_line(dataset.get("description"))),
            ("Aliases", _neighbours(dataset["aliases"], home)),
            ("Owners", listed(dataset["owners"])),
            ("Tags", listed(dataset["tags"])),
            ("Key", listed(dataset["key"])),
            ("Rows", dataset.get("rows")),
            ("Upstream", _neighbours(dataset["upstream"], home)),
            ("Downstream", _neighbours(dataset["downstream"], home)),
        ),
        *section("Columns", ("Name", "Type", "Origin", "Tags", "Description", "Note"), columns),
        *_accessors("Jobs", dataset["jobs"], home),
        *_loads(_latest("Versions", versions, dataset["version_count"]), loads, dataset["name"]),
        *gap_section(dataset["gaps"], {dataset["id"]: dataset["name"]}),
    ]


def _job(job: shapes.JobDetails) -> list[Block]:
    runs = [
        (Span(it["id"], "name"), it["state"], it.get("started"), it.get("ended"), _error(it))
        for it in job["runs"]
    ]
    return [
        facts(
            ("Namespace", job["namespace"]),
            ("Description", one_line(job.get("description"))),
            ("Owners", listed(job["owners"])),
            ("Tags", listed(job["tags"])),
        ),
        *_accessors("Datasets", job["datasets"], job["namespace"]),
        *_operations(job["operations"]),
        *_steps(job["steps"]),
        *section(
            _latest("Runs", len(runs), job["run_count"]),
            ("Run", "State", "Started", "Ended", "Error"),
            runs,
        ),
    ]


def _run(run: shapes.RunDetails) -> list[Block]:
    return [
        facts(
            ("Job", run["job"]),
            ("Namespace", run["namespace"]),
            ("State", run["state"]),
            ("Started", run.get("started")),
            ("Ended", run.get("ended")),
            ("Error", _error(run)),
            ("Read", _neighbours(run["read"], run["namespace"])),
            ("Wrote", _neighbours(run["wrote"], run["namespace"])),
        ),
        *_loads("Loads", run["loads"], None),
        *_operations(run["operations"]),
        *_steps(run["steps"]),
    ]


def _accessors(title: str, accessors: Sequence[shapes.Accessor], home: str) -> list[Block]:
    rows = [(Span(_neighbours([it], home), "name"), it["access"]) for it in accessors]
    return section(title, ("Name", "Access"), rows)


def _loads(title: str, loads: Sequence[shapes.Load], dataset: str | None) -> list[Block]:
    rows = [
        (
            load["ingest"],
            None if load.get("dataset") == dataset else load.get("dataset"),
            load.get("version"),
            load.get("mode") or load["kind"],
            load["at"],
            load["job"],
            load.get("run"),
            load.get("file"),
            load.get("sheet"),
            load["rows"],
            load["generated"] or None,
            load["dangling"] or None,
            load["ambiguous"] or None,
            load["checksum"],
        )
        for load in loads
    ]
    what = ("Ingest", "Dataset", "Version", "Mode", "At", "Job", "Run", "File", "Sheet")
    return section(title, (*what, "Rows", "Generated", "Dangling", "Ambiguous", "Checksum"), rows)


def _operations(operations: Sequence[shapes.OperationDetails]) -> list[Block]:
    rows = [
        (
            Span(it["name"], "name"),
            it["type"],
            it["shape"],
            listed(map(property_name, it["traced_as"])),
            it.get("dataset"),
            _fields(it["inputs"]),
            _fields(it["outputs"]),
            it.get("influence"),
            Span(code, "code") if (code := one_line(it.get("expression"))) else None,
            one_line(it.get("description")),
            it.get("time"),
        )
        for it in operations
    ]
    what = ("Name", "Type", "Shape", "Traced as", "Dataset", "Inputs", "Outputs", "Influence")
    return section("Operations", (*what, "Expression", "Description", "Time"), rows)


def _steps(steps: Sequence[shapes.Step]) -> list[Block]:
    rows = [
        (
            it["position"],
            " + ".join(it["transformations"]),
            it["input"],
            property_name(it["property"]),
            it["keeps"],
        )
        for it in steps
    ]
    return section("Normalized sequence", ("Step", "Combines", "Input", "Traced as", "Keeps"), rows)


def _fields(fields: Sequence[shapes.FieldDetails]) -> str:
    return listed(f"{it['name']}: {it['type']}" if it.get("type") else it["name"] for it in fields)


def _name(named: shapes.Named) -> Span:
    return Span(named["name"], "name")


def _neighbours(neighbours: Sequence[shapes.Named], home: str) -> str:
    return listed(
        it["name"] if it["namespace"] == home else f"{it['name']} ({it['namespace']})"
        for it in neighbours
    )


def _error(run: shapes.RunSummary) -> Span | None:
    return Span(error, "bad") if (error := one_line(run.get("error"))) else None


def _latest(title: str, shown: int, total: int) -> str:
    return f"{title} (the latest {shown:,} of {total:,})" if shown < total else title


def sheet(details: Mapping[str, Any]) -> Sheet:
    """A line for the thing itself, and one for each of its parts."""
    parts = _PARTS[details["type"]]
    own = {key: value for key, value in details.items() if key not in {*parts, "type"}}
    rows = [{"record": details["type"], **own}] if own else []
    columns = ["record", "namespace", "name", *sorted(own)]
    for key, (record, shape) in parts.items():
        columns += shape.__annotations__
        rows += [{**part, "record": record} for part in details[key]]
    return Sheet(list(dict.fromkeys(columns)), rows)
