"""What the facts imply of names, datasets, jobs and plans."""

from functools import cached_property

from ....loaders.records import Alias, Dataset, Name, Plan, Tagging, Write
from ..facts import aliases
from ..facts.journal import name_node
from ..ids import column_id, is_column, name_id
from ..rows.loads import state_of
from ..view import properties
from ..view.model import ColumnInfo, DatasetView, JobView
from ..view.properties import Properties
from .pages import Item, ViewPage


class NamePage(ViewPage):
    kind, size = "name", 500

    @cached_property
    def nodes(self) -> dict[str, Properties]:
        """A name's id is its hash, which vouches for it. Facts supply one that is lost."""
        said = (Name(e[1].get("namespace"), e[1].get("name")) for e in self._nodes())
        names = {name_id(e): e for e in said if all(isinstance(part, str) for part in e)}
        names = {key: names[key] for key in self.ids if key in names}
        lost = self.resolver.facts.about(key for key in self.ids if key not in names)
        for key, facts in lost.items():
            for record in (fact.record for fact in facts):
                if isinstance(record, Dataset | Write | Tagging | Alias):
                    names[key] = record.other if isinstance(record, Alias) else record.dataset
        self.titles = {key: name.name for key, name in names.items()}
        datasets = aliases.grouped(self.tx, set(names))
        return {key: name_node(name) | {"_dataset": datasets[key]} for key, name in names.items()}

    def _nodes(self) -> list[Item]:
        return [item for items in self.stored().values() for item in items]

    def expected(self) -> dict[str, list[Item]]:
        return {key: [("node", node)] for key, node in self.nodes.items()}


class DatasetPage(ViewPage):
    kind, size = "dataset", 50

    @cached_property
    def views(self) -> dict[str, DatasetView]:
        return self.resolver.datasets(self.ids)

    @cached_property
    def current(self) -> dict[str, list[str]]:
        """The current batches of those that have rows."""
        names = [name for key in self.views for name in self.names.ids(key)]
        loaded = set(map(self.names.dataset, self.tx.values("checking/with_batches", names=names)))
        return {key: state_of(self.tx, self.names, key).ids for key in loaded}

    def expected(self) -> dict[str, list[Item]]:
        self.titles = {key: view.info.name.name for key, view in self.views.items()}
        return {key: self._items(view) for key, view in self.views.items()}

    def _items(self, view: DatasetView) -> list[Item]:
        contents = properties.contents(view)
        return [
            ("node", properties.dataset(view)),
            *(("NAMES", name, {}) for name in contents["names"]),
            *(("gap", gap["code"], gap) for gap in contents["gaps"]),
            *(("column", column["name"], column) for column in contents["columns"]),
            *(("CURRENT", batch, {}) for batch in self.current.get(view.info.id, ())),
            *(
                (_EDGES[edge.indirect], edge.target, edge.source, properties.edge(edge))
                for edge in view.edges
            ),
        ]

    def stored(self) -> dict[str, list[Item]]:
        """A sound stray is left out: what refers to it is checked with its own dataset or job."""
        found = super().stored()
        for key, items in found.items():
            listed = {each.name for each in self.views[key].columns} if key in self.views else ()
            seen = set(listed)
            found[key] = [item for item in items if item[0] != "stray"]
            for _, name, node in (item for item in items if item[0] == "stray"):
                name = str(name)
                due = properties.column(ColumnInfo(column_id(key, name), name))
                if name in seen or node != {k: v for k, v in due.items() if v is not None}:
                    found[key].append(("column", name, node))
                seen.add(name)
        return found


_EDGES = {False: "DERIVED_FROM", True: "INFLUENCED_BY"}


class JobPage(ViewPage):
    kind, size = "job", 50

    @cached_property
    def views(self) -> dict[str, JobView]:
        return self.resolver.jobs(self.ids)

    def expected(self) -> dict[str, list[Item]]:
        self.titles = {key: view.info.name.name for key, view in self.views.items()}
        return {
            key: [
                ("node", properties.job(view)),
                *(("HAS_PLAN", plan, {}) for plan in view.plans),
                *(
                    ("USES", use.node, {})
                    if is_column(use.node)
                    else ("ACCESSES", use.node, {"access": use.access})
                    for use in view.uses
                ),
            ]
            for key, view in self.views.items()
        }


class PlanPage(ViewPage):
    kind, size = "plan", 50

    @cached_property
    def plans(self) -> dict[str, Plan]:
        return self.resolver.plans(self.ids)

    def expected(self) -> dict[str, list[Item]]:
        return {key: _sorted_links(_plan(properties.plan(key, e))) for key, e in self.plans.items()}

    def stored(self) -> dict[str, list[Item]]:
        return {key: _sorted_links(items) for key, items in super().stored().items()}


def _plan(plan: Properties) -> list[Item]:
    items: list[Item] = [("node", {"id": plan["id"]})]
    fields = [field | {"links": []} for field in plan["fields"]]
    for position, operation in enumerate(plan["operations"], 1):
        touched = [(field, "CONSUMES", None) for field in operation["inputs"]]
        touched += [(field, "PRODUCES", None) for field in operation["outputs"]]
        touched += [(field, "YIELDS", n) for n, field in enumerate(operation["schema"], 1)]
        for field, kind, place in touched:
            fields[field]["links"].append([kind, position, place])
        links = [["FOLLOWS", earlier + 1] for earlier in operation["follows"]]
        node = operation["properties"] | {"links": links, "fields": len(touched)}
        items.append(("operation", position, node))
    for field, source in plan["computed"]:
        fields[field]["links"].append(["COMPUTED_FROM", fields[source]["name"]])
    for position, step in enumerate(plan["steps"], 1):
        links = [["COMBINES", operation + 1] for operation in step["operations"]]
        items.append(("step", position, step["properties"] | {"links": links}))
    return items + [("field", field["name"], field) for field in fields]


def _sorted_links(items: list[Item]) -> list[Item]:
    for *_, node in items:
        if isinstance(node.get("links"), list):
            node["links"].sort(key=repr)
    return items
