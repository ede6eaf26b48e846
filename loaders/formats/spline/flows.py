"""Which read columns reach each attribute and expression, and in what way.

A set of columns is an integer with a bit for each, so that a chain of thousands of steps that
each add a column does not copy thousands of large sets.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .datatypes import columns_of
from .functions import SUBQUERIES, Role, accessed_field, built_fields, masks, role
from .graph import Graph, Node, Operator

# Each ends the sentence "It comes from ...".
RDD = "an RDD, through which Spark follows no column"
MEMORY = "data in the driver's memory"
_SUBQUERY = "a subquery, whose plan the agent does not send"
UNNAMED = "a read that names no table or file, such as a JDBC query"
_UNSENT = "an attribute or expression that no operation of the plan defines"

_MOST_FIELDS = 1000

Path = tuple[str, ...]


class Source(NamedTuple):
    read: Operator
    column: str


class Flow(NamedTuple):
    identity: int = 0
    transformation: int = 0
    aggregation: int = 0
    unmasked: int = 0  # those of the three above that come by some way without a hash
    window: int = 0
    conditional: int = 0
    lost: frozenset[str] = frozenset()  # where it comes from, besides
    fields: "Mapping[Path, Flow] | None" = None  # at all depths, if it is a struct built here

    @property
    def values(self) -> int:
        return self.identity | self.transformation | self.aggregation

    @property
    def all(self) -> int:
        return self.values | self.window | self.conditional

    def through(self, how: Role) -> "Flow":
        if how == "identity":
            return self
        if how == "window":
            return Flow(window=self.all, lost=self.lost)
        if how == "conditional":
            return Flow(conditional=self.all, lost=self.lost)
        if how == "aggregation":
            return self._replace(identity=0, transformation=0, aggregation=self.values, fields=None)
        changed = self.identity | self.transformation
        return self._replace(identity=0, transformation=changed, fields=None)


def merged(flows: Sequence[Flow]) -> Flow:
    if len(flows) < 2:
        return flows[0] if flows else Flow()
    bits = [0] * 6
    for flow in flows:
        bits = [ours | theirs for ours, theirs in zip(bits, flow[:6], strict=True)]
    structs = [flow.fields or {} for flow in flows]
    fields = None
    if structs[0] and all(each.keys() == structs[0].keys() for each in structs):
        fields = {path: merged([each[path] for each in structs]) for path in structs[0]}
    return Flow._make((*bits, frozenset().union(*(flow.lost for flow in flows)), fields))


class Flows:
    def __init__(self, graph: Graph, nodes: Iterable[Node], named: Iterable[Operator]) -> None:
        """`nodes` come upstream first, and `named` are the reads whose datasets are known."""
        self._sources: list[Source] = []
        self._positions: dict[Source, int] = {}
        self._flows: dict[Node, Flow] = {}
        self._columns: dict[Operator, set[str]] = {}
        for read in named:
            self._columns[read] = {column.name for column in columns_of(read.output)}
            for attribute in read.output:
                bit = self._bit(Source(read, attribute.name))
                bit |= self._flows.get(attribute, Flow()).identity
                self._flows[attribute] = Flow(identity=bit, unmasked=bit)
        makers = {node: each for each in reversed(graph.operators) for node in each.output}
        for node in (each for each in nodes if each not in self._flows):
            if node.kind == "missing" or (node.kind == "attribute" and not node.children):
                self._flows[node] = _from_nowhere(makers.get(node))
            else:
                self._flows[node] = self._computed(node)

    def __getitem__(self, node: Node) -> Flow:
        return self._flows[node]

    def sources(self, bits: int) -> Iterator[tuple[int, Source]]:
        """Each of these columns, with its bit."""
        while bits:
            lowest = bits & -bits
            yield lowest, self._sources[lowest.bit_length() - 1]
            bits ^= lowest

    def _bit(self, source: Source) -> int:
        if source not in self._positions:
            self._positions[source] = len(self._sources)
            self._sources.append(source)
        return 1 << self._positions[source]

    def _computed(self, node: Node) -> Flow:
        if field := accessed_field(node):
            return self._field_of(self[node.children[0]], field)
        flow = merged([self[each].through(role(node, i)) for i, each in enumerate(node.children)])
        if node.spark_class in SUBQUERIES:
            return flow._replace(lost=flow.lost | {_SUBQUERY})
        if masks(node):
            return flow._replace(unmasked=0)
        fields: dict[Path, Flow] = {}
        for name, value in built_fields(node).items():
            fields[(name,)] = self[value]._replace(fields=None)
            fields.update({(name, *k): v for k, v in (self[value].fields or {}).items()})
            if len(fields) > _MOST_FIELDS:
                return flow
        return flow._replace(fields=fields) if fields else flow

    def _field_of(self, struct: Flow, name: str) -> Flow:
        if struct.fields and (name,) in struct.fields:
            inner = {k[1:]: v for k, v in struct.fields.items() if k[0] == name and k[1:]}
            return struct.fields[(name,)]._replace(fields=inner or None)
        whole = parts = 0
        for bit, (read, column) in self.sources(struct.identity):
            if f"{column}.{name}" in self._columns[read]:
                whole |= bit
                parts |= self._bit(Source(read, f"{column}.{name}"))
        rest = struct._replace(identity=struct.identity & ~whole).through("transformation")
        return rest._replace(identity=parts, unmasked=rest.unmasked & rest.values | parts)


def _from_nowhere(maker: Operator | None) -> Flow:
    if maker is None:
        reason = _UNSENT
    elif maker.name == "Range":
        return Flow()
    elif maker.type == "read":
        reason = UNNAMED
    elif "RDD" in maker.name:
        reason = RDD
    elif maker.name == "LocalRelation":
        reason = MEMORY
    else:
        reason = f"the operation {maker.name[:100]}, which does not say what it is made of"
    return Flow(lost=frozenset({reason}))
