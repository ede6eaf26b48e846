"""What kind of function a call is. The database is asked about those that sqlglot does not know."""

from typing import Literal

from sqlglot import Dialect, exp

from ..model import Database, UntraceableError

Kind = Literal["scalar", "volatile", "expands", "aggregate"]

_KINDS: tuple[Kind, ...] = ("scalar", "volatile", "expands", "aggregate")
_KNOWN: dict[str, Kind] = {
    name: kind
    for kind, names in zip(
        _KINDS,
        (
            "now row substr date_part strftime strptime",
            "rand random randn uuid uuidv4 uuidv7 gen_random_uuid nextval next_value_for currval "
            "setval clock_timestamp",
            "explode unnest unlist exploding_generate_series generate_subscripts "
            "regexp_split_to_table",
            "list array_agg string_agg group_concat json_agg jsonb_agg json_object_agg "
            "jsonb_object_agg j_s_o_n_array_agg json_array_agg json_group_array json_group_object "
            "geomean geometric_mean wavg weighted_avg grouping grouping_id bool_and bool_or every "
            "variance",
        ),
        strict=True,
    )
    for name in names.split()
}
# Volatile, but it does not matter how often they are called.
_HARMLESS = ("rand", "uuid", "gen_random_uuid", "clock_timestamp")
# The binding looks into these.
_STRUCTURES = (exp.Struct, exp.Array, exp.Columns, exp.If, exp.Case, exp.Cast, exp.Exists)
# Each gives an index of _KINDS, or 4 for a function of the user's that may read tables.
_LOOKUPS = {
    "duckdb": """
        SELECT max(CASE
            WHEN NOT internal AND regexp_matches(macro_definition, '(?i)\\bselect\\b') THEN 4
            WHEN function_type = 'aggregate' THEN 3
            WHEN regexp_matches(macro_definition, '(?i)\\bunnest\\(') THEN 2
            WHEN stability = 'VOLATILE' OR NOT internal THEN 1 ELSE 0 END)
        FROM duckdb_functions() WHERE lower(function_name) = {}""",
    "postgres": """
        SELECT max(CASE
            WHEN prokind = 'a' THEN 3
            WHEN provolatile <> 'i' AND pronamespace <> 'pg_catalog'::regnamespace
                AND prolang NOT IN (SELECT oid FROM pg_language WHERE lanname IN ('c', 'internal'))
                THEN 4
            WHEN proretset THEN 2 WHEN provolatile = 'v' THEN 1 ELSE 0 END)
        FROM pg_proc WHERE lower(proname) = {}""",
}


def called(node: exp.Expr) -> str:
    """A function's name in lower case, or nothing."""
    if isinstance(node, exp.Anonymous | exp.AnonymousAggFunc):
        return node.name.lower()
    return node.sql_name().lower() if isinstance(node, exp.Func) else ""


def is_renamable(node: exp.Expr, name: str) -> bool:
    """Whether a call is bound just as well when nothing but its written name is known."""
    if isinstance(node, (exp.Anonymous, exp.Coalesce, *_STRUCTURES)):
        return False
    if isinstance(node.parent, exp.Table | exp.Lateral) or "generate_series" in called(node):
        return False
    if isinstance(node, exp.AggFunc):
        return _KNOWN.get(name) == "aggregate" or (name != called(node) and _is_aggregate(name))
    is_known = _KNOWN.get(name, "scalar") == _KNOWN.get(called(node), "scalar") != "expands"
    return is_known and not isinstance(node.parent, exp.Window)


def _is_aggregate(name: str) -> bool:
    return issubclass(exp.FUNCTION_BY_NAME.get(name.upper(), exp.Func), exp.AggFunc)


def bare_call(node: exp.Expr) -> exp.Expr:
    """The call inside FILTER, WITHIN GROUP and IGNORE NULLS."""
    while isinstance(node, exp.Filter | exp.WithinGroup | exp.IgnoreNulls | exp.RespectNulls):
        node = node.this
    return node


def arguments(call: exp.Expr) -> list[exp.Expr]:
    return list(call.expressions if isinstance(call, exp.Anonymous) else call.iter_expressions())


class Functions:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._kinds = dict(_KNOWN)
        self._builtin = Dialect.get_or_raise(db.dialect).parser_class.FUNCTIONS
        self.effect = ""  # a function met so far of which each call counts, as nextval

    def kind(self, node: exp.Expr) -> Kind:
        kind = self._kind(node)
        if kind == "volatile" and not called(node).startswith(_HARMLESS):
            self.effect = called(node)
        return kind

    def refuse_effects(self, clause: str) -> None:
        """The database stops when it has rows enough, but a step that is stored is run in full."""
        if self.effect:
            raise UntraceableError(f"it calls {self.effect}, and {clause} may spare some calls")

    def _kind(self, node: exp.Expr) -> Kind:
        if isinstance(node, exp.Filter | exp.WithinGroup | exp.IgnoreNulls | exp.RespectNulls):
            return "aggregate"
        if not (name := called(node)):
            return "scalar"
        if name in ("generate_series", "regexp_matches") and self._db.dialect == "postgres":
            return "expands"
        if name in self._kinds:
            return self._kinds[name]
        if not isinstance(node, exp.Anonymous):
            return "aggregate" if isinstance(node, exp.AggFunc) else "scalar"
        if name.upper() in self._builtin and not isinstance(node.parent, exp.Dot):
            return "aggregate" if _is_aggregate(name) else "scalar"
        self._kinds[name] = self._look_up(name)
        return self._kinds[name]

    def _look_up(self, name: str) -> Kind:
        literal = exp.Literal.string(name).sql(self._db.dialect)
        found = int(self._db.integers(_LOOKUPS[self._db.dialect].format(literal))[0][0])
        if found == len(_KINDS):
            raise UntraceableError(f"it calls {name}, which may read tables of its own")
        return _KINDS[max(found, 0)]
