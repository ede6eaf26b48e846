"""One dbt command, from its arguments to a capture."""

from collections.abc import Callable, Sequence
from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import InputError
from ...formats.dbt.artifacts import Manifest, load
from ...formats.dbt.code import own_file
from ...formats.dbt.graph import Graph
from ...naming import canonical
from ..model import Capture, CapturedTable
from .invoking import command_line, invoke
from .keys import Keys
from .outcomes import Outcome, read_outcomes
from .seeds import with_lines
from .watching import Watch


@dataclass(frozen=True)
class ProjectRun:
    capture: Capture
    outcomes: list[Outcome]  # the command's own first. There are none if nothing was selected
    succeeded: bool
    manifest: Path
    graph: Graph


def run_project(
    folder: Path,
    *,
    arguments: Sequence[str] = (),
    namespace: str | None = None,
    root: Path | None = None,
    run: str | None = None,
    dry_run: bool = False,
    views: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> ProjectRun:
    """Run dbt as if from the project's folder. A node that fails is an outcome, and no error."""
    command = command_line(folder, arguments)
    if dry_run:
        raise InputError(
            "--dry-run is not for dbt, which commits each model before it builds the next. "
            "To try a project out, give it another target, as in `-- build --target dev`."
        )
    watch = Watch(namespace, (root or folder).resolve())
    with chdir(folder), watch.attached():
        succeeded = invoke(folder, command)
        progress("Reading the tables that dbt left")
        capture, target = watch.finish(views), watch.target
    manifest = target / "manifest.json"
    graph = Graph(load(manifest, Manifest), watch.namespace, watch.adapter.type())
    outcomes = read_outcomes(target / "run_results.json", graph, run)
    capture = replace(capture, tables=_described(capture.tables, graph, watch))
    return ProjectRun(capture, outcomes, succeeded, manifest, graph)


def _described(tables: list[CapturedTable], graph: Graph, watch: Watch) -> list[CapturedTable]:
    """With what the project says of them: their spellings, keys and files."""
    spellings = {canonical(each): each for each in graph.datasets.values()}
    keys, described = Keys(graph), []
    for table in tables:
        table = replace(table, dataset=spellings.get(canonical(table.dataset), table.dataset))
        described.append(_in_its_file(replace(table, key=keys.of(table)), graph, watch))
    return described


def _in_its_file(table: CapturedTable, graph: Graph, watch: Watch) -> CapturedTable:
    node = graph.nodes.get(table.job.name) if table.job else None
    if not (table.left and node and node.resource_type == "seed"):
        return table
    if graph.datasets[node.unique_id] != table.dataset:  # a hook of the seed wrote it
        return table
    own = watch.node(node.unique_id)
    path = Path(own.root_path, own.original_file_path)
    placed = with_lines(table.left.table, path, own_file(node, graph.project), own.config.delimiter)
    return replace(table, left=replace(table.left, table=placed)) if placed else table
