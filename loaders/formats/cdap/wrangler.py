"""Wrangler's recipes. One directive that is not known may do anything, so it voids the rest."""

import re
from dataclasses import replace

from ...errors import quoted
from .locations import MACRO, Properties
from .nodes import storable
from .steps import NotUnderstoodError, Step

_IN_PLACE = frozenset(
    "datetime-to-timestamp fill-null-or-empty find-and-replace format-date format-datetime hash "  # noqa: SIM905
    "lowercase ltrim mask-number mask-shuffle parse-as-datetime parse-as-simple-date rtrim "
    "set-charset set-type split-to-rows titlecase trim uppercase url-decode url-encode".split()
)
_BY_CONDITION = ("filter-row-if-true", "filter-row-if-false", "send-to-error")
_KEYWORDS = frozenset(
    "and div else empty eq false ge gt if le lt mod ne not null or size true".split()  # noqa: SIM905
)
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NAME_IN_EXPRESSION = re.compile(rf"{_STRING}|(?<![\w.])([A-Za-z_]\w*+)(\s*\(|:\w+\()?")
_COLUMN = re.compile(r":?(\w[\w-]*)")


def wrangle(properties: Properties, inputs: list[str], outputs: list[str] | None) -> list[Step]:
    text, field = properties.get("directives", ""), properties.get("field", "*")
    precondition = properties.get("precondition", "false")
    if any(MACRO in each for each in (text, field, precondition)) or outputs is None:
        raise NotUnderstoodError("has a macro in its recipe, or no output schema")
    if field != "*" and field not in inputs:
        raise NotUnderstoodError("does not take its input as fields")
    recipe = _Recipe(inputs, field)
    if precondition != "false":
        recipe.follow(f"filter-row-if-true {precondition}")
    for line in map(str.strip, text.splitlines()):
        if line and not line.startswith(("//", "#pragma")):
            recipe.follow(line.removesuffix(";"))
    return recipe.ending_in(outputs)


class _Recipe:
    """Wrangler ignores the case of names, so each is resolved to the field's own spelling."""

    def __init__(self, inputs: list[str], field: str) -> None:
        self._steps: list[Step] = []
        self._names = {name.lower(): name for name in inputs}
        self._gone: set[str] = set()
        self._parsers: dict[str, int] = {}  # the step that makes the names with each prefix
        self._line = self._directive = ""
        if field != "*" and len(inputs) > 1:
            self.follow(f"keep {field}")

    def follow(self, line: str) -> None:
        self._line = storable(line)
        self._directive, _, rest = " ".join(self._line.split()).partition(" ")
        words = re.sub(r" ?, ?(?=:?\w)", ",", rest).split()
        match self._directive, words:
            case directive, [first, *_] if directive in _IN_PLACE:
                for name in self._columns(first):
                    self._add(Step("", inputs=(name,), outputs=(name,)))
            case "rename", [old, new]:
                moved = self._columns(old)[:1]
                self._add(Step("", "rename", moved, (self._target(new),), drops=moved))
            case "copy", [old, new, *_]:
                self._add(Step("", "rename", self._columns(old)[:1], (self._target(new),)))
            case "swap", [one, other]:
                pair = (self._columns(one)[0], self._columns(other)[0])
                self._add(Step("", "rename", pair, pair[::-1]))
            case "merge", [one, other, new, *_]:
                inputs = self._columns(f"{one},{other}")
                self._add(Step("", inputs=inputs, outputs=(self._target(new.split(",")[0]),)))
            case "drop", [listed]:
                found = (self._find(self._word(each)) for each in listed.split(","))
                self._drop(tuple(filter(None, found)))
            case "keep", [listed]:
                kept = self._columns(listed)
                self._drop(tuple(name for name in self._names.values() if name not in kept))
                self._parsers.clear()
            case "set-column", [new, _, *_]:
                inputs = self._mentioned(rest.partition(" ")[2])
                self._add(Step("", inputs=inputs, outputs=(self._target(new),)))
            case (("current-datetime" | "generate-uuid"), [new, *_]):
                self._add(Step("", outputs=(self._target(new),)))
            case "write-as-json-map", [new]:
                inputs = tuple(self._names.values())
                self._add(Step("", inputs=inputs, outputs=(self._target(new),)))
            case (("parse-as-csv" | "parse-as-json" | "split-to-columns"), [first, *_]):
                self._parse(self._columns(first.split(",")[0])[0], rest.lower().endswith("true"))
            case "filter-rows-on", ["condition-true" | "condition-false", _, *_]:
                self._filter(self._mentioned(rest.partition(" ")[2]))
            case (("filter-rows-on" | "filter-by-regex"), [_, listed, *_]):
                self._filter(self._columns(listed))
            case directive, [_, *_] if directive in _BY_CONDITION:
                self._filter(self._mentioned(rest))
            case _:
                raise self._not_understood()

    def ending_in(self, outputs: list[str]) -> list[Step]:
        found = {name: own for name in outputs if (own := self._find(name))}
        drops = tuple(self._names.values())
        if all(name == own for name, own in found.items()):
            return self._steps
        return [*self._steps, Step("output", "rename", tuple(found.values()), tuple(found), drops)]

    def _add(self, step: Step) -> None:
        name = f"{self._directive}#{len(self._steps) + 1}"
        self._steps.append(replace(step, name=name, expression=self._line))
        for each in step.drops:
            self._names.pop(each.lower(), None)
            self._gone.add(each.lower())
        self._names.update((each.lower(), each) for each in step.outputs)

    def _drop(self, names: tuple[str, ...]) -> None:
        self._add(Step("", inputs=names, drops=names))

    def _filter(self, names: tuple[str, ...]) -> None:
        self._add(Step("", inputs=names, influence="filter"))

    def _parse(self, name: str, has_header: bool) -> None:
        """Which fields come out depends on the data, so each is added when it is first named."""
        by_header = has_header and self._directive == "parse-as-csv"
        prefix = "" if by_header else f"{name.lower()}_"
        others = self._names.keys() - {name.lower(), "offset"}  # a file source adds `offset`
        if any(each.startswith(prefix) for each in others) or prefix in self._parsers:
            raise self._not_understood()  # it may overwrite them
        self._gone = {each for each in self._gone if not each.startswith(prefix)}
        self._parsers[prefix] = len(self._steps)
        self._add(Step("", inputs=(name,), outputs=(f"{name}_*",)))

    def _find(self, name: str) -> str | None:
        key = name.lower()
        prefixes = [each for each in self._parsers if key.startswith(each)]
        if key not in self._names and key not in self._gone and prefixes:
            at = self._parsers[max(prefixes, key=len)]
            self._steps[at] = replace(self._steps[at], outputs=(*self._steps[at].outputs, name))
            self._names[key] = name
        return self._names.get(key)

    def _columns(self, listed: str) -> tuple[str, ...]:
        return self._all([self._word(each) for each in listed.split(",")])

    def _mentioned(self, expression: str) -> tuple[str, ...]:
        """The fields in a JEXL expression. Any other variable may hold anything."""
        names = [
            name
            for name, call in _NAME_IN_EXPRESSION.findall(expression.removeprefix("exp:"))
            if (name.lower() in self._names and call[:1] in ("", ":"))
            or (name and not call and name not in _KEYWORDS)
        ]
        if "this" in names:  # the whole row
            raise self._not_understood()
        return self._all(names)

    def _all(self, names: list[str]) -> tuple[str, ...]:
        found = [own for name in names if (own := self._find(name))]
        if len(found) < len(names):
            raise self._not_understood()
        return tuple(dict.fromkeys(found))

    def _target(self, word: str) -> str:
        name = self._word(word)
        return self._names.get(name.lower(), name)

    def _word(self, word: str) -> str:
        if not (found := _COLUMN.fullmatch(word)):
            raise self._not_understood()
        return found[1]

    def _not_understood(self) -> NotUnderstoodError:
        return NotUnderstoodError(f"has a {quoted(self._directive[:40])} whose effect is not known")
