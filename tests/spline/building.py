"""Plans as Spark's agent sends them, and their records in a form that is easy to compare."""

import itertools
from dataclasses import dataclass

from headwater.loaders.formats.spline import event_message, plan_message, tell
from headwater.loaders.records import Write

PLAN_ID = "00000000-0000-5000-8000-000000000001"
NOON = 1_772_366_400_000  # 2026-03-01T12:00:00Z


@dataclass
class Step:
    id: str
    columns: list  # of names and references

    def __getitem__(self, name):
        return next(reference for each, reference in self.columns if each == name)

    @property
    def references(self):
        return [reference for _, reference in self.columns]


class Builder:
    def __init__(self):
        self._numbers = itertools.count(1)
        self.reads, self.other, self.attributes = [], [], []
        self.functions, self.constants, self.types = [], [], []

    def _add(self, entries, prefix, **entry):
        entries.append({"id": f"{prefix}-{next(self._numbers)}", **entry})
        return entries[-1]["id"]

    def type(self, spec):
        """A name, a list for an array, or a dict for a struct."""
        if isinstance(spec, dict):
            fields = [{"name": name, "dataTypeId": self.type(each)} for name, each in spec.items()]
            return self._add(self.types, "type", fields=fields)
        if isinstance(spec, list):
            return self._add(self.types, "type", elementDataTypeId=self.type(spec[0]))
        return spec and self._add(self.types, "type", name=spec)

    def attribute(self, name, *children, type=None):
        entry = {"name": name, "childRefs": list(children), "dataType": self.type(type)}
        return name, {"__attrId": self._add(self.attributes, "attr", **entry)}

    def fresh(self, names):
        return [self.attribute(name) for name in names.split()]

    def constant(self, value):
        return {"__exprId": self._add(self.constants, "expr", value=value)}

    def call(self, spark_class, *arguments, symbol=None, type=None, called=None, **params):
        entry = {
            "name": called or spark_class.rpartition(".")[2].lower(),
            "childRefs": [x if isinstance(x, dict) else self.constant(x) for x in arguments],
            "extra": {"simpleClassName": spark_class, "symbol": symbol},
            "dataType": self.type(type),
            "params": params,
        }
        return {"__exprId": self._add(self.functions, "expr", **entry)}

    def binary(self, left, symbol, right):
        return self.call("Binary", left, right, symbol=symbol)

    def read(self, uris, names="", params=None, **typed):
        columns = self.fresh(names) + [self.attribute(k, type=v) for k, v in typed.items()]
        entry = {"name": "LogicalRelation", "output": _ids(columns), "params": params}
        sources = [uri if ":" in uri else f"file:/{uri}" for uri in uris.split("|")]
        return Step(self._add(self.reads, "op", inputSources=sources, **entry), columns)

    def step(self, name, *children, columns=None, **params):
        if columns is None:
            columns = [column for child in children for column in child.columns]
        entry = {"name": name, "childIds": [each.id for each in children], "params": params}
        return Step(self._add(self.other, "op", output=_ids(columns), **entry), columns)

    def select(self, child, kept="", **made):
        aliases = {name: self.call("Alias", each) for name, each in made.items()}
        columns = [(name, child[name]) for name in kept.split()]
        listed = [*(reference for _, reference in columns), *aliases.values()]
        columns += [self.attribute(name, alias) for name, alias in aliases.items()]
        return self.step("Project", child, columns=columns, projectList=listed)

    def union(self, *children):
        rows = zip(children[0].columns, *(each.references for each in children), strict=True)
        columns = [self.attribute(n, self.call("", *row, called="union")) for (n, _), *row in rows]
        return self.step("Union", *children, columns=columns)

    def write(self, child, uri="file:/out", **more):
        write = {"id": "op-0", "name": "Insert", "childIds": [child.id], "outputSource": uri}
        return {
            "id": PLAN_ID,
            "name": "job",
            "operations": {
                "write": {**write, "append": False, **more},
                "reads": self.reads,
                "other": self.other,
            },
            "attributes": self.attributes,
            "expressions": {"functions": self.functions, "constants": self.constants},
            "systemInfo": {"name": "spark", "version": "3.5.1"},
            "extraInfo": {"dataTypes": self.types},
        }


def _ids(columns):
    return [reference["__attrId"] for _, reference in columns]


def copy_plan(source="in", target="file:/out", params=None, **more):
    b = Builder()
    return b.write(b.read(source, "a", params), target, **more)


def event(**more):
    return {"planId": PLAN_ID, "timestamp": NOON, **more}


def account(plan, sent=None):
    return tell([event_message(sent or event(), None)], [plan_message(plan, None)])


def records(told, kind):
    """`told` is an account, or a plan to tell."""
    facts = (account(told) if isinstance(told, dict) else told).facts
    return [record for _, record in facts if isinstance(record, kind)]


def one(told, kind):
    [record] = records(told, kind)
    return record


def edges(told, root="/"):
    """Each as `source.column>target kind`, with a star for the whole dataset."""
    return {
        f"{e.source.name.removeprefix(root)}{f'[{e.via}]' if e.via else ''}.{e.column}"
        f">{e.target or '*'} {e.influence or e.subtype}{'' if e.exact else '?'}"
        for e in one(told, Write).edges or ()
    }


def first_version(plan):
    """The same plan as the agent sends it under version 1."""
    listed = plan["expressions"]
    expressions = {each["id"]: each for kind in listed.values() for each in kind}

    def inline(value):
        if isinstance(value, list):
            return [inline(each) for each in value]
        if not isinstance(value, dict):
            return value
        if "__attrId" in value:
            return {"_typeHint": "expr.AttrRef", "refId": value["__attrId"]}
        if "__exprId" not in value:
            return {key: inline(each) for key, each in value.items()}
        found = expressions[value["__exprId"]]
        if "value" in found:
            return {"_typeHint": "expr.Literal", "value": found["value"]}
        children, extra = inline(found.get("childRefs", [])), found["extra"]
        if extra["simpleClassName"] == "Alias":
            return {"_typeHint": "expr.Alias", "alias": found["name"], "child": children[0]}
        if extra.get("symbol"):
            return {"_typeHint": "expr.Binary", "symbol": extra["symbol"], "children": children}
        return {
            "_typeHint": "expr.Generic",
            "name": found["name"],
            "exprType": extra["simpleClassName"],
            "dataTypeId": found.get("dataType"),
            "children": children,
            "params": found.get("params"),
        }

    def operation(given):
        return {
            **{k: v for k, v in given.items() if k in ("outputSource", "inputSources", "append")},
            "id": int(given["id"][3:]),
            "childIds": [int(each[3:]) for each in given.get("childIds", ())],
            "schema": given.get("output"),
            "params": inline(given.get("params")),
            "extra": {"name": given["name"]},
        }

    operations = plan["operations"]
    attributes = [
        {"id": each["id"], "name": each["name"], "dataTypeId": each["dataType"]}
        for each in plan["attributes"]
    ]
    return {
        "id": plan["id"],
        "operations": {
            "write": operation(operations["write"]),
            "reads": [operation(each) for each in operations["reads"]],
            "other": [operation(each) for each in operations.get("other", ())],
        },
        "systemInfo": plan["systemInfo"],
        "extraInfo": {**plan["extraInfo"], "appName": plan["name"], "attributes": attributes},
    }
