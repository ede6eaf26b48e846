"""Exported pipelines: stages, connections and schemas, but no field operations."""

from ...errors import quoted
from ...operations.names import STAR
from ...records import Gap, Name
from .avro import Schema, read_schema, schemas_by_name, top_level
from .findings import Findings
from .held import Held
from .job import JobLineage
from .locations import locate
from .nodes import Node
from .ordering import in_order
from .plugins import steps_of
from .stages import Stage, connected, named_stages
from .steps import NotUnderstoodError, Step

_CONTROL = ("action", "postaction", "condition", "alertpublisher")
_STOCK_DESCRIPTION = "Data Pipeline Application"


def read_export(root: Node, findings: Findings) -> None:
    config = root["config"] or root
    name = Name(findings.namespace, root["name"].name_or(findings.fallback_job.name))
    job = findings.job(name, "declared")
    if (description := root["description"].text()) != _STOCK_DESCRIPTION:
        job.description = description
    nodes = named_stages((each["name"].name(), each) for each in config["stages"].items())
    feeders = connected(nodes, config["connections"])
    done: dict[str, Stage] = {}
    gaps = []
    for each in in_order(feeders, config["connections"], "stages"):
        done[each] = Stage(each, job, [done[feeder] for feeder in feeders[each]])
        plugin = _Plugin(nodes[each], done[each], job, findings)
        plugin.run()
        gaps += plugin.gaps()
    for output in job.outputs.values():
        output.gaps += gaps


class _Plugin:
    def __init__(self, node: Node, stage: Stage, job: JobLineage, findings: Findings) -> None:
        plugin = node["plugin"]
        self._node, self._stage, self._job, self._findings = node, stage, job, findings
        self._name, self._kind = plugin["name"].name(), plugin["type"].name().lower()
        self._properties = {
            key: str(each.value).strip()
            for key, each in plugin["properties"].pairs()
            if isinstance(each.value, str | int) and str(each.value).strip()
        }
        self._called = f"the stage {quoted(stage.name)} ({self._name})"
        self._has_many_tables = "multi" in self._name.lower()

    def run(self) -> None:
        stage = self._stage
        if self._kind in _CONTROL:
            if self._kind == "condition":
                stage.take_inputs(joins=False)
            else:
                stage.end_flow()
            stage.apply(Step(self._name))
        elif self._kind.endswith("source"):
            self._source(self._schema())
        else:
            self._learn_inputs()
            stage.take_inputs(joins=self._kind.endswith("joiner"))
            if self._kind.endswith("sink"):
                self._sink(self._schema())
            else:
                self._transform(self._schema())

    def gaps(self) -> list[Gap]:
        if self._kind != "action" or self._properties.keys().isdisjoint({"sql", "query"}):
            return []
        message = (
            f"The pipeline runs SQL in {self._called}, which may read or write other datasets. "
            "A catalog file can declare them."
        )
        return [Gap("unread_action", message)]

    def _schema(self) -> Schema | None:
        """With several ports, the fields of them all."""
        ports = filter(None, schemas_by_name(self._node["outputSchema"]).values())
        shown = {name: column for each in ports for name, column in each.items()}
        if self._kind.endswith(("source", "sink")):  # what runs wins over what the studio shows
            return read_schema(self._node["plugin"]["properties"]["schema"]) or shown or None
        return shown or read_schema(self._node["plugin"]["properties"]["schema"])

    def _learn_inputs(self) -> None:
        """A stage's input schema stands in for an output schema that its feeder lacks."""
        schemas = schemas_by_name(self._node["inputSchema"])
        for feeder in self._stage.feeders:
            if STAR in feeder.fields and (schema := schemas.get(feeder.name)):
                feeder.fields = {name: feeder.find(name) for name in top_level(schema)}

    def _dataset(self) -> Name:
        dataset, gap = locate(self._name, self._properties, self._job.name, self._stage.name)
        if gap:
            self._findings.schemas.add_gap(dataset, gap)
        return dataset

    def _source(self, schema: Schema | None) -> None:
        outputs = tuple(top_level(schema)) if schema else (STAR,)
        self._stage.apply(Step(self._name, "read", (), outputs, dataset=self._dataset()), schema)
        self._stage.finish(schema)
        if self._has_many_tables:
            self._forget(f"{self._called} reads many tables")

    def _sink(self, schema: Schema | None) -> None:
        stage, dataset = self._stage, self._dataset()
        if self._has_many_tables:
            self._forget(f"{self._called} writes many tables")
        self._findings.schemas.add(dataset, (schema or {}).values())
        inputs = tuple(top_level(schema) if schema else stage.fields) or (STAR,)
        mode = "overwrite" if self._properties.get("truncateTable", "").lower() == "true" else None
        stage.apply(Step(self._name, "write", inputs, dataset=dataset, mode=mode))
        stage.finish(schema)
        stage.end_flow()

    def _transform(self, schema: Schema | None) -> None:
        inputs, outputs = list(self._stage.fields), top_level(schema) if schema else None
        try:
            steps = steps_of(self._name, self._properties, inputs, outputs) or [Step(self._name)]
        except NotUnderstoodError as error:
            names, why = tuple(inputs), f"{self._called} {error}"
            steps = [
                Step(self._name, "transform", names, (*(outputs or [STAR]),), names, unknown=why)
            ]
        for step in steps:
            self._stage.apply(step)
        self._stage.finish(schema)

    def _forget(self, why: str) -> None:
        fields = self._stage.fields
        self._stage.fields = {name: Held(name, f.id, unknown=why) for name, f in fields.items()}
