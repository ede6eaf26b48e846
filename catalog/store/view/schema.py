"""A dataset's columns, from all that was said of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ....loaders.records import Column, Dataset, digest
from ..facts.standing import Fact
from .currency import CurrentWrite


@dataclass
class Schema:
    columns: dict[str, Column] = field(default_factory=dict)
    declared: set[str] = field(default_factory=set)
    written: bool = False  # a current write says which columns it fills
    blind: bool = False  # its platform ignores the case of every column
    _headers: dict[str, str] = field(default_factory=dict)  # those that match in any case

    @property
    def known(self) -> bool:
        """Whether there is ground to say what a wildcard over it stands for."""
        return bool(self.declared) or self.written

    @property
    def shape(self) -> str:
        columns = [(each.name, each.type, each.parent) for each in self.columns.values()]
        return digest(columns, sorted(self.declared), self.written, self._headers)

    def find(self, name: str) -> str | None:
        """The dataset's own spelling of a column."""
        return name if name in self.columns else self._headers.get(name.casefold())

    def nested(self, name: str) -> list[str]:
        """The fields inside a column, at any depth."""
        prefix = name + "."
        return [key for key, each in self.columns.items() if each.parent and key.startswith(prefix)]

    def star(self, excluding: tuple[str, ...]) -> Iterator[Column]:
        """What `*` stands for."""
        left_out = {self.find(name) or name for name in excluding}
        inside = tuple(name + "." for name in left_out)
        for name, column in self.columns.items():
            real = name in self.declared or not self.declared
            if real and name not in left_out and not (column.parent and name.startswith(inside)):
                yield column

    def mention(self, column: Column) -> None:
        if self.find(column.name) is None:
            self._set(column)

    def declare(self, column: Column, *, yielding: bool = False) -> None:
        """Later words on a column override earlier ones, unless `yielding`. Tags add up."""
        known = self.columns.get(self.find(column.name) or "", column)
        merged = _merged(known, column) if yielding else _merged(column, known)
        self._set(merged if merged.name == known.name else replace(merged, name=known.name))
        self.declared.add(known.name)

    def remove(self, name: str) -> None:
        found = self.find(name)
        for each in (found, *self.nested(found)) if found else ():
            del self.columns[each]
            self.declared.discard(each)
            self._headers.pop(each.casefold(), None)

    def _set(self, column: Column) -> None:
        self.columns[column.name] = column
        if self.blind:
            self._headers[column.name.casefold()] = column.name

    def declare_headers(self, columns: tuple[Column, ...]) -> None:
        """Headers take the spelling, and leave the type, that a column already has."""
        spellings = {name.casefold(): name for name in reversed(self.columns)}
        for column in columns:
            folded = column.name.casefold()
            name = column.name if column.name in self.columns else spellings.get(folded)
            name = name or column.name
            self.columns[name] = _merged(self.columns.get(name, column), column)
            self.declared.add(name)
            self._headers[folded] = name


def standing_descriptions(
    facts: list[Fact[Dataset]], writes: list[CurrentWrite]
) -> list[Fact[Dataset]]:
    """What sources say always stands. What a run said gives way to a later complete schema."""
    horizons = {False: -(2**63), True: -(2**63)}  # for schemas, and for data files' headers
    for fact in facts:
        if fact.source is None and fact.record.coverage == "complete":
            horizons[fact.record.headers] = fact.at
    rewrites = [w.fact.at for w in writes if w.columns and w.fact.record.mode != "append"]
    seen_since = max([*horizons.values(), *rewrites])

    def stands(fact: Fact[Dataset]) -> bool:
        seen = fact.record.coverage == "seen"
        return fact.at >= (seen_since if seen else horizons[fact.record.headers])

    # Of scripts that each define the table, the last one's definition holds.
    redefined = [e for e in facts if e.is_parsed and e.record.coverage == "complete"][:-1]
    return [e for e in facts if (e.source or stands(e)) and e not in redefined]


def own_schema(
    descriptions: list[Fact[Dataset]], writes: list[CurrentWrite], blind: bool
) -> Schema:
    """The columns that are stated outright, before wildcards carry any in."""
    blind = blind and not any(_differ_only_in_case(fact.record.columns) for fact in descriptions)
    schema = Schema(written=any(write.columns for write in writes), blind=blind)
    records = [fact.record for fact in descriptions]
    sure: set[str | None] = set()  # what a reader reports of these does not count
    for fact in descriptions:
        if fact.record.coverage != "seen" and not fact.record.headers:
            is_sure = fact.source is not None or fact.record.coverage == "complete"
            for column in fact.record.columns:
                schema.declare(column, yielding=not is_sure and schema.find(column.name) in sure)
                sure.update([schema.find(column.name)] if is_sure else ())
    for record in records:
        if record.headers:
            schema.declare_headers(record.columns)
    for fact in descriptions:
        for name in fact.record.without:
            if not any(_adds(later, name) for later in descriptions[descriptions.index(fact) :]):
                schema.remove(name)
    for record in records:
        for column in record.columns if record.coverage == "seen" else ():
            schema.mention(column)
    for write in (each.fact.record for each in writes if each.columns and not each.only):
        for name in (
            *(edge.target for edge in write.edges or ()),
            *write.generated,
            *write.unexplained,
        ):
            if name is not None:
                schema.mention(Column(name))
    return schema


def _differ_only_in_case(columns: tuple[Column, ...]) -> bool:
    return len({each.name.casefold() for each in columns}) < len(columns)


def _adds(fact: Fact[Dataset], name: str) -> bool:
    return (
        fact.is_parsed
        and fact.record.coverage == "adds"
        and any(e.name == name for e in fact.record.columns)
    )


def _merged(first: Column, second: Column) -> Column:
    if not first.tags and (first is second or first == second):
        return first
    return replace(
        first,
        type=first.type or second.type,
        description=first.description or second.description,
        tags=tuple(sorted({*first.tags, *second.tags})),
        parent=first.parent or second.parent,
        automatic=first.automatic or second.automatic,
    )
