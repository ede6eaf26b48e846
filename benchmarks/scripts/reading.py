"""`reading.py rows|ingest PATH`: all that the command does with a file, short of Neo4j.

Prints the gaps. Exits 2 with the message if the file is refused.
"""

import gc
import sys
from collections import defaultdict
from pathlib import Path

# pyright: reportMissingImports=false
from headwater.loaders.errors import InputError
from headwater.loaders.formats.rows import CHUNK_ROWS
from headwater.loaders.formats.tables import open_table
from headwater.loaders.records import Script


def rows(path: Path) -> None:
    with open_table(path) as table:
        print(sum(len(chunk.rows) for chunk in table.chunks(CHUNK_ROWS)), "rows")


def ingest(path: Path) -> None:
    unused = dict.fromkeys(("numpy", "pandas", "pyarrow"))  # which the driver would import
    sys.modules.update(unused)  # pyright: ignore[reportArgumentType, reportCallIssue]
    from headwater.catalog.front.readers import Readers
    from headwater.catalog.front.sources import gather
    from headwater.catalog.store.facts.statements import statements_of
    from headwater.loaders.formats import events

    found = gather([path], Readers())
    said = [each.record for source in found.sources() for each in source.statements]
    drawn, stories = [], defaultdict(list)
    if scripts := [each for each in said if isinstance(each, Script)]:
        from headwater.loaders.sql.batch import analyse_all

        drawn += [each for one in analyse_all(scripts, lambda _: {}) for each in one.records]
    for message in found.messages:
        stories[message.story].append(message)
    for story in stories.values():
        drawn += [each for _, each in events.tell(story, stories.get(story[0].needs, [])).facts]
    statements_of(drawn, "source")
    for gap in {gap for record in said + drawn for gap in getattr(record, "gaps", ())}:
        print(gap.code, gap.message)


gc.set_threshold(50_000)  # as the command does
try:
    {"rows": rows, "ingest": ingest}[sys.argv[1]](Path(sys.argv[2]))
except InputError as error:
    print(error)
    sys.exit(2)
