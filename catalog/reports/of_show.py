"""What there is to show of the catalog, a dataset, a job or a run."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...loaders.errors import counted
from ..questions import shapes
from . import of_tags, runs
from .model import Block, Document, Note, Sheet, Span, facts, section
from .wording import gap_section, listed, one_line, property_name, some

# For each type of details, its lists of parts: the key, and each part's `record` and shape in CSV.
_PARTS: dict[str, dict[str, tuple[str, type]]] = {
    "catalog": {
        "datasets": ("dataset", shapes.DatasetSummary),
        "jobs": ("job", shapes.JobSummary),
        "tests": ("test", shapes.JobSummary),
        "exposures": ("exposure", shapes.JobSummary),
    },
    "dataset": {
        "columns": ("column", shapes.ColumnDetails),
        "aliases": ("alias", shapes.Named),
        "upstream": ("upstream", shapes.Named),
        "downstream": ("downstream", shapes.Named),
        "jobs": ("job", shapes.Accessor),
        "tests": ("test", shapes.Accessor),
        "exposures": ("exposure", shapes.Accessor),
        "versions": ("load", shapes.Load),
        "runs": ("run", shapes.RunSummary),
        "gaps": ("gap", shapes.Gap),
    },
    "job": {
        "datasets": ("dataset", shapes.Accessor),
        "operations": ("operation", shapes.OperationDetails),
        "steps": ("step", shapes.Step),
        "runs": ("run", shapes.RunSummary),
        "gaps": ("gap", shapes.Gap),
    },
    "run": {
        "read": ("read", shapes.Transfer),
        "wrote": ("wrote", shapes.Transfer),
        "attempted": ("attempted", shapes.Named),
        "children": ("child", shapes.RunSummary),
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
            kind = details.get("kind", "job").capitalize()
            return Document(f"{kind} {details['name']}", _job(details))
        case "run":
            return Document(f"Run {details['id']}", _run(details))


def _catalog(catalog: shapes.Overview) -> list[Block]:
    datasets = [
        (
            _name(it),
            it["namespace"],
            it["column_count"],
            it.get("rows"),
            listed(it["owners"]),
            Span("dropped", "warning") if it.get("dropped") else it.get("updated"),
        )
        for it in catalog["datasets"]
    ]
    jobs, tests, exposures = (
        [(_name(it), it["namespace"], listed(it["owners"])) for it in catalog.get(key, ())]
        for key in ("jobs", "tests", "exposures")
    )
    if not (datasets or jobs or tests or exposures):
        return [Note("The catalog is empty. Try: headwater demo")]
    counts = [counted(len(datasets), "dataset"), counted(len(jobs), "job")]
    counts += [
        counted(len(it), noun) for noun, it in (("test", tests), ("exposure", exposures)) if it
    ]
    return [
        Note(f"{listed(counts[:-1])} and {counts[-1]}.", "muted"),
        *section(
            "Datasets", ("Name", "Namespace", "Columns", "Rows", "Owners", "Updated"), datasets
        ),
        *section("Jobs", ("Name", "Namespace", "Owners"), jobs),
        *section("Tests", ("Name", "Namespace", "Owners"), tests),
        *section("Exposures", ("Name", "Namespace", "Owners"), exposures),
    ]


def _dataset(dataset: shapes.DatasetDetails) -> list[Block]:
    home = dataset["namespace"]
    columns = [
        (
            Span(column["name"], "name"),
            column.get("type"),
            column["origin"],
            of_tags.own(column),
            one_line(column.get("description")),
            None if column["declared"] else Span("in no schema", "warning"),
        )
        for column in dataset["columns"]
    ]
    loads = dataset["versions"]
    versions = sum(load.get("version") is not None for load in loads)
    # Versions with rows name their runs already.
    loaded = {(load["job"], load.get("run")) for load in loads}
    others = [run for run in dataset["runs"] if (run["job"], run["id"]) not in loaded]
    return [
        facts(
            ("Namespace", home),
            ("State", Span("dropped", "warning") if dataset["dropped"] else None),
            ("Description", one_line(dataset.get("description"))),
            ("Aliases", _neighbours(dataset["aliases"], home)),
            ("Owners", listed(dataset["owners"])),
            ("Tags", of_tags.own(dataset)),
            ("Key", listed(dataset["key"])),
            ("Rows", dataset.get("rows")),
            ("Updated", _freshness(dataset)),
            ("Last failure", _failure(dataset["last_failure"])),
            ("Upstream", _neighbours(dataset["upstream"], home)),
            ("Downstream", _neighbours(dataset["downstream"], home)),
            ("Facets", listed(dataset["facets"])),
        ),
        *section("Columns", ("Name", "Type", "Origin", "Tags", "Description", "Note"), columns),
        *_unused(dataset),
        *of_tags.inherited_section(dataset),
        *_foreign_keys(dataset.get("foreign_keys", ()), home),
        *_accessors("Jobs", dataset["jobs"], home),
        *_accessors("Tests", dataset.get("tests", ()), home),
        *_accessors("Exposures", dataset.get("exposures", ()), home),
        *_loads(_latest("Versions", versions, dataset["version_count"]), loads, dataset["name"]),
        *runs.run_section("Latest runs", dataset["runs"] if others else []),
        *gap_section(dataset["gaps"], {dataset["id"]: dataset["name"]}),
    ]


def _unused(dataset: shapes.DatasetDetails) -> list[Block]:
    unused = dataset.get("unused")
    if not unused or not unused["columns"]:
        return []
    every = len(unused["columns"]) == len(dataset["columns"])
    names = "any of its columns" if every else listed(unused["columns"])
    if not unused["unless"]:
        return [Note(f"Nothing uses {names}.")]
    doubt = f"it is not known which columns {some(unused['unless'])} may read"
    return [Note(f"Nothing is known to use {names}, but {doubt}.", "warning")]


def _foreign_keys(keys: Sequence[shapes.ForeignKey], home: str) -> list[Block]:
    rows = [
        (
            Span(listed(key["columns"]), "name"),
            _neighbours([{"namespace": other["namespace"], "name": other["dataset"]}], home),
            listed(other["columns"]),
        )
        for key in keys
        for other in [key["references"]]
    ]
    return section("Foreign keys", ("Columns", "References", "Its columns"), rows)


def _freshness(dataset: shapes.DatasetDetails) -> str | None:
    time, run = dataset["updated"], dataset["updated_by"]
    return f"{runs.with_age(time)}, by {runs.named(run)}" if time and run else None


def _failure(run: shapes.RunSummary | None) -> Span | None:
    if run is None:
        return None
    return Span(listed(filter(None, [run["ended"] or run["started"], runs.named(run)])), "bad")


def _job(job: shapes.JobDetails) -> list[Block]:
    title = _latest("Runs", len(job["runs"]), job["run_count"])
    return [
        facts(
            ("Namespace", job["namespace"]),
            ("Description", one_line(job.get("description"))),
            ("Owners", listed(job["owners"])),
            ("Tags", listed(job["tags"])),
            ("Facets", listed(job["facets"])),
        ),
        *_accessors("Datasets", job["datasets"], job["namespace"]),
        *_operations(job["operations"]),
        *_steps(job["steps"]),
        *runs.run_section(title, job["runs"], job["name"]),
        *gap_section(job.get("gaps", ()), {job["id"]: job["name"]}),
    ]


def _run(run: shapes.RunDetails) -> list[Block]:
    shown, total = len(run["children"]), run["child_count"]
    children = f"Child runs ({shown:,} of {total:,})" if shown < total else "Child runs"
    return [
        facts(
            ("Job", run["job"]),
            ("Namespace", run["namespace"]),
            ("Part of", run["parent"] and runs.named(run["parent"])),
            ("State", runs.state(run)),
            ("Started", run.get("started")),
            ("Ended", run.get("ended")),
            ("Duration", runs.duration(run)),
            ("Error", runs.error(run)),
            ("SQL", Span(runs.excerpt(run["sql"]), "code") if run["sql"] else None),
            ("Facets", listed(run["facets"])),
        ),
        *_transfers(run),
        *runs.run_section(children, run["children"]),
        *_loads("Loads", run["loads"], None),
        *_operations(run["operations"]),
        *_steps(run["steps"]),
    ]


def _transfers(run: shapes.RunDetails) -> list[Block]:
    rows = [
        (
            Span(_neighbours([it], run["namespace"]), "name"),
            access,
            it.get("mode"),
            it.get("rows"),
            it.get("bytes"),
            some(it.get("partitions", ())),
        )
        for access in ("read", "wrote", "attempted")
        for it in run[access]
    ]
    return section("Datasets", ("Name", "Access", "Mode", "Rows", "Bytes", "Partitions"), rows)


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
    linked = any(it["follows"] for it in operations)
    rows = [
        (
            Span(f"{it['position']}. {it['name']}" if linked else it["name"], "name"),
            listed(map(str, it["follows"])),
            it["type"],
            it["shape"],
            listed(map(property_name, it["traced_as"])),
            it.get("dataset"),
            _fields(it["inputs"]),
            _fields(it["outputs"]),
            it.get("influence"),
            Span(code, "code") if (code := runs.excerpt(_expression(it))) else None,
            one_line(it.get("description")),
            it.get("time"),
        )
        for it in operations
    ]
    what = ("Name", "Follows", "Type", "Shape", "Traced as", "Dataset", "Inputs", "Outputs")
    return section("Operations", (*what, "Influence", "Expression", "Description", "Time"), rows)


def _expression(operation: shapes.OperationDetails) -> str:
    computed = (it for it in operation["outputs"] if it.get("expression"))
    return operation.get("expression") or "; ".join(
        f"{it['name']} = {it['expression']}" for it in computed
    )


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
        rows += [{**part, "record": record} for part in details.get(key, ())]
    return Sheet(list(dict.fromkeys(columns)), rows)
