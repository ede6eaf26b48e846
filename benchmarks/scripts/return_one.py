"""The least that asks Neo4j anything: `return_one.py [MODULE_TO_HIDE...]`."""

import os
import sys


def main(*hidden: str) -> None:
    sys.modules.update(dict.fromkeys(hidden))  # pyright: ignore[reportCallIssue, reportArgumentType]
    from neo4j import GraphDatabase

    auth = os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"]
    with (
        GraphDatabase.driver(os.environ["NEO4J_URI"], auth=auth) as driver,
        driver.session(database="neo4j") as session,
    ):
        print(session.run("RETURN 1").value()[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
