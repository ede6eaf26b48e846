"""All that programs may rely on stands in public_surface.txt, a line for each thing.

A released line stays. After a deliberate addition, `python tests/test_public_surface.py` writes
the file anew. The graph's part is docs/cypher.md, which test_docs.py holds to the database.
"""

import inspect
import re
from pathlib import Path
from typing import Literal, get_args, get_origin

import click
import headwater.catalog as library
from headwater import cypher
from headwater.catalog.cli.program import program
from headwater.catalog.front.capture.notebooks import CaptureBlock
from headwater.catalog.front.results import Result
from headwater.catalog.front.rows import Rows
from headwater.catalog.questions.repair_shapes import Repair
from headwater.loaders.pipeline.graph import Table
from headwater.loaders.pipeline.lineage import PipelineRun
from typing_extensions import get_type_hints, is_typeddict

LISTED = Path(__file__).with_name("public_surface.txt")
# Users are given these, and never make one. So their constructors are private.
HANDED_OUT = (Rows, Result, CaptureBlock, Table, PipelineRun, library.Recorder)


def functions():
    for owner in (*(getattr(library, name) for name in library.__all__), *HANDED_OUT):
        yield owner.__name__, owner
        for name, member in inspect.getmembers(owner) if inspect.isclass(owner) else ():
            if not name.startswith("_") and not issubclass(owner, Exception):
                yield f"{owner.__name__}.{name}", member


def of_library():
    for name, member in functions():
        yield f"python {name}"
        if inspect.isclass(member) and (issubclass(member, Exception) or member in HANDED_OUT):
            continue
        parameters = inspect.signature(member).parameters.values() if callable(member) else ()
        for position, each in enumerate(e for e in parameters if e.name != "self"):
            spelt = each.replace(annotation=each.empty)
            if each.kind is each.POSITIONAL_ONLY:
                yield f"python {name}({position})"
            elif each.kind is each.POSITIONAL_OR_KEYWORD:
                yield f"python {name}({position}: {spelt})"
            else:
                yield f"python {name}({spelt})"


def of_results():
    """The keys of each shape that goes in or comes out, and the words that a key may hold."""
    annotations = (getattr(member, "__annotations__", {}) for _, member in functions())
    # Repair's annotation is text, since its module is imported only on use.
    pending, seen = [Repair, *(kind for each in annotations for kind in each.values())], set()
    while pending:
        shape = pending.pop()
        pending += get_args(shape)
        if is_typeddict(shape) and shape not in seen:
            seen.add(shape)
            for key, kind in get_type_hints(shape).items():
                pending.append(kind)
                words = (e for e in (kind, *get_args(kind)) if get_origin(e) is Literal)
                told = " ".join(str(word) for each in words for word in get_args(each))
                yield f"shape {shape.__name__}.{key} {told}".strip()


def of_commands(command=program, name="headwater"):
    yield f"command {name}"
    for each in command.params:
        choices = each.type.choices if isinstance(each.type, click.Choice) else ()
        is_option = isinstance(each, click.Option)
        spelt = "/".join(each.opts + each.secondary_opts) if is_option else each.name.upper()
        yield f"command {name} {spelt} {' '.join(choices)}".strip()
    for word, inner in getattr(command, "commands", {}).items():
        yield from of_commands(inner, f"{name} {word}")


def of_routes():
    from headwater.catalog.server import Settings
    from headwater.catalog.server.app import create_app

    for path, methods in create_app(None, Settings(), *[None] * 4).openapi()["paths"].items():
        for method, described in methods.items():
            route = f"route {method.upper()} {path}"
            yield route
            yield from (f"{route} {each['name']}" for each in described.get("parameters", ()))


def of_templates():
    for template in map(cypher.template, cypher.template_names()):
        yield f"template {template.name}"
        yield from (f"template {template.name} ${each.name}" for each in template.parameters)


def of_environment():
    root = Path(__file__).parents[1]
    for path in (*root.glob("catalog/**/*.py"), *root.glob("loaders/**/*.py")):
        for name in re.findall(r'"((?:HEADWATER|NEO4J)_[A-Z0-9_]+)"', path.read_text("utf-8")):
            yield f"variable {name}"


def surface():
    parts = of_library, of_results, of_commands, of_routes, of_templates, of_environment
    return sorted({line for part in parts for line in part()})


def test_the_public_surface_is_the_listed_one():
    listed, found = set(LISTED.read_text("utf-8").splitlines()), set(surface())
    assert sorted(listed - found) == [], "These are gone or changed, which breaks users' programs."
    assert sorted(found - listed) == [], "These are new. Make them private, or list them."


if __name__ == "__main__":
    LISTED.write_text("\n".join(surface()) + "\n", "utf-8")
