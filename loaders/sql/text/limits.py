"""How large a script and a statement may be. docs/limits.md lists these."""

MAX_SCRIPT_TOKENS = 2_000_000  # not counting the INSERTs of a dump
MAX_TOKENS = 300_000  # not counting rows of literals after VALUES
MAX_NESTING = 100  # brackets and CASE expressions inside one another
MAX_BODIES = 10  # quoted code inside quoted code
FREE_RETREATS = 100_000  # tokens that the parser may go back over
RETREATS_PER_TOKEN = 20  # and so many more
SAMPLE_ROWS = 20  # rows of literals that are kept; the others would say nothing more
CACHED_CHARACTERS = 4_000_000  # of the scripts whose trees are kept
MAX_WIDTH = 20_000  # columns of a query, or fields of a struct at all its levels
MAX_COPIED = 50_000  # nodes of loops' queries that are copied into one statement
