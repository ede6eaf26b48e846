"""Readers and writers of files."""

import codecs
import os
import shutil
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pandas as pd

from ....formats.tables import ReadOptions
from ..calls import Call, follows
from ..journal import Chunks, Copy, Place, Read, Write
from ..shadows import FRAMES, NotFollowed, Shadow, items_of

_CONVERTING = ("converters", "thousands", "decimal", "float_format", "escapechar", "na_rep")
_SKIPPING = ("comment", "on_bad_lines", "filters")


@follows("pandas", "read_csv read_table")
def read_text(call: Call) -> Shadow | None:
    skip, header = call.arg("skiprows"), call.arg("header", "infer")
    usual = "\t" if call.method == "read_table" else ","
    options = _text_options(call, call.arg("delimiter") or call.arg("sep", usual))
    read = _read(call, call.arg("filepath_or_buffer"), _with_header(options, skip, header))
    if header is None or call.arg("names") is not None or callable(skip):
        read.copy = None  # its columns are not the header's, or its lines are not known
    elif not isinstance(skip, int):
        read.skipped = set(items_of(skip))
    if isinstance(call.result, FRAMES):
        return read.add(call.result, _has_index(call))
    read.whole, read.unfinished = False, True
    call.ledger.keep(call.result, Chunks(read, _has_index(call)))
    return None


@follows("chunks", "__next__ get_chunk read")
def read_chunk(call: Call) -> Shadow:
    if not (entry := call.ledger.kept(call.args[0])):
        raise NotFollowed
    if call.method == "read" and call.arg("nrows") is None:
        entry.read.unfinished = False
    return entry.read.add(call.result, entry.has_index)


@follows("pandas", "read_parquet")
def read_parquet(call: Call) -> Shadow:
    return _read(call, call.arg("path"), ReadOptions("parquet")).add(call.result)


@follows("pandas", "read_json")
def read_json(call: Call) -> Shadow:
    if not isinstance(call.result, pd.DataFrame):
        raise NotFollowed
    options = ReadOptions("jsonl") if call.arg("lines") else None
    return _read(call, call.arg("path_or_buf"), options).add(call.result)


@follows("pandas", "read_excel")
@follows("ExcelFile", "parse")
def read_excel(call: Call) -> Shadow | None:
    book = call.args[0] if call.args else call.arg("io")
    if isinstance(book, pd.ExcelFile):
        titles, book = book.sheet_names, vars(book).get("_io")
    else:
        titles = _titles(_path(book), call.arg("engine"))
    several = isinstance(call.result, dict)
    skip, header = call.arg("skiprows"), call.arg("header", 0)
    frames: Any = call.result if several else {call.arg("sheet_name", 0): call.result}
    for sheet, frame in frames.items():
        title = str(titles[sheet] if isinstance(sheet, int) else sheet)
        options = _with_header(ReadOptions("excel", title), skip, header)
        plain = header is not None and call.arg("names") is None and not callable(skip)
        read = _read(call, book, options if plain else None, title if len(titles) > 1 else None)
        read.skipped = set(items_of(skip)) if plain and not isinstance(skip, int) else ()
        call.ledger.put(frame, read.add(frame, _has_index(call)))
    return None


@follows("DataFrame Series", "to_csv to_json")
def write_text(call: Call) -> Generator[None, None, None]:
    target, journal = call.arg("path_or_buf"), call.journal
    try:
        place = Place(path=(path := _path(target)))
    except NotFollowed:  # text for the screen or for a buffer is no dataset
        yield
        call.ledger.glimpse(call.me.relations())
        return
    is_csv, is_open = call.method == "to_csv", hasattr(target, "write")
    options = _text_options(call, call.arg("sep", ",")) if is_csv else ReadOptions("jsonl")
    size = target.tell() if is_open else path.stat().st_size if path.is_file() else 0
    appends = size > 0 and (is_open or "a" in call.arg("mode", "w"))
    last, before = journal.last(place), None
    if appends and not isinstance(last, Write):
        before = Copy(journal.scratch.copy(path), options)
    yield
    write = Write(place, call.site, None, appends, before, _converts(call))
    readable = not is_open and path.is_file() and (is_csv or call.arg("lines"))
    if appends and isinstance(last, Write):  # as one write, or each would copy the whole file
        write = last
        if write.copy and readable and write.copy.path.stat().st_size == size:
            with path.open("rb") as file, write.copy.path.open("ab") as copy:
                file.seek(size)
                shutil.copyfileobj(file, copy)
        else:
            write.copy = None
    else:
        if readable and (appends or call.arg("header", True) is not False):
            write.copy = Copy(journal.scratch.copy(path), options)
        journal.events.append(write)
    _add(call, write, call.arg("index", True) if is_csv else False)


@follows("DataFrame", "to_parquet")
def write_parquet(call: Call) -> None:
    if (target := call.arg("path")) is None:
        return
    write = Write(Place(path=(path := _path(target))), call.site)
    if path.is_file() and not hasattr(target, "write"):
        write.copy = Copy(call.journal.scratch.copy(path), ReadOptions("parquet"))
    index = call.arg("index") is not False and any(call.me.index.names)
    _add(call, write, index)
    call.journal.events.append(write)


@follows("DataFrame Series", "to_excel")
def write_excel(call: Call) -> None:
    target, sheet = call.arg("excel_writer"), call.arg("sheet_name", "Sheet1")
    is_writer = isinstance(target, pd.ExcelWriter)
    path = _path(target._handles.handle if is_writer else target)
    write = Write(Place(path=path, sheet=sheet), call.site, converted=_converts(call))
    _add(call, write, call.arg("index", True))
    waiting = [(write, call.arg("startrow", 0) + 1 if call.arg("header", True) else None)]
    if is_writer:
        call.ledger.keep(target, [*(call.ledger.kept(target) or []), *waiting])
    else:
        _saved(call, waiting, path)


@follows("ExcelWriter", "close __exit__")
def save_excel(call: Call) -> None:
    if waiting := call.ledger.kept(call.args[0]):
        call.ledger.keep(call.args[0], [])
        _saved(call, waiting, waiting[0][0].place.path)


def _saved(call: Call, waiting: list[tuple[Write, int | None]], path: Path) -> None:
    copy, several = call.journal.scratch.copy(path), len(_titles(path, None)) > 1
    sheets: dict[str | None, Write] = {}
    for write, line in waiting:
        sheet = write.place.sheet
        if first := sheets.get(sheet):
            first.pieces += write.pieces
            continue
        sheets[sheet] = write
        write.place = Place(path=path, sheet=sheet if several else None)
        write.copy = Copy(copy, ReadOptions("excel", sheet, header_line=line)) if line else None
        call.journal.events.append(write)


def _add(call: Call, write: Write, index: bool) -> None:
    """Adds the frame under the headers that it was written with."""
    frame, shadow = call.subject, call.me
    frame = frame.to_frame() if frame.ndim == 1 else frame.copy(deep=False)
    if (columns := call.arg("columns")) is not None:
        frame = frame.loc[:, list(columns)]
        shadow = shadow.having(shadow.under(frame.columns))
    if not isinstance(aliases := call.arg("header", True), int):
        frame.columns = list(aliases)
    if not index:
        frame.index = pd.RangeIndex(len(frame))
    elif labels := call.arg("index_label"):
        frame.index = frame.index.set_names([labels] if isinstance(labels, str) else labels)
    write.add(frame, shadow, levels=index)


def _read(call: Call, source: Any, options: ReadOptions | None, sheet: str | None = None) -> Read:
    path = _path(source)
    read = Read(Place(path=path, sheet=sheet), call.site, converted=_converts(call))
    read.whole = call.arg("nrows") is None and not call.arg("skipfooter")
    read.partial = not read.whole or _leaves_out(call)
    if options and path.is_file():
        read.copy = Copy(call.journal.scratch.copy(path), options)
    may_stop = not read.whole or call.arg("chunksize") or call.arg("iterator")
    if may_stop and any(call.arg(each) not in (None, "error") for each in _SKIPPING):
        read.copy = None
    call.journal.events.append(read)
    return read


def _leaves_out(call: Call) -> bool:
    """Lines that are skipped above the header, or in place of it, are no rows."""
    skip, names = call.arg("skiprows", 0), call.arg("names")
    header = call.arg("header", "infer")
    headless = header is None or (header == "infer" and names is not None)
    if not isinstance(skip, int) or (headless and skip > 1):
        return True
    chosen = (call.arg(each) for each in ("usecols", "columns", "filters", "comment"))
    return any(each is not None for each in chosen) or call.arg("on_bad_lines", "error") != "error"


def _path(source: Any) -> Path:
    """Of a URL, only the host and path count, so that no password or signature is kept."""
    if not isinstance(source, str | os.PathLike):
        source = getattr(source, "name", None)
        if not isinstance(source, str) or not Path(source).is_file():
            raise NotFollowed
    text = os.fspath(source)
    if "\n" in text or text.startswith(("{", "[", "/dev/")):
        raise NotFollowed
    if "://" in text:
        url = urlsplit(text)
        return Path(url.path if url.scheme == "file" else f"{url.scheme}:{url.hostname}{url.path}")
    return Path(text).expanduser().resolve()


def _titles(path: Path, engine: Any) -> list[Any]:
    with pd.ExcelFile(path, engine=engine) as book:
        return book.sheet_names


def _text_options(call: Call, delimiter: Any) -> ReadOptions:
    encoding = call.arg("encoding")
    usual = encoding is None or codecs.lookup(encoding).name.startswith("utf-8")
    plain = isinstance(delimiter, str) and len(delimiter) == 1
    return ReadOptions("csv", None, delimiter if plain else None, None if usual else encoding, 1)


def _with_header(options: ReadOptions, skip: Any, header: Any) -> ReadOptions:
    line = header if isinstance(header, int) else 0
    if isinstance(skip, int):
        line += skip
    elif skip is not None and not callable(skip):
        for each in sorted(set(skip)):
            line += each <= line
    return replace(options, header_line=line + 1)


def _has_index(call: Call) -> bool:
    return call.arg("index_col") is not None and call.arg("index_col") is not False


def _converts(call: Call) -> bool:
    return any(call.arg(each) is not None for each in _CONVERTING)
