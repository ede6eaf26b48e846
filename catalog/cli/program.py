"""The command as a whole: its subcommands, and the one place where errors become exit codes."""

import gc
import os
import sys
import traceback
from typing import Any

import click

from ...loaders.errors import HeadwaterError, UnreachableError
from . import (
    asking,
    checking,
    exploring,
    forgetting,
    managing,
    pruning,
    repairing,
    running,
    serving,
    tagging,
    transferring,
    writing,
)
from .output import tell

BAD_INPUT, UNREACHABLE, OUR_FAULT, INTERRUPTED, BROKEN_PIPE = 2, 3, 4, 130, 141


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except (click.ClickException, click.exceptions.Exit):
            raise
        except HeadwaterError as error:
            tell("\n".join([f"Error: {error}", *getattr(error, "__notes__", ())]))
            ctx.exit(UNREACHABLE if isinstance(error, UnreachableError) else BAD_INPUT)
        except KeyboardInterrupt:
            tell("Interrupted.")
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:  # as when piped into `head`; Python would complain again at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(BROKEN_PIPE)
        except Exception as error:
            if os.environ.get("HEADWATER_DEBUG"):
                traceback.print_exc()
            tell(
                f"Error: a fault in Headwater itself ({type(error).__name__}: {error}). "
                "Please report it, with the output of the same command under HEADWATER_DEBUG=1."
            )
            ctx.exit(OUR_FAULT)


@click.group(
    cls=_Program,
    commands=[
        managing.demo,
        writing.ingest,
        writing.rows,
        running.run,
        asking.trace,
        asking.impact,
        exploring.graph,
        exploring.plan,
        exploring.activity,
        asking.diff,
        asking.audit,
        repairing.repair,
        asking.search,
        asking.show,
        asking.query,
        tagging.tag,
        writing.alias,
        managing.ingests,
        managing.undo,
        pruning.prune,
        forgetting.forget,
        transferring.export,
        transferring.import_,
        serving.serve,
        managing.db,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="headwater")
def program() -> None:
    """A lineage catalog: where did this table, column, row or cell come from, and what depends
    on it? Start with `headwater demo`.

    \b
    Exit codes: 0 done, 1 a check found something, 2 bad input,
    3 the catalog cannot be reached, 4 a fault in Headwater.
    """


managing.db.add_command(checking.check)


def main() -> None:
    gc.set_threshold(50_000)  # a load makes millions of short-lived rows, none of them in a cycle
    program(prog_name="headwater")
