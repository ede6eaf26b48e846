"""The schemas and view definitions of a running database."""

import re
from collections.abc import Sequence

from .model import Live
from .platforms import SCHEMES

__all__ = ["Live", "is_url", "read_database"]

# A mistyped URL counts too. Taken for a file, it would be printed with its password.
_URL = re.compile(
    rf"\s*(?:[a-z][\w+.:-]+://|(?:{'|'.join(SCHEMES)})(?:\+\w+)?(?::|//)|\w[\w+.-]+:.*@)",
    re.IGNORECASE | re.DOTALL,
)


def is_url(text: str) -> bool:
    return bool(_URL.match(text))


def read_database(url: str, *, namespace: str | None, schemas: Sequence[str] = ()) -> Live:
    """Every schema that is not the system's, or those given. Nothing is written.

    `namespace` takes the place of the one that the URL yields.
    """
    from .address import parse_url
    from .describing import described

    address = parse_url(url)
    if address.platform.scheme == "duckdb":
        from .from_duckdb import inventory
    else:
        from .reflection import inventory
    return described(inventory(address, schemas), address, namespace or address.namespace)
