"""`headwater`, but it retries a dead server only briefly, and starts one as the tests do."""

from unittest.mock import patch

from headwater.catalog.cli import main
from headwater.catalog.store import connection
from neo4j_server import short_lived

if __name__ == "__main__":
    with short_lived(), patch.object(connection, "_RETRY_SECONDS", 0.5):
        main()
