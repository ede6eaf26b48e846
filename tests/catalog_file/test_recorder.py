"""The recorder: the file's logic, called as a job runs."""

import pandas as pd
import pytest
from headwater.loaders.errors import InputError
from headwater.loaders.formats.catalog_file import read_catalog_file
from headwater.loaders.operations import Recorder
from headwater.loaders.records import Column, Dataset, Job, Plan, Run, Write
from headwater.loaders.times import parse_time

FILE = b"""
datasets: [{name: orders, owners: sales, columns: [{name: id, type: int}, amount]}]
jobs:
  - name: sum
    stages:
      - name: all
        operations:
          - {type: read, dataset: orders, as: o, fields: [id, amount]}
          - {name: keep, type: transform, inputs: o.id, indirect: filter}
          - {name: add, type: transform, inputs: amount, outputs: total, aggregate: true}
          - {type: write, dataset: totals, fields: total, mode: overwrite}
    accesses: cache
"""


def only(kind, records):
    return [record for record in records if isinstance(record, kind)]


def recorded(target="totals", **options):
    job = Recorder("sum", namespace="shop", **options)
    job.dataset("orders", columns={"id": "int", "amount": None}, owners="sales")
    with job.stage("all"):
        job.read("orders", pd.DataFrame(columns=["id", "amount"]).columns, alias="o")
        job.transform("keep", inputs="o.id", indirect="filter")
        job.transform("add", inputs=iter(["amount"]), outputs={"total"}, aggregate=True)
        job.write(target, "total", mode="overwrite")
    job.access("cache", "unknown")
    return job


def test_it_agrees_with_the_file():
    kinds = Dataset | Plan | Write
    from_file = read_catalog_file(FILE, "c.yaml", "shop")
    assert only(kinds, recorded()._finish()) == only(kinds, from_file)


def test_a_completed_run_has_its_times_in_order():
    (run,) = only(Run, recorded(run="nightly-7")._finish())
    times = [parse_time(time) for time in (run.started, *run.operation_times, run.ended)]
    assert (run.id, run.state, len(times)) == ("nightly-7", "completed", 6)
    assert times == sorted(times)


def test_runs_differ_but_share_a_plan():
    first, second = (only(Run, recorded()._finish())[0] for _ in range(2))
    assert first.id != second.id
    assert first.plan == second.plan


def test_the_part_follows_what_was_written():
    a, again, b = (only(Job, recorded(name)._finish())[0].part for name in ("a", "a", "b"))
    assert a == again != b


def test_a_failed_run_leaves_no_lineage():
    plan, run = recorded()._finish(error="no file \udcff")
    assert (run.state, run.plan, run.writes) == ("failed", plan.id, ())
    assert run.error == r"no file \udcff"


def test_numbered_columns():
    job = Recorder("j", namespace="n")
    job.read("a", pd.DataFrame([[1, 2]]).columns)
    assert only(Dataset, job._finish())[0].columns == (Column("0"), Column("1"))


FAULTS = {
    "Did you mean 'total'?": lambda job: job.write("new", ["id", "totl"]),
    "without a column 'amont'": lambda job: job.read("orders", ["id", "amont"]),
    "declare it with dataset()": lambda job: job.read("ordres"),
    "without a column 'total'": lambda job: job.dataset("totals", ["other"]),
    "produces the field 'z'": lambda job: job.transform("t", ["id", "z"], "y"),
    "Did you mean 'append'?": lambda job: job.write("new", mode="apend"),
    "must be text": lambda job: job.read(7),
    "must be a list": lambda job: job.read("a", 7),
    "Did you mean 'write'?": lambda job: job.access("a", "wrote"),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_faulty_call_raises_and_records_nothing(words):
    job, kinds = recorded(), Dataset | Plan | Job | Write
    with pytest.raises(InputError, match=r"Job 'sum', \w+\(\): ") as raised:
        FAULTS[words](job)
    assert words in str(raised.value)
    assert only(kinds, job._finish()) == only(kinds, recorded()._finish())


def test_stages_do_not_nest():
    job = recorded()
    with job.stage("outer"), pytest.raises(InputError, match="do not nest"), job.stage("inner"):
        pass


def test_a_call_after_the_end_is_refused():
    job = recorded()
    job._finish()
    with pytest.raises(InputError, match="has ended"):
        job.read("orders")
