"""The fields that a job holds at each point, and the groups that a qualifier can name."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .flows import Flow
from .names import STAR, holders
from .origins import Origins, Read, Route, Source, derive


@dataclass(frozen=True)
class Value:
    """A named field or a wildcard, as one operation produced it."""

    name: str
    producer: int  # the operation's position
    origins: Origins
    flow: Flow | None
    group: "Group"
    source: Source | None = None  # set while it is still one source column under its own name
    type: str | None = None
    expression: str | None = None
    in_wildcard: bool = False  # the plan shows it as its producer's `*`

    @property
    def as_read(self) -> bool:
        return self.source is not None and self.source.read.position == self.producer

    def may_hold(self, name: str) -> bool:
        """Whether `name` can be taken from this wildcard or nested field."""
        if self.source is None:
            return True
        schema, excluding = self.source.read.schema, self.source.excluding
        if name in excluding or not excluding.isdisjoint(holders(name)):
            return False
        return schema is None or name in schema

    def member(self, name: str) -> "Value":
        """One column of this wildcard, or one field nested in this one."""
        if self.source is None:
            return replace(self, name=name, type=None)
        read = self.source.read
        return replace(
            self._from(Source(read, name)),
            name=name,
            type=read.schema[name].type if read.schema else None,
            in_wildcard=self.in_wildcard or (self.name == STAR and not self.as_read),
        )

    def without(self, names: set[str]) -> "Value":
        assert self.source is not None  # a wildcard always stems from one read
        return self._from(self.source._replace(excluding=self.source.excluding | names))

    def doubted(self, doubt: str) -> "Value":
        return replace(self, origins=derive([self.origins], Route(doubt=doubt)))

    def _from(self, source: Source) -> "Value":
        origins = tuple((source, route) for _, route in self.origins)
        return replace(self, source=source, origins=origins)


class Binding(NamedTuple):
    """What a name means in a group from `position` on."""

    position: int
    name: str
    value: Value | None  # None: dropped
    passed_on: bool = False  # another group took it over, so it now needs its qualifier


@dataclass(eq=False)
class Group:
    """The fields of one read, or of one `name.*` output. Their history serves `stage.field`."""

    label: str
    read: Read | None = None
    wildcards: list[Value] = field(default_factory=list)
    bindings: dict[str, list[Binding]] = field(default_factory=dict)

    def binding(self, name: str, until: int) -> Binding | None:
        history = self.bindings.get(name, [])
        count = bisect_right(history, until, key=lambda binding: binding.position)
        return history[count - 1] if count else None
