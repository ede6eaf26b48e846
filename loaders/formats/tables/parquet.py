"""Reads a Parquet file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...errors import InputError, quoted
from .arrow import arrow_columns, arrow_values, distinct
from .limits import CHUNK_TEXT
from .names import check_headers
from .source import Source
from .table import Rows, Table
from .values import Value, text_size

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")
_BATCH_ROWS = 4096
_BATCH_TEXT = 8 * CHUNK_TEXT  # if each of its rows should hold the longest values


def read_parquet(source: Source) -> Table:
    with _opened(source) as file:
        schema = file.schema_arrow
        kept = [i for i, name in enumerate(schema.names) if not _UNNAMED_INDEX.fullmatch(name)]
        ranges = _named_ranges(schema, file.metadata.num_rows)
        headers = check_headers([*ranges, *(schema.field(i).name for i in kept)], source.label)
        types = [pa.int64()] * len(ranges) + [schema.field(i).type for i in kept]
        columns = distinct(
            column
            for name, type in zip(headers, types, strict=True)
            for column in arrow_columns(name, type)
        )

    def rows() -> Rows:
        done = 0
        with _opened(source) as file:
            for batch in _batches(file, source):
                end = done + batch.num_rows
                values: list[list[Value]] = [list(span[done:end]) for span in ranges.values()]
                values += [arrow_values(batch.column(i)) for i in kept]
                for position, row in enumerate(map(list, zip(*values, strict=True)), done + 1):
                    yield position, row, text_size(row)
                done = end
            if done != file.metadata.num_rows:
                raise ValueError(f"it has {done} of its {file.metadata.num_rows} rows")

    return Table(source.name, source.label, source.checksum, headers, columns, rows)


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    try:
        with (
            pa.OSFile(bytes(source.path)) as stream,
            pq.ParquetFile(
                stream, buffer_size=1 << 16, pre_buffer=False, page_checksum_verification=True
            ) as file,
        ):
            yield file
    except (pa.ArrowException, OSError, ValueError, ArithmeticError, LookupError) as error:
        raise InputError(
            f"{source.label} cannot be read as Parquet ({quoted(str(error))}). "
            "It is damaged or incomplete, or holds a value out of range. Write it again."
        ) from error


def _batches(file: Any, source: Source) -> Iterator[Any]:
    """One row group at a time, since a reader of several keeps memory from them all."""
    for number in range(file.num_row_groups):
        group = file.metadata.row_group(number)
        fitting = CHUNK_TEXT * group.num_rows // max(group.total_byte_size, 1)
        size = max(1, min(_BATCH_ROWS, fitting))
        repeats = _longest_repeats(file, source, number, size)
        size = max(1, min(size, _BATCH_TEXT // max(repeats, 1)))
        for batch in file.iter_batches(size, row_groups=[number], use_threads=False):
            # A dictionary's repeated values are far larger here than in the file.
            step = max(1, CHUNK_TEXT * batch.num_rows // max(batch.nbytes, 1))
            for start in range(0, batch.num_rows, step):
                yield batch.slice(start, step)


def _longest_repeats(file: Any, source: Source, number: int, size: int) -> int:
    """How much text a row can take from a row group's dictionaries, which hold each value once."""
    group = file.metadata.row_group(number)
    chunks = [
        each
        for each in map(group.column, range(group.num_columns))
        if each.has_dictionary_page and each.physical_type == "BYTE_ARRAY"
    ]
    whole = sum(each.total_uncompressed_size for each in chunks)
    if whole * min(size, group.num_rows) <= _BATCH_TEXT:
        return whole
    paths = [each.path_in_schema for each in chunks]
    with (
        pa.OSFile(bytes(source.path)) as stream,
        pq.ParquetFile(
            stream,
            metadata=file.metadata,
            read_dictionary=paths,
            buffer_size=1 << 16,
            pre_buffer=False,
        ) as coded,
    ):
        batches = coded.iter_batches(size, [number], paths, use_threads=False)
        return sum(_longest(column) for batch in islice(batches, 1) for column in batch.columns)


def _longest(array: Any) -> int:
    if pa.types.is_dictionary(array.type):
        lengths = pc.call_function("binary_length", [array.dictionary])
        return pc.call_function("max", [lengths]).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(_longest, array.flatten()))
    return _longest(array.values) if pa.types.is_nested(array.type) else 0


def _named_ranges(schema: Any, count: int) -> dict[str, range]:
    """pandas saves an evenly spaced index as a note in the schema, and not as a column."""
    ranges: dict[str, range] = {}
    try:
        for index in (schema.pandas_metadata or {}).get("index_columns", ()):
            if isinstance(index, dict) and index["name"] not in (None, *schema.names):
                span = range(index["start"], index["stop"], index["step"])
                if len(span) == count:  # other tools drop rows and keep the note
                    ranges[str(index["name"])] = span
    except (TypeError, AttributeError) as error:
        raise ValueError("its pandas metadata is malformed") from error
    return ranges
