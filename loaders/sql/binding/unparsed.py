"""The tables that a statement evidently names, though it is not understood."""

import re
from contextlib import suppress

from sqlglot import exp
from sqlglot.errors import SqlglotError

from .context import Context
from .tables import TableState
from .values import Note, Value

_HIDDEN = "hw__hidden"  # stands for a template or a parameter, and spoils any name that it touches
_IGNORED = re.compile(
    r"--[^\n]*|/\*.*?(?:\*/|\Z)|\{#.{0,5000}?#\}|'(?:[^']|'')*'"
    r"|(?P<hidden>\{\{.{0,5000}?\}\}|\{%.{0,5000}?%\}|[$@#]?\{[^{}\n]{0,200}\}|\$\(\w+\)"
    r"|%\(\w+\)s|%[sdI]|(?<!:):\w+|&&?\w+\.?|<\w+>|(?<=[_.])[?*])",
    re.DOTALL,
)
_PART = r'(?:"[^"\n]+"|`[^`\n]+`|\[[^\]\n]+\]|#*[^\W\d][\w$]*+(?:-\w++)*+)'
_NAMED = re.compile(
    r"(?i)\b(from|join|into|update|table|view|using)\s+(?:(?:if|not|exists|only|table)\s+)*"
    rf"({_PART}(?:\.{_PART}){{0,9}}+)(?![.{{$])(\s*\()?"
)
_CTE = re.compile(rf"(?i)({_PART})\s+as\s*\(")
_NO_TABLE = re.compile(
    r"(?i)(?:extract|trim|substring|overlay)\s*\([^()]*|\bdistinct\s+from\b|\busing\s+\w+\s*\("
)
_WORDS = frozenset(
    "select set where values lateral unnest on as with from join group order and or of "  # noqa: SIM905
    "if not exists only table stdin dual".split()
)
_LONGEST = 200_000


def note_unread(ctx: Context) -> None:
    text = _NO_TABLE.sub(" ", _IGNORED.sub(_blank, ctx.step.statement.text[:_LONGEST]))
    ctes = {each.lower() for each in _CTE.findall(text)}
    ctx.step.unread = []
    for word, name, call in _NAMED.findall(text):
        reads = word.lower() in ("from", "join", "using")
        if name.lower() in _WORDS or (reads and (call or name.lower() in ctes)):
            continue
        dashed = "-" in name and name[0] not in '"`[' and ctx.rules.name != "bigquery"
        if _HIDDEN in name or dashed:
            continue
        with suppress(SqlglotError, ValueError):
            state = ctx.table(exp.to_table(name, dialect=ctx.rules.name or None))
            ctx.step.unread.append(state)
            if not reads:  # it may be written, so what is known of it may not be all
                _doubt(ctx, state)


def _blank(found: re.Match[str]) -> str:
    return _HIDDEN if found["hidden"] else " "


def _doubt(ctx: Context, state: TableState) -> None:
    state.gaps += ctx.step.gaps
    notes = [Note("unexplained", each.message, ctx.step.statement.line) for each in ctx.step.gaps]
    for slot in state.slots if state.temporary else ():
        slot.value = (slot.value or Value()).noted(notes)
