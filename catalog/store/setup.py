"""Opening a catalog: its format version, and the indexes of a new one."""

import time
from functools import partial

from neo4j.exceptions import ClientError

from ... import cypher
from ...loaders.errors import UnreachableError
from .connection import Database
from .transaction import Transaction

FORMAT = 1


def open_catalog(db: Database) -> None:
    """Connect, and see to it that the database holds a catalog that this version can use."""
    db.open(partial(_prepare, db))


def _prepare(db: Database) -> None:
    found = db.read(lambda tx: tx.run("catalog/inspect"))[0]
    if found["occupied"] and found["format"] is None:
        raise UnreachableError(
            f"The database at {db.uri or 'the local server'} holds data that is not a "
            "Headwater catalog, and was left as it is. "
            "Name an empty one with --neo4j or NEO4J_DATABASE."
        )
    if found["format"] not in (None, FORMAT):
        raise UnreachableError(
            f"This catalog has format {found['format']}, and this Headwater reads format "
            f"{FORMAT}. Upgrade Headwater to open it."
        )
    indexes = [text for text in cypher.internal("catalog/indexes").split(";") if text.strip()]
    if found["indexes"] < len(indexes):
        _create(db, indexes)
    if found["restoring"]:
        from .transfer.restoring import recover

        recover(db)


def _create(db: Database, statements: list[str]) -> None:
    """The Catalog node is written last, so that a set-up that was cut short is done again."""
    for attempt in range(5, 0, -1):
        try:
            db.write(partial(_run_all, statements))
            break
        except ClientError as error:  # IF NOT EXISTS does not cover a rival doing the same
            if ".Schema." not in (error.code or "") or attempt == 1:
                raise
            time.sleep(1)
    db.read(lambda tx: tx.run("catalog/await_indexes"))
    db.write(lambda tx: tx.run("catalog/create", format=FORMAT, indexes=len(statements)))


def _run_all(statements: list[str], tx: Transaction) -> None:
    for statement in statements:
        tx.text(statement, {})
