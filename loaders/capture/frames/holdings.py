"""What the user's objects and functions hold. None of the user's code is run to find out."""

import dis
import inspect
import site
import sys
import sysconfig
from argparse import Namespace
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache, partial
from itertools import chain, islice
from numbers import Number
from pathlib import PurePath
from types import (
    CodeType,
    FrameType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from .shadows import FRAMES

MUTATORS = {"append", "appendleft", "extend", "insert", "add", "update", "setdefault", "pop"}
CONTAINERS = (list, tuple, set, frozenset, dict, deque)

_LIBRARIES = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
_OURS = (__package__ or "").partition(".")[0] + "."
_PLAIN = (str, bytes, Number, date, timedelta, PurePath)
_SELF = ("LOAD_FAST", "self")
_MOST = 20_000
_HEAP_TYPE = 1 << 9  # the flag of a class that is not built in


def is_headwater(module: object) -> bool:
    """By its name, since an editable install is in none of the libraries' folders."""
    return isinstance(module, str) and module.startswith(_OURS)


def is_library(code: CodeType, names: Mapping[str, Any]) -> bool:
    """`names` are the code's globals."""
    is_installed = code.co_filename.startswith((*_LIBRARIES, "<frozen"))
    return is_installed or is_headwater(names.get("__name__"))


def is_own(thing: Any) -> bool:
    """Whether a function or a class is the user's, and not a library's."""
    if type(thing) is FunctionType:
        return not is_library(thing.__code__, thing.__globals__)
    if not issubclass(type(thing), type) or not thing.__flags__ & _HEAP_TYPE:
        return False
    file = getattr(sys.modules.get(thing.__module__), "__file__", None)
    if file:
        return not (file.startswith(_LIBRARIES) or is_headwater(thing.__module__))
    return thing.__module__ == "builtins" or thing.__module__ not in sys.stdlib_module_names


@lru_cache(maxsize=512)
def _steps(code: CodeType) -> tuple[tuple[str, Any], ...]:
    """Its operations and their arguments, with those of the functions inside it."""
    inner = (_steps(each) for each in code.co_consts if isinstance(each, CodeType))
    own = ((each.opname, each.argval) for each in dis.get_instructions(code))
    return tuple(each for each in chain(own, *inner) if not isinstance(each[1], CodeType))


def outer_names(func: FunctionType) -> dict[str, Any]:
    """The variables outside a function that it reads."""
    used = (name for step, name in _steps(func.__code__) if step == "LOAD_GLOBAL")
    found = {name: func.__globals__[name] for name in used if name in func.__globals__}
    for name, cell in zip(func.__code__.co_freevars, func.__closure__ or (), strict=True):
        with suppress(ValueError):  # not bound yet
            found[name] = cell.cell_contents
    return found


def _inside(value: Any) -> Any:
    kind = type(value)
    if kind in (str, int, float):
        return ()
    if issubclass(kind, dict):
        return chain.from_iterable(dict.items(value))
    if base := next((each for each in CONTAINERS if issubclass(kind, each)), None):
        return base.__iter__(value)
    if kind is MethodType:
        return value.__self__, value.__func__
    if kind is partial:
        return value.func, value.args, value.keywords
    if inspect.isbuiltin(value):
        return (value.__self__,)
    if kind is FunctionType:
        if not is_own(value):
            return ()
        return *outer_names(value).values(), value.__defaults__, value.__kwdefaults__, vars(value)
    if issubclass(kind, type):
        return tuple(vars(value).values()) if is_own(value) else ()
    if kind in (Namespace, SimpleNamespace) or (is_own(kind) and not issubclass(kind, FRAMES)):
        return _attributes(value)
    return ()


def _attributes(value: Any) -> Iterator[Any]:
    with suppress(AttributeError):
        yield from object.__getattribute__(value, "__dict__").values()
    for each in vars(type(value)).values():
        if type(each) is MemberDescriptorType:
            with suppress(AttributeError):
                yield each.__get__(value)
    yield type(value)


def contents(value: Any) -> list[Any]:
    """The value and what it holds, nearest first, up to a limit."""
    found, seen = [value], set()
    for each in found:
        if id(each) not in seen:
            seen.add(id(each))
            found += islice(_inside(each), _MOST - len(found))
    return found


class State:
    """An object's contents at one moment."""

    def __init__(self, value: Any) -> None:
        self.contents = contents(value)
        self._marks = list(map(_mark, self.contents))

    def changed(self) -> bool:
        return self._marks != list(map(_mark, contents(self.contents[0])))


class Trace:
    """Like a `State`, but it keeps only plain values alive: no frame, and no open file."""

    def __init__(self, value: Any) -> None:
        found = contents(value)
        self.values = {id(each): each for each in found if issubclass(type(each), _PLAIN)}
        self._marks = list(map(_mark, found))

    def fits(self, value: Any) -> bool:
        return self._marks == list(map(_mark, contents(value)))


def locals_of(frame: FrameType) -> Mapping[str, Any]:
    """Before Python 3.13, asking leaves a copy in the frame, which keeps old values alive."""
    code, live = frame.f_code, frame.f_locals
    if not code.co_flags & inspect.CO_OPTIMIZED or type(live) is not dict:
        return live
    found = dict(live)
    if sys.getrefcount(live) <= 3:  # or the user has it from `locals()`
        for name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
            live.pop(name, None)
    return found


def _mark(value: Any) -> Any:
    if type(value) in (tuple, type(None)):  # some are made anew for each look
        return None
    if type(value) is np.ndarray and value.size <= _MOST:
        return id(value), hash(value.tobytes())
    return (id(value), len(value)) if type(value) in CONTAINERS else id(value)


def keeps_state(before: State) -> bool:
    """Whether a function that has now been run carries something from one call to the next."""
    kinds = set(map(type, before.contents))
    if before.changed() or any(issubclass(e, Iterator) and not hasattr(e, "write") for e in kinds):
        return True
    functions = (each for each in before.contents if type(each) is FunctionType and is_own(each))
    return any(_writes_outside(each) for each in functions if each.__name__ != "__init__")


def _writes_outside(func: FunctionType) -> bool:
    """Read from its code, since what it holds may end as it began."""
    steps = _steps(func.__code__)
    held = {name for name, each in outer_names(func).items() if not inspect.ismodule(each)}
    for at, (step, name) in enumerate(steps):
        if step == "STORE_GLOBAL" or (step == "STORE_DEREF" and name in func.__code__.co_freevars):
            return True
        if (step in ("LOAD_GLOBAL", "LOAD_DEREF") and name in held) or (step, name) == _SELF:
            match steps[at + 1 : at + 4]:
                case [("STORE_ATTR", _), *_] | [_, ("STORE_SUBSCR", _), *_]:
                    return True
                case [("COPY", 1), ("LOAD_ATTR", _), _] | [_, ("COPY", 2), ("COPY", 2)]:  # `+=`
                    return True
                case [("LOAD_METHOD" | "LOAD_ATTR", "append" | "pop"), *_]:
                    return True
    return False
