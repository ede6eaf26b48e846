"""Prints the TPC-H and TPC-DS queries as JSON, with the dropped columns that break each.

DuckDB is the judge: a column is dropped, and the query is bound again. This needs an interpreter
with duckdb, duckdb-extension-tpch and duckdb-extension-tpcds, all at version 1.5.5.
"""

import importlib.util
import json
import re
import sys
from pathlib import Path

import duckdb

# With none of these, a query that never spells a column cannot depend on it.
UNNAMED = re.compile(r"(?i)(select|distinct|,|\.)\s*\*|natural")


def suite(name, generator):
    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    package = Path(importlib.util.find_spec(f"duckdb_extension_{name}").origin).parent
    database.execute(f"LOAD '{next(package.rglob('*.duckdb_extension'))}'")
    database.execute(f"CALL {generator}(sf=0)")
    database.execute("PRAGMA disable_optimizer")
    tables = {}
    for table, column, type in database.execute(
        "SELECT table_name, column_name, data_type FROM information_schema.columns "
        "ORDER BY table_name, ordinal_position"
    ).fetchall():
        tables.setdefault(table, {})[column] = type
    texts = database.execute(f"SELECT query FROM {name}_queries() ORDER BY query_nr").fetchall()
    queries = [{"sql": text, "breaks": []} for (text,) in texts]
    words = [set(re.findall(r"\w+", each["sql"].lower())) for each in queries]
    for table, columns in tables.items():
        for column in columns:
            database.execute(f"ALTER TABLE {table} RENAME TO whole")
            database.execute(f"CREATE TABLE {table} AS SELECT * EXCLUDE ({column}) FROM whole")
            for query, named in zip(queries, words, strict=True):
                reaches = column in named or UNNAMED.search(query["sql"])
                if table in named and reaches and not binds(database, query["sql"]):
                    query["breaks"].append([table, column])
            database.execute(f"DROP TABLE {table}; ALTER TABLE whole RENAME TO {table}")
    return {"tables": tables, "queries": queries}


def binds(database, sql):
    try:
        database.sql(sql)  # a relation is bound, and not run
    except duckdb.BinderException:
        return False
    return True


if __name__ == "__main__":
    json.dump({"tpch": suite("tpch", "dbgen"), "tpcds": suite("tpcds", "dsdgen")}, sys.stdout)
