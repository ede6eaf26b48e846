"""Views: the fields that a bare name, a qualifier or a stage can reach, and which of them wins."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import merge

from ..errors import quoted
from .fields import Binding, Group, Value
from .names import holders
from .problems import SpecError

# For each name, the groups that bound it, each with the position at which it took the lead.
History = dict[str, list[tuple[int, Group]]]


@dataclass(frozen=True)
class View(ABC):
    wildcards: Sequence[Value]
    until: int

    @abstractmethod
    def names(self) -> Iterable[str]: ...

    @abstractmethod
    def bindings(self, name: str) -> Iterator[Binding]:
        """The meanings of exactly this name, the latest first."""

    def find(self, name: str) -> Value | None:
        """The latest producer of a name, with a doubt on it if another read has the name too."""
        named = self._candidates(name)
        latest = next(named, None)
        wildcards = [each for each in self.wildcards if self._offers(each, name)]
        later = [each for each in wildcards if not latest or _read_at(each) > latest.position]
        if latest is None or latest.value is None or any(map(_is_declared, later)):
            if not later:
                return None
            value = _only(later, name).member(name)
            rivals = merge([latest] if latest else [], named, key=lambda each: -each.position)
            return _against(value, _other_read(rivals, value))
        value = latest.value if latest.name == name else latest.value.member(name)
        if not value.as_read:
            return value
        open_to = (each.group for each in wildcards if each in later or _is_declared(each))
        return _against(value, _other_read(named, value) or next(open_to, None))

    def everything(self) -> list[Value]:
        """What `*` stands for: the wildcards, less the names that now mean something else."""
        found = {name: self.find(name) for name in self.names()}
        return [each.without(self._taken_from(each, found)) for each in self.wildcards] + [
            value for value in found.values() if value
        ]

    def _taken_from(self, wildcard: Value, found: dict[str, Value | None]) -> set[str]:
        taken = {name for name in wildcard.group.bindings if self._binds(wildcard.group, name)}
        for name, value in found.items():
            latest = next(self.bindings(name), None)
            if value or (latest and latest.position > _read_at(wildcard)):
                taken.add(name)
        return taken

    def _candidates(self, name: str) -> Iterator[Binding]:
        if not (outer := holders(name)):
            return self.bindings(name)
        found = merge(*map(self.bindings, [name, *outer]), key=lambda each: -each.position)
        return (
            each
            for each in found
            if each.name == name
            or each.value is None
            or (each.value.may_hold(name) and not self._dropped_from(each, name))
        )

    def _dropped_from(self, holder: Binding, name: str) -> bool:
        inner = holder.value and holder.value.group.binding(name, self.until)
        return bool(inner and inner.value is None and inner.position > holder.position)

    def _offers(self, wildcard: Value, name: str) -> bool:
        return wildcard.may_hold(name) and not any(
            self._binds(wildcard.group, each) for each in [name, *holders(name)]
        )

    def _binds(self, group: Group, name: str) -> bool:
        return group.binding(name, self.until) is not None


@dataclass(frozen=True)
class GroupView(View):
    """What a qualifier reaches. That is several groups where a dataset is read more than once."""

    groups: Sequence[Group]

    def names(self) -> Iterable[str]:
        return dict.fromkeys(name for group in self.groups for name in group.bindings)

    def bindings(self, name: str) -> Iterator[Binding]:
        for group in reversed(self.groups):
            if binding := group.binding(name, self.until):
                yield binding


@dataclass(frozen=True)
class PeriodView(View):
    """What a bare name reaches among the operations from `since` to `until`."""

    since: int
    history: History
    loose: Group  # the fields that no qualifier names; a drop here hides a name altogether

    def names(self) -> Iterable[str]:
        return self.history

    def bindings(self, name: str) -> Iterator[Binding]:
        leaders = self.history.get(name, [])
        count = bisect_right(leaders, self.until, key=lambda leader: leader[0])
        for index in reversed(range(count)):
            group = leaders[index][1]
            binding = group.binding(name, self.until)
            if binding is None or binding.passed_on:
                continue
            if binding.position < self.since:
                return
            if binding.value or group is self.loose:
                yield binding


def _read_at(wildcard: Value) -> int:
    return wildcard.source.read.position if wildcard.source else wildcard.producer


def _is_declared(wildcard: Value) -> bool:
    return wildcard.source is not None and wildcard.source.read.schema is not None


def _only(wildcards: list[Value], name: str) -> Value:
    if len(wildcards) == 1:
        return wildcards[0]
    options = list(dict.fromkeys(f"{each.group.label}.{name}" for each in wildcards))
    if len(options) == 1:  # reads that one `name.*` output has merged
        options = [f"{each.source.read.via}.{name}" for each in wildcards if each.source]
    raise SpecError(
        f"{quoted(name)} could come from {len(wildcards)} wildcard reads. "
        f"Qualify it, as {' or '.join(map(quoted, options[:5]))}.",
        name,
    )


def _other_read(bindings: Iterable[Binding], value: Value) -> Group | None:
    for binding in bindings:
        if binding.value is None:
            break
        if binding.value.group.read and binding.value.group is not value.group:
            return binding.value.group
    return None


def _against(value: Value, rival: Group | None) -> Value:
    if rival is None:
        return value
    taken, other = (quoted(f"{group.label}.{value.name}") for group in (value.group, rival))
    return value.doubted(
        f"{quoted(value.name)} could come from more than one read, and was taken as {taken}. "
        f"Qualify it, as {taken} or {other}."
    )
