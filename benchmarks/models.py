"""A generated dbt project: chains of ten models, each of which joins one shared table."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DEPTH = 10
COLUMNS = ("id", "region_id", *(f"m{number}" for number in range(8)))

_REGIONS = ("region_id", "rate", "active")
_SQL = """\
with parent as (
    select * from {parent}
),

totals as (
    select region_id, sum(m0) as total from parent group by region_id
)

select
    parent.id,
    parent.region_id,
    parent.m0 * regions.rate as m0,
    coalesce(parent.m1, {number}) as m1,
    case when parent.m2 > 0 then parent.m2 else parent.m3 end as m2,
    parent.m3 / totals.total as m3,
    sum(parent.m4) over (partition by parent.region_id order by parent.id) as m4,
    parent.m5,
    parent.m6,
    parent.m7{extra}
from parent
join totals on totals.region_id = parent.region_id
join {regions} as regions on regions.region_id = parent.region_id
where regions.active
"""

Json = dict[str, Any]


@dataclass(frozen=True)
class Project:
    """Its name is also its database's, so that no two projects share a table."""

    name: str
    models: int

    def write(self, *, widened: int | None = None) -> Path:
        """The model numbered `widened` gets another column. Returns the manifest's path."""
        regions = self._node("source", "regions")
        nodes, sources = [], [regions]
        for number in range(self.models):
            if number % DEPTH == 0:
                sources.append(self._node("source", f"raw_{number}"))
            parent = nodes[-1] if number % DEPTH else sources[-1]
            sql = _SQL.format(
                parent=parent["relation_name"],
                regions=regions["relation_name"],
                number=number,
                extra=", parent.m7 + 1 as extra" if number == widened else "",
            )
            depends_on = {"nodes": [parent["unique_id"], regions["unique_id"]]}
            code = {"raw_code": sql, "compiled_code": sql, "depends_on": depends_on}
            nodes.append(self._node("model", f"model_{number}") | code)
        built = {each["unique_id"]: _built(COLUMNS) for each in sources}
        built[regions["unique_id"]] = _built(_REGIONS)
        self._artifact("catalog", {"nodes": {}, "sources": built})
        return self._artifact("manifest", {"nodes": _by_id(nodes), "sources": _by_id(sources)})

    def _node(self, kind: str, name: str) -> Json:
        return {
            "unique_id": f"{kind}.{self.name}.{name}",
            "resource_type": kind,
            "package_name": self.name,
            "name": name,
            "database": self.name,
            "schema": "main",
            "relation_name": f'"{self.name}"."main"."{name}"',
            "original_file_path": f"models/{name}.sql",
        }

    def _artifact(self, kind: str, content: Json) -> Path:
        metadata = {
            "dbt_schema_version": f"https://schemas.getdbt.com/dbt/{kind}/v12.json",
            "project_name": self.name,
            "adapter_type": "duckdb",
        }
        path = Path(self.name, f"{kind}.json")
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"metadata": metadata, **content}), encoding="utf-8")
        return path


def _by_id(nodes: list[Json]) -> Json:
    return {each["unique_id"]: each for each in nodes}


def _built(columns: tuple[str, ...]) -> Json:
    types = {name: "BOOLEAN" if name == "active" else "INTEGER" for name in columns}
    listed = ({"name": name, "type": types[name], "index": n} for n, name in enumerate(columns))
    return {"columns": {each["name"]: each for each in listed}}
