"""Opens a workbook safely, and turns openpyxl's many failures into one message."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import IO, Any, BinaryIO
from xml.parsers import expat

import openpyxl

from ...errors import InputError, quoted
from .limits import MAX_PACKING, MAX_ROW_TAGS, MAX_WORKBOOK, unpacked_limit
from .source import Source


@contextmanager
def open_workbook(source: Source) -> Iterator[Any]:
    with source.path.open("rb") as stream:
        with damage_reported(source.label):
            _check_archive(stream, source)
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            yield book


@contextmanager
def damage_reported(place: str) -> Iterator[None]:
    """openpyxl has no error of its own for a bad file, and warns of features that it skips."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"{place} is damaged or incomplete ({quoted(str(error.__cause__ or error))}). "
            "Open it in a spreadsheet program and save it again as .xlsx."
        ) from error


def _check_archive(stream: BinaryIO, source: Source) -> None:
    with zipfile.ZipFile(stream) as archive:
        names = archive.namelist()
        if "[Content_Types].xml" not in names or "xl/workbook.bin" in names:
            raise InputError(
                f"{source.label} is a zip archive, but not an .xlsx workbook. "
                "Unpack it, or save it as .xlsx or CSV."
            )
        # zipfile never unpacks more than the size that an entry declares.
        size = sum(entry.file_size for entry in archive.infolist())
        if size > min(MAX_WORKBOOK, unpacked_limit(source.original.stat().st_size)):
            raise InputError(
                f"{source.label} unpacks to {size:,} bytes, and the limit is {MAX_WORKBOOK:,} "
                f"bytes or {MAX_PACKING} times the file's size. Save the sheet as CSV."
            )
        for entry in archive.infolist():
            with archive.open(entry) as part:
                if _declares_entities(part):
                    raise InputError(
                        f"{source.label}: its part {quoted(entry.filename)} declares XML "
                        "entities, which no spreadsheet program writes. Save the sheet as CSV."
                    )
                if "worksheets/" in entry.filename and _has_endless_row(part):
                    raise InputError(
                        f"{source.label}: its part {quoted(entry.filename)} has more than the "
                        f"limit of {MAX_ROW_TAGS:,} XML tags in one row. Save the sheet as CSV."
                    )


def _has_endless_row(part: IO[bytes]) -> bool:
    """openpyxl holds a whole row in memory, at a hundred times the size of its XML."""
    part.seek(0)
    tags = 0
    while tags <= MAX_ROW_TAGS and (block := part.read(2**16)):
        _, row, rest = block.rpartition(b"row")
        tags = (0 if row else tags) + rest.count(b"<")
    return tags > MAX_ROW_TAGS


class _PrologEndError(Exception):
    """Stops the XML parser. Its argument says whether a DTD was found."""


def _declares_entities(part: IO[bytes]) -> bool:
    """Entities, the stuff of XML bombs, can be declared only before the first element."""

    def doctype(name: str, system: str | None, public: str | None, subset: int) -> None:
        raise _PrologEndError(bool(subset))

    def element(name: str, attributes: dict[str, str]) -> None:
        raise _PrologEndError(False)

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = doctype
    parser.StartElementHandler = element
    try:
        with suppress(expat.ExpatError):  # pictures and macros are not XML
            size = 4096
            while block := part.read(size):
                parser.Parse(block)
                size *= 2  # expat scans an unfinished token again with each block
    except _PrologEndError as end:
        return end.args[0]
    return False
