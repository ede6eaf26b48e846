"""A node's compiled SQL, made the same for every compile, and the file that its lines count in."""

import re
from datetime import datetime

from .artifacts import Metadata, Node
from .graph import Graph
from .snapshots import with_history

_UUID_LENGTH = 36
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)[ T]\d\d:\d\d:\d\d\.\d{6}\+00:00")
_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}", re.DOTALL)
_JINJA = re.compile(r"\{[{%#]|[}%#]\}")


def sql_of(node: Node, graph: Graph) -> str:
    text = _without_invocation(node, graph.manifest.metadata)
    for parent in graph.parents(node):
        if parent.resource_type == "source" and _is_file(parent.relation_name):
            text = text.replace(parent.relation_name, _as_table(parent))
    return with_history(text, node.config) if node.resource_type == "snapshot" else text


def place_of(node: Node, project: str) -> tuple[str, int]:
    """The node's own file if its lines can be told, else the compiled one, and the first line."""
    shift = 0 if node.resource_type == "snapshot" else _shift(node.raw, node.code)
    if shift is not None and not node.test_metadata:
        return own_file(node, project), shift + 1
    # The folder above `compiled` may be another, or absolute, on the next machine.
    _, found, tail = f"/{_forward(node.compiled_path)}".rpartition(
        f"/compiled/{node.package_name}/"
    )
    tail = tail if found else _forward(node.original_file_path)
    return f"target/compiled/{node.package_name}/{tail}", 1


def own_file(node: Node, project: str) -> str:
    path = _forward(node.original_file_path) or node.unique_id
    return path if node.package_name == project else f"dbt_packages/{node.package_name}/{path}"


def _without_invocation(node: Node, metadata: Metadata) -> str:
    """Audit columns hold the id and the time of the command that compiled them."""

    def steady(moment: re.Match[str]) -> str:
        made = metadata.generated_at
        is_now = made and moment[1] in _days_around(made) and moment[0] not in node.raw
        return "<run_started_at>" if is_now else moment[0]

    text = _MOMENT.sub(steady, node.code) if "+00:00" in node.code else node.code
    if len(metadata.invocation_id) == _UUID_LENGTH:
        return text.replace(metadata.invocation_id, "<invocation_id>")
    return text


def _days_around(moment: datetime) -> list[str]:
    return [datetime.fromordinal(max(1, moment.toordinal() - n)).date().isoformat() for n in (0, 1)]


def _is_file(relation: str) -> bool:
    """dbt-duckdb puts a source's `external_location` where its name would be."""
    return relation.startswith("'") or re.match(r"\w*\s*\(", relation) is not None


def _as_table(source: Node) -> str:
    parts = (source.database, source.schema_name, source.table or source.name)
    return ".".join(f'"{each}"' for each in parts if each) + "\n" * source.relation_name.count("\n")


def _shift(raw: str, compiled: str) -> int | None:
    """How many lines Jinja took from the top, as a `config` does, if it moved no others."""
    before, after = raw.rstrip().splitlines(), compiled.rstrip().splitlines()
    shift = len(before) - len(after)
    first = next((n for n, line in enumerate(after) if line.strip()), 0)
    if shift < 0 or (shift and _TAG.sub("", "\n".join(before[: shift + first])).strip()):
        return None
    pairs = zip(before[shift:], after, strict=True)
    same = all(not new.strip() or old == new or _JINJA.search(old) for old, new in pairs)
    return shift if same else None


def _forward(path: str) -> str:
    return path.replace("\\", "/")
