"""Small helpers that several test files share."""

from pathlib import Path
from textwrap import dedent

import pytest
import yaml

ROOT = Path(__file__).parents[1]


def shared(path):
    """A file of the material that may lie beside the repository. Skips the test without it."""
    found = ROOT.parent / "shared" / path
    if not found.exists():
        pytest.skip(f"shared/{path} is not here")
    return found


def empty(driver):
    """Delete every node, but leave a catalog that open connections can go on using."""
    with driver.session() as session:
        session.run(
            "MATCH (n) WHERE NOT coalesce(n.product = 'headwater' AND n.format = 1, false) "
            "CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 20000 ROWS"
        ).consume()
        session.run("MATCH (c:Catalog) SET c._ingests = 0").consume()


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def csv(name, *lines):
    return write(name, "\n".join(lines) + "\n")


def copy_job(name, source, target, pairs, **write_options):
    """A job of a catalog file, which fills each column of `pairs` from the columns it maps to."""
    read = sorted({column for columns in pairs.values() for column in columns})
    operations = [{"type": "read", "dataset": source, "fields": read, "name": "in"}]
    operations += [
        {"type": "transform", "inputs": [f"in.{each}" for each in columns], "outputs": [output]}
        for output, columns in pairs.items()
    ]
    operations.append({"type": "write", "dataset": target, "fields": list(pairs), **write_options})
    return {"name": name, "operations": operations}


def declare(catalog, *jobs, datasets=(), file="lineage.yaml", **options):
    content = {"datasets": list(datasets), "jobs": list(jobs)}
    return catalog.ingest(write(file, yaml.safe_dump(content, sort_keys=False)), **options)


def edges(trace):
    """A trace's edges by the names of their ends, upstream first."""
    names = {node["id"]: node["name"] for node in trace["nodes"]}
    return {(names[edge["source"]], names[edge["target"]]) for edge in trace["edges"]}


def names(trace):
    return [node["name"] for node in trace["nodes"]]


def ends(trace):
    return {node["name"]: node["end"] for node in trace["nodes"] if node["end"]}


def gap_codes(result):
    return sorted(gap["code"] for gap in result["gaps"])


def effects(impact):
    return {each["name"]: each["effect"] for each in impact["affected"]}


def public_graph(driver):
    """Every public node and relationship, as plain values that two catalogs can be compared by."""

    def plain(entity):
        kept = ((key, repr(value)) for key, value in entity.items() if not key.startswith("_"))
        return tuple(sorted(kept))

    def is_public(node):
        return not any(label.startswith("_") or label == "Catalog" for label in node.labels)

    def described(node):
        return tuple(sorted(node.labels)), plain(node)

    nodes = [record["n"] for record in driver.execute_query("MATCH (n) RETURN n").records]
    links = driver.execute_query("MATCH (a)-[e]->(b) RETURN a, e, b").records
    return sorted(described(node) for node in nodes if is_public(node)), sorted(
        (described(a), e.type, plain(e), described(b))
        for a, e, b in links
        if is_public(a) and is_public(b) and not e.type.startswith("_")
    )
