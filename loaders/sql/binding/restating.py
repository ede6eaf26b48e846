"""Statements that the parser refuses, said again in a form that has the same lineage."""

import re
from collections.abc import Callable
from dataclasses import replace

from ...records import Script
from ..text import Parsed, parse_script

_GAP = r"(?:\s|--[^\n]*+|/\*.*?\*/)"
_UNLOAD = re.compile(
    rf"(?is)unload({_GAP}*+)\((\s*+)(?:'((?:[^'\\]|''|\\.)*+)'|\$\$(.*?)\$\$)\s*\)"
    rf"{_GAP}*+to{_GAP}*+('[^']*')"
)
_ESCAPED = re.compile(r"'(')|\\(['\\])")
_POPULATED = re.compile(
    rf"(?is)(create\s+materialized\s+view\b.*)\bwith\s+(?:no\s+)?data{_GAP}*+;?"
)
_PIVOT = re.compile(
    rf"(?is)((?:create\b.*?\bas|insert\b.*?(?<!\s)){_GAP}++)((?:un)?pivot\b(?!\s*\(\s*\w+\s*\().*)"
)


def statements_of(script: Script) -> list[Parsed]:
    return [_restated(script, each) for each in parse_script(script)]


def _restated(script: Script, statement: Parsed) -> Parsed:
    problem = statement.problem
    if statement.tree or not problem or problem.code not in ("sql_syntax", "sql_unsupported"):
        return statement
    for pattern, say in _FORMS:
        if found := pattern.match(statement.text):
            again = parse_script(replace(script, text=say(found), first_line=statement.line))
            if len(again) == 1 and (again[0].tree or pattern is _UNLOAD):
                return replace(again[0], text=statement.text) if again[0].tree else again[0]
    return statement


def _as_copy(found: re.Match[str]) -> str:
    """Redshift's UNLOAD has its query in a string. Its options say nothing of lineage."""
    query = found[4] or _ESCAPED.sub(lambda each: each[1] or each[2], found[3] or "")
    return f"COPY {found[1]}({found[2]}{query.rstrip().rstrip(';')}\n) TO {found[5]}"


_FORMS: tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], str]], ...] = (
    (_UNLOAD, _as_copy),
    (_POPULATED, lambda found: found[1]),  # REFRESH fills it from the same query
    (_PIVOT, lambda found: f"{found[1]}FROM ({found[2].rstrip().rstrip(';')}\n)"),
)
