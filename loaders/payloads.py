"""JSON as other tools write it: parsing it within limits, and keeping secrets out of it."""

import json
import re
from typing import Any

import orjson

from .errors import InputError

MOST_BYTES = 64 * 2**20  # of one event, plan or request, unpacked
TOO_DEEP = "It is nested more than 250 levels deep. Flatten it, or leave out the deepest part."

_MOST_BRACKETS = 4_000_000  # or one in 16 bytes. Parsed, each takes up to 200 bytes of memory
TOO_DENSE = f"It has more than the limit of {_MOST_BRACKETS:,} lists and objects. Split it up."

_SURROGATE = re.compile("[\ud800-\udfff]")
_LOGIN = re.compile(  # but not a port, or a path after a drive's letter
    rb'(://[^\s/:@"\\]{0,256}:)(?!\d{1,5}[/;,?]|/)(?:[^\s@"\\]|\\[\\"]){1,512}+(?:@[^\s/@"\\]{0,256}(?=@))*@'
)
_ORACLE_LOGIN = re.compile(rb'(jdbc:oracle:\w+:[^\s/@"\\]{1,256}/)[^\s@"\\]{1,512}@')
_PARAMETER = re.compile(
    rb"([?&;](?:[\w-]{0,20}(?:password|passwd|secret|token|signature|api_?key)|pwd|sig|accountkey)=)"
    rb'(?:\{[^}"\\]{0,512}\}|[^&;"\\]{0,64}(?=;)|(?:[^\s&;"\\:]++|\\\\|:(?![\w.\[\]`]{1,256}["\\]))*+)',
    re.IGNORECASE,
)
_SECRET = rb"[\w.-]{0,80}(?:password|passwd|secret|secret[._]?(?:access[._]?)?key|[._]token)"
_SETTING = re.compile(  # "db.password":"...", and in a list, "db.password=..."
    rb'((?<=[{,])"%s":"|(?<=[\[,])"%s=)(?:[^"\\]|\\.)*+"(?!:)' % (_SECRET, _SECRET), re.IGNORECASE
)
# Looking for these first is much faster than the patterns are.
_WORDS = (b"passw", b"secret", b"token")
_PARAMETERS = (b"pwd=", b"sig=", b"signature=", b"key=")


class JsonError(InputError):
    """Text that is not JSON. `line` counts from 1."""

    def __init__(self, problem: str, line: int = 1, column: int | None = None) -> None:
        super().__init__(problem)
        self.line, self.column = line, column


def parse(content: bytes) -> Any:
    """NaN, a byte order mark, UTF-16 and half a surrogate pair are let pass."""
    if is_too_dense(content):
        raise JsonError(TOO_DENSE)
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError:
        pass
    try:
        value = json.loads(content, strict=False, parse_constant=lambda _: None, parse_int=_number)
        text = _SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False))
        return json.loads(text, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        problem = f"It is not JSON: {error.msg.removesuffix(' at').lower()}"
        raise JsonError(f"{problem} at column {error.colno}.", error.lineno, error.colno) from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise JsonError("It is not JSON: it holds bytes that are not UTF-8.", line) from None
    except RecursionError:
        raise JsonError(TOO_DEEP) from None


def is_too_dense(content: bytes) -> bool:
    most = max(_MOST_BRACKETS, len(content) // 16)
    return len(content) > most and content.count(b"[") + content.count(b"{") > most


def masked(text: bytes) -> bytes:
    """JSON text with stars for the passwords, keys and signatures in its URLs and settings."""
    if b"@" in text:
        text = _ORACLE_LOGIN.sub(rb"\1*****@", _LOGIN.sub(rb"\1*****@", text))
    lower = text.lower()
    if any(word in lower for word in (_WORDS + _PARAMETERS if b"=" in text else _WORDS)):
        text = _SETTING.sub(rb'\1*****"', _PARAMETER.sub(rb"\1*****", text))
    return text


def _number(text: str) -> int | float | None:
    return int(text) if len(text) < 19 else float(text) if len(text) < 300 else None
