"""The datasets that one file or one recorder declares or refers to."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ..errors import looks_misspelt, quoted, suggest
from ..records import Column, Dataset, Gap, Name
from .names import holders
from .problems import SpecError
from .specs import ColumnSpec, DatasetSpec
from .values import MAX_NAME


class Schema(dict[str, Column]):
    """A declared dataset's columns, by their dotted names."""

    def inside(self, name: str) -> list[str]:
        """The columns nested in one, at any depth."""
        return self._nested.get(name, [])

    @cached_property
    def _nested(self) -> dict[str, list[str]]:
        nested: dict[str, list[str]] = {}
        for name in self:
            for holder in holders(name):
                nested.setdefault(holder, []).append(name)
        return nested


class Datasets:
    def __init__(self, how_to_declare: str) -> None:
        self._how_to_declare = how_to_declare
        self._declared: dict[Name, Dataset] = {}
        self._schemas: dict[Name, Schema] = {}
        self._namespaces: dict[str, list[str]] = defaultdict(list)
        self._near: dict[str, list[str]] = defaultdict(list)
        self._seen: dict[Name, dict[str, str | None]] = {}
        self._gaps: dict[Name, set[Gap]] = defaultdict(set)

    def declare(self, spec: DatasetSpec, namespace: str) -> None:
        name = Name(spec.namespace or namespace, spec.name)
        if name in self._declared:
            raise SpecError(f"the dataset {quoted(spec.name)} is declared twice. Merge the two.")
        schema = Schema()
        for column in _flattened(spec.columns, None):
            if schema.setdefault(column.name, column) is not column:
                raise SpecError(
                    f"{quoted(spec.name)} has the column {quoted(column.name)} twice. Remove one.",
                    column.name,
                )
        if schema:
            for column in self._seen.get(name, ()):
                check_column(name, schema, column)
            self._schemas[name] = schema
        self._declared[name] = Dataset(
            name,
            columns=tuple(schema.values()),
            coverage="complete" if schema else "seen",
            description=spec.description or None,
            owners=tuple(dict.fromkeys(spec.owners)),
            tags=tuple(dict.fromkeys(spec.tags)),
        )
        self._namespaces[spec.name].append(name.namespace)
        for key in _slips(spec.name):
            self._near[key].append(spec.name)

    def find(self, name: str, namespace: str | None, default: str) -> Name:
        """The dataset that a job means. A declared one needs no namespace."""
        if declared_in := self._namespaces.get(name):
            if namespace or default in declared_in:
                return Name(namespace or default, name)
            if len(declared_in) == 1:
                return Name(declared_in[0], name)
            raise SpecError(
                f"{quoted(name)} is declared in the namespaces "
                f"{' and '.join(map(quoted, sorted(declared_in)))}. Say which with `namespace`.",
                name,
            )
        found = Name(namespace or default, name)
        if found not in self._seen:
            self._refuse_misspelling(name)
        return found

    def schema(self, dataset: Name) -> Schema | None:
        return self._schemas.get(dataset)

    def see(self, dataset: Name, column: str | None = None, type: str | None = None) -> None:
        columns = self._seen.setdefault(dataset, {})
        if column is not None:
            columns[column] = columns.get(column) or type

    def add_gap(self, dataset: Name, gap: Gap) -> None:
        self._gaps[dataset].add(gap)

    def records(self) -> Iterator[Dataset]:
        for name in sorted(self._declared.keys() | self._seen.keys()):
            record = self._declared.get(name) or Dataset(name)
            gaps = sorted(self._gaps.get(name, ()), key=lambda gap: gap.message)
            yield replace(record, columns=record.columns or self._seen_in(name), gaps=tuple(gaps))

    def _seen_in(self, dataset: Name) -> tuple[Column, ...]:
        seen = self._seen.get(dataset, {})
        return tuple(
            Column(name, type, parent=next((h for h in holders(name) if h in seen), None))
            for name, type in seen.items()
        )

    def _refuse_misspelling(self, name: str) -> None:
        for other in sorted({near for key in _slips(name) for near in self._near.get(key, ())}):
            if looks_misspelt(name, other):
                raise SpecError(
                    f"unknown dataset {quoted(name)}. Did you mean {quoted(other)}? "
                    f"If it is another dataset, {self._how_to_declare}.",
                    name,
                )


def check_column(dataset: Name, schema: Schema | None, column: str) -> None:
    if schema is not None and column not in schema:
        raise SpecError(
            f"{quoted(dataset.name)} is declared without a column {quoted(column)}."
            f"{suggest(column, schema, noun='columns')} Correct the field, or add the column.",
            column,
        )


def _flattened(columns: list[ColumnSpec], parent: str | None) -> Iterator[Column]:
    for spec in columns:
        name = spec.name if parent is None else f"{parent}.{spec.name}"
        if len(name) > MAX_NAME:
            raise SpecError(
                f"the path {quoted(name)} is longer than the limit of {MAX_NAME:,} characters. "
                "Shorten it.",
                spec.name,
            )
        tags = tuple(dict.fromkeys(spec.tags))
        yield Column(name, spec.type or None, spec.description or None, tags, parent)
        yield from _flattened(spec.fields, name)


def _slips(name: str) -> set[str]:
    """A name less any one letter. Two names one slip apart share one, so few pairs are compared."""
    folded = name.casefold()[:200]
    return {folded} | {folded[:at] + folded[at + 1 :] for at in range(len(folded))}
