"""A request's body as JSON: read, unpacked and parsed within the limit."""

import asyncio
import gzip
import io
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from fastapi import Request

from ...loaders import payloads
from ...loaders.errors import InputError, quoted
from .replies import Refusal

T = TypeVar("T")

_SMALL_BYTES = 32 * 2**10  # parsed in less time than it takes to hand it to a thread
_STEP_BYTES = 2**20
# Few, because parsed JSON takes many times the memory of its text.
_parsers = ThreadPoolExecutor(3, "headwater-parser")


async def read_json(request: Request, convert: Callable[[Any], T]) -> T:
    """`convert` runs with the parsing, so it too stays off the event loop."""
    packed = _is_gzip(request.headers.get("content-encoding", ""))
    if int(request.headers.get("content-length", 0)) > payloads.MOST_BYTES:
        raise _too_large("The body is")
    body = io.BytesIO()
    async for chunk in request.stream():
        if body.tell() + len(chunk) > payloads.MOST_BYTES:
            raise _too_large("The body is")
        body.write(chunk)

    def work() -> T:
        return convert(_parse(_unpack(body) if packed else body.getvalue()))

    if not packed and body.tell() <= _SMALL_BYTES:
        return work()
    return await asyncio.get_running_loop().run_in_executor(_parsers, work)


def _is_gzip(encoding: str) -> bool:
    name = encoding.strip().lower()
    if name not in ("", "identity", "gzip", "x-gzip"):
        message = f"The Content-Encoding {quoted(encoding)} is not known. Send gzip, or none."
        raise Refusal(415, message, {"Accept-Encoding": "gzip"})
    return name.endswith("gzip")


def _unpack(body: io.BytesIO) -> bytes:
    body.seek(0)
    unpacked = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=body, mode="rb") as members:
            while chunk := members.read(_STEP_BYTES):
                if unpacked.tell() + len(chunk) > payloads.MOST_BYTES:
                    raise _too_large("Unpacked, the body is")
                unpacked.write(chunk)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"The body is not the gzip that it is said to be: {error}.") from None
    return unpacked.getvalue()


def _parse(content: bytes) -> Any:
    if not content:
        raise InputError("The body is empty. Send JSON.")
    if content.startswith(b"\x1f\x8b"):
        raise InputError("The body is gzip. Pack it once, and send `Content-Encoding: gzip`.")
    try:
        return payloads.parse(content)
    except payloads.JsonError as error:
        cure = " Send one JSON value, and a batch as one array." * ("extra data" in str(error))
        raise InputError(f"Line {error.line} of the body: {error}{cure}") from None


def _too_large(subject: str) -> Refusal:
    return Refusal(413, f"{subject} larger than the limit of {payloads.MOST_BYTES / 2**20:g} MiB.")
