"""An event's envelope: its time, its kind, and the names of its run, job and datasets.

A bad envelope refuses the event. A bad facet never does: it becomes a gap when it is read.
"""

from datetime import UTC, datetime
from typing import Any

from ...errors import InputError, quoted, suggest
from ...messages import Message, run_id, run_story, subject_story, timed_story
from ...naming import job_name
from ...records import DEFAULT_NAMESPACE, Name
from ...times import parse_time

Json = dict[str, Any]

EVENT_TYPES = ("START", "RUNNING", "OTHER", "COMPLETE", "ABORT", "FAIL")
FACET_GROUPS = ("facets", "inputFacets", "outputFacets")

_ENVIRONMENT_DUMPS = frozenset({"environmentVariables", "environment-properties"})
_KINDS = {dict: "an object", list: "a list", str: "text", bool: "true or false"}


def is_event(value: object) -> bool:
    """Whether it is evidently meant as an event, valid or not."""
    if not isinstance(value, dict):
        return False
    run = value.get("run")
    if isinstance(run, dict) and "runId" in run:
        return True
    dated = "eventTime" in value or "schemaURL" in value
    return dated and any(isinstance(value.get(key), dict) for key in ("run", "job", "dataset"))


def event_message(value: object, namespace: str | None = None) -> Message:
    """`namespace` fills those that the event leaves blank."""
    if not isinstance(value, dict):
        raise InputError(f"An event is a JSON object, and this is {_kind(value)}.")
    event, blank = dict(value), namespace or DEFAULT_NAMESPACE
    at = time_of(event)
    if event.get("job") is None:
        if event.get("dataset") is None or event.get("run") is not None:
            raise InputError(
                "`job` is missing. Give a `job` with its `namespace` and `name`, "
                "or for a dataset event, a `dataset` and no `run`."
            )
        event["dataset"] = _named(event["dataset"], "dataset", blank)
        story = subject_story("dataset", name_of(event["dataset"]))
        return Message.of("openlineage", timed_story(story, at), event)
    event["job"] = _named(event["job"], "job", blank)
    for side in ("inputs", "outputs"):
        listed = _of_kind(event.get(side) or [], list, side)
        event[side] = [_named(each, f"{side}[{n}]", blank) for n, each in enumerate(listed)]
    job = job_of(event)
    if event.get("run") is None:
        return Message.of("openlineage", timed_story(subject_story("job", job), at), event)
    event["run"], event["eventType"] = _run(event["run"]), _type(event.get("eventType"))
    story = run_story(job, event["run"]["runId"])
    return Message.of("openlineage", timed_story(story, at) if is_snapshot(event) else story, event)


def time_of(event: Json) -> int:
    given = event.get("eventTime")
    try:
        moment = datetime.fromisoformat(given.strip().upper())  # pyright: ignore[reportOptionalMemberAccess]
        if not 1900 <= moment.year <= 9000:  # such as a zero time
            raise ValueError
        return parse_time(moment.astimezone(UTC) if moment.tzinfo else moment)
    except (AttributeError, ValueError, OverflowError):
        problem = "is missing" if given is None else f"is {quoted(str(given))}, which is not a time"
        raise InputError(f"`eventTime` {problem}. Write it as 2026-03-01T14:30:00Z.") from None


def name_of(named: Json) -> Name:
    return Name(named["namespace"], named["name"])


def job_of(event: Json) -> Name:
    return Name(event["job"]["namespace"], job_name(event["job"]["name"]))


def is_snapshot(event: Json) -> bool:
    """Whether it stands alone for its window of time, where other events of a run add up."""
    found: Any = event["job"].get("facets")
    for key in ("jobType", "emissionPattern", "eventContentMode"):
        found = found.get(key) if isinstance(found, dict) else None
    return found == "COMPLETE_SNAPSHOT"


def _named(value: object, place: str, blank: str) -> Json:
    named: Json = _of_kind(value, dict, place)
    name, namespace = named.get("name"), named.get("namespace")
    if name is None or not _of_kind(name, str, f"{place}.name").strip():
        raise InputError(f"`{place}.name` is missing or blank. Give it a name.")
    for group in FACET_GROUPS:
        _of_kind(named.get(group) or {}, dict, f"{place}.{group}")
    if namespace is None or not _of_kind(namespace, str, f"{place}.namespace").strip():
        return named | {"namespace": blank}
    return named


def _run(value: object) -> Json:
    run: Json = _of_kind(value, dict, "run")
    key = run.get("runId")
    if type(key) not in (str, int) or not str(key).strip():
        raise InputError("`run.runId` is missing or blank. Give each run an id, such as a UUID.")
    facets: Json = _of_kind(run.get("facets") or {}, dict, "run.facets")
    kept = {name: facet for name, facet in facets.items() if name not in _ENVIRONMENT_DUMPS}
    return run | {"runId": run_id(str(key)), "facets": kept}


def _type(value: object) -> str | None:
    if value is None or value == "":
        return None
    given = str(value).strip().upper()
    if given not in EVENT_TYPES:
        hint = suggest(given, EVENT_TYPES, noun="types")
        raise InputError(f"`eventType` is {quoted(str(value))}, which is not a type.{hint}")
    return given


def _of_kind(value: object, kind: type, place: str) -> Any:
    if not isinstance(value, kind):
        raise InputError(f"`{place}` is {_kind(value)}. Make it {_KINDS[kind]}.")
    return value


def _kind(value: object) -> str:
    return "null" if value is None else _KINDS.get(type(value), "a number")
