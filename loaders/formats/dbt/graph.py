"""A manifest's nodes: what each is called, and which tables it depends on."""

from collections import Counter
from hashlib import md5

from ...records import Name
from .adapters import unquoted
from .artifacts import Manifest, Node

_BUILT = ("model", "snapshot", "seed")


def project_name(manifest: Manifest) -> str:
    """Before dbt 1.6 a manifest holds only the name's hash."""
    if manifest.metadata.project_name:
        return manifest.metadata.project_name
    nodes = (*manifest.nodes.values(), *manifest.sources.values())
    packages = [name for name, _ in Counter(each.package_name for each in nodes).most_common()]
    hashes = {md5(each.encode(), usedforsecurity=False).hexdigest(): each for each in packages}
    return hashes.get(manifest.metadata.project_id) or next(filter(None, packages), "dbt")


def databases(manifest: Manifest) -> list[str]:
    """Those that the project builds in, the commonest first."""
    counts = Counter(e.database for e in manifest.nodes.values() if e.resource_type in _BUILT)
    return sorted(filter(None, counts), key=lambda name: (-counts[name], name))


def is_table(node: Node) -> bool:
    return node.resource_type in (*_BUILT, "source") and node.config.materialized != "ephemeral"


class Graph:
    def __init__(self, manifest: Manifest, namespace: str, dialect: str | None) -> None:
        self.manifest, self.namespace, self.dialect = manifest, namespace, dialect
        self.project = project_name(manifest)
        listed = (*manifest.nodes.values(), *manifest.sources.values())
        listed = sorted((*listed, *manifest.exposures.values()), key=lambda each: each.unique_id)
        self.nodes = {each.unique_id: each for each in listed if each.config.enabled}
        self.datasets = {key: self._dataset(e) for key, e in self.nodes.items() if is_table(e)}
        self._short_names = Counter(map(_without_hash, self.nodes.values()))

    def job(self, node: Node) -> Name:
        """Its unique id. A generic test keeps the hash in it only where two would be confused."""
        short = _without_hash(node)
        return Name(self.namespace, short if self._short_names[short] == 1 else node.unique_id)

    def inputs(self, node: Node) -> tuple[Name, ...]:
        return tuple(sorted({self.datasets[each.unique_id] for each in self.parents(node)}))

    def parents(self, node: Node) -> list[Node]:
        """The nearest tables upstream, through ephemeral models, metrics and the like."""
        return [self.nodes[key] for key in self._nearest(node) if key in self.datasets]

    def lost_parents(self, node: Node) -> list[str]:
        return [key for key in self._nearest(node) if key not in self.datasets]

    def is_built_here(self, node: Node) -> bool:
        """A model of another project is listed with no code."""
        if node.resource_type not in ("model", "snapshot"):
            return False
        return node.package_name == self.project or bool(node.raw or node.code)

    def _nearest(self, node: Node) -> list[str]:
        ends, seen, waiting = [], set(), list(node.depends_on.nodes)
        while waiting:
            if (key := waiting.pop()) in seen:
                continue
            seen.add(key)
            if key in self.nodes and key not in self.datasets:
                waiting += self.nodes[key].depends_on.nodes
            elif key not in self.nodes and key.partition(".")[0] not in (*_BUILT, "source"):
                waiting += self.manifest.parent_map.get(key, ())
            else:
                ends.append(key)
        return sorted(ends)

    def _dataset(self, node: Node) -> Name:
        parts = [each for each in (node.database, node.schema_name) if each]
        parts.append(node.table or node.name)
        if self.dialect == "postgres" and node.relation_name:  # where case tells tables apart
            parts = [e if f'"{unquoted(e)}"' in node.relation_name else e.lower() for e in parts]
        return Name(self.namespace, ".".join(map(unquoted, parts)))


def _without_hash(node: Node) -> str:
    return f"test.{node.package_name}.{node.name}" if node.test_metadata else node.unique_id
