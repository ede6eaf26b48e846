"""Without copy-on-write, a change in place also changes the frames that share the memory."""

from pandas.api.types import is_hashable

from .calls import Call
from .memory import columns_of, copies_on_write, same, shared


class Views:
    """The columns of other frames that share memory with one that is about to be changed."""

    def __init__(self, call: Call) -> None:
        self._call, self._sharing = call, []
        if copies_on_write() or not _writes_into(call):
            return
        mine = columns_of(call.subject)
        for other, shadow in call.ledger.frames():
            for place, column in enumerate(columns_of(other) if other is not call.subject else ()):
                own = next((i for i, each in enumerate(mine) if shared(each, column)), None)
                if own is not None:
                    twin = shadow.rows is call.me.rows and shadow.cells[place] == call.me.cells[own]
                    self._sharing.append((other, place, column.copy(), own if twin else None))

    def update(self) -> None:
        call, ledger = self._call, self._call.ledger
        ledger.renew_guards()
        if not self._sharing:
            return
        now, mine = ledger.kept(call.subject), columns_of(call.subject)
        intact = now.rows is call.me.rows and len(now.cells) >= len(call.me.cells)
        for other, place, before, own in self._sharing:
            column = columns_of(other)[place]
            changed = not same(column, before)
            twin = intact and own is not None and same(column, mine[own])
            if twin and own is not None and (changed or shared(column, mine[own])):
                ledger.set_cell(other, place, now.cells[own])
            elif changed:
                ledger.lose_cell(other, place, call.site, "A column was changed through a view")


def _writes_into(call: Call) -> bool:
    if call.name == "DataFrame.__setitem__":
        return isinstance(call.args[1], slice) or not is_hashable(call.args[1])
    return call.method not in ("__init__", "__setattr__", "__delitem__", "pop", "insert")
