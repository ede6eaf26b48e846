"""Turns markers and variables in a tree into placeholders, so that none passes for a column."""

import re

from sqlglot import exp

from . import gaps
from .gaps import Fault
from .lexing import Lexeme
from .rendering import MARKER
from .taking import Scope
from .triggers import Trigger

_PLAIN_VALUE = re.compile(r"\{\{-?\s*(?:[\w.]+\s*(?:[-|\[}]|$)|(?:var|env_var|macros\.\w+)\s*\()")
_LAST_NAME = re.compile(r"[^\W\d]\w*")
_AROUND_A_QUERY = ("with_", "conflict", "returning")
_WRITES = (exp.Insert, exp.Update, exp.Merge, exp.Create, exp.Delete)


class HiddenError(Exception):
    """A marker stands where a name must be known."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def replace_markers(tree: exp.Expr, marked: list[Lexeme]) -> Fault | None:
    """Gives a caveat if a marker may have stood for columns."""
    caveat = None
    for node in list(tree.walk()):
        text = node.args.get("this")
        found = MARKER.search(text) if isinstance(text, str) else None
        if not found or int(found[1]) >= len(marked):
            continue
        lexeme = marked[int(found[1])]
        if _names_a_dataset(node):
            raise HiddenError(gaps.hidden("a table's name", lexeme))
        column = node.parent
        if not isinstance(node, exp.Identifier):
            node.replace(_placeholder(lexeme, node))
        elif isinstance(column, exp.Column) and not is_assigned(column):
            whole = found[0] == text and not node.quoted and not column.table
            if not (whole and _is_one_value(lexeme, column)):
                caveat = caveat or gaps.hidden("which columns are used", lexeme)
            column.replace(_placeholder(lexeme, node))
        else:
            raise HiddenError(gaps.hidden("a column's name", lexeme))
    return caveat


def _names_a_dataset(node: exp.Expr) -> bool:
    """Whether it is part of a table's name, or of the path of a file that is read or written."""
    holder = node.parent
    if isinstance(node, exp.Identifier) and not isinstance(holder, exp.Column):
        return isinstance(holder, exp.Table | exp.Dot) and node.find_ancestor(exp.Table) is not None
    while isinstance(holder, exp.Column | exp.Array | exp.DPipe | exp.Func):
        if isinstance(holder, exp.Func) and not isinstance(holder, exp.Array):
            reads = isinstance(holder, exp.ReadCSV | exp.ReadParquet)
            name = holder.name.lower() if isinstance(holder, exp.Anonymous) else ""
            if not (reads or name.startswith(("read_", "identifier"))):
                return False
        holder = holder.parent
    return isinstance(holder, exp.Table | exp.Copy | exp.LocationProperty | exp.Directory)


def _is_one_value(lexeme: Lexeme, column: exp.Column) -> bool:
    if lexeme.kind != "template":
        return True
    if isinstance(column.parent, exp.Select | exp.Where | exp.Group | exp.Connector | exp.Ordered):
        return False
    return lexeme.text.startswith("$") or bool(_PLAIN_VALUE.match(lexeme.text))


def is_assigned(column: exp.Column) -> bool:
    pair = column.parent
    return (
        isinstance(pair, exp.EQ)
        and column.arg_key == "this"
        and isinstance(pair.parent, exp.Update)
        and pair.arg_key == "expressions"
    )


def _placeholder(lexeme: Lexeme, node: exp.Expr) -> exp.Placeholder:
    bare = lexeme.text.removesuffix(")s") if lexeme.text != "%s" else ""
    names = _LAST_NAME.findall(bare) or re.findall(r"\d+", bare)
    return _at(exp.Placeholder(this=names[-1] if names else None), node)


def _at(placeholder: exp.Placeholder, node: exp.Expr) -> exp.Placeholder:
    if line := node.meta_get("line"):
        placeholder.meta["line"] = line
    return placeholder


def replace_variables(
    tree: exp.Expr, scope: Scope, reads: set[int], dialect: str, line: int
) -> tuple[exp.Expr, Fault | None]:
    """Gives a caveat if the statement writes what a variable brought from a table.

    `reads` has the ids of nodes to leave alone.
    """
    writes = isinstance(tree, _WRITES) or tree.args.get("into")
    doubtful: dict[str, exp.Expr] = {}
    if dialect != "snowflake":  # there, a statement names a variable as :name
        nodes = [x for x in tree.walk(prune=lambda x: id(x) in reads) if id(x) not in reads]
        sources = {
            x.alias_or_name.lower() for x in nodes if isinstance(x, exp.Table | exp.Subquery)
        }
        for column in (each for each in nodes if isinstance(each, exp.Column)):
            first = column.parts[0]
            name = first.name.lower()
            qualified = name == scope.function and column.name.lower() in scope.variables
            if not (name in scope.variables or (qualified and column.table)):
                continue
            if column.table and name in sources:
                continue
            if scope.columns_win and not column.table and _may_be_column(column):
                doubtful[name] = first
            elif not (is_assigned(column) or _meets_itself(column)):
                dotted = ".".join(part.name for part in column.parts)
                column.replace(_at(exp.Placeholder(this=dotted), first))
    if doubtful:
        tree = _inside_variables(tree, list(doubtful.values()))
    followed = scope.filled and (writes or scope.untriggered)
    for node in tree.find_all(exp.Placeholder, exp.Parameter) if followed else ():
        name = ("@" if isinstance(node, exp.Parameter) else "") + node.name.lower().split(".")[0]
        if scope.untriggered and name in ("new", "old"):
            return tree, gaps.untriggered(name, line)
        if writes and name in scope.filled and not isinstance(node.parent, exp.Table):
            return tree, gaps.carried(name, line)
    return tree, None


def _may_be_column(column: exp.Column) -> bool:
    """Whether some table's columns can be named where it stands."""
    root = column.root()
    query = root.expression if isinstance(root, exp.Create) else root
    if is_assigned(column) or not isinstance(query, (exp.Query, *_WRITES)) or root.args.get("into"):
        return False
    if isinstance(root, exp.Create) and root.args.get("with_"):
        return False
    node = column.parent
    while node is not None:
        if isinstance(node, exp.Update | exp.Delete | exp.Merge | exp.OnConflict | exp.Returning):
            return True
        clause = node.args.get("from_") if isinstance(node, exp.Select) else None
        if clause and clause.this.name.lower() != "dual":
            return True
        node = node.parent
    return False


def _inside_variables(tree: exp.Expr, names: list[exp.Expr]) -> exp.Expr:
    """Makes the variables a row of an outer query, so that a column of the same name hides one."""
    simple = isinstance(tree, exp.Insert) and not any(map(tree.args.get, _AROUND_A_QUERY))
    if (simple or isinstance(tree, exp.Create)) and isinstance(tree.expression, exp.Query):
        tree.set("expression", _inside_variables(tree.expression, names))
        return tree
    values = [exp.Alias(this=exp.Placeholder(this=x.name), alias=x.copy()) for x in names]
    row = exp.Select(expressions=values).subquery("hw__variables", copy=False)
    alias = exp.to_identifier("hw__statement")
    inner = exp.Lateral(this=exp.Subquery(this=tree), alias=exp.TableAlias(this=alias))
    star = exp.Column(this=exp.Star(), table=alias.copy())
    return exp.Select(expressions=[star], from_=exp.From(this=row), joins=[exp.Join(this=inner)])


def _meets_itself(column: exp.Column) -> bool:
    """In `id = id`, the first is the column."""
    pair = column.parent
    return isinstance(pair, exp.EQ) and column.arg_key == "this" and pair.expression == column


def trigger_table(trigger: Trigger) -> exp.Table:
    table = exp.Table()
    parts = [each for each in trigger.table if each.key != "."][::-1]
    for key, part in zip(("this", "db", "catalog"), parts, strict=False):
        bare = part.text.strip('[]"`')
        table.set(key, exp.Identifier(this=bare, quoted=bare != part.text))
    return table


def replace_trigger_tables(tree: exp.Expr, trigger: Trigger) -> None:
    """T-SQL's `inserted` and `deleted`, and transition tables, are rows of the trigger's table."""
    for table in tree.find_all(exp.Table):
        if table.name.lower() in trigger.tables and not table.db:
            if not table.alias:
                table.set("alias", exp.TableAlias(this=table.this.copy()))
            for key, part in trigger_table(trigger).args.items():
                table.set(key, part)
