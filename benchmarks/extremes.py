"""Inputs of any size or depth, for trying the limits."""

import gzip
import io
import json
import random
import zipfile
from collections.abc import Iterable
from typing import Any

_SHEETS = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def names(count: int, shape: str = "c{}") -> list[str]:
    return [shape.format(number) for number in range(count)]


def padded(text: str, size: int, line: str) -> str:
    """`text`, and then `line` again and again, to exactly `size` characters."""
    count, rest = divmod(size - len(text), len(line))
    return text + line * count + " " * rest


def nested(depth: int) -> str:
    return "[" * depth + "]" * depth


def packed(text: str) -> bytes:
    return gzip.compress(text.encode())


def noise(size: int) -> str:
    return random.Random(0).randbytes(size // 2).hex()


def aliases(levels: int, copies: int, shape: str = "[{}]") -> str:
    """YAML in which each level holds the one before so many times. The last is `*top`."""
    lines = ["x-0: &a0 {k: v}"]
    for level in range(1, levels + 1):
        anchor = "top" if level == levels else f"a{level}"
        lines.append(
            f"x-{level}: &{anchor} " + shape.format(", ".join([f"*a{level - 1}"] * copies))
        )
    return "\n".join(lines) + "\n"


def wide_job(edges: int) -> str:
    """A catalog file. Its one transform has a thousand inputs."""
    inputs, outputs = names(1000), names(edges // 1000, "o{}")
    operations = [
        {"type": "read", "dataset": "a", "fields": inputs},
        {"type": "transform", "inputs": inputs, "outputs": outputs},
        {"type": "write", "dataset": "b", "fields": outputs + inputs[: edges % 1000]},
    ]
    return json.dumps({"jobs": [{"name": "j", "operations": operations}]})


def text_row(text: str) -> str:
    return f"<row><c t='str'><v>{text}</v></c></row>"


def workbook(rows: Iterable[str], prolog: str = "") -> bytes:
    """`rows` are XML, and follow a header of one column."""
    import openpyxl

    empty, filled = io.BytesIO(), io.BytesIO()
    openpyxl.Workbook().save(empty)
    with zipfile.ZipFile(empty) as old, zipfile.ZipFile(filled, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            with new.open(name, "w", force_zip64=True) as part:
                if "worksheets/" not in name:
                    part.write(old.read(name))
                    continue
                header = '<row r="1"><c t="str"><v>id</v></c></row>'
                part.write(f'{prolog}<worksheet xmlns="{_SHEETS}"><sheetData>{header}'.encode())
                for each in rows:
                    part.write(each.encode())
                part.write(b"</sheetData></worksheet>")
    return filled.getvalue()


def parquet(value: str, count: int) -> bytes:
    """One value, which the file holds once, in every row."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    column, file = pa.DictionaryArray.from_arrays([0] * count, [value]), io.BytesIO()
    pq.write_table(pa.table({"a": column}), file, compression="zstd", store_schema=False)
    return file.getvalue()


def event(facet: str = "0", run: object = 1) -> str:
    """An OpenLineage event, in which `facet` is three levels down."""
    job = '"eventTime":"2026-03-01T00:00:00Z","job":{"namespace":"n","name":"j"}'
    return f'{{{job},"run":{{"runId":"{run}","facets":{{"x":{facet}}}}}}}'


def event_of(size: int, filler: str = "a") -> str:
    return event('"' + padded("", size - len(event('""')), filler) + '"')


def spline(inputs: int, outputs: int, steps: int = 0, types: list[Any] | None = None) -> str:
    """A plan and its event. Each output comes from all inputs, and then passes `steps` steps."""
    read, made = names(inputs), names(outputs, "o{}")
    call = {"id": "f", "name": "f", "childRefs": [{"__attrId": each} for each in read]}
    other = [{"id": "s0", "name": "Project", "childIds": ["r"], "output": made}]
    other += [{"id": f"s{n + 1}", "name": "Limit", "childIds": [f"s{n}"]} for n in range(steps)]
    write = {"id": "w", "childIds": [f"s{steps}"], "outputSource": "file:/b", "append": False}
    reads = [{"id": "r", "inputSources": ["file:/a"], "output": read}]
    attributes: list[Any] = [{"id": each, "name": each, "dataType": "t0"} for each in read]
    attributes += [{"id": each, "name": each, "childRefs": [{"__exprId": "f"}]} for each in made]
    plan = {
        "id": "00000000-0000-5000-8000-000000000001",
        "operations": {"write": write, "reads": reads, "other": other},
        "attributes": attributes,
        "expressions": {"functions": [call]},
        "extraInfo": {"dataTypes": types or []},
    }
    return json.dumps(plan) + "\n" + json.dumps({"planId": plan["id"], "timestamp": 10**12})


def struct_types(levels: int, fields: int) -> list[Any]:
    return [
        {"id": f"t{n}", "fields": [{"name": e, "dataTypeId": f"t{n + 1}"} for e in names(fields)]}
        for n in range(levels)
    ]


def avro(levels: int, fields: int) -> dict[str, Any]:
    """Records in records. Each is spelt out once, and then only named."""
    inner: Any = "string"
    for level in range(levels):
        types = [inner, *[f"r{level - 1}" if level else "string"] * (fields - 1)]
        listed = [{"name": f"c{n}", "type": each} for n, each in enumerate(types)]
        inner = {"type": "record", "name": f"r{level}", "fields": listed}
    return inner


def cdap(schema: dict[str, Any]) -> str:
    plugin = {"name": "Table", "type": "batchsource", "properties": {"referenceName": "a"}}
    stage = {"name": "a", "plugin": plugin, "outputSchema": json.dumps(schema)}
    return json.dumps({"name": "p", "config": {"stages": [stage], "connections": []}})


def dbt(project: str, profiles: str = "") -> dict[str, str]:
    metadata = {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"}
    metadata |= {"project_name": "p", "adapter_type": "spark"}
    manifest = json.dumps({"metadata": metadata, "nodes": {}})
    return {"dbt_project.yml": project, "profiles.yml": profiles, "target/manifest.json": manifest}


def long_query(tokens: int) -> str:
    """Of exactly so many tokens."""
    return (
        "SELECT a FROM t WHERE a IN ("
        + "-" * (tokens % 2)
        + ",".join("1" * (tokens // 2 - 4))
        + ")"
    )


def quoted_code(depth: int) -> str:
    text = "INSERT INTO b SELECT x FROM a;"
    for level in range(depth):
        text = f"DO $q{level}$ BEGIN {text} END $q{level}$;"
    return text


def loop(nodes: int) -> str:
    """A loop over a query of about a thousand nodes, whose row is used again and again."""
    query, uses = f"SELECT x FROM a WHERE x IN ({','.join('1' * 980)})", ["r.x"] * (nodes // 1000)
    body = f"INSERT INTO b (y) VALUES ({' + '.join(uses)});"
    return f"DO $$ DECLARE r record; BEGIN FOR r IN {query} LOOP {body} END LOOP; END $$;"


def chained(levels: int, query: str, first: str = "SELECT x FROM a") -> str:
    """CTEs, each of which is `query` over the one before."""
    steps = (f"t{n + 1} AS ({query.format(f't{n}')})" for n in range(levels))
    return f"CREATE TABLE b AS WITH t0 AS ({first}), {', '.join(steps)} SELECT * FROM t{levels}"
