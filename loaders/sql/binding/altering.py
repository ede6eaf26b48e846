"""Applies the alterations that are asked about to a table."""

from collections.abc import Sequence

from ...naming import canonical
from ...records import Name
from ..model import Alteration
from .dialects import Rules
from .sqltypes import SqlType, holds, parse_type
from .tables import Slot, TableState
from .values import Note


def same_table(first: Name, second: Name, rules: Rules) -> bool:
    if first == second or canonical(first) == canonical(second):
        return True
    blind = rules.tables == "ignore" and first.namespace == second.namespace
    return blind and first.name.lower() == second.name.lower()


def apply_alterations(
    state: TableState, alterations: Sequence[Alteration], rules: Rules, only: Slot | None = None
) -> None:
    """To the whole table, or `only` to a column that the script has just added or changed."""
    if state.temporary and not state.name.namespace:
        return
    ours = [each for each in alterations if same_table(each.dataset, state.name, rules)]
    if only:
        ours = [each for each in ours if locate([only], each.column or "")[1]]
    # All are found before any is applied, so that two columns can swap names.
    located = [(each, *locate(state.slots, each.column or "")) for each in ours]
    for alteration, siblings, slot in located:
        column, to = alteration.column, alteration.to
        if column is None:
            state.missing = state.missing or alteration.kind in ("drop", "rename")
        elif alteration.kind == "add":
            if slot is None:
                siblings.append(Slot(column, _key(column, rules), parse_type(to, rules), column))
                state.asked.add(column.lower())
        elif slot is None:
            continue
        elif alteration.kind == "retype":
            old, new = slot.type, parse_type(to, rules)
            if _shape(old) != _shape(new):
                slot.notes += _conversion(f"{state.name.name}.{column}", old.before, new)
                slot.type = new.since(old.before)
                state.asked.add(column.lower())
        else:
            state.asked.add(column.lower())
            state.lacks.update((slot.key, slot.name) if siblings is state.slots else ())
            if alteration.kind == "drop":
                siblings[:] = [each for each in siblings if each is not slot]
            elif to:
                slot.name = to if siblings is state.slots else to.rpartition(".")[2]
                slot.key = _key(slot.name, rules)
                # A known schema may already show a column that the script adds.
                siblings[:] = [e for e in siblings if e is slot or not (only and e.key == slot.key)]


def locate(slots: list[Slot], path: str) -> tuple[list[Slot], Slot | None]:
    """A column or a nested field, and the list that holds it."""
    for spelled in (str, str.lower):
        for slot in slots:
            if spelled(slot.name) == spelled(path):
                return slots, slot
    for slot in slots:
        if slot.members and path.lower().startswith(slot.name.lower() + "."):
            return locate(slot.members, path[len(slot.name) + 1 :])
    return slots, None


def _key(name: str, rules: Rules) -> str:
    return name.upper() if rules.columns == "upper" and name.islower() else rules.key(name)


def _shape(type: SqlType) -> object:
    plain = type.group in ("number", "moment", "text", "boolean")
    return (type.family, type.size, type.scale, type.signed) if plain else str(type).lower()


def _conversion(column: str, old: SqlType, new: SqlType) -> tuple[Note, ...]:
    if old.family == "literal":
        old = SqlType("text", size=len(old.literal or ""))
    computed = not old.text and old.group == new.group == "number" and not holds(new, old)
    if old.family in ("unknown", "null") or computed:
        why = f"The present type of {column} is not known, so {new} may not hold its values."
        return (Note("unknown", why),)
    if new.family == "unknown":
        return (Note("unknown", f"The type {new} is not understood."),)
    if holds(new, old):
        return ()
    return (Note("changes", f"{column} becomes {new}, which cannot hold every {old}."),)
