"""Loads the clinic's pipeline as a user would: a catalog file, and the files that its jobs left."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..front.catalog import Catalog

NAMESPACE = "demo"
FOLDER = Path(__file__).parent

STORY = """\
A clinic sends an untidy Excel sheet of patients and charges. One job lands it in staging,
two split that into charges and deduplicated patients, and a fourth sums them into a report."""


class Question(NamedTuple):
    title: str
    command: str
    kind: str
    ask: Callable[[Catalog, str], object]


QUESTIONS = (
    Question(
        "Where does the report's total come from?",
        "trace billing_report --column total",
        "trace",
        lambda catalog, ns: catalog.trace("billing_report", column="total", namespace=ns),
    ),
    Question(
        "Which lines of the sheet are behind Ada Okafor's bill?",
        "trace billing_report --key 0101",
        "trace",
        lambda catalog, ns: catalog.trace("billing_report", key="0101", namespace=ns),
    ),
    Question(
        "What breaks if staging loses its price column?",
        "impact staging --column price --change drop",
        "impact",
        lambda catalog, ns: catalog.impact("staging", column="price", change="drop", namespace=ns),
    ),
)

NEXT = (
    ("One number, down to its cells", "trace billing_report --key 0103 --column total"),
    ("Where did John Doe go?", "trace clinic_sheet --where 'Patient Name=John Doe' --down"),
    ("Is every row accounted for?", "audit"),
    ("A job's operations and runs", "show --job split_charges"),
    ("Ask in Cypher", "query --template discards --param dataset=staging"),
    ("A page to share", "impact clinic_sheet --format html > impact.html"),
)


def load(catalog: Catalog, namespace: str) -> None:
    """Loading it again changes nothing."""
    rows, ns = catalog.rows, namespace
    catalog.ingest(FOLDER / "clinic.yaml", source=f"the demo in {ns}", namespace=ns)
    rows.load(
        FOLDER / "clinic.xlsx", "clinic_sheet", job="receive_sheet", run="etl-70", namespace=ns
    )
    for dataset, job, key, parent in (
        ("staging", "land_sheet", "source_row_id", {"clinic_sheet": "sheet_row"}),
        ("charges", "split_charges", "charge_key", {"staging": "source_row_id"}),
        ("patients", "dedupe_patients", "patient_key", {"staging": "source_row_id"}),
    ):
        file = FOLDER / f"{dataset}.csv"
        rows.load(file, dataset, key=key, from_=parent, job=job, run_column="etl_id", namespace=ns)
    rows.discard(
        FOLDER / "charges_dropped.csv",
        "staging",
        job="split_charges",
        reason="there is no service to bill",
        namespace=ns,
    )
    rows.discard(
        FOLDER / "patients_dropped.csv",
        "staging",
        job="dedupe_patients",
        reason_column="reason",
        namespace=ns,
    )
    rows.load(
        FOLDER / "billing_report.csv",
        "billing_report",
        key="patient_id",
        from_={"patients": "patient_key"},
        job="sum_charges",
        run="etl-74",
        namespace=ns,
    )
    rows.link(FOLDER / "billing_report_links.csv", job="sum_charges", namespace=ns)
