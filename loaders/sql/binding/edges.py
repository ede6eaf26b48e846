"""The write of one table, from what the script has put in it."""

from collections.abc import Iterator
from dataclasses import replace

from ...records import SUBTYPES, ColumnEdge, Gap, Name, Write
from .context import Context
from .rendering import expression_text
from .tables import Slot, TableState
from .values import OF_ROWS, Link, Site, Source, Value


class Writes:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._sites: dict[int, tuple[str, int]] = {}
        self._reread = {
            state.name for step in ctx.steps for state, vias in step.reads.items() if len(vias) > 1
        }
        self._reread.update(name for step in ctx.steps for name in step.rejoined)

    def site(self, site: Site) -> tuple[str, int]:
        """An expression's text and line."""
        key = id(site.node)
        if key not in self._sites:
            self._sites[key] = expression_text(site.node, self._ctx.rules), site.line
        return self._sites[key]

    def write(self, state: TableState) -> Write:
        job, name, gaps = self._ctx.script.job, state.name, tuple(state.gaps)
        if state.dropped:
            return Write(job, name, "parsed", "overwrite", outcome="dropped")
        mode = state.mode if self._is_target(state) else state.mode or "append"
        columns = [pair for slot in state.slots for pair in _values(slot, slot.value, "")]
        if mode == "overwrite" and not (state.filled or columns):
            return Write(job, name, "parsed", mode, outcome="emptied")
        edges: dict[object, ColumnEdge] = {}
        inputs = set[Name]()
        for target, source, link in self._links(state, columns):
            inputs.add(source.table)
            if source.role != "read":
                self._add(edges, state, target, source, link)
        if state.opaque or not (inputs or state.made == "query" or gaps):
            return Write(job, name, "parsed", mode, tuple(sorted(inputs)), gaps=gaps)
        unexplained = {
            column: Gap(
                "unreported_source", note.why, f"{self._ctx.script.file}:{note.line}", column
            )
            for column, value in columns
            for note in value.notes
            if note.effect == "unexplained"
        }
        generated = [
            column
            for column, value in columns
            if column not in unexplained and all(each.role for each in value.links)
        ]
        if self._is_target(state):
            inputs.update(self._ctx.script.inputs if gaps else ())
        return Write(
            job,
            name,
            "parsed",
            mode,
            tuple(sorted(inputs)),
            edges=tuple(edges.values()) if inputs or state.made == "query" else None,
            generated=tuple(generated),
            gaps=(*gaps, *unexplained.values()),
            unexplained=tuple(unexplained),
        )

    def _is_target(self, state: TableState) -> bool:
        target = self._ctx.script.target
        return target is not None and target.name == state.name

    def _links(
        self, state: TableState, columns: list[tuple[str, Value]]
    ) -> Iterator[tuple[str | None, Source, Link]]:
        for column, value in columns:
            for source, link in value.links.items():
                yield None if source.role in OF_ROWS else column, source, link
        for rest in state.rests:
            for each in rest.origins:
                source = Source(each.table.name, None, each.via, None, each.excluding)
                yield None, source, Link(site=each.site, exact=each.exact)
            for source, link in rest.value.links.items():  # which column it feeds is not known
                yield None, source._replace(role=source.role or "other"), link
        for source, link in state.rows.links.items():
            yield None, source, link

    def _add(
        self,
        edges: dict[object, ColumnEdge],
        state: TableState,
        target: str | None,
        source: Source,
        link: Link,
    ) -> None:
        via = source.via if source.table in self._reread else None
        role = "sort" if source.role == "order" else source.role
        key = (source.table, source.column, target, role, via, source.excluding)
        if known := edges.get(key):
            if link.named > known.named or link.masked < known.masking:
                named, masking = known.named or link.named, known.masking and link.masked
                edges[key] = replace(known, named=named, masking=masking)
            return
        expression, line = self.site(link.site) if link.site else (None, state.line)
        assert role != "read"
        edges[key] = ColumnEdge(
            source.table,
            source.column,
            target,
            role,
            None if role else SUBTYPES[link.rank],
            expression,
            via,
            source.excluding,
            link.named,
            link.exact,
            link.masked and not role,
            self._ctx.script.file,
            line,
        )


def _values(slot: Slot, value: Value | None, prefix: str) -> Iterator[tuple[str, Value]]:
    """A column's value, and those of its nested fields."""
    if value is None:
        return
    yield prefix + slot.name, value
    inner = {name.lower(): each for name, each in (value.members or {}).items()}
    for each in slot.members:
        yield from _values(each, inner.get(each.name.lower()), f"{prefix}{slot.name}.")
