"""Which gaps matter. What a script only prints, or drops before it writes, leaves none."""

from ...records import Gap
from ..model import Relation


def gaps_behind(written: list[Relation]) -> list[Gap]:
    """Those that rows or used columns of these relations meet, the earliest first."""
    used: dict[Relation, set[str]] = {}
    waiting = [(each, set(each.columns)) for each in written]
    while waiting:
        relation, columns = waiting.pop()
        if relation in used and columns <= used[relation]:
            continue
        columns = used[relation] = used.get(relation, set()) | columns
        for hop in relation.hops:
            flows = [flow for name in columns for flow in hop.cells.get(name, ())]
            if flows or not hop.incidental:
                needed = {flow.column for flow in (*flows, *hop.decides) if flow.column}
                waiting.append((hop.parent, columns if hop.succession == "kept" else needed))
        for each in relation.unknowns:
            if each.columns is None or columns.intersection(each.columns):
                waiting += [(read, set()) for read in each.reads]
    found = (
        each.gap
        for relation, columns in used.items()
        for each in relation.unknowns
        if each.columns is None or columns.intersection(each.columns)
    )
    return sorted(set(found), key=_order)


def _order(gap: Gap) -> tuple[str, int, str]:
    file, _, line = (gap.at or "").rpartition(" line ")
    return file, int(line or 0), gap.message
