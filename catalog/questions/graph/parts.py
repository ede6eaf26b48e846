"""The chosen nodes, their columns and the edges between them, as they appear in the result."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from ....loaders.records import STRONGEST_BASIS_FIRST
from ...store.ids import dataset_of, is_job, job_id
from ...store.view.links import Link
from ...store.view.model import ColumnInfo, DatasetInfo, Edge, JobInfo
from .. import nodes
from ..column_types import usual_spelling
from ..freshness import newer_inputs
from ..graph_shapes import Change, ColumnEdge, Graph, GraphColumn, GraphEdge, GraphNode, State
from ..shapes import Gap
from .atlas import Atlas, Moment
from .changes import Changes, change_of, making
from .choice import LIT, Choice, Group, end_of
from .light import Light

Ends = tuple[str, str]


class Parts:
    def __init__(self, atlas: Atlas, choice: Choice, light: Light, opened: Collection[str]) -> None:
        self._atlas, self._choice, self._light = atlas, choice, light
        self._shown, self._groups = choice.shown, choice.groups()
        self._lit, self._opened = light.nodes(), opened
        self._datasets = [each for each in self._shown if not is_job(each)]
        self._changes = Changes(atlas, self._datasets)
        self._grouped: dict[tuple[str, bool], set[str]] = defaultdict(set)
        for group in self._groups:
            for node in {group.near, *(link.job for link in group.links)}:
                self._grouped[node, group.down] |= group.members
        self._states = self._find_states()
        self._gaps = self._find_gaps()
        self._gap_counts = Counter(dataset_of(gap["at"] or "") for gap in self._gaps)
        self._with_gaps = {gap["at"] for gap in self._gaps}

    def graph(self, start: str | None, *, indirect: bool) -> Graph:
        listed = [each for each in self._datasets if each in self._opened or each in self._lit]
        columns = self._columns(listed)
        counts = self._atlas.column_counts(self._datasets)
        shown = [self._node(key, columns.get(key), counts.get(key, 0)) for key in self._shown]
        return {
            "start": start,
            "lit": bool(self._light.columns),
            "truncated": self._choice.truncated or self._light.truncated,
            "gaps": self._gaps,
            "nodes": [*shown, *map(self._group_node, self._groups)],
            "edges": [*self._edges(), *map(self._group_edge, self._groups)],
            "column_edges": list(self._column_edges(columns, indirect)),
        }

    def _find_states(self) -> dict[str, State]:
        moment = self._atlas.moments[0]
        datasets = moment.view.datasets(self._datasets).values()
        states: dict[str, State] = dict.fromkeys(newer_inputs(moment.links, datasets), "stale")
        for each in datasets:
            if each.dropped:
                states[each.id] = "dropped"
            elif each.failed:
                states[each.id] = states[job_id(each.failed.job)] = "failed"
        return states

    def _find_gaps(self) -> list[Gap]:
        """Each node's own, and those that the lit path meets."""
        found: dict[str, list[Gap]] = defaultdict(list)
        for gap in self._light.gaps:
            found[dataset_of(gap["at"] or "")].append(gap)
        for key in self._shown:
            found[key] += (nodes.gap(each, key) for each in self._atlas.info(key).gaps)
        return [gap for key in sorted(found) for gap in nodes.distinct(found[key])]

    def _node(self, key: str, columns: list[GraphColumn] | None, count: int) -> GraphNode:
        info = self._atlas.info(key)
        return {
            "id": key,
            "type": info.kind if isinstance(info, JobInfo) else "dataset",
            "namespace": info.name.namespace,
            "name": info.name.name,
            "owners": list(info.owners),
            "tags": list(info.tags),
            "state": self._states.get(key),
            "gap_count": self._gap_counts[key],
            "column_count": count,
            "columns": columns,
            "more_up": self._more(key, down=False),
            "more_down": self._more(key, down=True),
            "count": 0,
            "lit": key in self._lit,
            "change": self._changes.of_node(key),
        }

    def _more(self, key: str, *, down: bool) -> int:
        ends = set(map(end_of, self._atlas.steps(key, down=down))) - self._grouped[key, down]
        return sum(end not in self._shown for end in ends)

    def _group_node(self, group: Group) -> GraphNode:
        members, noun = group.members, "dataset" if group.kind == LIT else group.kind
        more = "" if group.kind == "test" and group.page == 1 else " more"
        changes: set[Change | None] = {self._changes.of_node(each) for each in members}
        return {
            "id": group.id,
            "type": "group",
            "namespace": self._atlas.name(group.near).namespace,
            "name": f"{len(members):,}{more} {noun}{'s' * (len(members) != 1)}",
            "owners": [],
            "tags": [],
            "state": None,
            "gap_count": 0,
            "column_count": 0,
            "columns": None,
            "more_up": 0,
            "more_down": 0,
            "count": len(members),
            "lit": group.kind == LIT,
            "change": changes.pop() if len(changes) == 1 else "changed",
        }

    def _group_edge(self, group: Group) -> GraphEdge:
        """A group hangs on the job that all its members come through, if there is one."""
        jobs = {link.job for link in group.links}
        near = min(jobs) if len(jobs) == 1 and min(jobs) in self._shown else group.near
        ends = (near, group.id) if group.down else (group.id, near)
        return {**self._edge(ends, min(group.links, key=_doubt)), "lit": group.kind == LIT}

    def _edges(self) -> Iterator[GraphEdge]:
        found = [self._edges_at(moment) for moment in self._atlas.moments]
        for ends in sorted({ends for each in found for ends in each}):
            link = next(each[ends] for each in found if ends in each)
            change = change_of([ends in each or None for each in found])
            yield {**self._edge(ends, link), "change": change}

    def _edges_at(self, moment: Moment) -> dict[Ends, Link]:
        """The surest link for each edge. Lineage knows its basis, and a job's own word does not."""
        found: dict[Ends, Link] = {}
        for key in self._datasets:
            for down in (False, True):
                for link in moment.steps(key, down=down):
                    ends = (key, link.job) if down else (link.job, key)
                    known = found.get(ends)
                    if link.job in self._shown and (not known or _doubt(link) < _doubt(known)):
                        found[ends] = link
        for job in filter(is_job, self._shown):
            for down in (False, True):
                for link in moment.steps(job, down=down):
                    if link.far and link.far in self._shown:
                        found.setdefault((job, link.far) if down else (link.far, job), link)
        return found

    def _edge(self, ends: Ends, link: Link) -> GraphEdge:
        return {
            "source": ends[0],
            "target": ends[1],
            "kind": "direct" if self._light.arrows.get(ends, True) else "indirect",
            "basis": link.basis,
            "exact": link.exact,
            "lit": ends in self._light.arrows,
            "change": None,
        }

    def _columns(self, datasets: list[str]) -> dict[str, list[GraphColumn]]:
        found = [moment.view.columns_of(datasets) for moment in self._atlas.moments]
        return {key: list(self._columns_of(key, [each[key] for each in found])) for key in datasets}

    def _columns_of(self, dataset: str, moments: list[list[ColumnInfo]]) -> Iterator[GraphColumn]:
        info = self._atlas.info(dataset)
        in_doubt = {gap.column for gap in info.gaps} if isinstance(info, DatasetInfo) else ()
        versions = [{column.id: column for column in each} for each in moments]
        for key in dict.fromkeys(key for each in versions for key in each):
            if dataset in self._opened or key in self._light.columns:
                column = next(each[key] for each in versions if key in each)
                types = [usual_spelling(e[key].type) if key in e else None for e in versions]
                yield {
                    "id": key,
                    "name": column.name,
                    "type": column.type,
                    "lit": key in self._light.columns,
                    "gap": key in self._with_gaps or column.name in in_doubt,
                    "change": self._changes.of(key, types),
                }

    def _column_edges(
        self, columns: dict[str, list[GraphColumn]], indirect: bool
    ) -> Iterator[ColumnEdge]:
        listed = {column["id"] for each in columns.values() for column in each}
        targets = [*listed, *(columns if indirect else ())]
        found: list[dict[tuple, Edge]] = [
            {
                edge.identity: edge
                for edges in moment.view.edges_into(targets).values()
                for edge in edges
                if edge.source in listed and (indirect or not edge.indirect)
            }
            for moment in self._atlas.moments
        ]
        for key in sorted({key for each in found for key in each}):
            edge = next(each[key] for each in found if key in each)
            yield {
                "source": edge.source,
                "target": edge.target,
                "job_id": edge.job_id,
                "kind": "indirect" if edge.indirect else "direct",
                "subtype": edge.subtype,
                "basis": edge.basis,
                "exact": edge.exact,
                "expression": edge.expression,
                "lit": key in self._light.edges,
                "change": change_of([making(each[key]) if key in each else None for each in found]),
            }


def _doubt(link: Link) -> tuple[bool, int]:
    return not link.exact, STRONGEST_BASIS_FIRST.index(link.basis)
