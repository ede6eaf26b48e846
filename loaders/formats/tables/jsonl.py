"""Reads JSON Lines, or one JSON array of objects."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...errors import InputError, quoted
from ...records import Column
from ...text import Encoding
from .limits import MAX_JSON_ARRAY
from .names import check_headers, check_width, fold
from .options import ReadOptions
from .source import Source
from .table import Rows, Table
from .values import NestingError, Value, text_size, to_value

_SPACE = re.compile(r"\s*")


class _RepeatedKeyError(ValueError):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The json module would keep the last of two equal keys, and say nothing."""
    record = dict(pairs)
    if len(record) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise _RepeatedKeyError(key)
            seen.add(key)
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def read_jsonl(source: Source, options: ReadOptions) -> Table:
    notes: list[str] = []
    encoding = source.encoding(options.encoding, notes)
    headers, positions = _survey(source, encoding)

    def rows() -> Rows:
        for line, record in _records(source, encoding):
            row: list[Value] = [None] * len(headers)
            try:
                for key, raw in record.items():
                    row[positions[key]] = to_value(raw)
            except NestingError as error:
                raise _unparsable(source.label, line, error) from error
            except KeyError:  # the survey saw every key, unless the file has changed
                source.verify()
                raise
            yield line, row, text_size(row)

    return Table(
        file=source.name,
        label=source.label,
        checksum=source.checksum,
        headers=headers,
        columns=tuple(map(Column, headers)),
        read=rows,
        unit="line",
        notes=notes,
    )


def _survey(source: Source, encoding: Encoding) -> tuple[tuple[str, ...], dict[str, int]]:
    """The headers, and the position of every spelling of each."""
    headers: list[str] = []
    by_fold: dict[str, int] = {}
    positions: dict[str, int] = {}
    previous = None
    for line, record in _records(source, encoding):
        if not record or record.keys() == previous:
            continue
        previous, at = record.keys(), f"{source.label} line {line}"
        for key, name in zip(record, check_headers(list(record), at), strict=True):
            positions[key] = by_fold.setdefault(fold(key), len(headers))
            if positions[key] == len(headers):
                headers.append(name)
        check_width(len(headers), at)
    if not headers:
        raise InputError(
            f"{source.label} has no object with a key, so no columns. Check the step that wrote it."
        )
    return tuple(headers), positions


def _records(source: Source, encoding: Encoding) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, record in _documents(source, encoding):
        if not isinstance(record, dict):
            raise InputError(
                f"{source.label} line {line}: a row must be a JSON object, such as "
                '{"id": 1}. If the file is delimited text, give --as csv.'
            )
        yield line, record


def _documents(source: Source, encoding: Encoding) -> Iterator[tuple[int, Any]]:
    started = False
    with source.open_text(encoding, newline=None) as text:
        for line, content in enumerate(text, 1):
            content = content.strip().lstrip("\ufeff")  # files joined by cat keep their marks
            if not content:
                continue
            if not started and content.startswith("["):
                if source.path.stat().st_size > MAX_JSON_ARRAY:
                    raise InputError(
                        f"{source.label} is a JSON array larger than the limit of "
                        f"{MAX_JSON_ARRAY:,} bytes. Write one object a line instead."
                    )
                yield from _items(f"{content}\n{text.read()}".rstrip(), line, source.label)
                return
            started = True
            try:
                document = _DECODER.decode(content)
            except (ValueError, RecursionError) as error:
                raise _unparsable(source.label, line, error) from error
            yield line, document


def _items(text: str, first: int, label: str) -> Iterator[tuple[int, Any]]:
    """An array's items one at a time, each with the line on which it starts."""
    line, counted, at = first, 0, _skip_space(text, 1)
    try:
        closed = text.startswith("]", at)
        while not closed:
            line, counted = line + text.count("\n", counted, at), at
            item, end = _DECODER.raw_decode(text, at)
            yield line, item
            at = _skip_space(text, end)
            if not (closed := text.startswith("]", at)):
                if not text.startswith(",", at):
                    raise json.JSONDecodeError("Expecting ',' or ']'", text, at)
                at = _skip_space(text, at + 1)
        if at + 1 < len(text):
            raise json.JSONDecodeError("Extra data", text, _skip_space(text, at + 1))
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError):
            line = first + error.lineno - 1
        raise _unparsable(label, line, error) from error


def _skip_space(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    return match.end() if match else at


def _unparsable(label: str, line: int, error: Exception) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        cause = (
            f"not valid JSON ({error.msg.removesuffix(' at')} at character {error.colno}). "
            "Write one whole object a line, or one array of objects."
        )
    elif isinstance(error, _RepeatedKeyError):
        cause = f"the key {quoted(error.args[0])} is in one object twice. Remove one."
    elif isinstance(error, RecursionError | NestingError):
        cause = f"{NestingError()}. Flatten it."
    else:
        cause = "a number has too many digits. Put it in quotes."
    return InputError(f"{label} line {line}: {cause}")
