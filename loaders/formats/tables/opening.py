"""Works out a source's format, and hands it to that format's reader."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import InputError, quoted, suggest
from .delimited import read_delimited
from .jsonl import read_jsonl
from .options import ReadOptions
from .source import Source, open_source
from .table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

_EXTENSIONS = {
    ".csv": "csv",
    ".txt": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".xlsx": "excel",
    ".xlsm": "excel",
    ".parquet": "parquet",
    ".pq": "parquet",
}
_DESCRIPTIONS = {
    "csv": "CSV",
    "tsv": "TSV",
    "jsonl": "JSON Lines",
    "excel": "an Excel workbook",
    "parquet": "a Parquet file",
}
_TEXT = ("csv", "tsv", "jsonl")
_APPLIES_TO = {
    "sheet": ("excel",),
    "delimiter": ("csv", "tsv"),
    "encoding": _TEXT,
    "header_line": ("csv", "tsv", "excel"),
}
_FOREIGN = (
    (rb"\xd0\xcf\x11\xe0", "an old .xls workbook, or one with a password"),
    (rb"%PDF-", "a PDF document"),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)\b", "an HTML or XML document"),
    (rb"BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf", "packed, and not with gzip"),
)
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"(\\.|[^"\\])*"\s*:')
_DEFAULTS = ReadOptions()


def is_table_file(path: Path) -> bool:
    """Whether the extension is that of a row file."""
    named = _named_format(path.name)
    return named in _TEXT if path.suffix.lower() == ".gz" else named is not None


@contextmanager
def open_table(
    source: "str | Path | DataFrame", options: ReadOptions = _DEFAULTS, expect: Sequence[str] = ()
) -> Iterator[Table]:
    """Opens a file, `-` for standard input, or a DataFrame.

    `expect` holds columns that the user named. They are evidence for the delimiter and the
    header's line; `Table.index` is what reports one that is missing.
    """
    with ExitStack() as stack:
        if isinstance(source, str | Path):
            opened = stack.enter_context(open_source(source))
            table = _read_file(opened, options, expect, stack)
            table.verify = opened.verify
        else:
            table = _read_frame(source, options)
        table.nulls = frozenset(options.nulls)
        yield table


def _read_file(
    source: Source, options: ReadOptions, expect: Sequence[str], stack: ExitStack
) -> Table:
    format = _format(source, options)
    _check_options(options, format, source.label)
    if format == "excel":
        from .excel import read_excel

        return stack.enter_context(read_excel(source, options, expect))
    if format == "parquet":
        from .parquet import read_parquet

        return read_parquet(source)
    if format == "jsonl":
        return read_jsonl(source, options)
    return read_delimited(source, options, expect, usual="\t" if format == "tsv" else ",")


def _read_frame(source: "DataFrame", options: ReadOptions) -> Table:
    pandas = sys.modules.get("pandas")
    if pandas is None or not isinstance(source, pandas.DataFrame):
        raise InputError(
            f"Rows come from a path or a pandas DataFrame, not from a {type(source).__name__}."
        )
    from .frame import LABEL, read_frame

    _check_options(options, "frame", LABEL)
    return read_frame(source)


def _named_format(name: str) -> str | None:
    return _EXTENSIONS.get(Path(name.lower().removesuffix(".gz")).suffix)


def _format(source: Source, options: ReadOptions) -> str:
    """The format that the user or the file's name claims, checked against its first bytes."""
    given = options.format and _EXTENSIONS.get(f".{options.format.lower()}", options.format.lower())
    if given and given not in _DESCRIPTIONS:
        raise InputError(
            f"{source.label}: --as {quoted(given)} is no format of row files."
            + suggest(given, _DESCRIPTIONS, noun="formats")
        )
    claimed = given or _named_format(source.name)
    with source.open() as stream:
        head = stream.read(4096)
    if not head:
        raise InputError(f"{source.label} is empty. Check the step that wrote it.")
    if given not in _TEXT:
        _refuse_foreign(head, source.label)
    seen = _seen_format(head)
    if claimed is None:
        return seen or ("jsonl" if source.name.lower().endswith(".json") else "csv")
    if seen == claimed or (claimed in _TEXT and seen is None) or (given and seen == "jsonl"):
        return claimed
    if seen is None:
        raise InputError(
            f"{source.label} is not {_DESCRIPTIONS[claimed]}: it is misnamed or damaged. "
            "If it is delimited text, give --as csv."
        )
    raise InputError(
        f"{source.label} looks like {_DESCRIPTIONS[seen]}, not {_DESCRIPTIONS[claimed]}. "
        f"Rename it, or give --as {seen}."
    )


def _seen_format(head: bytes) -> str | None:
    if head.startswith(b"PK\x03\x04"):
        return "excel"
    if head.startswith(b"PAR1\x15"):  # a header such as PAR1,PAR2 is not Parquet
        return "parquet"
    return "jsonl" if _JSON.match(head) else None


def _refuse_foreign(head: bytes, label: str) -> None:
    for pattern, description in _FOREIGN:
        if re.match(pattern, head):
            raise InputError(f"{label} is {description}. Save its rows as .xlsx or CSV.")


def _check_options(options: ReadOptions, format: str, label: str) -> None:
    for option, formats in _APPLIES_TO.items():
        if getattr(options, option) is not None and format not in formats:
            raise InputError(
                f"{label}: --{option.replace('_', '-')} does not apply to "
                f"{_DESCRIPTIONS.get(format, 'a DataFrame')}. Leave it out."
            )
    if options.header_line is not None and not 1 <= options.header_line < 2**31:
        raise InputError(f"{label}: --header-line takes the number of a line, counting from 1.")
