"""The edges into a plan's output, and the gaps where the plan does not tell."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...errors import quoted, shortened
from ...records import ColumnEdge, ColumnName, Gap, Influence, Name
from .checks import loose, loose_text
from .conditions import condition_of, effective
from .flows import MEMORY, Flow, Flows, merged
from .functions import accessed_field, built_fields
from .graph import Graph, Node, Operator, nodes_in
from .rendering import LONGEST, Renderer

MOST_EDGES = 500_000

_CURE = "A catalog file can declare it."


class Lineage:
    def __init__(
        self, graph: Graph, nodes: Sequence[Node], reads: Mapping[Operator, Sequence[Name]]
    ) -> None:
        """`nodes` come upstream first. `reads` has the datasets of each read that names any."""
        self._graph, self._reads = graph, reads
        self._flows = Flows(graph, nodes, reads)
        self._renderer = Renderer(nodes, expand=True)
        self._via = _read_labels(graph, reads)
        self._edges: dict[object, ColumnEdge] = {}
        self._room = MOST_EDGES
        self._used, self._listed = self._mentions(nodes)
        self.generated: list[str] = []
        self.unexplained: list[str] = []
        self.gaps: list[Gap] = []
        for target, flow, expression in self._targets():
            self._add_column(target, flow, expression)
        self._explained = bool(self._edges or self.generated)
        if self._explained:
            self._add_conditions()
        elif not graph.write.output:
            self._add_gap(f"The plan does not list the columns that it writes. {_CURE}")
        if self._room < 0:
            self._explained, self.generated = False, []
            message = f"The plan has more than {MOST_EDGES:,} column edges, so none is kept."
            self.gaps.append(Gap("too_many_edges", message))

    @property
    def edges(self) -> tuple[ColumnEdge, ...] | None:
        return tuple(self._edges.values()) if self._explained else None

    @property
    def uses(self) -> tuple[ColumnName, ...]:
        sources = self._flows.sources(self._used if self._room >= 0 else 0)
        names = {ColumnName(name, s.column) for _, s in sources for name in self._reads[s.read]}
        return tuple(sorted(names))

    def _mentions(self, nodes: Sequence[Node]) -> tuple[int, int]:
        """The columns that expressions use, and those that operations list.

        Spark lists every column for a star or a `withColumn`, so one that is only listed counts
        as used only if it reaches the output.
        """
        used = listed = 0
        structs = {node.children[0] for node in nodes if accessed_field(node)}
        for node in nodes:
            if accessed_field(node):
                used |= 0 if node in structs else self._flows[node].values
            elif node.kind == "function" and node.spark_class != "Union":
                for child in node.children:
                    used |= self._flows[child].identity
        for operator in self._graph.operators:
            for node in nodes_in(operator.params):
                listed |= self._flows[node].identity
        return used, listed

    def _targets(self) -> Iterator[tuple[str, Flow, str | None]]:
        by_name: dict[str, list[Node]] = {}
        for attribute in self._graph.write.output:
            by_name.setdefault(attribute.name, []).append(attribute)
        for name, attributes in by_name.items():
            flow = merged([self._flows[each] for each in attributes])
            expression = self._renderer.definition(attributes[0])
            yield name, flow, expression
            for path, inner in (flow.fields or {}).items():
                own = _field_value(attributes[0], path)
                yield (
                    ".".join((name, *path)),
                    inner,
                    self._renderer.text(own) if own else expression,
                )

    def _add_column(self, target: str, flow: Flow, expression: str | None) -> None:
        computed = flow.transformation | flow.aggregation
        self._used |= flow.all & (self._listed | ~flow.identity | computed)
        for bit, edge in self._edges_from(flow.values, target):
            subtype = "transformation" if bit & computed else "identity"
            self._add(
                replace(
                    edge,
                    subtype="aggregation" if bit & flow.aggregation else subtype,
                    expression=expression if bit & computed else None,
                    named=bool(bit & self._used),
                    masking=not bit & flow.unmasked,
                )
            )
        self._add_influences(flow.window, target, "window", expression)
        self._add_influences(flow.conditional, target, "conditional", expression)
        if flow.lost:
            self.unexplained.append(target)
            origin = ", and from ".join(sorted(flow.lost)[:3])
            self._add_gap(f"Column {quoted(target)} comes from {origin}. {_CURE}", target)
        elif not flow.all:
            self.generated.append(target)

    def _add_conditions(self) -> None:
        seen: dict[Influence, int] = {}
        lost: set[str] = set()
        for condition in filter(None, map(condition_of, effective(self._graph))):
            kind = condition.influence
            text = shortened(condition.text or self._renderer.listed(condition.nodes), LONGEST)
            for nodes, exact in ((condition.nodes, True), (condition.doubtful, False)):
                flow = merged([self._flows[each] for each in nodes])
                self._add_influences(flow.all & ~seen.get(kind, 0), None, kind, text, exact=exact)
                seen[kind] = seen.get(kind, 0) | (flow.all if exact else 0)
                self._used |= flow.all
                lost |= flow.lost
        for reason in sorted(lost - {MEMORY})[:3]:
            self._add_gap(f"A condition on its rows uses a value from {reason}. {_CURE}")

    def _add_influences(
        self, bits: int, target: str | None, kind: Influence, text: str | None, exact: bool = True
    ) -> None:
        for _, edge in self._edges_from(bits, target):
            self._add(replace(edge, influence=kind, expression=text, exact=exact))

    def _edges_from(self, bits: int, target: str | None) -> Iterator[tuple[int, ColumnEdge]]:
        for bit, (read, column) in self._flows.sources(bits):
            self._room -= len(self._reads[read])
            if self._room < 0:
                return
            for name in self._reads[read]:
                yield bit, ColumnEdge(name, column, target, via=self._via.get((read, name)))

    def _add(self, edge: ColumnEdge) -> None:
        self._edges[edge.source, edge.column, edge.target, edge.influence, edge.via] = edge

    def _add_gap(self, message: str, column: str | None = None) -> None:
        self.gaps.append(Gap("unreported_source", message, column=column))


def _field_value(node: Node, path: Sequence[str]) -> Node | None:
    """The expression of one field of a struct, if the struct is built in only one place."""
    for name in path:
        while len(node.children) == 1 and (node.kind == "attribute" or node.spark_class == "Alias"):
            node = node.children[0]
        if (inner := built_fields(node).get(name)) is None:
            return None
        node = inner
    return node


def _read_labels(
    graph: Graph, reads: Mapping[Operator, Sequence[Name]]
) -> dict[tuple[Operator, Name], str]:
    """Tells apart the reads of a dataset that is read more than once: by alias, else by number."""
    reads_of: dict[Name, list[Operator]] = {}
    for read, names in reads.items():
        for name in names:
            reads_of.setdefault(name, []).append(read)
    under = {read: read for read in reads}  # the read that an operation only gives a name to
    aliases: dict[Operator, str] = {}
    for each in graph.operators:
        if each.name in ("SubqueryAlias", "View") and each.children and each.children[0] in under:
            under[each] = under[each.children[0]]
            given = loose(each.params, "identifier") or loose(each.params, "alias")
            alias = given if isinstance(given, str) else loose_text(given, "name")
            aliases[under[each]] = alias.replace("`", "").rpartition(".")[2]
    labels = {}
    for name, several in (each for each in reads_of.items() if len(each[1]) > 1):
        counts = Counter(aliases.get(read) for read in several)
        for number, read in enumerate(several, 1):
            alias = aliases.get(read)
            labels[read, name] = alias if alias and counts[alias] == 1 else f"read {number}"
    return labels
