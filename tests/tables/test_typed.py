"""Parquet files and DataFrames."""

import os
import subprocess
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from headwater.loaders.errors import InputError
from headwater.loaders.formats.tables import open_table
from headwater.loaders.records import Column


@pytest.mark.parametrize(
    ("raw", "type", "expected"),
    [
        (7, pa.int32(), 7),
        (2**64 - 1, pa.uint64(), "18446744073709551615"),
        (0.1, pa.float32(), 0.1),
        (float("nan"), pa.float64(), None),
        (float("inf"), pa.float64(), "inf"),
        (False, pa.bool_(), False),
        ("", pa.large_string(), ""),
        ("x", pa.dictionary(pa.int8(), pa.string()), "x"),
        (Decimal("1.50"), pa.decimal128(5, 2), "1.50"),
        (date(2024, 1, 31), pa.date32(), "2024-01-31"),
        (datetime(2024, 1, 31, tzinfo=UTC), pa.timestamp("ns", "UTC"), "2024-01-31T00:00:00+00:00"),
        (b"\x00\xff", pa.binary(), "00ff"),
        ([1, None], pa.list_(pa.int8()), "[1,null]"),
        ([[(1, "x")]], pa.list_(pa.map_(pa.int8(), pa.string())), '[{"1":"x"}]'),
    ],
)
def test_arrow_values(tmp_path, read, raw, type, expected):
    arrow = pa.table({"a": pa.array([raw, None], type)})
    pq.write_table(arrow, tmp_path / "t.parquet")
    for source in (tmp_path / "t.parquet", arrow.to_pandas(types_mapper=pd.ArrowDtype)):
        assert repr(read(source)[1]) == repr([["a"], [expected], [None]])


def test_parquet_schema_and_positions(tmp_path):
    arrow = pa.table({" id": [1, 2, 3], "home": [{"geo": {"x": 1.5}}, None, None]})
    pq.write_table(arrow, tmp_path / "t.pq", row_group_size=1)
    with open_table(tmp_path / "t.pq") as table:
        assert table.columns == (
            Column("id", "int64"),
            Column("home", "struct<geo: struct<x: double>>"),
            Column("home.geo", "struct<x: double>", parent="home"),
            Column("home.geo.x", "double", parent="home.geo"),
        )
        assert list(table.chunks(2)) == [
            ([1, 2], [[1, '{"geo":{"x":1.5}}'], [2, None]]),
            ([3], [[3, None]]),
        ]


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        (None, [["a"], ["x"], ["y"]]),
        (pd.Index(["p", "q"]), [["a"], ["x"], ["y"]]),
        (pd.RangeIndex(5, 7, name="id"), [["id", "a"], [5, "x"], [6, "y"]]),
    ],
)
def test_only_a_named_index_counts(tmp_path, read, index, expected):
    frame = pd.DataFrame({"a": ["x", "y"]}, index=index)
    frame.to_parquet(tmp_path / "t.parquet")
    assert read(frame)[1] == read(tmp_path / "t.parquet")[1] == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pd.array([1, None], "Int64"), [1, None]),
        (pd.array([True, None], "boolean"), [True, None]),
        (np.array([0.1, np.nan], "float32"), [0.1, None]),
        (pd.Categorical(["x", None]), ["x", None]),
        (pd.to_datetime(["2024-01-31 09:30", None]), ["2024-01-31T09:30:00", None]),
        (pd.to_timedelta(["-90.5s", None]), ["-PT0H1M30.5S", None]),
        ([np.array([1, 2]), {"b", "a"}], ["[1,2]", '["a","b"]']),
        ([np.int8(1), np.bool_(True), np.str_("x"), "\ud800"], [1, True, "x", "\\ud800"]),
    ],
)
def test_frame_values(read, values, expected):
    frame = pd.DataFrame({"a": values})
    assert repr(read(frame)[1]) == repr([["a"], *([value] for value in expected)])


def test_a_frame_is_left_as_it_was(read):
    frame = pd.DataFrame({" k ": [1], 2024: ["NA"]}).set_index(" k ", drop=False)
    before = frame.copy()
    table, rows = read(frame, nulls=("NA",))
    assert (table.file, table.place(1)) == (None, "DataFrame row 1")
    assert rows == [["k", "2024"], [1, None]]
    pd.testing.assert_frame_equal(frame, before)


def test_a_frame_that_changes():
    frame = pd.DataFrame({"a": [1]})
    with open_table(frame) as table:
        frame.loc[0, "a"] = 2
        try:
            assert list(table.chunks(1)) == [([1], [[1]])]  # pandas 3 copies on write
        except InputError as error:
            assert "changed while it was being read" in str(error)


def test_a_frames_checksum_follows_its_content(read):
    script = """
import pandas as pd
from headwater.loaders.formats.tables import open_table
with open_table(pd.DataFrame({"a": [set("wxyz")]})) as table:
    print(table.checksum, end="")
"""
    environment = {**os.environ, "PYTHONHASHSEED": "1"}
    elsewhere = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    frames = [{"a": [set("wxyz")]}, {"b": [set("wxyz")]}, {"a": [set("wxy")]}]
    same = [read(pd.DataFrame(frame))[0].checksum == elsewhere for frame in frames]
    assert same == [True, False, False]
