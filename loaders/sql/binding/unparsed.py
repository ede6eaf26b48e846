"""The tables that a statement evidently names, though it is not understood."""

import re
from contextlib import suppress

from sqlglot import exp
from sqlglot.errors import SqlglotError

from .context import Context
from .tables import TableState
from .values import Note, Value

_IGNORED = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|'(?:[^']|'')*'", re.DOTALL)
_PART = r'(?:"[^"\n]+"|`[^`\n]+`|\[[^\]\n]+\]|#*[^\W\d][\w$]*)'
_NAMED = re.compile(
    r"(?i)\b(from|join|into|update|table|view|using)\s+(?:(?:if|not|exists|only|table)\s+)*"
    rf"({_PART}(?:\.{_PART})*+)(?![.{{$])(\s*\()?"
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
    text = _NO_TABLE.sub(" ", _IGNORED.sub(" ", ctx.step.statement.text[:_LONGEST]))
    ctes = {each.lower() for each in _CTE.findall(text)}
    ctx.step.unread = []
    for word, name, call in _NAMED.findall(text):
        reads = word.lower() in ("from", "join", "using")
        if name.lower() in _WORDS or (reads and (call or name.lower() in ctes)):
            continue
        with suppress(SqlglotError, ValueError):
            state = ctx.table(exp.to_table(name, dialect=ctx.rules.name or None))
            ctx.step.unread.append(state)
            if not reads:  # it may be written, so what is known of it may not be all
                _doubt(ctx, state)


def _doubt(ctx: Context, state: TableState) -> None:
    state.gaps += ctx.step.gaps
    notes = [Note("unexplained", each.message, ctx.step.statement.line) for each in ctx.step.gaps]
    for slot in state.slots if state.temporary else ():
        slot.value = (slot.value or Value()).noted(notes)
