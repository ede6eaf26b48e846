"""A pipeline's graph: its tables, and the calls of functions between them."""

import inspect
import traceback
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError, quoted, suggest
from ..records import Influence
from .frames import protected
from .properties import Properties

Function = Callable[..., Any]

_MARK = "_headwater"


class StepError(InputError):
    """A pipeline's function raised an error, which is this one's cause."""


@dataclass(frozen=True)
class Declared:
    """What holds between one input and one output. With neither named, between all of them."""

    properties: Properties = field(default_factory=Properties)
    derives: Mapping[Hashable, tuple[Hashable, ...]] = field(default_factory=dict)
    indirect: Influence | None = None
    input: str | None = None
    output: int | None = None
    stated: bool = False  # false if nothing was said, not even that it is a black box


@dataclass(eq=False)
class Graph:
    calls: list["Call"] = field(default_factory=list)  # each after those that it depends on
    named: dict[str, "Table"] = field(default_factory=dict)


@dataclass(eq=False, repr=False)
class Table:
    """A DataFrame that a pipeline will have. It has no rows until the pipeline runs."""

    _graph: Graph
    _label: str
    _call: "Call | None" = None
    _output: int = 0
    _name: str | None = None  # if it is a dataset: a source, or an output
    _key: tuple[Hashable, ...] = ()

    def pipe(self, function: Function, /, *arguments: Any, **keywords: Any) -> "Table":
        """Apply a function, declared or not, as `DataFrame.pipe` would."""
        return Call.add(*declarations_of(function), (self, *arguments), keywords)

    def __getitem__(self, output: int) -> "Table":
        """One of the frames of a function that returns several."""
        if self._call is None or not isinstance(output, int) or output < 0:
            raise InputError(self._not_a_frame(f"[{output!r}]"))
        self._call.several = True
        return self._call.output(output)

    def __setitem__(self, name: Any, value: Any) -> None:
        raise InputError(self._not_a_frame(f"[{name!r}]"))

    def __iter__(self) -> Iterator["Table"]:
        count = self._call.declared_outputs if self._call else 0
        if count < 2:
            raise InputError(
                f"How many frames {self._label} returns is not known. Declare each with "
                "@transformation(output=N, ...), or take them as result[0] and result[1]."
            )
        return (self[each] for each in range(count))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(pd.DataFrame, name):
            raise AttributeError(name)
        raise InputError(self._not_a_frame(f".{name}"))

    def __repr__(self) -> str:
        return f"<table {self._label} of a pipeline>"

    def _not_a_frame(self, usage: str) -> str:
        return (
            f"{self._label} is a pipeline's table and not yet a DataFrame, so it has no {usage}. "
            "Do that in a function, and decorate it with @transformation or apply it with .pipe()."
        )


@dataclass(eq=False)
class Call:
    """One use of a function. `inputs` are its tables, each under its parameter's name."""

    name: str
    function: Function
    declarations: tuple[Declared, ...]
    arguments: Sequence[Any]
    keywords: Mapping[str, Any]
    inputs: list[tuple[str, Table]]
    outputs: dict[int, Table] = field(default_factory=dict)
    several: bool = False  # it returns a tuple of frames

    @classmethod
    def add(
        cls,
        function: Function,
        declarations: tuple[Declared, ...],
        arguments: Sequence[Any],
        keywords: Mapping[str, Any],
    ) -> Table:
        inputs = _inputs(function, arguments, keywords)
        graph, base = inputs[0][1]._graph, name_of(function)
        if any(table._graph is not graph for _, table in inputs):
            raise InputError(f"{base} was given tables of different pipelines.")
        names = [name for name, _ in inputs]
        for wanted in {each.input for each in declarations} - {None, *names}:
            hint = suggest(str(wanted), names, noun="inputs")
            raise InputError(f"{base} has no input {quoted(str(wanted))}.{hint}")
        taken = {call.name for call in graph.calls}
        tries = (base if n == 1 else f"{base}#{n}" for n in range(1, len(taken) + 2))
        name = next(each for each in tries if each not in taken)
        call = cls(name, function, declarations, arguments, keywords, inputs)
        call.several = call.declared_outputs > 1
        graph.calls.append(call)
        return call.output(0)

    @property
    def declared_outputs(self) -> int:
        return 1 + max((each.output or 0 for each in self.declarations), default=0)

    def output(self, number: int) -> Table:
        if number not in self.outputs:
            label = self.name if number == 0 else f"{self.name}[{number}]"
            self.outputs[number] = Table(self.inputs[0][1]._graph, label, self, number)
        return self.outputs[number]

    def declared(self, input: int, output: int) -> Declared:
        """The declaration that names this input and output most closely."""
        name = self.inputs[input][0]
        fitting = [
            e for e in self.declarations if e.input in (None, name) and e.output in (None, output)
        ]
        return max(
            fitting, key=lambda e: (e.input is not None, e.output is not None), default=Declared()
        )

    def apply(self, frames: Sequence[pd.DataFrame]) -> Sequence[pd.DataFrame]:
        """Call the function with a frame in the place of each table."""
        remaining = iter(frames)

        def filled(value: Any) -> Any:
            if isinstance(value, Table):
                return next(remaining)
            return type(value)(map(filled, value)) if tables_in([value]) else value

        arguments = [filled(each) for each in self.arguments]
        keywords = {name: filled(each) for name, each in self.keywords.items()}
        try:
            result = self.function(*arguments, **keywords)
        except Exception as error:
            where = place_of(error, getattr(self.function, "__code__", None))
            message = f"The step {self.name} raised {type(error).__name__}{where}: {error}"
            raise StepError(message) from error
        return self._checked(result)

    def _checked(self, result: Any) -> Sequence[pd.DataFrame]:
        frames = result if self.several and isinstance(result, tuple | list) else [result]
        for frame in frames:
            if not isinstance(frame, pd.DataFrame):
                cure = {
                    "Series": " Add .to_frame() or .reset_index().",
                    "NoneType": " Is a return missing?",
                }
                cure["tuple"] = " Take its frames as result[0], result[1] and so on."
                kind = type(frame).__name__
                raise StepError(
                    f"The step {self.name} returned a {kind}, not a DataFrame.{cure.get(kind, '')}"
                )
            check_columns(frame, f"The result of the step {self.name}")
        if len(frames) <= max(self.outputs):
            raise StepError(
                f"The step {self.name} returned {len(frames)} frame(s), "
                f"but the pipeline takes frame {max(self.outputs)}, counting from 0."
            )
        return frames


@dataclass(frozen=True)
class Port:
    """One input and one output of a call: a transformation of one frame, with the others fixed."""

    call: Call
    input: int
    output: int

    @property
    def source(self) -> Table:
        return self.call.inputs[self.input][1]

    @property
    def target(self) -> Table:
        return self.call.outputs[self.output]

    @property
    def declared(self) -> Declared:
        return self.call.declared(self.input, self.output)

    @property
    def alone(self) -> bool:
        return len(self.call.inputs) == 1

    @property
    def input_name(self) -> str | None:
        """Which input it is, if there are several."""
        return None if self.alone else self.call.inputs[self.input][0]

    @property
    def label(self) -> str:
        return self.target._label + ("" if self.alone else f" (input {self.input_name})")

    def apply(self, frame: pd.DataFrame, others: Mapping[Table, pd.DataFrame]) -> pd.DataFrame:
        frames = [
            frame if number == self.input else protected(others[table])
            for number, (_, table) in enumerate(self.call.inputs)
        ]
        return self.call.apply(frames)[self.output]


def check_columns(frame: pd.DataFrame, what: str) -> None:
    if isinstance(frame.columns, pd.MultiIndex):
        raise StepError(
            f"{what} has columns on several levels. Give each one name, "
            'as .agg(total=("amount", "sum")) does.'
        )
    if len(set(frame.columns.tolist())) < frame.shape[1]:  # quicker than `is_unique`
        twice = frame.columns[frame.columns.duplicated()][0]
        raise StepError(f"{what} has two columns named {twice!r}. Rename one.")


def name_of(function: Function) -> str:
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    return name.strip("<>")


def mark(step: Function, plain: Function, declarations: tuple[Declared, ...]) -> None:
    step.__dict__[_MARK] = step, plain, declarations


def declarations_of(function: Function) -> tuple[Function, tuple[Declared, ...]]:
    """The function as it was written, and what has been declared of it."""
    owner, plain, declarations = getattr(function, _MARK, (function, function, ()))
    # Another decorator's `wraps` copies the mark, and that decorator must still run.
    return plain if owner is function else function, declarations


def tables_in(values: Sequence[Any]) -> list[Table]:
    """Tables may be passed alone, or in a list as `pd.concat` takes them."""
    flat = (
        each for value in values for each in (value if type(value) in (list, tuple) else [value])
    )
    return [each for each in flat if isinstance(each, Table)]


def place_of(error: BaseException, code: object) -> str:
    """Where in the user's own file an error arose."""
    file = getattr(code, "co_filename", code)
    own = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == file]
    return f" at {Path(own[-1].filename).name} line {own[-1].lineno}" if own else ""


def _inputs(
    function: Function, arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> list[tuple[str, Table]]:
    try:
        signature = inspect.signature(function)
        signature.bind(*arguments, **keywords)
    except TypeError as error:
        raise InputError(f"{name_of(function)} cannot be called so: {error}.") from None
    positional = [p.name for p in signature.parameters.values() if p.kind <= p.VAR_POSITIONAL]
    names = [positional[min(position, len(positional) - 1)] for position in range(len(arguments))]
    given = (*zip(names, arguments, strict=True), *keywords.items())
    return [(name, table) for name, value in given for table in tables_in([value])]
