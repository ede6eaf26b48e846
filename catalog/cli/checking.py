"""The command that checks the view against the facts."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ...loaders.errors import counted
from . import options
from .output import FOUND_SOMETHING, receipt

if TYPE_CHECKING:
    from ..front.catalog import Catalog
    from ..front.checking import Check

_LOST_ROWS = (
    "Undo a damaged load and load its file again, or, if a prune bars that, load it with a new "
    "--run. Or import an export."
)


@click.command(short_help="Compare the stored graph with the facts.")
@click.option("--rebuild", is_flag=True, help="Mend what differs, and check again.")
@options.limit(100, "differences to list")
@options.output_format()
@options.with_whole_catalog("Has no effect: every namespace is checked.")
def check(catalog: "Catalog", rebuild: bool, limit: int, output: str) -> None:
    """Compare the whole catalog's graph with what its facts imply, and count each load's rows.

    It exits with 1 if anything differs. Others may read and write meanwhile.
    """
    found = catalog.check(rebuild=rebuild, limit=limit)
    receipt(found, output, *_lines(found))
    if found["difference_count"]:
        raise click.exceptions.Exit(FOUND_SOMETHING)


def _lines(found: "Check") -> Iterator[str]:
    total = found["difference_count"]
    for each in found["differences"]:
        yield f"{each['type'].capitalize()} {each['name'] or each['id']}: {each['message']}"
    if more := total - len(found["differences"]):
        yield f"And {more:,} more. Pass --limit 0 for all."
    if found["before_rebuild"]:
        yield f"Found {counted(found['before_rebuild'], 'difference')}, and rebuilt the view."
    checked = ", ".join(counted(n, kinds[:-1]) for kinds, n in found["checked"].items())
    yield f"Checked {checked}."
    if not total:
        yield "Nothing differs."
    elif found["before_rebuild"] is None:
        yield f"{counted(total, 'difference')}. Pass --rebuild to mend the view."
        if any(each["type"] == "load" for each in found["differences"]):
            yield f"That brings back no rows. {_LOST_ROWS}"
    else:
        yield f"{counted(total, 'difference')} left, which the facts cannot mend. {_LOST_ROWS}"
