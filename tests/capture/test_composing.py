"""Hops joined up, against a walk of every path."""

import os
import random

import numpy as np
import pytest
from capture_support import Asked
from headwater.loaders.capture.model import (
    Capture,
    CapturedTable,
    Drop,
    Flow,
    Hop,
    Relation,
    Snapshot,
    Unknown,
)
from headwater.loaders.records import Gap, Name

COLUMNS = ("a", "b")
SAME = {each: (Flow(each),) for each in COLUMNS}


def array(*values):
    return np.array(values, np.int64)


def table(name, found=None, left=None):
    return CapturedTable(Name("n", name), *(e and Snapshot(e, None) for e in (found, left)))


def asked(*tables):
    return Asked(Capture(list(tables)))


def pairs(hop, size):
    rows = range(size) if hop.rows is None else hop.rows
    parents = range(len(rows)) if hop.parents is None else hop.parents
    return [(r, p) for r, p in zip(rows, parents, strict=True) if r >= 0 and p >= 0]


def random_hop(rng, parent, size):
    def some(count, below):
        return array(*(rng.randrange(-1, below) for _ in range(count)))

    many = rng.randrange(size * parent.size + 1)
    shapes = [
        {"parents": some(size, parent.size)},
        {"rows": some(parent.size, size)},
        {"rows": some(many, size), "parents": some(many, parent.size)},
        *[{}] * 3 * (size == parent.size),
    ]
    cells = {to: tuple(Flow(c) for c in COLUMNS if rng.random() < 0.5) for to in COLUMNS}
    influence = "filter" if rng.random() < 0.15 else None
    return Hop(parent, cells=cells, influence=influence, **rng.choice(shapes))


@pytest.mark.parametrize("seed", range(int(os.environ.get("HEADWATER_TEST_SEEDS", 60))))
def test_links_agree_with_a_walk_of_every_path(seed):
    rng = random.Random(seed)
    sources = {Relation(rng.choice([1, 8]), COLUMNS): name for name in "st"}
    relations = list(sources)
    for _ in range(6):
        size = rng.choice([2, 8, 8])
        hops = [random_hop(rng, rng.choice(relations[-3:]), size) for _ in range(rng.randint(1, 2))]
        relations.append(Relation(size, COLUMNS, tuple(hops)))
    found = asked(*(table(n, r) for r, n in sources.items()), table("out", left=relations[-1]))

    def walk(row, column):
        seen, pending = set(), [(relations[-1], row, column, True)]
        while pending:
            if (here := pending.pop()) not in seen:
                seen.add(here)
                relation, row, column, direct = here
                pending += (
                    (hop.parent, int(parent), far, direct and not hop.influence)
                    for hop in relation.hops
                    for near, parent in pairs(hop, relation.size)
                    if near == row
                    for far in ([f.column for f in hop.cells[column]] if column else [None])
                )
        return {(sources[each[0]], *each[1:]) for each in seen if each[0] in sources}

    for row in range(relations[-1].size):
        direct = {each[:2] for each in walk(row, None) if each[3]}
        indirect = {each[:2] for each in walk(row, None)} - direct
        for wanted, kind in ((direct, False), (indirect, True)):
            rows = found.rows("out", row, indirect=kind)
            assert {(name, each) for name in rows for each in rows[name]} == wanted
        for column in COLUMNS:
            assert found.cells("out", row, column) == {e[:3] for e in walk(row, column) if e[3]}


def windowed(parent, groups):
    grouped = Relation(int(groups.max()) + 1, COLUMNS, (Hop(parent, rows=groups, cells=SAME),))
    over = Hop(grouped, parents=groups, cells={"b": (Flow("b"),)}, incidental=True)
    return Relation(parent.size, COLUMNS, (Hop(parent, cells={"a": (Flow("a"),)}), over))


def test_windows_that_cross_each_other_keep_edges_linear():
    source, rows = Relation(10_000, COLUMNS), np.arange(10_000)
    found = asked(
        table("s", source), table("out", left=windowed(windowed(source, rows % 100), rows // 100))
    )
    assert len(found.cells("out", 0, "b")) == 10_000
    assert found.edge_count("out") <= 6 * 10_000


def test_a_window_whose_column_is_dropped_gives_no_edges():
    source = Relation(4, COLUMNS)
    over = windowed(source, array(0, 0, 0, 0))
    out = Relation(4, ("a",), (Hop(over, cells={"a": (Flow("a"),)}),))
    assert asked(table("s", source), table("out", left=out)).rows("out", 1) == {"s": {1}}


def test_a_chain_of_diamonds_is_walked_once():
    relation = source = Relation(3, COLUMNS)
    for _ in range(1500):
        shifted = Hop(relation, parents=array(-1, 0, 1), cells=SAME)
        relation = Relation(3, COLUMNS, (Hop(relation, cells=SAME), shifted))
    assert asked(table("s", source), table("o", left=relation)).rows("o", 2) == {"s": {0, 1, 2}}


def test_a_row_is_missing_for_the_last_step_that_any_copy_of_it_reached():
    source = Relation(4, COLUMNS)
    drops = (Drop("first", array(0)), Drop("join"))
    joined = Relation(3, COLUMNS, (Hop(source, parents=array(2, 3, 3), drops=drops),))
    out = Relation(1, COLUMNS, (Hop(joined, parents=array(2), drops=(Drop("limit"),)),))
    found = asked(table("s", source), table("out", left=out))
    assert found.dropped("out", "s") == {0: "first", 1: "join", 2: "limit"}


def test_what_an_unknown_step_read_is_not_said_to_be_dropped():
    source, gap = Relation(2, COLUMNS), Gap("not_captured", "It is odd.")
    hop = Hop(source, parents=array(0, -1), cells=SAME, drops=(Drop("filter"),))
    out = Relation(2, COLUMNS, (hop,), (Unknown(gap, rows=array(1), reads=(source,)),))
    found = asked(table("s", source), table("out", left=out))
    assert found.dropped("out", "s") == {}
    assert (found.gaps("out", 0), found.gaps("out", 1, "a")) == ([], [gap])


def test_rows_that_survive_are_linked_to_and_the_others_are_passed_through():
    source = Relation(2, COLUMNS)
    first = Relation(2, COLUMNS, (Hop(source, cells=SAME),))
    last = Relation(1, COLUMNS, (Hop(first, parents=array(1), succession="kept"),))
    copy = Relation(2, COLUMNS, (Hop(first, cells=SAME),))
    found = asked(table("s", source), table("t", left=last), table("copy", left=copy))
    assert [found.rows("copy", row) for row in (0, 1)] == [{"s": {0}}, {"t": {0}}]
    assert found.rows("t", 0) == {"s": {1}}
