"""The records of each kind of node."""

from collections.abc import Iterator
from dataclasses import replace

from ...records import (
    Access,
    Dataset,
    Gap,
    Job,
    JobKind,
    Record,
    Run,
    Script,
    Version,
    Write,
    WriteMode,
    digest,
)
from .artifacts import Catalog, Node
from .checks import Checks
from .code import own_file, place_of, sql_of
from .columns import Tables
from .describing import owners, tags
from .graph import Graph

_NOT_COMPILED = "{} is not compiled, so its use of columns is unknown. Run `dbt compile`."
_PYTHON = "{} is written in Python, so only its tables are known. A catalog file can add columns."
_LOST = "{} depends on {}, which the manifest does not hold."


def _has_sql(node: Node) -> bool:
    return node.language == "sql" and bool(node.code.strip())


def _mode_of(node: Node) -> WriteMode:
    keeps_rows = node.resource_type == "snapshot" or node.config.materialized == "incremental"
    return "append" if keeps_rows else "overwrite"


class Nodes:
    def __init__(self, graph: Graph, catalog: Catalog | None) -> None:
        self._graph = graph
        self._tables = Tables(graph, catalog)
        self._checks = Checks(graph, self._tables)
        self._from_sql = {
            name for key, name in graph.datasets.items() if _has_sql(graph.nodes[key])
        }
        self.uncompiled: list[Node] = []

    def records(self) -> Iterator[Record]:
        for node in self._graph.nodes.values():
            if node.unique_id in self._graph.datasets:
                yield self._dataset(node)
                if self._graph.is_built_here(node):
                    yield from self._model(node)
            elif node.resource_type == "test":
                yield from self._test(node)
            elif node.resource_type == "exposure":
                description = "\n\n".join(filter(None, (node.description.strip(), node.url)))
                job = replace(self._job(node, "exposure"), description=description or None)
                yield from self._declared(job, node)

    def _dataset(self, node: Node) -> Dataset:
        """Where there is SQL it alone says which columns exist, since catalog.json may be stale."""
        name = self._graph.datasets[node.unique_id]
        dataset = Dataset(
            name,
            description=node.description or None,
            owners=owners(node, self._graph.manifest),
            tags=tags(node),
            key=self._checks.key(node),
            foreign_keys=self._checks.foreign_keys(name),
        )
        table = self._tables[name]
        if name in self._from_sql or not table.columns:
            return dataset
        coverage = "complete" if table.complete else "adds"
        return replace(dataset, columns=table.columns, coverage=coverage)

    def _model(self, node: Node) -> Iterator[Record]:
        job, name = self._job(node, "job"), self._graph.datasets[node.unique_id]
        if _has_sql(node):
            yield job
            yield replace(self._script(node, node), target=self._tables[name], mode=_mode_of(node))
            return
        if node.language == "sql":
            self.uncompiled.append(node)
            gap = self._gap("not_compiled", _NOT_COMPILED, node)
        else:
            gap = self._gap("python_model", _PYTHON, node)
        yield from self._declared(job, node, Version(name, mode=_mode_of(node)))
        inputs = self._graph.inputs(node)
        yield Write(job.job, name, "declared", _mode_of(node), inputs, gaps=(gap, *job.gaps))

    def _test(self, node: Node) -> Iterator[Record]:
        job, subject = self._job(node, "test"), self._checks.subject(node)
        parents = self._graph.parents(node)
        if not job.owners:
            tested = [subject] if subject else parents
            inherited = {name for each in tested for name in owners(each, self._graph.manifest)}
            job = replace(job, owners=tuple(sorted(inherited)))
        if _has_sql(node):
            yield job
            # A test's own schema is only where its failures are stored.
            yield self._script(node, subject or next(iter(parents), node))
            return
        self.uncompiled.append(node)
        uses = self._checks.uses(node)
        gaps = () if uses else (self._gap("not_compiled", _NOT_COMPILED, node),)
        yield from self._declared(replace(job, uses=uses, gaps=(*gaps, *job.gaps)), node)

    def _job(self, node: Node, kind: JobKind) -> Job:
        lost = self._graph.lost_parents(node)
        return Job(
            self._graph.job(node),
            "dbt",
            description=node.description or None,
            owners=owners(node, self._graph.manifest),
            tags=tags(node),
            kind=kind,
            gaps=tuple(self._gap("missing_parent", _LOST, node, each) for each in lost),
        )

    def _declared(self, job: Job, node: Node, *writes: Version) -> Iterator[Record]:
        """What the manifest alone says that a job reads and writes."""
        inputs = self._graph.inputs(node)
        accesses = [Access(each, "read") for each in inputs]
        accesses += (Access(each.dataset, "write") for each in writes)
        yield replace(job, accesses=tuple(accesses))
        reads = tuple(map(Version, inputs))
        yield Run(job.job, digest("run", job.job, None), "declared", reads=reads, writes=writes)

    def _script(self, node: Node, beside: Node) -> Script:
        graph = self._graph
        file, first_line = place_of(node, graph.project)
        return Script(
            graph.job(node),
            sql_of(node, graph),
            file,
            graph.namespace,
            graph.dialect,
            database=beside.database or None,
            schema=beside.schema_name or None,
            first_line=first_line,
            inputs=graph.inputs(node),
        )

    def _gap(self, code: str, message: str, node: Node, *more: str) -> Gap:
        text = message.format(self._graph.job(node).name, *more)
        return Gap(code, text, own_file(node, self._graph.project))
