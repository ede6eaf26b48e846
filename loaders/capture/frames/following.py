"""Runs the real call between the two halves of its rule. No fault of a rule reaches the user."""

import ast
import inspect
import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import get_ident
from types import FrameType
from typing import Any

from .calls import RULES, Call, Rule
from .holdings import State
from .journal import Chunks, Journal
from .labelling import label_sources, labelled
from .ledger import Ledger
from .operands import with_fill_value
from .shadows import FRAMES, NotFollowed, Shadow, unknown
from .sites import NUMPY, PANDAS, Site, key_of, users_frame
from .views import Views

SCOPED = ("query", "eval")

_LOG = logging.getLogger(__name__)
_SILENCE = ("ignore", None, Warning, None, 0)
_OPEN = ("assign", "pipe", "T", "__getattr__", "__setattr__")  # pandas' calls from these count
_APPLYING = ("apply", "map", "applymap", "agg", "aggregate", "transform")
_SUBJECTS = {"str": ("_orig",), "dt": ("orig", "_parent")}
_OWN_FRAMES = 3  # between the user's and pandas': the wrapper, `follow` and `Site.call`


class Follower:
    def __init__(self, journal: Journal, root: Path | None) -> None:
        self.ledger, self.journal, self._root = Ledger(), journal, root
        self.thread = get_ident()
        self.pauses = 0
        self.thinking = False  # a rule is running
        self._running: Call | None = None
        self._references: int | None = None

    def takes(self, caller: FrameType, internal: bool) -> bool:
        if self._running or self.thinking or self.pauses or self.thread != get_ident():
            return False
        while internal and caller.f_back:
            name = caller.f_code.co_name
            if name not in _OPEN and caller.f_globals.get("__package__") != __package__:
                return False
            caller = caller.f_back
            internal = caller.f_code.co_filename.startswith(PANDAS)
        return True

    def site(self, frame: FrameType) -> Site:
        sites, key = self.ledger.sites, key_of(frame)
        return sites.get(key) or sites.setdefault(key, Site(frame, self._root))

    def follow(
        self,
        owner: str,
        method: str,
        real: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        caller: FrameType,
        references: int,
    ) -> Any:
        blamed, caller = users_frame(caller, (PANDAS,)), users_frame(caller)
        site = self.site(caller)
        if method == "concat":
            args, kwargs = _listed(args, kwargs)
        call = Call(
            owner, method, real, args, kwargs, site, caller, self.ledger, self.journal, self.thought
        )
        rule = RULES.get(call.name) or RULES.get(f"{owner}.*") or RULES["*.*"]
        started = views = failure = None
        with self.thought():
            try:
                self._prepare(call, rule)
                views = Views(call) if call.inplace else None
                if inspect.isgeneratorfunction(rule.follow):
                    next(started := rule.follow(call))
            except Exception as error:
                failure = error
        if rule.callbacks and method not in ("where", "mask"):  # only the key is ever called
            args = (args[0], *(self._heard(call, each) for each in args[1:2]), *args[2:])
        elif rule.callbacks:
            args = tuple(self._heard(call, each) for each in args)
            kwargs = {name: self._heard(call, each) for name, each in kwargs.items()}
        if method in SCOPED and kwargs.get("level"):
            kwargs = {**kwargs, "level": kwargs["level"] + _OWN_FRAMES + 1}
        self._running, self._references = call, references
        try:
            call.result = self.site(blamed).call(blamed, real, args, kwargs, method in SCOPED)
        except StopIteration:
            if args and isinstance(chunks := self.ledger.kept(args[0]), Chunks):
                chunks.read.unfinished = False
            raise
        finally:
            self._running = self._references = None
        with self.thought():
            self._conclude(call, rule, started, failure, views)
        return call.result

    @contextmanager
    def thought(self) -> Iterator[None]:
        """Our own use of pandas, which is neither followed nor warned of."""
        # catch_warnings() would make the user's warnings show again that are to show once.
        filters: Any = warnings.filters
        filters.insert(0, _SILENCE)
        before, self.thinking = self.thinking, True
        try:
            yield
        finally:
            self.thinking = before
            if _SILENCE in filters:
                filters.remove(_SILENCE)

    def references(self, counted: Any) -> int | None:
        """How many the subject had when it was called. Only the first to ask is told."""
        call = self._running if self.thread == get_ident() else None
        if not (call and call.inplace and counted is call.subject):
            return None
        count, self._references = self._references, None
        return count

    def measured(self, frame: Any, caller: FrameType, by_len: bool) -> None:
        """The user has asked for a frame's size."""
        if self.thinking or not isinstance(shadow := self.ledger.kept(frame), Shadow):
            return
        if self.thread != get_ident() or not _is_users(caller):
            return
        self.ledger.glimpse([shadow.rows])
        if self._running:
            self._running.touched[shadow.rows] = None
        elif by_len:
            match node := self.site(caller).node:
                case ast.Call(func=ast.Name(id="len")):
                    self.ledger.lengths[node] = shadow

    def note(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if self._running and self.thread == get_ident():
            self._running.inner.append((name, args, kwargs))
            del self._running.inner[:-8]

    def overhear(
        self, owner: str, method: str, args: Any, kwargs: Any, caller: FrameType, changing: bool
    ) -> None:
        """A call that is not followed may still read or change a frame that is."""
        if method == "take":
            self.note(method, args, kwargs)
        try:
            self._overhear(owner, method, args, caller, changing)
        except Exception:
            _LOG.debug("a call of %s was not understood", method, exc_info=True)
            self.ledger.entries.clear()

    def _overhear(
        self, owner: str, method: str, args: Any, caller: FrameType, changing: bool
    ) -> None:
        subject = _subject(owner, args) if method != "__init__" else None
        shadow = self.ledger.kept(subject)
        if not isinstance(shadow, Shadow):
            return
        call = self._running if self.thread == get_ident() else None
        internal = caller.f_code.co_filename.startswith(PANDAS)
        if changing and not (call and internal):
            what = "A frame was changed in place where calls are not followed"
            gap = self.site(users_frame(caller)).gap(what)
            self.ledger.keep(subject, unknown(subject, gap, shadow.relations()))
        elif call and _is_users(caller):
            call.touched |= dict.fromkeys(shadow.relations())

    def _prepare(self, call: Call, rule: Rule) -> None:
        self.ledger.begin(call.caller)
        call.subject = _subject(call.owner, call.args)
        if call.method in _APPLYING:
            tables = dict if call.method == "map" else ()  # these are only looked up
            given = (*call.args[1:], *call.kwargs.values())
            call.held = State(tuple(each for each in given if not isinstance(each, tables)))
        call.inplace = rule.changes or call.kwargs.get("inplace") is True
        if call.subject is not None and call.method != "__init__":
            call.me = self.ledger.look(call.subject, call.site)
            call.manager = call.subject._mgr

    def _heard(self, call: Call, value: Any) -> Any:
        """A function that gives a key or a value, made to tell us what it gave."""
        if call.owner in ("at", "iat"):
            return value
        if (
            call.owner in ("loc", "iloc")
            and type(value) is tuple
            and any(map(inspect.isfunction, value))
        ):
            return tuple(self._heard(call, each) for each in value)
        if not inspect.isfunction(value):
            return value

        def heard(*args: Any) -> Any:
            self._running = None
            try:
                call.answers[id(value)] = value(*args)
            finally:
                self._running = call
            return call.answers[id(value)]

        return heard

    def _conclude(
        self, call: Call, rule: Rule, started: Any, failure: Exception | None, views: Views | None
    ) -> None:
        if call.result is NotImplemented:
            return
        try:
            if failure:
                raise failure
            shadow = _finished(started) if started else rule.follow(call)
            if shadow is not None:
                self.ledger.put(call.made, with_fill_value(call, shadow))
        except Exception as error:
            if not isinstance(error, NotFollowed):
                _LOG.debug("%s: the rule for %s failed", call.site.at, call.name, exc_info=error)
            self._give_up(call, rule)
        try:
            if views:
                views.update()
        except Exception:
            _LOG.debug("%s: views were not updated", call.site.at, exc_info=True)
            self.ledger.entries.clear()

    def _give_up(self, call: Call, rule: Rule) -> None:
        use = call.name if rule is RULES["*.*"] else f"This use of {call.name}"
        gap = call.site.gap(f"{use} is not followed")
        try:
            if isinstance(call.made, FRAMES):
                shadow = unknown(call.made, gap, call.reads())
                self.ledger.put(call.made, labelled(shadow, label_sources(call)))
            elif call.method.startswith("to_") or call.owner == "ExcelWriter":
                self.journal.gaps.append(gap)
            elif hasattr(call, "me"):
                self.ledger.leak(call.me)
        except Exception:
            self.ledger.entries.pop(id(call.made), None)
            self.journal.gaps.append(gap)


def _is_users(caller: FrameType) -> bool:
    """Whether a function of the user's made a call, itself or through an attribute."""
    while caller.f_back and caller.f_code.co_name == "__getattr__":
        caller = caller.f_back
    code = caller.f_code
    return not ("__headwater__" in code.co_names or code.co_filename.startswith((PANDAS, NUMPY)))


def _subject(owner: str, args: tuple[Any, ...]) -> Any:
    if not args:
        return None
    if isinstance(args[0], FRAMES) or owner == "pandas":
        return args[0] if isinstance(args[0], FRAMES) else None
    held = (getattr(args[0], name, None) for name in _SUBJECTS.get(owner, ("obj",)))
    return next((each for each in held if isinstance(each, FRAMES)), None)


def _listed(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """concat's first step, taken early, so that a generator of frames is followed as it runs."""
    if args and isinstance(args[0], Iterator):
        return (list(args[0]), *args[1:]), kwargs
    if isinstance(kwargs.get("objs"), Iterator):
        return args, {**kwargs, "objs": list(kwargs["objs"])}
    return args, kwargs


def _finished(started: Any) -> Any:
    try:
        next(started)
    except StopIteration as stop:
        return stop.value
    raise NotFollowed
