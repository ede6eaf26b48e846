"""`python -m benchmarks [NAME...] [--quick]`"""

import signal
import sys

import click

from .bench import BenchmarkError, fresh_bench
from .results import Result, table
from .suite import BENCHMARKS


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--quick", is_flag=True, help="Smaller inputs and fewer rounds: a rough check.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """Run the named benchmarks, or all. Exits 1 if one misses its target, 2 if one fails."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that Neo4j is stopped
    results: list[Result] = []
    failed = False
    for name in dict.fromkeys(names or BENCHMARKS):
        click.echo(f"Running {name}", err=True)
        try:
            with fresh_bench(quick=quick) as bench:
                results += BENCHMARKS[name](bench)
        except BenchmarkError as error:
            click.echo(f"Error: {name} measured nothing sound: {error}", err=True)
            failed = True
    click.echo(table(results))
    sys.exit(2 if failed else 1 if any(each.missed for each in results) else 0)


main(prog_name="python -m benchmarks")
