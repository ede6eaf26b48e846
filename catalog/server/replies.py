"""Replies as JSON, and the one place where errors become status codes."""

import logging
import os
import traceback
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from typing import TypedDict

from fastapi import Response

from ...loaders.errors import HeadwaterError, InputError, NotFoundError, UnreachableError
from ..reports.wording import json_text

RETRY_AFTER = {"Retry-After": "5"}

_log = logging.getLogger("headwater.server")
_FRAMES = 12
_CODES = {400: "bad_input", 413: "too_large", 415: "unknown_encoding", 500: "fault"}


class Problem(TypedDict):
    error: str  # a word for programs, such as not_found
    message: str


class Refusal(HeadwaterError):
    """An error that only HTTP has."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers


def reply(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    body = json_text(value).encode("utf-8", "backslashreplace")
    return Response(body, status, headers, "application/json")


def refusal_of(error: BaseException) -> Refusal:
    match error:
        case Refusal():
            return error
        case NotFoundError():
            return Refusal(404, str(error))
        case InputError():
            return Refusal(400, str(error))
        case UnreachableError():
            return Refusal(503, str(error), RETRY_AFTER)
    # The error's own words may quote a row, so only its kind and its place are logged unasked.
    frames = traceback.extract_tb(error.__traceback__)[-_FRAMES:]
    place = " < ".join(f"{Path(each.filename).name}:{each.lineno}" for each in reversed(frames))
    trace = error if os.environ.get("HEADWATER_DEBUG") else None
    _log.error(
        "A fault in Headwater itself: %s at %s.", type(error).__name__, place, exc_info=trace
    )
    return Refusal(500, "A fault in Headwater itself. The server's log has more; please report it.")


def problem(refusal: Refusal) -> Response:
    code = _CODES.get(refusal.status) or HTTPStatus(refusal.status).name.lower()
    return reply(Problem(error=code, message=str(refusal)), refusal.status, refusal.headers)
