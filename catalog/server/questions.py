"""The questions that have a route. A test holds their parameters to the commands' options."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..front import receipts
from ..front.catalog import Catalog
from ..front.templates import typed
from ..questions import graph_shapes, shapes
from ..reports import FORMATS, as_csv, of_rows, write_report
from .parameters import Parameter


@dataclass(frozen=True)
class Question:
    name: str
    summary: str
    ask: Callable[..., object]  # takes the catalog, and the arguments by name
    shape: Any
    report: str  # its kind among the `FORMATS`
    own: tuple[Parameter, ...] = ()
    needs_store: bool = True
    all_as_csv: Callable[..., Iterator[str]] | None = None  # the lines of an answer with no limit

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        formats = FORMATS[self.report]
        return (
            *self.own,
            Parameter("namespace", "The namespace of the names given."),
            Parameter("format", "How to write the answer.", default="json", choices=formats),
        )


def _limit(default: int, what: str) -> Parameter:
    return Parameter("limit", f"The most {what}; 0 for all.", "count", default)


def _diff(catalog: Catalog, **given: Any) -> object:
    return catalog.diff(from_=given.pop("from", None), **given)


def _graph(catalog: Catalog, picture: bool = False, **given: Any) -> object:
    graph = catalog.graph(**given)
    if not picture:
        return graph
    write_report("graph", graph, "svg", svg := io.StringIO())
    return {**graph, "picture": svg.getvalue()}


def _all_rows(catalog: Catalog, **given: Any) -> Iterator[str]:
    return as_csv.lines(of_rows.sheet(*catalog.rows.stream(**given)))


def _query(catalog: Catalog, template: str | None = None, **given: Any) -> object:
    if template is None:
        return catalog.templates()
    params = typed(given.pop("param", {}).items(), "param=")
    return catalog.query(template=template, params=params, **given)


_DATASET = Parameter("dataset", "A dataset's name, or an unambiguous tail of it.", required=True)
_ANY_DATASET = replace(_DATASET, required=False)
_AS_OF = Parameter("as_of", "Answer as of a time, or an age such as 2d.")
_ROWS = (
    Parameter("key", "Rows with this key. Repeat it for a composite one.", "texts"),
    Parameter("where", "COL=VALUE: rows with this value. Repeat it to narrow them.", "pairs"),
)
_WALK = (
    *_ROWS,
    Parameter("row", "The row with this id, even a superseded one."),
    Parameter("depth", "The most steps to take.", "count"),
    Parameter("version", "Start from this version of its rows."),
    _AS_OF,
)

QUESTIONS = (
    Question(
        "trace",
        "Where did this come from, or where does it go?",
        Catalog.trace,
        shapes.Trace,
        "trace",
        (
            _DATASET,
            Parameter("column", "Trace this column, or with a row, this cell."),
            Parameter("down", "Go downstream, to what it feeds.", "flag"),
            Parameter("absolute", "Show only the start and the far ends.", "flag"),
            Parameter("indirect", "Add influences, such as filters and joins.", "flag"),
            *_WALK,
            _limit(1000, "nodes to show"),
        ),
    ),
    Question(
        "impact",
        "What would a change reach, or whom does a run affect?",
        Catalog.impact,
        shapes.Impact,
        "impact",
        (
            _ANY_DATASET,
            Parameter("column", "A column that changes.", "texts"),
            Parameter("change", "values, drop, rename:NAME or retype:TYPE.", default="values"),
            Parameter("run", "Start from what this run wrote, or failed to write."),
            Parameter("job", "The job of that run."),
            *_WALK,
            _limit(0, "entries to list"),
        ),
    ),
    Question(
        "graph",
        "Which datasets and jobs are around this one?",
        _graph,
        graph_shapes.Graph,
        "graph",
        (
            _ANY_DATASET,
            Parameter("job", "Start from this job."),
            Parameter("column", "Light this column's whole path."),
            Parameter("up", "How many datasets to go upstream.", "count", 2),
            Parameter("down", "How many datasets to go downstream.", "count", 2),
            Parameter("expand", "up:ID or down:ID: one more step from that node.", "texts"),
            Parameter("ungroup", "A group's id: show more of its members.", "texts"),
            Parameter("open", "A dataset's id or name: list its columns.", "texts"),
            Parameter("indirect", "Add influences, such as filters and joins.", "flag"),
            Parameter("compare", "Mark what has changed since as_of.", "flag"),
            Parameter("picture", "In JSON, add the SVG of this graph as `picture`.", "flag"),
            _AS_OF,
            _limit(1000, "nodes to show"),
        ),
    ),
    Question(
        "plan",
        "Which operations does a job have?",
        Catalog.plan,
        graph_shapes.Plan,
        "plan",
        (
            Parameter("job", "A job's name."),
            Parameter("run", "The plan that this run executed."),
            Parameter("field", "Light this field, by its id or its name."),
            _AS_OF,
        ),
    ),
    Question(
        "activity",
        "What has run or failed, and what is stale?",
        Catalog.activity,
        graph_shapes.Activity,
        "activity",
        (_AS_OF, _limit(10, "entries in each list")),
    ),
    Question(
        "rows",
        "Which rows does a dataset have, or a row set?",
        lambda catalog, **given: catalog.rows.list(**given),
        graph_shapes.RowPage,
        "rows",
        (
            _ANY_DATASET,
            *_ROWS,
            Parameter("contains", "Rows with this text in a value or the key."),
            Parameter("set", "The rows of this row set, whose id a trace gives."),
            Parameter("version", "The rows of this version."),
            Parameter("offset", "Skip so many rows.", "count", 0),
            _AS_OF,
            _limit(50, "rows to list"),
        ),
        all_as_csv=_all_rows,
    ),
    Question(
        "audit",
        "Is every row accounted for?",
        Catalog.audit,
        shapes.Audit,
        "audit",
        (_ANY_DATASET, _AS_OF, _limit(20, "rows to list of each kind")),
    ),
    Question(
        "search",
        "Find datasets, columns and jobs.",
        Catalog.search,
        shapes.Search,
        "search",
        (
            Parameter("text", "Part of a name, tag, owner or description.", required=True),
            _AS_OF,
            _limit(50, "matches to list"),
        ),
    ),
    Question(
        "show",
        "Describe the catalog, a dataset, a job or a run.",
        Catalog.show,
        shapes.Details,
        "show",
        (
            _ANY_DATASET,
            Parameter("job", "A job, with its operations and runs."),
            Parameter("run", "A run, with its files and row counts."),
            _AS_OF,
        ),
    ),
    Question(
        "diff",
        "How did a dataset's schema and lineage change?",
        _diff,
        shapes.Diff,
        "diff",
        (
            _DATASET,
            Parameter("from", "A time or an age. The default is just before its last change."),
            Parameter("to", "The later time. The default is now."),
        ),
    ),
    Question(
        "query",
        "Run a template. With none, list the templates.",
        _query,
        list[dict[str, Any]],
        "records",
        (
            Parameter("template", "The name of a template."),
            Parameter("param", "NAME=VALUE as text, or NAME:=JSON.", "pairs"),
            Parameter("timeout", "The time limit in seconds; 0 for none.", "seconds", 60),
        ),
    ),
    Question(
        "aliases",
        "List the names that are joined.",
        Catalog.aliases,
        list[receipts.Alias],
        "records",
    ),
    Question(
        "ingests",
        "List what has been written to the whole catalog, the latest first.",
        lambda catalog, limit, **_: catalog.ingests(limit=limit),
        list[receipts.Ingest],
        "records",
        (_limit(50, "ingests to list"),),
    ),
    Question(
        "templates",
        "List the Cypher templates.",
        lambda catalog, **_: catalog.templates(),
        list[receipts.Template],
        "records",
        needs_store=False,
    ),
)
