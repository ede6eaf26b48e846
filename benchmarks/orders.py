"""The rows that loads are timed on: orders of eight columns, ten to a customer."""

import csv
import random
from itertools import count
from pathlib import Path

from .bench import Bench
from .timing import Run

_HEADER = ("id", "customer", "day", "product", "quantity", "price", "status", "note")
_serial = count()


class Orders:
    """Each load gets new customers, because an edge costs more the more its parent has."""

    def __init__(self, bench: Bench, rows: int) -> None:
        self._bench = bench
        self._file, self._customers = f"orders_{rows}.csv", f"customers_{rows}.csv"
        self.last_batch = ""
        customers = [f"C{number:07}" for number in range(rows // 10)]
        Path(self._customers).write_text("\n".join(["id", *customers, ""]), encoding="utf-8")
        choose = random.Random(rows)
        with Path(self._file).open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(_HEADER)
            writer.writerows(
                (
                    f"O{number:08}",
                    choose.choice(customers),
                    f"2024-{choose.randint(1, 12):02}-{choose.randint(1, 28):02}",
                    f"P{choose.randrange(5000)}",
                    choose.randint(1, 20),
                    f"{choose.uniform(1, 500):.2f}",
                    choose.choice(("open", "paid", "shipped")),
                    f"leave at door {choose.randrange(100)}",
                )
                for number in range(rows)
            )

    def load(self) -> Run:
        parent = self._new_customers()
        dataset = f"orders_{next(_serial)}"
        run = self._bench.headwater(
            f"rows load {self._file} --dataset {dataset} --key id --from {parent}=customer"
        )
        self.last_batch = self._batch_of(dataset)
        return run

    def load_bare(self) -> Run:
        parent = self._batch_of(self._new_customers())
        self.last_batch = f"{next(_serial):0{len(parent)}}"  # as long as a real batch's id
        return self._bench.script("unwind", self._file, self.last_batch, parent)

    def _new_customers(self) -> str:
        dataset = f"customers_{next(_serial)}"
        self._bench.catalog.rows.load(self._customers, dataset, key="id")
        return dataset

    def _batch_of(self, dataset: str) -> str:
        query = "MATCH (:Dataset {name: $name})-[:CURRENT]->(b) RETURN b.id"
        return self._bench.value(query, name=dataset)
