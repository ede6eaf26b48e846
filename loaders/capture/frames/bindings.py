"""Where a file gives each variable its values."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from .holdings import MUTATORS

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


class Binding(NamedTuple):
    function: int  # the first line of the function whose variable it is. 0: the module's
    sources: tuple[ast.expr, ...]
    conditions: tuple[ast.expr, ...] = ()  # of the loops and branches around it
    parameter: bool = False
    mutates: bool = False  # it changes the value, which may be that of an outer variable


@lru_cache(maxsize=32)
def bindings(tree: ast.AST) -> dict[str, list[Binding]]:
    found: dict[str, list[Binding]] = defaultdict(list)

    def visit(node: ast.AST, function: int, outer: set[str], around: tuple[ast.expr, ...]) -> None:
        if isinstance(node, _FUNCTIONS):
            function = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            declared = (e for e in ast.walk(node) if isinstance(e, ast.Global | ast.Nonlocal))
            outer, around = {name for each in declared for name in each.names}, ()
        elif isinstance(node, ast.arg):
            found[node.arg].append(Binding(function, (), parameter=True))
        elif isinstance(node, ast.alias):
            found[node.asname or node.name].append(Binding(function, ()))
        for target, sources, mutates in _stores(node):
            for name, direct in _names(target):
                changes = mutates or not direct or name in outer
                found[name].append(Binding(function, sources, around, mutates=changes))
        if isinstance(node, ast.For | ast.While | ast.If):
            around = (*around, node.iter if isinstance(node, ast.For) else node.test)
        for child in ast.iter_child_nodes(node):
            visit(child, function, outer, around)

    visit(tree, 0, set(), ())
    return dict(found)


def _stores(node: ast.AST) -> Iterator[tuple[ast.expr, tuple[ast.expr, ...], bool]]:
    match node:
        case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)) if len(
            names
        ) == len(values):
            yield from ((a, (b,), False) for a, b in zip(names, values, strict=True))
        case ast.Assign():
            yield from ((each, (node.value,), False) for each in node.targets)
        case ast.AugAssign() | ast.AnnAssign() | ast.NamedExpr() if node.value:
            yield node.target, (node.value,), False
        case ast.For() | ast.comprehension():
            yield node.target, (node.iter,), False
        case ast.withitem() if node.optional_vars:
            yield node.optional_vars, (node.context_expr,), False
        case ast.Call(func=ast.Attribute(value=owner, attr=method)) if method in MUTATORS:
            yield owner, (*node.args, *(each.value for each in node.keywords)), True


def _names(target: ast.expr, direct: bool = True) -> Iterator[tuple[str, bool]]:
    if isinstance(target, ast.Name):
        yield target.id, direct
    elif isinstance(target, ast.Tuple | ast.List):
        for each in target.elts:
            yield from _names(each, direct)
    elif isinstance(target, ast.Starred | ast.Subscript | ast.Attribute):
        yield from _names(target.value, direct and isinstance(target, ast.Starred))
