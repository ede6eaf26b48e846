"""The limits on a row file. docs/limits.md lists them, with `text.MAX_LINE`."""

MAX_COLUMNS = 16_384
MAX_HEADER = 500  # characters
MAX_FIELD = 16_000_000  # characters, in CSV and TSV
MAX_NESTING = 100
MAX_JSON_ARRAY = 128_000_000  # bytes; an array is held in memory, unlike JSON Lines
MAX_WORKBOOK = 2_000_000_000  # bytes, unpacked
MAX_SHEET_ROWS = 1_048_576
MAX_ROW_TAGS = 1_000_000  # XML tags from one row of a sheet to the next

# Packed data may unpack to this many bytes, or to this many times its size if that is more.
FREE_UNPACKED = 32_000_000
MAX_PACKING = 200

CHUNK_TEXT = 16_000_000  # characters after which a chunk ends early


def unpacked_limit(packed: int) -> int:
    return max(FREE_UNPACKED, MAX_PACKING * packed)
