"""The commands that ask."""

from typing import TYPE_CHECKING, Any

import click

from ...loaders.errors import counted
from . import options
from .output import FOUND_SOMETHING, report, say, tell

if TYPE_CHECKING:
    from ..front.catalog import Catalog
    from ..questions.shapes import Impact

Pairs = list[tuple[str, str]]


@click.command(short_help="Where did this come from, or where does it go?")
@click.argument("dataset")
@click.option(
    "--column",
    metavar="COL",
    multiple=True,
    callback=options.once,
    help="Trace this column, or with a row, this cell.",
)
@options.row_choice
@options.row
@click.option("--down", is_flag=True, help="Go downstream, to what it feeds.")
@click.option("--absolute", is_flag=True, help="Show only the start and the far ends.")
@click.option("--indirect", is_flag=True, help="Add influences, such as filters and joins.")
@options.depth
@options.limit(1000, "nodes to show")
@options.as_of
@options.version
@options.output_format("trace")
@options.with_catalog
def trace(catalog: "Catalog", dataset: str, where: Pairs, output: str, **given: Any) -> None:
    """Trace DATASET to its sources, step by step.

    With --column it traces a column, with --key, --where or --row rows, and with both, cells.
    """
    report("trace", catalog.trace(dataset, where=options.conditions(where), **given), output)


@click.command(short_help="What would a change reach, or what did a run affect?")
@click.argument("names", nargs=-1, metavar="[DATASET | --proposed SOURCE...]")
@click.option(
    "--proposed",
    is_flag=True,
    help="Compare SQL, a dbt project or a catalog file with the catalog. Nothing is written.",
)
@click.option("--dialect", metavar="NAME", help="The dialect of the proposed SQL.")
@click.option("--source", metavar="NAME", help="The name that the proposal was ingested under.")
@click.option("--run", metavar="RUN", help="A failed or bad run, in place of DATASET.")
@click.option("--job", metavar="JOB", help="The run's job, if several have such a run.")
@click.option("--column", multiple=True, metavar="COL", help="A column that changes.")
@options.row_choice
@options.row
@click.option(
    "--change",
    default="values",
    metavar="KIND",
    help="values (the default), drop, rename:NAME or retype:TYPE.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["breaks", "changes"]),
    help="Exit 1 on this effect or worse, and on anything unknown.",
)
@click.option("--allow-gaps", is_flag=True, help="With --fail-on, let what is unknown pass.")
@options.depth
@options.limit(0, "entries to list")
@options.as_of
@options.version
@options.output_format("impact")
@options.with_catalog
def impact(
    catalog: "Catalog",
    names: tuple[str, ...],
    proposed: bool,
    where: Pairs,
    fail_on: str | None,
    allow_gaps: bool,
    output: str,
    **given: Any,
) -> None:
    """List what depends on DATASET, a column or a row, with its owners and the path to it.

    With --run, list what a failed run left stale, or where a completed run's data has gone.
    With --proposed, list what a branch's sources change, and what that reaches.
    """
    if len(names) > 1 and not proposed:
        raise click.UsageError("Give one DATASET. To compare files, add --proposed.")
    given |= {"proposed": names} if proposed else {"dataset": names[0] if names else None}
    result = catalog.impact(where=options.conditions(where), **given)
    report("impact", result, output)
    if fail_on and (failure := _failure(result, fail_on, allow_gaps)):
        tell(f"Failed: {failure}")
        raise click.exceptions.Exit(FOUND_SOMETHING)


def _failure(result: "Impact", fail_on: str, allow_gaps: bool) -> str | None:
    effects = [each["effect"] for each in result["affected"]]
    for effect, verb in (("breaks", "break"), ("changes", "change")):
        if effect in effects and effect in ("breaks", fail_on):
            return f"{counted(effects.count(effect), 'thing')} would {verb}."
    if not allow_gaps and (result["gaps"] or result["truncated"] or "unknown" in effects):
        return "the answer is not complete, so the change may do more. --allow-gaps lets that pass."
    return None


@click.command(short_help="How did a dataset change between two times?")
@click.argument("dataset")
@click.option(
    "--from",
    "from_",
    metavar="TIME",
    help="A time, or an age such as 2d. The default is just before its last change.",
)
@click.option("--to", metavar="TIME", help="The later time. The default is now.")
@options.output_format("diff")
@options.with_catalog
def diff(catalog: "Catalog", dataset: str, output: str, **given: Any) -> None:
    """Compare the schema, lineage, owners and tags that DATASET had at two times."""
    report("diff", catalog.diff(dataset, **given), output)


@click.command(short_help="Is every row accounted for?")
@click.argument("dataset", required=False)
@options.limit(20, "rows to list of each kind")
@options.as_of
@options.output_format("audit")
@options.with_catalog
def audit(catalog: "Catalog", dataset: str | None, output: str, **given: Any) -> None:
    """Reconcile the current loads of DATASET, or of every dataset.

    Exits 1 on a hole: a row that was read but neither used nor discarded, a pointer that matches
    no row, or an absolute pointer that disagrees with the relative ones.
    """
    result = catalog.audit(dataset, **given)
    report("audit", result, output)
    if not result["ok"]:
        raise click.exceptions.Exit(FOUND_SOMETHING)


@click.command(short_help="Find datasets, columns and jobs.")
@click.argument("text")
@options.limit(50, "matches to list")
@options.as_of
@options.output_format("search")
@options.with_catalog
def search(catalog: "Catalog", text: str, output: str, **given: Any) -> None:
    """Find TEXT in the names, tags, owners and descriptions of datasets, columns and jobs.

    tag:NAME finds exactly that tag, and all that it has followed values to.
    """
    report("search", catalog.search(text, **given), output)


@click.command(short_help="Describe the catalog, a dataset, a job or a run.")
@click.argument("dataset", required=False)
@click.option("--job", metavar="JOB", help="A job, with its operations and runs.")
@click.option("--run", metavar="RUN", help="A run, with what it read and wrote.")
@options.as_of
@options.output_format("show")
@options.with_catalog
def show(catalog: "Catalog", dataset: str | None, output: str, **given: Any) -> None:
    """Describe DATASET, a job or a run. With none, list the datasets and jobs."""
    report("show", catalog.show(dataset, **given), output)


@click.command(short_help="Run read-only Cypher, or a template.")
@click.argument("cypher", required=False)
@click.option("--template", metavar="NAME", help="Run a template.")
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="Run the Cypher in a file.",
)
@click.option(
    "--param",
    multiple=True,
    metavar="NAME=VALUE",
    callback=options.pairs("NAME=VALUE"),
    help="A parameter, as text. Write NAME:=JSON for a number, a list and so on.",
)
@click.option("--print", "as_text", is_flag=True, help="Print the template's Cypher, to paste.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 10**6),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="The time limit; 0 for none.",
)
@options.output_format("records")
@options.with_catalog
def query(
    catalog: "Catalog",
    cypher: str | None,
    template: str | None,
    file: str | None,
    param: Pairs,
    as_text: bool,
    timeout: float,
    output: str,
) -> None:
    """Run CYPHER, a template or a file, read-only. With none, list the templates."""
    from ...loaders.text import decode
    from ..front.templates import describe, typed

    if sum(each is not None for each in (cypher, template, file)) > 1:
        raise click.UsageError("Give CYPHER, --template or --file, and only one of them.")
    if file is not None:
        with click.open_file(file, "rb") as stream:
            cypher = decode(stream.read(), file)
    if as_text:
        if template is None:
            raise click.UsageError("--print needs --template.")
        for line in describe(template)["cypher"].splitlines():
            say(line)
    elif cypher is None and template is None:
        report("records", _templates(catalog, output), output)
    else:
        params = typed(param, "--param ")
        found = catalog.query(cypher, template=template, params=params, timeout=timeout)
        report("records", found, output)


def _templates(catalog: "Catalog", output: str) -> list[Any]:
    if output == "json":
        return catalog.templates()
    return [
        {
            "template": each["name"],
            "parameters": " ".join(
                p["name"] if p["required"] else f"[{p['name']}]" for p in each["parameters"]
            ),
            "question": each["question"],
        }
        for each in catalog.templates()
    ]
