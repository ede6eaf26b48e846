"""From the names that an operation gives to the fields that they mean."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ..errors import looks_misspelt, quoted, suggest
from .fields import Binding, Group, Value
from .names import STAR, holders, is_wildcard, splits, tails
from .problems import SpecError
from .views import GroupView, History, PeriodView, View


@dataclass
class Stage:
    name: str
    start: int
    reads: bool = False
    continues: bool = False  # it takes a field from before its start
    left: PeriodView | None = None  # set when it ends


class Scope:
    def __init__(self, operation_name: Callable[[int], str]) -> None:
        self.now = 0  # the position of the operation at hand
        self.loose = Group("")
        self.stages: dict[str, Stage] = {}
        self._operation_name = operation_name
        self._history: History = {}
        self._nested: dict[str, dict[str, None]] = defaultdict(dict)
        self._wildcards: tuple[Value, ...] = ()
        self._dropped_wildcards: list[tuple[int, Value]] = []
        self._last_read = 0
        self._aliases: dict[str, list[Group]] = {}
        self._by_name: dict[str, list[Group]] = defaultdict(list)
        self._by_tail: dict[str, list[Group]] = defaultdict(list)

    def groups(self, qualifier: str) -> list[Group]:
        for names in (self._aliases, self._by_name, self._by_tail):
            if qualifier in names:
                return names[qualifier]
        return []

    def is_qualifier(self, word: str) -> bool:
        return word in self.stages or bool(self.groups(word))

    def has_alias(self, alias: str) -> bool:
        return alias in self._aliases

    def has_field(self, name: str) -> bool:
        return name in self._history

    def add_group(self, group: Group, alias: str | None, names: set[str]) -> None:
        if alias:
            self._aliases[alias] = [group]
        if group.read:
            self._last_read = self.now
            for name in names | {group.read.dataset.name}:
                self._by_name[name].append(group)
            for tail in tails(group.read.dataset.name):
                self._by_tail[tail].append(group)

    def end_stage(self, stage: Stage) -> None:
        stage.left = self._bare(until=self.now - 1)

    def bind(self, value: Value) -> None:
        if value.name == STAR:
            value.group.wildcards.append(value)
            self._wildcards += (value,)
        else:
            self._lead(value.group, Binding(self.now, value.name, value))

    def pass_on(self, value: Value, to: Group) -> None:
        """Make room for the output that a wildcard transform derives from `value`."""
        if value.name == STAR:
            self._remove_wildcard(value, from_group=to is value.group)
        elif to is not value.group:
            self._note(value.group, Binding(self.now, value.name, value, passed_on=True))

    def drop(self, value: Value, reference: str) -> None:
        if value.name == STAR:
            self._remove_wildcard(value, from_group=True)
            self._dropped_wildcards.append((self.now, value))
            return
        self._note(value.group, Binding(self.now, value.name, None))
        self._history.setdefault(value.name, [(self.now, value.group)])
        if reference in (value.name, STAR):
            self._lead(self.loose, Binding(self.now, value.name, None))

    def resolve(self, reference: str) -> list[Value]:
        """The field that a name means and then those nested in it, or all that a wildcard means."""
        if is_wildcard(reference):
            return self._expand(reference)
        for view, name in self._readings(reference):
            if value := view.find(name):
                return [value, *self._inside(value, view)]
        raise SpecError(self._about_missing(reference), reference)

    def _readings(self, reference: str) -> Iterator[tuple[View, str]]:
        """A dot may be part of a name, end a qualifier, or lead into a nested field."""
        cuts = splits(reference)
        if not cuts or reference in self._history:
            yield self._bare(), reference
        qualified = [(head, rest) for head, rest in cuts if self.is_qualifier(head)]
        for head, rest in qualified:
            for view in self._views(head, rest):
                yield view, rest
        if cuts and reference not in self._history:
            bare = self._bare()
            if qualified or self._meant_qualifier(reference, bare):
                # A wildcard of unknown schema would accept any mistake as a nested column.
                bare = replace(bare, wildcards=[w for w in bare.wildcards if _lists(w, reference)])
            yield bare, reference

    def _views(self, qualifier: str, name: str) -> list[View]:
        views: list[View] = []
        if groups := self.groups(qualifier):
            wildcards = [each for group in groups for each in group.wildcards]
            views.append(GroupView(wildcards, self.now, groups))
        if (stage := self.stages.get(qualifier)) is None:
            return views
        left = stage.left or self._bare()
        own = replace(left, since=stage.start)
        staged: list[View] = [left]
        if stage.reads and not stage.continues:  # a branch of its own, as each side of a join is
            mine = [each for each in left.wildcards if each.producer >= stage.start]
            staged.insert(0, replace(own, wildcards=mine))
        # A stage is often named after the dataset that it reads, and then adds to its fields.
        made = next(own.bindings(name), None)
        derived = made is not None and not (made.value and made.value.as_read)
        branch = name == STAR and len(staged) == 2
        first = stage.left is not None and qualifier not in self._aliases and (derived or branch)
        return staged + views if first else views + staged

    def _expand(self, reference: str) -> list[Value]:
        if reference == STAR:
            bare = self._bare()
            bare = replace(bare, wildcards=[w for w in bare.wildcards if not self._is_done(w)])
            values = [value for value in bare.everything() if not self._is_done(value)]
        elif views := self._views(qualifier := reference[:-2], STAR):
            values = views[0].everything()
        else:
            hint = suggest(qualifier, self._qualifiers(), noun="qualifiers")
            raise SpecError(f"no read or stage is called {quoted(qualifier)}.{hint}", reference)
        if not values:
            raise SpecError(
                f"{quoted(reference)} matches no field: none has been read, or all were dropped. "
                "Put a read before this operation.",
                reference,
            )
        return values

    def _is_done(self, value: Value) -> bool:
        """Whether its flow was written before the latest read, as in a job that copies tables."""
        written_at = value.flow.root.written_at if value.flow else None
        return written_at is not None and written_at < self._last_read

    def _inside(self, value: Value, view: View) -> list[Value]:
        names = list(self._nested.get(value.name, ()))
        if value.source and value.source.read.schema:
            names += value.source.read.schema.inside(value.name)
        if isinstance(view, PeriodView):
            view = replace(view, wildcards=[w for w in view.wildcards if w.group is value.group])
        return [inner for name in dict.fromkeys(names) if (inner := view.find(name))]

    def _bare(self, until: int | None = None) -> PeriodView:
        until = self.now if until is None else until
        return PeriodView(self._wildcards, until, 0, self._history, self.loose)

    def _note(self, group: Group, binding: Binding) -> None:
        group.bindings.setdefault(binding.name, []).append(binding)

    def _lead(self, group: Group, binding: Binding) -> None:
        self._note(group, binding)
        leaders = self._history.setdefault(binding.name, [])
        if not leaders or leaders[-1][1] is not group:
            leaders.append((self.now, group))
        for holder in holders(binding.name):
            self._nested[holder][binding.name] = None

    def _remove_wildcard(self, value: Value, *, from_group: bool) -> None:
        def stays(other: Value) -> bool:
            return _identity(other) != _identity(value)

        self._wildcards = tuple(filter(stays, self._wildcards))
        if from_group:
            value.group.wildcards = list(filter(stays, value.group.wildcards))

    def _qualifiers(self) -> set[str]:
        return {*self._aliases, *self._by_name, *self._by_tail, *self.stages}

    def _meant_qualifier(self, reference: str, bare: View) -> bool:
        head = reference.partition(".")[0]
        return bool(bare.wildcards) and any(looks_misspelt(head, q) for q in self._qualifiers())

    def _about_missing(self, reference: str) -> str:
        view, name = next(self._readings(reference))
        if (position := self._dropped_at(view, name)) is not None:
            return (
                f"{quoted(reference)} was dropped by {quoted(self._operation_name(position))}, "
                "a transform with no outputs. If that should keep the field, give it `outputs`, "
                "or `indirect` if it filters, joins or sorts."
            )
        prefix = reference.removesuffix(name)
        known = {prefix + each for each in _known_names(view)}
        if "." in name:
            head, _, rest = name.partition(".")
            known |= {f"{q}.{rest}" for q in self._qualifiers() if looks_misspelt(head, q)}
        hint = suggest(reference, known - {reference}, noun="fields")
        return f"no earlier operation produces the field {quoted(reference)}." + (
            hint or " Read it first, or make it the output of a transform."
        )

    def _dropped_at(self, view: View, name: str) -> int | None:
        for each in [name, *holders(name)]:
            leaders = [group for _, group in reversed(self._history.get(each, []))]
            for group in view.groups if isinstance(view, GroupView) else leaders:
                if (binding := group.binding(each, view.until)) and binding.value is None:
                    return binding.position
        for position, wildcard in reversed(self._dropped_wildcards):
            if wildcard.may_hold(name):
                return position
        return None


def _identity(wildcard: Value) -> tuple[object, ...]:
    return wildcard.group, wildcard.producer, wildcard.source and wildcard.source.read


def _lists(wildcard: Value, name: str) -> bool:
    return wildcard.source is not None and name in (wildcard.source.read.schema or ())


def _known_names(view: View) -> Iterator[str]:
    values = [each.value for name in view.names() if (each := next(view.bindings(name), None))]
    for value in filter(None, [*values, *view.wildcards]):
        schema = value.source.read.schema if value.source else None
        if value.name == STAR:
            yield from filter(value.may_hold, schema or ())
        else:
            yield value.name
            yield from schema.inside(value.name) if schema else ()
