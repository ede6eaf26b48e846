"""Whether a plain value is a constant of the script, or may have been taken from a frame.

A number or a text carries no mark, so this goes by the code that made it.
"""

import ast
import builtins
import inspect
from collections.abc import Iterable, Mapping
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

from .bindings import Binding, bindings
from .calls import Call
from .holdings import CONTAINERS, contents, is_own, locals_of, outer_names
from .shadows import FRAMES, Shadow
from .sites import Site, tree_of, users_frame

_UNBOUND = object()


class Scope(NamedTuple):
    code: CodeType
    locals: Mapping[str, Any]
    globals: Mapping[str, Any]
    frame: FrameType | None = None

    @classmethod
    def of(cls, frame: FrameType) -> "Scope":
        return cls(frame.f_code, locals_of(frame), frame.f_globals, frame)

    def value(self, name: str) -> Any:
        spaces = (self.locals, self.globals, vars(builtins))
        return next((each[name] for each in spaces if name in each), _UNBOUND)

    def bindings(self, name: str) -> list[Binding]:
        code = self.code
        found = bindings(tree_of(code.co_filename)).get(name, [])
        if name in code.co_freevars or code.co_name.endswith(("comp>", "<genexpr>")):
            return found
        is_local = name in (*code.co_varnames, *code.co_cellvars)
        owner = code.co_firstlineno if is_local else 0
        reach = not is_local or name in code.co_cellvars
        return [each for each in found if each.function == owner or (each.mutates and reach)]


class Origin:
    """What some expressions rest on. With no `frames`, and not `unclear`, they are constants."""

    def __init__(self, call: Call) -> None:
        self._ledger = call.ledger
        self._seen: set[tuple[CodeType, str]] = set()
        self.frames: list[Any] = []
        self.unclear = False

    def add(self, nodes: Iterable[ast.AST], scope: Scope) -> "Origin":
        for node in nodes:
            inner = list(ast.walk(node))
            own = {e.id for e in inner if isinstance(e, ast.Name) and type(e.ctx) is ast.Store}
            given = {each.arg for each in inner if isinstance(each, ast.arg)}
            for each in inner:
                if isinstance(each, ast.Attribute):
                    self.unclear |= each.attr.startswith("read_")
                elif isinstance(each, ast.Name) and each.id in given:
                    self.unclear = True
                elif isinstance(each, ast.Name) and each.id not in own:
                    self._name(each.id, scope)
        return self

    def _name(self, name: str, scope: Scope) -> None:
        if (scope.code, name) in self._seen:
            return
        self._seen.add((scope.code, name))
        value = scope.value(name)
        if inspect.ismodule(value) or name.startswith("__"):
            return
        if frames := [each for each in contents(value) if issubclass(type(each), FRAMES)]:
            # An object may hold frames beside its settings.
            self.frames += frames if value is frames[0] or type(value) in CONTAINERS else []
            self.unclear = True
        elif is_own(value):
            self.unclear = True
        elif not (inspect.isroutine(value) or inspect.isclass(value)) or scope.bindings(name):
            self._variable(name, value, scope)

    def _variable(self, name: str, value: Any, scope: Scope) -> None:
        early = (self._ledger.early or {}).get((name, id(value)))
        if early and early.fits(value):
            return
        found = scope.bindings(name)
        self.unclear |= not found or early is not None
        for each in found:
            if each.parameter:
                self._parameter(name, scope)
            sources = each.sources
            # What starts empty is filled somewhere, perhaps under another name.
            self.unclear |= any(ast.unparse(e) in ("[]", "{}", "set()", "dict()") for e in sources)
            self.add((*sources, *(each.conditions if len(found) > 1 else ())), scope)

    def _parameter(self, name: str, scope: Scope) -> None:
        code, back = scope.code, scope.frame and scope.frame.f_back
        names = list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
        node = back and Site(back := users_frame(back), None).node
        if not (back and name in names and isinstance(node, ast.Call)):
            self.unclear = True
            return
        called = getattr(node.func, "attr", getattr(node.func, "id", None))
        given = list(node.args)
        if names[0] in ("self", "cls") and isinstance(node.func, ast.Attribute):
            given.insert(0, node.func.value)
        if called not in (code.co_name, "pipe") or any(isinstance(e, ast.Starred) for e in given):
            self.unclear = True
            return
        given = [each for key, each in zip(names, given, strict=False) if key == name]
        given += [each.value for each in node.keywords if each.arg in (name, None)]
        self.add(given, Scope.of(back))


def origin_of(call: Call, value: Any, node: ast.expr | None, func: FunctionType | None) -> Origin:
    """`node` is the value's expression if that is known, and a variable of `func` if given."""
    scope = Scope.of(call.caller)
    if func and isinstance(node, ast.Name) and scope.value(node.id) is not value:
        scope = Scope(func.__code__, outer_names(func), func.__globals__)
    if nodes := [node] if node else expressions(call, value):
        origin = Origin(call).add(nodes, scope)
    elif isinstance(compared := call.site.node, ast.Compare):  # one side is the frame
        sides = (Origin(call).add([e], scope) for e in (*compared.comparators, compared.left))
        origin = min(sides, key=lambda each: (bool(each.frames), each.unclear))
    elif call.site.spells(value) or (type(value) is int and value == 0):  # as `sum` starts with
        origin = Origin(call)
    else:
        origin = Origin(call).add([] if func else call.site.given, scope)
        origin.unclear = True
    if origin.unclear and not origin.frames and call.ledger.left():
        origin.unclear = not _is_written(call, value, exactly=call.site.node is not None)
    return origin


def expressions(call: Call, value: Any) -> list[ast.expr]:
    """Those of the call that gave this value, or something that holds it."""
    node, given = call.site.node, call.site.given
    pairs: list[tuple[ast.expr | None, Any]] = []
    if isinstance(node, ast.BinOp | ast.AugAssign):
        reflected = call.method.startswith(("__r", "__array"))
        side = node.value if isinstance(node, ast.AugAssign) else node.right
        if isinstance(node, ast.BinOp) and reflected:
            side = node.left
        pairs = [(side, each) for each in call.args[1:]]
    elif call.method in ("__setitem__", "__setattr__") and isinstance(node, ast.Call):
        pairs = [(call.site.keyword(call.args[1]), call.args[2])]
    elif isinstance(node, ast.Call):
        indirect = call.method.startswith("__r")  # as from `sum`, which has other arguments
        if not (indirect or any(isinstance(each, ast.Starred) for each in node.args)):
            pairs = [*zip(reversed(node.args), reversed(call.args), strict=False)]
        pairs += [(call.site.keyword(name), each) for name, each in call.kwargs.items()]
    elif isinstance(node, ast.Subscript | ast.Attribute):
        pairs = [*zip([getattr(node, "slice", None), *given], call.args[1:], strict=False)]
    found = [e for node, held in pairs if node for e in _narrowed(node, call.answer(held), value)]
    scope = Scope.of(call.caller)
    return found or [e for e in given if isinstance(e, ast.Name) and scope.value(e.id) is value]


def _narrowed(node: ast.expr, held: Any, value: Any) -> list[ast.expr]:
    if held is value:
        return [node]
    parts: list[Any] = []
    if isinstance(node, ast.Dict) and type(held) is dict:
        parts = [[*node.keys, *node.values], [*held, *held.values()]]
    elif isinstance(node, ast.List | ast.Tuple) and type(held) in (list, tuple):
        parts = [node.elts, held]
    if parts and len(parts[0]) == len(parts[1]) and all(parts[0]):
        return [each for a, b in zip(*parts, strict=True) for each in _narrowed(a, b, value)]
    holds = isinstance(held, CONTAINERS) and any(each is value for each in contents(held))
    return [node] if holds else []


def _is_written(call: Call, value: Any, *, exactly: bool) -> bool:
    """Whether it is the very object that the running code spells, or that was there at first.

    Python shares small numbers and single letters, so those prove nothing.
    """
    small = len(value) < 2 if type(value) is str else isinstance(value, int) and -6 < value < 257
    if small and exactly:
        return False
    if any(id(value) in each.values for each in (call.ledger.early or {}).values()):
        return True
    frame: FrameType | None = call.caller
    while frame and not any(each is value for each in contents(frame.f_code.co_consts)):
        frame = frame.f_back
    return frame is not None


def counted_rows(call: Call, value: Any, node: ast.expr | None) -> Shadow | None:
    """The frame that this is the `len` of, written in the call or kept in a variable."""
    if type(value) is not int or not call.ledger.lengths:
        return None
    nodes = [node] if node else expressions(call, value)
    if len(nodes) == 1 and isinstance(nodes[0], ast.Name):
        found = Scope.of(call.caller).bindings(nodes[0].id)
        nodes = list(found[0].sources) if len(found) == 1 else []
    shadow = call.ledger.lengths.get(nodes[0]) if len(nodes) == 1 else None
    return shadow if shadow and shadow.size == value else None
