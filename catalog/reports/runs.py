"""How runs, and what events say of them, are put for people."""

from collections.abc import Sequence

from ...loaders.errors import counted
from ...loaders.times import now, parse_time
from ..questions.shapes import RunName, RunSummary
from .model import Block, Span, Style, section
from .wording import one_line

_STYLES: dict[str, Style] = {"failed": "bad", "aborted": "bad", "running": "warning"}
_LONGEST_EXCERPT = 300
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))


def run_section(title: str, runs: Sequence[RunSummary], job: str | None = None) -> list[Block]:
    """The jobs are named, unless they are `job`."""
    rows = [
        (
            Span(run["id"], "name"),
            None if run["job"] == job else run["job"],
            state(run),
            run.get("started"),
            run.get("ended"),
            duration(run),
            run.get("rows_read"),
            run.get("rows_written"),
            error(run),
        )
        for run in runs
    ]
    headers = ("Run", "Job", "State", "Started", "Ended", "Duration", "Read", "Written", "Error")
    return section(title, headers, rows)


def named(run: RunName) -> str:
    return f"run {run['id']} of {run['job']}"


def state(run: RunSummary) -> Span:
    if failed := run.get("failed_children"):
        return Span(f"{run['state']}, with {counted(failed, 'failed child run')}", "bad")
    return Span(run["state"], _STYLES.get(run["state"], "normal"))


def duration(run: RunSummary) -> str | None:
    seconds = run.get("duration")
    if seconds is None:
        return None
    if seconds < 60:
        return f"{round(seconds, 3):g}s"
    hours, rest = divmod(round(seconds), 3600)
    minutes = f"{rest // 60}m {rest % 60}s"
    return f"{hours}h {minutes}" if hours else minutes


def error(run: RunSummary) -> Span | None:
    """A stack trace is cut to the lines that come before its frames, or in Python's, after."""
    lines = (run.get("error") or "").strip().splitlines()
    said = [line for line in lines if line[:1].strip() and not line.startswith("Traceback (")][:2]
    text = one_line("\n".join(said)) + (" ..." if len(said) < len(lines) else "")
    return Span(excerpt(text), "bad") if lines else None


def excerpt(text: str | None) -> str:
    text = one_line(text)
    return text if len(text) <= _LONGEST_EXCERPT else text[: _LONGEST_EXCERPT - 4] + " ..."


def with_age(time: str) -> str:
    seconds = (now() - parse_time(time)) // 1_000_000
    for unit, length in _UNITS:
        if seconds >= 2 * length:
            return f"{time} ({counted(seconds // length, unit)} ago)"
    return time
