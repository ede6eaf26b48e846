"""Generated scripts over rows with nulls and duplicates, against a model that is plain Python.

Equal rows cannot be told apart, so cells are compared by the values of the rows that hold them.
"""

import os
import random
from collections import Counter

import pytest
from capture_support import Asked
from headwater.loaders.capture.homes import Homes

SEEDS = range(int(os.environ.get("HEADWATER_TEST_SEEDS", "3")))


def plus(a, b):
    return None if a is None or b is None else a + b


class Model:
    """A row is its k, its v, and the found cells that its v comes from."""

    def __init__(self, chance):
        self.chance = chance
        self.found = {
            name: [(self.value(), self.value()) for _ in range(chance.randint(3, 7))]
            for name in "st"
        }
        self.s, self.t = (
            [(*row, frozenset({(name, row)})) for row in self.found[name]] for name in "st"
        )

    def value(self):
        return self.chance.choice([None, 1, 1, 2, 3])

    def setup(self):
        return "".join(
            f"CREATE TABLE {name} (k INT, v INT); INSERT INTO {name} VALUES {str(rows)[1:-1]};"
            for name, rows in self.found.items()
        ).replace("None", "NULL")

    def sums(self):
        found = {}
        for key in {row[0] for row in self.s}:
            rows = [row for row in self.s if row[0] == key]
            values = [row[1] for row in rows if row[1] is not None]
            found[key] = (sum(values) if values else None, frozenset().union(*(e[2] for e in rows)))
        return found

    def insert(self, n):
        self.t += [row for row in self.s if row[0] is not None and row[0] >= n]
        return f"INSERT INTO t SELECT k, v FROM s WHERE k >= {n}"

    def literal(self, n):
        self.t.append((n, None, frozenset()))
        return f"INSERT INTO t VALUES ({n}, NULL)"

    def delete(self, n):
        self.t = [row for row in self.t if row[1] != n]
        return f"DELETE FROM t WHERE v = {n}"

    def delete_using(self, n):
        keys = {row[0] for row in self.s if row[1] == n} - {None}
        self.t = [row for row in self.t if row[0] not in keys]
        return f"DELETE FROM t USING s WHERE s.k = t.k AND s.v = {n}"

    def update(self, n):
        self.t = [(k, plus(v, 10) if k == n else v, cells) for k, v, cells in self.t]
        return f"UPDATE t SET v = v + 10 WHERE k = {n}"

    def update_key(self, n):
        self.t = [(n if k is None else k, v, cells) for k, v, cells in self.t]
        return f"UPDATE t SET k = {n} WHERE k IS NULL"

    def update_from(self, _):
        sums = {key: each for key, each in self.sums().items() if key is not None}
        self.t = [
            (k, plus(v, sums[k][0]), cells | sums[k][1]) if k in sums else (k, v, cells)
            for k, v, cells in self.t
        ]
        return f"UPDATE t SET v = t.v + u.v FROM {SUMS} WHERE u.k = t.k"

    def merge(self, n):
        sums, keys = self.sums(), {row[0] for row in self.t} - {None}
        matched = keys & sums.keys()
        self.t = [
            (k, *sums[k]) if k in matched else (k, v, cells)
            for k, v, cells in self.t
            if not (k in matched and v == n)
        ] + [(k, *sums[k]) for k in sums if k not in keys]
        return (
            f"MERGE INTO t USING {SUMS} ON u.k = t.k WHEN MATCHED AND t.v = {n} THEN DELETE "
            "WHEN MATCHED THEN UPDATE SET v = u.v WHEN NOT MATCHED THEN INSERT VALUES (u.k, u.v)"
        )

    def round_trip(self, _):
        return (
            "CREATE TEMP TABLE c AS SELECT * FROM t; DELETE FROM t; "
            "INSERT INTO t SELECT * FROM c ORDER BY v; DROP TABLE c"
        )

    def commit(self, _):
        return "COMMIT; BEGIN"

    def undone(self, n):
        return f"COMMIT; BEGIN; UPDATE t SET v = {n}; ROLLBACK; BEGIN"


SUMS = "(SELECT k, sum(v) AS v FROM s GROUP BY k) u"
STEPS = "insert literal delete delete_using update update_key update_from merge merge round_trip"


@pytest.mark.parametrize("seed", SEEDS)
def test_a_script_agrees_with_the_model(bench, seed):
    chance = random.Random(f"{bench.dialect} {seed}")
    model = Model(chance)
    names = chance.choices([*STEPS.split(), "commit", "undone"], k=7)
    steps = [getattr(model, name)(chance.randint(1, 3)) for name in (*names, "update")]
    script = ";\n".join(["BEGIN", *steps, "COMMIT"])
    plain = bench.plain(model.setup(), script)
    bench.reset(model.setup())
    capture = bench.capture(script)
    left = bench.dump()
    assert (Counter(left[0]["t"]), left[1], capture.gaps) == (Counter(plain[0]["t"]), plain[1], [])
    asked, traced = Asked(capture), Counter()
    before = Homes(capture.tables).predecessors(asked.tables["t"].dataset, ("kept",))
    for index, row in enumerate(asked.values("t")):
        cells = asked.cells("t", index, "v") if before[index] < 0 else {("t", before[index], "v")}
        assert {column for _, _, column in cells} <= {"v"}
        traced[*row, frozenset((name, asked.values(name, "found")[n]) for name, n, _ in cells)] += 1
    assert traced == Counter(model.t), script
