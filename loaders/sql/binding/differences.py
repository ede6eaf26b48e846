"""How the tables and results of two bindings of one script differ."""

from collections.abc import Iterable, Iterator, Sequence

from ...records import Name
from ..model import Alteration, Finding
from .context import Context
from .sqltypes import holds
from .tables import Slot, TableState
from .values import Note, Value

_GRAVEST_FIRST = ("breaks", "changes", "unknown", "safe")


def gravest(findings: Iterable[Finding]) -> Finding | None:
    return min(findings, key=lambda each: _GRAVEST_FIRST.index(each.effect), default=None)


def column_findings(before: Context, after: Context) -> Iterator[Finding]:
    for state in after.datasets():
        old = before.tables.get(state.name)
        if old and state.written and not state.dropped:
            yield from (e._replace(line=e.line or state.line) for e in _table(old, state))
    for old, new in zip(before.steps, after.steps, strict=True):
        if old.result and new.result and not new.writes:
            tables = [
                TableState(Name("", ""), made="query"),
                TableState(Name("", ""), made="query"),
            ]
            for table, result in zip(tables, (old.result, new.result), strict=True):
                table.slots = [
                    Slot(e.name, e.key, e.value.type, e.id, value=e.value) for e in result.fields
                ]
                table.rows, table.rests, table.line = result.rows, result.rests, new.statement.line
            yield from (
                Finding(e.effect, e.why, e.line or new.statement.line) for e in _table(*tables)
            )


def _table(old: TableState, new: TableState) -> Iterator[Finding]:
    hidden = [note for each in new.rests for note in each.value.notes]
    rows = _noted([*new.rows.notes, *hidden])
    if rows:
        yield rows._replace(dataset=new.name)
    if new.made == "query" or new.inherits:
        yield from _slots(new, old.slots, new.slots, rows, "", None)
        return
    for slot in new.slots:
        notes = slot.value.notes if slot.value else ()
        if found := gravest(filter(None, (_noted(notes), rows if slot.value else None))):
            yield found._replace(dataset=new.name, column=slot.name)


def _slots(
    table: TableState,
    old: list[Slot],
    new: list[Slot],
    rows: Finding | None,
    prefix: str,
    holder: Value | None,
) -> Iterator[Finding]:
    """Compares the columns of a table whose shape follows a query."""
    name, line = table.name, table.line
    whose = name.name or "The result"
    left = list(new)
    for slot in old:
        column = prefix + slot.name
        twin = _twin(slot, left, old)
        asked = column.lower() in table.asked  # here the change is made, and is no effect of it
        if twin is None and asked:
            continue
        if twin is None:
            how = "it inherits" if table.inherits else "a star passed on"
            why = f"{whose} loses the column {column}, which {how}."
            yield Finding("changes", why, line, name, column, Alteration(name, column, "drop"))
            continue
        left.remove(twin)
        value = twin.value or (holder and (holder.members or {}).get(twin.name))
        notes = _noted(value.notes if value else ())
        if twin.id != slot.id and not notes:
            notes = Finding("changes", f"{column} now comes from another column.", line)
        found = gravest(filter(None, (notes, rows)))
        if not asked and (reshaped := _reshaped(table, column, slot, twin)):
            found = (gravest(filter(None, (found, reshaped))) or reshaped)._replace(
                onward=reshaped.onward
            )
        if found:
            yield found._replace(dataset=name, column=column)
        yield from _slots(table, slot.members, twin.members, None, column + ".", value)
    for slot in left:
        column = prefix + slot.name
        if column.lower() in table.asked:
            continue
        onward = Alteration(name, column, "add", slot.type.text)
        yield Finding("changes", f"{whose} gains the column {column}.", line, name, column, onward)


def _twin(slot: Slot, candidates: list[Slot], old: list[Slot]) -> Slot | None:
    """The column that has its name now, else the one that it was renamed to."""
    same = [each for each in candidates if each.key == slot.key]
    keys = {each.key for each in old}
    renamed = [each for each in candidates if each.id == slot.id and each.key not in keys]
    return next(iter([each for each in same if each.id == slot.id] or same or renamed), None)


def _reshaped(table: TableState, column: str, old: Slot, new: Slot) -> Finding | None:
    if new.key != old.key:
        how = (
            f"{table.name.name} inherits {column}"
            if table.inherits
            else f"A star passes {column} on"
        )
        why = f"{how} under its new name, {new.name}."
        return Finding(
            "changes", why, table.line, onward=Alteration(table.name, column, "rename", new.name)
        )
    was, now = new.type.was, new.type
    if was is None or now.family == "unknown":
        return None
    onward = Alteration(table.name, column, "retype", now.text) if now.text else None
    if was.group == now.group and (holds(now, was) or not now.text):
        why = f"{column} becomes {now}, which holds the same values."
        return Finding("safe", why, table.line, onward=onward) if onward else None
    if was.family == "unknown":
        return Finding("unknown", f"{column} becomes {now}.", table.line, onward=onward)
    return Finding("changes", f"{column} becomes {now}, and was {was}.", table.line, onward=onward)


def _noted(notes: Sequence[Note]) -> Finding | None:
    return gravest(
        Finding(each.effect, each.why, each.line) for each in notes if each.effect != "unexplained"
    )
