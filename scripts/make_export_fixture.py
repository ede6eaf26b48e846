"""Writes the current format's export and answers in tests/transfer, with a Neo4j of its own.

Run it when a new format is made. Once a format is released, its files must never change.
"""

import contextlib
import gzip
import json
import sys
import tempfile
from pathlib import Path

from headwater.catalog import Catalog
from headwater.catalog.store.transfer.file import FORMAT

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from neo4j_server import disposable_neo4j, temporary_server
from transfer import sample


def main() -> None:
    with (
        temporary_server() as local,
        disposable_neo4j(local) as address,
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
    ):
        Path("headwater.toml").write_text('name = "sample"\n')
        with Catalog(address.uri, username=address.username, password=address.password) as catalog:
            if catalog.ingests(limit=1):
                raise SystemExit("The server that HEADWATER_TEST_NEO4J names must be empty.")
            sample.fill(catalog)
            catalog.export(sample.FOLDER / f"format_{FORMAT}.jsonl.gz", overwrite=True)
            answers = sample.answers(catalog, sample.questions(catalog))
    text = json.dumps(answers, indent=1).encode()
    (sample.FOLDER / f"format_{FORMAT}.answers.json.gz").write_bytes(gzip.compress(text, mtime=0))


if __name__ == "__main__":
    main()
