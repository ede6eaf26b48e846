"""A hospital's schema, on which the scores for foreign keys were not tuned."""

import numpy as np
import pandas as pd
from repair.samples import f1, find, references, scrambled

EXPECTED = {
    ("wards", ("hospital",), "hospitals"),
    ("staff", ("ward_no",), "wards"),
    ("staff", ("supervisor_id",), "staff"),
    ("patients", ("gp_id",), "staff"),
    ("patients", ("insurer_id",), "insurers"),
    ("admissions", ("patient_id",), "patients"),
    ("admissions", ("admitted_by",), "staff"),
    ("admissions", ("ward_no", "bed_no"), "beds"),
    ("admissions", ("ward_no",), "wards"),
    ("beds", ("ward_no",), "wards"),
    ("prescriptions", ("admission_id",), "admissions"),
    ("prescriptions", ("drug_code",), "drugs"),
    ("invoices", ("admission_id",), "admissions"),
}


def hospital():
    rng = np.random.default_rng(11)

    def words(count, length=8):
        return ["".join(rng.choice(list("abcdefghiklmnoprstu"), length)) for _ in range(count)]

    def some(values, count, nulls=0.0):
        return pd.Series(rng.choice(values, count), dtype=object).mask(rng.random(count) < nulls)

    def days(count):
        return pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 700, count), unit="D")

    sites, wards, staff = ["STM", "RVI", "QEH", "NGH"], np.arange(101, 119), np.arange(1, 241)
    patients = np.sort(rng.choice(np.arange(100000, 999999), 1300, replace=False))
    drugs = [word.upper() for word in words(85, 6)]
    beds = np.array([(ward, bed) for ward in wards for bed in range(1, rng.integers(6, 25))])
    used, stays = beds[rng.integers(0, len(beds), 2100)], np.arange(1, 2101)
    tables = {
        "hospitals": {"code": sites, "name": words(4), "floors": [3, 7, 4, 3]},
        "wards": {"ward_no": wards, "hospital": some(sites, 18), "floor": some(range(1, 5), 18)},
        "beds": {"ward_no": beds[:, 0], "bed_no": beds[:, 1], "oxygen": some([0, 1], len(beds))},
        "insurers": {"id": range(1, 10), "name": words(9)},
        "staff": {
            "id": staff,
            "surname": words(240),
            "ward_no": some(wards, 240, 0.1),
            "supervisor_id": some(staff[:30], 240, 0.05),
            "grade": some(range(1, 10), 240),
        },
        "patients": {
            "id": patients,
            "surname": words(1300),
            "age": some(range(1, 96), 1300),
            "gp_id": some(staff[::4], 1300),
            "insurer_id": some(range(1, 10), 1300, 0.3),
        },
        "drugs": {"code": drugs, "label": words(85), "pack": some([7, 14, 28], 85)},
        "admissions": {
            "id": stays,
            "patient_id": some(patients, 2100),
            "admitted_by": some(staff, 2100),
            "ward_no": used[:, 0],
            "bed_no": used[:, 1],
            "admitted_on": days(2100),
            "nights": rng.geometric(0.2, 2100),
        },
        "prescriptions": {
            "id": range(1, 5001),
            "admission_id": some(stays, 5000),
            "drug_code": some(drugs, 5000),
            "doses": some(range(1, 5), 5000),
        },
        "invoices": {
            "id": range(70001, 71501),
            "admission_id": rng.choice(stays, 1500, replace=False),
            "total": rng.gamma(2, 900, 1500).round(2),
            "due": days(1500),
        },
    }
    return {name: pd.DataFrame(columns) for name, columns in tables.items()}


def test_with_names():
    assert f1(references(find(hospital())), EXPECTED) >= 0.95


def test_without_names():
    tables, expected = scrambled(hospital(), EXPECTED)
    assert f1(references(find(tables)), expected) >= 0.8
