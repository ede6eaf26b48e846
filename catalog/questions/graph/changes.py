"""What differs between the two moments of a graph that compares them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ...store.ids import is_column
from ...store.view.model import DatasetInfo, Edge
from ..column_types import usual_spelling
from ..graph_shapes import Change
from .atlas import Atlas


def change_of(versions: Sequence[object]) -> Change | None:
    """`versions` has what each moment holds of a thing, or None where it is absent."""
    then, now = versions[0], versions[-1]
    if then == now:
        return None
    return "added" if then is None else "removed" if now is None else "changed"


def making(edge: Edge) -> object:
    return edge.subtype, edge.expression, edge.masking


class Changes:
    """A node or a column has changed if its description has, or how it is made."""

    def __init__(self, atlas: Atlas, datasets: Iterable[str]) -> None:
        self._atlas = atlas
        self._altered: set[str] = set()
        if len(atlas.moments) == 1:
            return
        ids, said = list(datasets), []
        for moment in atlas.moments:
            facts: dict[str, set[object]] = defaultdict(set)
            for key, found in moment.view.resolver.datasets(ids).items():
                facts[key].update((e.name, usual_spelling(e.type)) for e in found.columns)
                for edge in found.edges:
                    for node in (key, edge.job_id, *filter(is_column, [edge.target])):
                        facts[node].add((edge.identity, making(edge)))
            said.append(facts)
        then, now = said
        self._altered = {key for key in then.keys() | now.keys() if then[key] != now[key]}

    def of_node(self, node: str) -> Change | None:
        versions = [
            None if each is None else (each.owners, each.tags, _is_dropped(each))
            for each in self._atlas.versions(node)
        ]
        return self.of(node, versions)

    def of(self, key: str, versions: Sequence[object]) -> Change | None:
        return change_of(versions) or ("changed" if key in self._altered else None)


def _is_dropped(info: object) -> bool:
    return isinstance(info, DatasetInfo) and info.dropped
