"""Puts wrappers on pandas, and takes them off again."""

import sys
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, wraps
from importlib import import_module
from threading import get_ident
from types import FunctionType
from typing import Any

import pandas as pd

from .calls import RULES
from .following import SCOPED, Follower
from .sites import PANDAS

# Every public method of these is wrapped, so that a gap can name the one that was not followed.
_WHOLE = {
    "DataFrame": ["core.frame.DataFrame"],
    "Series": ["core.series.Series"],
    "groupby": ["core.groupby.generic.DataFrameGroupBy", "core.groupby.generic.SeriesGroupBy"],
    "str": ["core.strings.accessor.StringMethods"],
    "dt": [
        f"core.indexes.accessors.{each}Properties" for each in ("Datetime", "Timedelta", "Period")
    ],
    "window": [
        "core.window.rolling.Rolling",
        "core.window.expanding.Expanding",
        "core.window.ewm.ExponentialMovingWindow",
    ],
    "resample": ["core.resample.Resampler"],
}
# Of these, only the methods that have rules.
_PARTLY = {
    "loc": ["core.indexing._LocIndexer"],
    "iloc": ["core.indexing._iLocIndexer"],
    "at": ["core.indexing._AtIndexer"],
    "iat": ["core.indexing._iAtIndexer"],
    "chunks": ["io.parsers.readers.TextFileReader"],
    "ExcelFile": ["io.excel.ExcelFile"],
    "ExcelWriter": ["io.excel.ExcelWriter"],
}
# Where pandas has worked out which rows go where. Without one, rules fall back or leave a gap.
_OVERHEARD = {
    "core.internals.managers.BlockManager": "take",
    "core.reshape.merge._MergeOperation": "_reindex_and_concat",
}
# These are made of calls that are followed, and call the user's functions in between.
TRANSPARENT = ("assign", "pipe")
_FUNCTIONS = ("crosstab", "from_dummies", "get_dummies", "json_normalize", "lreshape")
_FUNCTIONS += ("merge_ordered", "qcut", "wide_to_long")
_COUNTING = ("frame", "series", "generic", "indexing")  # the modules that count references

active: list[Follower] = []  # at most one


@contextmanager
def patched(follower: Follower) -> Iterator[None]:
    with ExitStack() as undo:
        active.append(follower)
        undo.callback(active.clear)
        # All are looked up first, or a subclass would wrap its parent's wrapper.
        for holder, name, new in list(_replacements(follower)):
            if name in vars(holder):
                undo.callback(setattr, holder, name, vars(holder)[name])
            else:
                undo.callback(delattr, holder, name)
            setattr(holder, name, new)
        yield


def _replacements(follower: Follower) -> Iterator[tuple[Any, str, Any]]:
    for owner, paths in (_WHOLE | _PARTLY).items():
        for holder in filter(None, map(_found, paths)):
            for name, real in ChainMap(*map(dict, map(vars, holder.__mro__))).items():
                ruled = f"{owner}.{name}" in RULES
                public = owner in _WHOLE and not name.startswith("_") and name not in TRANSPARENT
                if isinstance(real, FunctionType) and (ruled or public):
                    yield holder, name, _wrapper(owner, name, real)
                elif type(real) is property and real.fget and (ruled or (public and owner == "dt")):
                    yield holder, name, real.getter(_wrapper(owner, name, real.fget))
    for name, real in vars(pd).items():
        wanted = f"pandas.{name}" in RULES or name in _FUNCTIONS or name.startswith("read_")
        if wanted and isinstance(real, FunctionType):
            yield pd, name, _wrapper("pandas", name, real)
    for holder in (pd.DataFrame, pd.Series):
        yield holder, "__len__", _measurer(holder.__len__, by_len=True)
        for name in ("shape", "size", "empty"):
            real = getattr(holder, name)
            yield holder, name, real.getter(_measurer(real.fget, by_len=False))
    for path, name in _OVERHEARD.items():
        if real := getattr(holder := _found(path), name, None):
            yield holder, name, _listener(name, real)
    for module in (import_module(f"pandas.core.{each}") for each in _COUNTING):
        if vars(module).get("sys") is sys:
            yield module, "sys", _Sys(follower)


def _found(path: str) -> Any:
    module, _, name = path.rpartition(".")
    try:
        return getattr(import_module(f"pandas.{module}"), name, None)
    except ImportError:
        return None


@cache
def _wrapper(owner: str, method: str, real: Callable[..., Any]) -> Callable[..., Any]:
    rule = RULES.get(f"{owner}.{method}")
    changes, scoped = bool(rule and rule.changes), method in SCOPED
    indexer, setter = owner in ("loc", "iloc", "at", "iat"), method == "__setattr__"

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        try:
            if setter and args[1] != "index" and not _names_columns(*args):
                return real(*args, **kwargs)
            caller, follower = sys._getframe(1), active[0] if active else None
            internal = caller.f_code.co_filename.startswith(PANDAS)
            if follower and follower.takes(caller, internal):
                count = sys.getrefcount(args[0].obj if indexer else args[0]) if args else 0
                return follower.follow(owner, method, real, args, kwargs, caller, count)
            if follower and not (follower.thinking and follower.thread == get_ident()):
                changing = changes or kwargs.get("inplace") is True
                direct = not internal or caller.f_code.co_name == "__getattr__"
                if changing or direct or method == "take":
                    follower.overhear(owner, method, args, kwargs, caller, changing)
            if scoped:  # it looks for variables so many frames up, and this is one more
                kwargs["level"] = kwargs.get("level", 0) + 1
            return real(*args, **kwargs)
        except BaseException as error:
            error.__traceback__ = _without_us(error.__traceback__)
            raise

    return _disguised(wrapper, real)


def _names_columns(frame: Any, name: str, value: Any) -> bool:
    return name == "columns" and isinstance(value, pd.Series) and frame.ndim == 2


def _listener(name: str, real: Callable[..., Any]) -> Callable[..., Any]:
    def listener(*args: Any, **kwargs: Any) -> Any:
        if active:
            active[0].note(name, args, kwargs)
        return real(*args, **kwargs)

    return _disguised(listener, real)


def _measurer(real: Callable[..., Any], *, by_len: bool) -> Callable[..., Any]:
    def measurer(self: Any) -> Any:
        if active and not active[0].thinking:
            caller = sys._getframe(1)
            if not caller.f_code.co_filename.startswith(PANDAS):
                active[0].measured(self, caller, by_len)
        return real(self)

    return _disguised(measurer, real)


def _disguised(wrapper: Any, real: Callable[..., Any]) -> Callable[..., Any]:
    """pandas blames a warning on the first frame whose file is not in its own folder."""
    wrapper.__code__ = wrapper.__code__.replace(co_filename=f"{PANDAS}<headwater>")
    return wraps(real)(wrapper)


def _without_us(trace: Any) -> Any:
    while trace and (
        trace.tb_frame.f_globals.get("__package__") == __package__
        or "__headwater__" in trace.tb_frame.f_code.co_names
    ):
        trace = trace.tb_next
    return trace


class _Sys:
    """pandas warns of chained assignment by counting references, and must not count ours."""

    def __init__(self, follower: Follower) -> None:
        self._follower = follower

    def __getattr__(self, name: str) -> Any:
        return getattr(sys, name)

    def getrefcount(self, counted: Any) -> int:
        return self._follower.references(counted) or sys.getrefcount(counted)
