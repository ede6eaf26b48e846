"""What a user can say about a row file when detection is not enough."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """None means that it is detected."""

    format: str | None = None  # csv, tsv, excel, parquet or jsonl
    sheet: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    header_line: int | None = None  # a physical line or a sheet's row, from 1
    nulls: tuple[str, ...] = ()  # texts that stand for no value
