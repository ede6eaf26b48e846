"""Random pipelines, with their lineage worked out by brute force from the paper's definitions.

Every table has the columns k, g and v, so any operation can follow any other. Operations work on
lists of tuples, and the brute force calls them directly: it shares no code with the library.
"""

import json
import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import pandas as pd
from headwater.loaders.pipeline import Pipeline, transformation

COLUMNS = ["k", "g", "v"]
MOST_ROWS = 12
MOST_AGGREGATED = 7


class Case(NamedTuple):
    pipeline: Pipeline
    expected: dict[str, list[set[tuple[str, int]]]]  # output -> position -> (source, position)
    sources: dict[str, int]  # how many rows each has
    exact: bool  # no black box is in it


def as_frame(rows):
    return pd.DataFrame(rows, columns=COLUMNS)


def as_rows(frame):
    def plain(value):
        return None if pd.isna(value) else value if isinstance(value, str) else int(value)

    return [tuple(map(plain, row)) for row in frame[COLUMNS].to_numpy(object).tolist()]


# The definitions. Each gives the positions behind one output row, or None if it cannot tell.


def by_dispatcher(apply, rows, output):
    without = apply([]).count(output)
    return {n for n, row in enumerate(rows) if apply([row]).count(output) > without}


def by_aggregator(apply, rows, output):
    values, everything = list(dict.fromkeys(rows)), Counter(apply(rows))
    if len(values) > MOST_AGGREGATED:
        return None
    wanted = Counter({output: everything[output]})
    found = [
        {n for n, row in enumerate(rows) if row in subset}
        for size in range(1, len(values) + 1)
        for subset in combinations(values, size)
        if Counter(apply([row for row in rows if row in subset])) == wanted
        and Counter(apply([row for row in rows if row not in subset])) == everything - wanted
    ]
    return found[0] if len(found) == 1 else None


def by_black_box(apply, rows, output):
    return set(range(len(rows)))


def by_black_box_within_g(apply, rows, output):
    return {n for n, row in enumerate(rows) if row[1] == output[1]}


def by_nothing(apply, rows, output):
    return set()


# The operations.


def plus(value, amount):
    return None if value is None else value + amount


def half(value):
    return None if value is None else value // 2


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups.items()


def total(rows):
    return sum(v or 0 for _, _, v in rows)


def keep_some(rows):
    return [row for row in rows if row[2] != 1]


def keep_named(rows):
    return [row for row in rows if row[1] is not None]


def reverse(rows):
    return rows[::-1]


def distinct(rows):
    return list(dict.fromkeys(rows))


def shift(rows):
    return [(k, g, plus(v, 1)) for k, g, v in rows]


def swap(rows):
    return [(v, g, k) for k, g, v in rows]


def parity(rows):
    return [(k, g, (v or 0) % 2) for k, g, v in rows]


def halve(rows):
    return [(half(k), g, v) for k, g, v in rows]


def fan_out(rows):
    return [(k, g, n) for k, g, v in rows for n in range((v or 1) % 3)]


def project(rows):
    return distinct([(k, g, 0) for k, g, _ in rows])


def sum_by_k(rows):
    return [(k, "a", total(group)) for k, group in grouped(rows, lambda row: row[0])]


def sum_by_half(rows):
    return sum_by_k(halve(rows))


def count_by_g(rows):
    return [(0, None, len(group)) for _, group in grouped(rows, lambda row: row[1])]


def cluster(rows):
    """Runs of neighbouring values: a third row can join two others."""
    values = {v or 0 for _, _, v in rows}

    def start(row):
        value = row[2] or 0
        while value - 1 in values:
            value -= 1
        return value

    return [(first, "b", len(group)) for first, group in grouped(rows, start)]


def pack(rows):
    groups = grouped(rows, lambda row: row[0])
    return [(k, json.dumps(sorted(group, key=repr)), len(group)) for k, group in groups]


def number(rows):
    return [(k, g, n) for n, (k, g, _) in enumerate(sorted(rows, key=repr))]


def number_within_g(rows):
    return [row for _, group in grouped(rows, lambda row: row[1]) for row in number(group)]


def union(left, right):
    return left + right


def difference(left, right):
    return [row for row in left if row[0] not in {k for k, _, _ in right}]


def join(left, right):
    return [(k, g, v or 0) for k, g, _ in left for other, _, v in right if k == other]


def left_join(left, right):
    return join(left, right) + [(k, g, None) for k, g, _ in difference(left, right)]


def unshift(frame):
    return as_frame([(k, g, plus(v, -1)) for k, g, v in as_rows(frame)])


def unpack(frame):
    return as_frame([row for _, g, _ in as_rows(frame) for row in json.loads(g)])


def same_k(frame, whole):
    keys = {k for k, _, _ in as_rows(frame)}
    return as_frame([row for row in as_rows(whole) if row[0] in keys])


def number_map(column, function):
    return column, lambda values: function(values.astype(float))


HALF = {"k": number_map("k", lambda k: k // 2)}
SHIFTED = {"backward_total_map": {"v": number_map("v", lambda v: v - 1)}}
KG = ["k", "g"]

# An operation, its definition of lineage, and the true things that may be declared of it.
UNARY = [
    (keep_some, by_dispatcher, [{"filter": True}, {"dispatcher": True}]),
    (keep_named, by_dispatcher, [{"filter": True}, {"backward_total_map": True}]),
    (reverse, by_dispatcher, [{"filter": True, "complete": True}]),
    (distinct, by_dispatcher, [{"filter": True}, {"filter": True, "forward_key_map": COLUMNS}]),
    (shift, by_dispatcher, [SHIFTED, {**SHIFTED, "keeps": KG, "complete": True}]),
    (shift, by_dispatcher, [{"procedure": unshift}, {**SHIFTED, "aggregator": True}]),
    (swap, by_dispatcher, [{"backward_total_map": {"k": "v", "v": "k"}, "complete": True}]),
    (parity, by_dispatcher, [{"dispatcher": True, "keeps": KG}, {"backward_key_map": "k"}]),
    (parity, by_dispatcher, [{"backward_key_map": "k", "forward_key_map": "k"}]),
    (halve, by_dispatcher, [{"dispatcher": True, "complete": True, "forward": HALF}]),
    (fan_out, by_dispatcher, [{"dispatcher": True}, {"backward_key_map": KG}]),
    (project, by_dispatcher, [{"dispatcher": True, "forward_key_map": KG}]),
    (sum_by_k, by_aggregator, [{"forward_key_map": "k"}, {"key_preserving_aggregator": "k"}]),
    (sum_by_k, by_aggregator, [{"procedure": same_k}, {"context_free_aggregator": True}]),
    (sum_by_half, by_aggregator, [{"forward_key_map": HALF}, {"key_preserving_aggregator": "k"}]),
    (count_by_g, by_aggregator, [{"context_free_aggregator": True}]),
    (cluster, by_aggregator, [{"aggregator": True}]),
    (pack, by_aggregator, [{"aggregator": True, "inverse": unpack}]),
    (number, by_black_box, [{"black_box": True}]),
    (number_within_g, by_black_box_within_g, [{"keeps": "g"}, {"keeps": "g", "complete": True}]),
]
FILTER = by_dispatcher, [{"filter": True}]
JOINED = by_dispatcher, [{"dispatcher": True}, {"dispatcher": True, "keeps": "k"}]
KEYED = by_dispatcher, [{"dispatcher": True, "keeps": KG}, {"backward_key_map": KG}]
BINARY = [
    (union, FILTER, FILTER),
    (difference, FILTER, (by_nothing, [{"indirect": "filter"}])),
    (join, KEYED, JOINED),
    (left_join, KEYED, JOINED),
]


@dataclass
class Node:
    table: object
    rows: list
    behind: list  # for each row, its set of (source, position)
    exact: bool = True


def _is_keyed(rows, declared):
    names = declared.get("backward_key_map", ())
    places = [COLUMNS.index(name) for name in names]
    return not places or len({tuple(row[n] for n in places) for row in rows}) == len(set(rows))


def _derive(operation, inputs, definitions):
    """The rows that an operation gives, and what is behind each. None if they do not suit."""
    given = [node.rows for node in inputs]
    rows = operation(*given)
    behind = [set() for _ in rows]
    for place, (node, definition) in enumerate(zip(inputs, definitions, strict=True)):

        def apply(some, place=place):
            return operation(*given[:place], some, *given[place + 1 :])

        for row, found in zip(rows, behind, strict=True):
            if (positions := definition(apply, node.rows, row)) is None:
                return None
            found.update(each for position in positions for each in node.behind[position])
    boxed = {by_black_box, by_black_box_within_g} & set(definitions)
    exact = not boxed and all(node.exact for node in inputs)
    return Node(None, rows, behind, exact) if len(rows) <= MOST_ROWS else None


def _named(function, name):
    function.__name__ = name
    return function


def _unary(chance, node):
    operation, definition, choices = chance.choice(UNARY)
    declared = chance.choice(choices)
    made = _is_keyed(node.rows, declared) and _derive(operation, [node], [definition])
    if not made:
        return []
    function = _named(lambda rows: as_frame(operation(as_rows(rows))), operation.__name__)
    made.table = transformation(function, **declared)(node.table)
    return [made]


def _binary(chance, first, second):
    operation, *sides = chance.choice(BINARY)
    declared = [chance.choice(choices) for _, choices in sides]
    definitions = [definition for definition, _ in sides]
    made = _is_keyed(first.rows, declared[0]) and _derive(operation, [first, second], definitions)
    if not made:
        return []
    function = _named(
        lambda left, right: as_frame(operation(as_rows(left), as_rows(right))), operation.__name__
    )
    for name, properties in zip(("left", "right"), declared, strict=True):
        function = transformation(function, input=name, **properties)
    made.table = function(first.table, second.table)
    return [made]


def _split(node):
    @transformation(output=0, filter=True)
    @transformation(output=1, dispatcher=True)
    def split(rows):
        return as_frame(keep_some(as_rows(rows))), as_frame(parity(as_rows(rows)))

    made = [_derive(each, [node], [by_dispatcher]) for each in (keep_some, parity)]
    made[0].table, made[1].table = split(node.table)
    return made


def _source(chance, pipeline, name):
    rows = [
        (
            chance.choice([0, 1, 2, 3, None]),
            chance.choice(["a", "b", None]),
            chance.choice([0, 1, 2, 4, 5, None]),
        )
        for _ in range(chance.randint(3, 6))
    ]
    if keyed := chance.random() < 0.4:
        rows = [(k, g, v) for k, (_, g, v) in enumerate(rows)]
    else:
        rows.append(chance.choice(rows))
    table = pipeline.source(name, as_frame(rows), key="k" if keyed else ())
    return Node(table, rows, [{(name, n)} for n in range(len(rows))])


def random_pipeline(seed):
    """An even seed gives a sequence, and an odd one a graph."""
    chance, is_graph = random.Random(seed), seed % 2
    pipeline = Pipeline(f"random_{seed}")
    names = [f"source_{n}" for n in range(chance.randint(1, 3) if is_graph else 1)]
    sources = {name: _source(chance, pipeline, name) for name in names}
    nodes, wanted = list(sources.values()), chance.randint(2, 7)
    while len(nodes) < len(sources) + wanted:
        roll = chance.random() if is_graph else 1
        if roll < 0.35:
            nodes += _binary(chance, *chance.sample([nodes[-1], chance.choice(nodes)], 2))
        elif roll < 0.45:
            nodes += _split(nodes[-1])
        else:
            nodes += _unary(chance, chance.choice(nodes) if roll < 0.55 else nodes[-1])
    outputs = {"result": nodes[-1]}
    if is_graph and chance.random() < 0.5:
        outputs["other"] = chance.choice(nodes[len(sources) : -1])
    for name, node in outputs.items():
        pipeline.output(name, node.table)
    return Case(
        pipeline,
        {name: node.behind for name, node in outputs.items()},
        {name: len(node.rows) for name, node in sources.items()},
        all(node.exact for node in outputs.values()),
    )
