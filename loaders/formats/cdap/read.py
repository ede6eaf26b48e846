"""From a parsed CDAP file to its records."""

from collections.abc import Callable

from ...errors import InputError
from ...operations.problems import SpecError
from ...records import DEFAULT_NAMESPACE, Record
from . import replies
from .detect import Form, form_of
from .export import read_export
from .findings import Findings
from .nodes import Node
from .platform_form import read_platform_form
from .stage_form import read_stage_form

_READERS: dict[Form, Callable[[Node, Findings], None]] = {
    "export": read_export,
    "stages": read_stage_form,
    "platform": read_platform_form,
    "datasets": replies.read_dataset_lineage,
    "all_fields": replies.read_all_fields,
    "operations": replies.read_operations,
    "field": replies.read_field_summary,
    "fields": replies.read_field_names,
}


def read_cdap(
    value: object, label: str, *, job: str, dataset: str | None, namespace: str | None
) -> list[Record]:
    """The records of one file, which `label` names in messages.

    `job` names a job, and `dataset` the subject of a reply, where the file does not.
    """
    form = form_of(value)
    if form is None:
        raise InputError(
            f"{label} is not in a form of CDAP's that Headwater reads. Give it field operations, "
            "an exported pipeline, or a reply of one of the /lineage routes that is not empty."
        )
    root, findings = Node(value, label), Findings(job, dataset, namespace or DEFAULT_NAMESPACE)
    try:
        _READERS[form](root, findings)
    except SpecError as error:
        root.fail(str(error))
    return findings.records()
