"""Leaves out the parts of migrations that undo them, since those do not run going forward."""

import re
from bisect import bisect_right

from .lexing import sample

_FILE = re.compile(
    r"(?i:(?:.*\.)?(?:down|rollback|undo)\.\w*sql|\d+\.undo\..*sql|\d{14}-.*-down\.sql)"
    r"|U\d+(?:[._]\d+)*__.*\.(?i:sql)"
)
_MARKER = re.compile(
    r"""^[ \t\ufeff]* (?:\#[ \t]*)? --+ [ \t]* (?:
        (?: \+(?:goose|migrate|micrate)[ \t]+ | migrate:[ \t]* | ! | //[ \t]*@ )
            (?P<named>up|down|undo) s?\b .*
      | (?P<divider>create[ ]above[ ]/[ ]drop[ ]below) .*
      | (?P<plain>up|down) (?:[ \t]+migration)? [ \t-]*
    )$""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def is_rollback(file: str) -> bool:
    return bool(_FILE.fullmatch(file.replace("\\", "/").rpartition("/")[2]))


def forward(text: str, dialect: str) -> str:
    """The text from each Down marker to the next Up marker is gone. Lines keep their numbers."""
    markers = list(_MARKER.finditer(text))
    if not markers:
        return text
    quoted = [x for x in sample(text, dialect, 1) if x.kind in ("string", "body")]
    parts, at, undoing, seen_up = [], 0, False, False
    for marker in markers:
        up = (marker["named"] or marker["plain"] or "").lower() == "up"
        last = bisect_right(quoted, marker.start(), key=lambda each: each.start)
        if not undoing and last and quoted[last - 1].end > marker.start():
            continue
        if marker["plain"] and not (up or seen_up):  # a mere remark
            continue
        part = text[at : marker.start()]
        parts.append(";" + "\n" * part.count("\n") if undoing else part)
        at, undoing, seen_up = marker.end(), not up, seen_up or bool(up and marker["plain"])
    return "".join(parts) + ("" if undoing else text[at:])
