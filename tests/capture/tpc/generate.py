"""`generate.py SUITE SCALE` writes each table, and the queries, into the current folder.

It runs in the interpreter that has the TPC extensions.
"""

import importlib
import json
import sys
from pathlib import Path

import duckdb

suite, scale = sys.argv[1], float(sys.argv[2])
package = importlib.import_module(f"duckdb_extension_{suite}")
db = duckdb.connect()
db.load_extension(str(next(Path(package.__file__).parent.rglob("*.duckdb_extension"))))
db.execute(f"CALL {'dbgen' if suite == 'tpch' else 'dsdgen'}(sf={scale})")
for (table,) in db.execute("SHOW TABLES").fetchall():
    db.execute(f"COPY {table} TO '{table}.parquet'")
queries = db.execute(f"SELECT query FROM {suite}_queries() ORDER BY query_nr").fetchall()
Path("queries.json").write_text(json.dumps([text.strip().rstrip(";") for (text,) in queries]))
