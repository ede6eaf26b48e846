"""A result exactly as the library returns it."""

import json
import re
from typing import TextIO

from .escapes import UNSAFE_BEYOND_C0
from .streams import holds_unicode, write_lines
from .wording import json_text


def write(result: object, out: TextIO) -> None:
    # JSON's own escapes keep these from a terminal, or a narrow encoding, and change no value.
    escaped = f"[{UNSAFE_BEYOND_C0}]" if holds_unicode(out) else r"[^\x00-\x7e]+"
    text = re.sub(escaped, lambda match: json.dumps(match[0])[1:-1], json_text(result, indent=2))
    write_lines([text], out)
