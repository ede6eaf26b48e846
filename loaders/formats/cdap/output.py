"""All that one job writes to one dataset."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace

from ...errors import quoted
from ...operations.fields import Group, Value
from ...operations.flows import Flow
from ...operations.names import STAR
from ...operations.origins import Origins, sources_of
from ...operations.targets import Target
from ...records import Gap, Name, Write, WriteMode
from .held import Held, Influences


class Output:
    def __init__(self, dataset: Name) -> None:
        self.inputs: set[Name] = set()
        self.gaps: list[Gap] = []
        self.mode: WriteMode | None = None
        self.tells_subtypes = True  # false: a copy cannot be told from a computed value
        self._target = Target(dataset)
        self._unexplained: dict[str, str] = {}

    def add(self, fields: Iterable[Held], influences: Influences, position: int) -> None:
        fields, flow, group = list(fields), Flow(), Group("")
        flow.influences = influences
        named = frozenset(each.name for each in fields) - {STAR}
        columns = []
        for each in fields:
            origins = _of_wildcard(each, named) if each.name == STAR else each.origins
            if each.unknown or (each.name == STAR and not origins):
                self._unexplained.setdefault(each.name, each.unknown or "no operation names them")
            if origins or each.name not in self._unexplained:
                value = Value(
                    each.name, position, origins, None, group, None, None, each.expression
                )
                columns.append((each.name, value))
        self._target.add(columns, [flow], position)
        self.inputs.update(read.dataset for read in self._target.reads())

    def described(self, write: Write, reread: Container[Name], codes: Mapping[str, str]) -> Write:
        """`write` with this lineage. `codes` has the gap's code for each doubt."""
        edges, doubts = self._target.edges(reread)
        if not self.tells_subtypes:
            edges = tuple(replace(edge, subtype=None) for edge in edges)
        generated = tuple(n for n in self._target.generated() if n not in self._unexplained)
        gaps = [replace(gap, code=codes[gap.message]) for gap in doubts if gap.message]
        gaps += [_unreported(*each) for each in sorted(self._unexplained.items())]
        return replace(
            write,
            inputs=tuple(sorted(self.inputs)),
            edges=edges if edges or generated else None,
            generated=generated,
            gaps=tuple(dict.fromkeys([*self.gaps, *gaps])),
            unexplained=tuple(sorted(self._unexplained.keys() - {STAR})),
        )


def _of_wildcard(field: Held, named: frozenset[str]) -> Origins:
    return tuple(
        (source._replace(excluding=named), route)
        for source, route in sources_of(field.origins)
        if source.column is None
    )


def _unreported(column: str, reason: str) -> Gap:
    if column == STAR:
        message = f"The sources of the columns are not known: {reason}."
        return Gap("unreported_source", f"{message} A catalog file can declare them.")
    message = f"The source of {quoted(column)} is not known: {reason}."
    return Gap("unreported_source", f"{message} A catalog file can declare it.", column=column)
