"""From a parsed CDAP file to its records."""

from ...errors import InputError
from ...records import Record


def read_cdap(
    value: object, label: str, *, job: str, dataset: str | None, namespace: str | None
) -> list[Record]:
    raise InputError(f"{label} is not in a form of CDAP's that Headwater reads.")
