"""A manifest with SQL for every node, after a command that compiled only some.

Otherwise `--select` would replace the lineage of the columns of all other models with gaps.
"""

from pathlib import Path
from typing import Any

import orjson

from ...formats.dbt.artifacts import Node
from ...formats.dbt.graph import Graph


def write_completed(manifest: Path, graph: Graph, copy: Path) -> None:
    """A node that was not compiled takes the SQL that dbt last compiled for it, if any fits."""
    content: dict[str, Any] = orjson.loads(manifest.read_bytes())
    for key, listed in content["nodes"].items():
        node = graph.nodes.get(key)
        if node is None or node.code or node.language != "sql":
            continue
        path = _compiled_file(manifest.parent, node, listed.get("path") or "")
        try:
            code = path.read_text(encoding="utf-8")
        except (OSError, UnicodeError):
            continue
        # One that was compiled for another target, or before a new `ref`, reads other tables.
        if all(each.relation_name in code for each in graph.parents(node)):
            listed["compiled_code"], listed["compiled_path"] = code, str(path)
    copy.write_bytes(orjson.dumps(content))


def _compiled_file(target: Path, node: Node, own: str) -> Path:
    """Where one file defines several nodes, dbt makes a folder of its name."""
    path = target / "compiled" / node.package_name / node.original_file_path
    return path if Path(own).name == path.name else path / own
