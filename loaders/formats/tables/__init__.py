"""Reads rows from CSV, TSV, Excel, Parquet, JSON Lines and DataFrames, all as one `Table`.

pandas, pyarrow and openpyxl are slow to import, so each loads only when its format is read.
"""

from .opening import is_table_file, open_table
from .options import ReadOptions
from .table import Chunk, Table
from .values import Value, key_text, to_value

__all__ = [
    "Chunk",
    "ReadOptions",
    "Table",
    "Value",
    "is_table_file",
    "key_text",
    "open_table",
    "to_value",
]
