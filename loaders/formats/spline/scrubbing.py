"""A copy of a plan or an event, without what must not be kept."""

import re
from typing import Any

from ...errors import InputError
from ...payloads import TOO_DEEP
from .checks import Json, items, loose, loose_text
from .jdbc import with_closed_settings

_STARS = "*****"
_MOST_DEPTH = 250
_FREE_PARTS = frozenset({"params", "extra", "extraInfo", "labels", "error"})
_SECRET = re.compile(
    r"passw|passphrase|pwd|secret|token|credential|jaas|authorization"
    r"|(?:api|access|account|private)[-_.]?key",
    re.IGNORECASE,
)
_ENVIRONMENT = re.compile(
    r"env(?:iron(?:ment)?)?[-_.]?(?:var(?:iable)?s|properties)?"
    r"|(?:system|spark|hadoop)[-_.]?(?:properties|conf(?:ig)?)",
    re.IGNORECASE,
)
_SECRET_IN_TEXT = re.compile(r"((?:password|secret|token)(?:=| -> ))[^\s,;&\])]+", re.IGNORECASE)
_PICKLE = "PythonFunction("  # its arguments are the pickled code and the worker's environment
_CIPHERS = ("aes_encrypt", "aes_decrypt", "try_aes_decrypt")  # the second argument is the key


def scrubbed(value: Json) -> Json:
    copy: Json = {}
    pending: list[tuple[Any, Any, bool, int]] = [(value, copy, False, 1)]
    ciphers: list[Json] = []
    while pending:
        source, target, free, depth = pending.pop()
        if depth > _MOST_DEPTH:
            raise InputError(TOO_DEEP)
        if loose(source, "name") in _CIPHERS:
            ciphers.append(target)
        for key, each in source.items() if isinstance(source, dict) else enumerate(source):
            if free and isinstance(key, str) and _is_withheld(key, each):
                target[key] = _STARS
            elif isinstance(each, dict | list):
                target[key] = {} if isinstance(each, dict) else [None] * len(each)
                pending.append((each, target[key], free or key in _FREE_PARTS, depth + 1))
            elif isinstance(each, str) and (free or key in _FREE_PARTS):
                target[key] = _scrubbed_text(each)
            elif isinstance(each, str) and each.startswith("jdbc:"):
                target[key] = with_closed_settings(each)
            else:
                target[key] = each
    if ciphers:
        _hide_keys(ciphers, copy)
    return copy


def _is_withheld(key: str, value: Any) -> bool:
    if value is None or isinstance(value, bool):
        return False
    if _ENVIRONMENT.fullmatch(key):  # a label such as env=prod is no dump
        return isinstance(value, dict) or str(value).count("=") > 1
    return bool(_SECRET.search(key))


def _scrubbed_text(value: str) -> str:
    before, pickle, _ = value.partition(_PICKLE)
    return _SECRET_IN_TEXT.sub(rf"\1{_STARS}", f"{before}{pickle}...)" if pickle else value)


def _hide_keys(ciphers: list[Json], plan: Json) -> None:
    """A key that is written in the query arrives as a constant, often under a cast."""
    expressions = {
        str(loose(each, "id")): each
        for kind in ("functions", "constants")
        for each, _ in items(loose(plan, "expressions", kind), f"expressions.{kind}")
    }
    pending = [key for each in ciphers for key in _arguments(each)[1:2]]
    while pending:
        reference = pending.pop()
        expression = expressions.pop(loose_text(reference, "__exprId"), reference)
        if loose(expression, "value") is not None:
            expression["value"] = _STARS
        pending += _arguments(expression)


def _arguments(expression: Any) -> list[Any]:
    found = loose(expression, "childRefs") or loose(expression, "children")
    return found if isinstance(found, list) else []
