"""Choosing among pairings, sources, directions and formulas that all nearly fit."""

import numpy as np
import pandas as pd
import pytest
from repair.samples import customers, find, flows, lineage, references, sure

SOURCE, TARGET = {"role": "source"}, {"role": "target"}


def members(rows=60):
    rng = np.random.default_rng(3)
    return pd.DataFrame(
        {
            "id": range(1, rows + 1),
            "name": customers().name.unique()[:rows],
            "city": rng.choice(["Paris", "Lima", "Oslo", "Rome"], rows),
            "joined": pd.Timestamp("2020") + pd.to_timedelta(rng.permutation(999)[:rows], "D"),
            "balance": rng.uniform(1, 900, rows).round(2),
            "active": rng.choice(["Y", "N"], rows),
        }
    )


def directions(found):
    return {(r.source.name, r.target.name): r.direction.known for r in sure(found.rows)}


@pytest.mark.parametrize("keyed", [True, False])
@pytest.mark.parametrize(("column", "typo"), [("name", ""), ("name", "e"), ("joined", "")])
def test_a_match_by_chance_is_no_pair(column, typo, keyed):
    whole = members() if keyed else members().drop(columns="id")
    whole.loc[40, [column, "active"]] = whole.loc[3, [column, "active"]]
    whole.loc[40, "name"] += typo
    found = find({"jan": whole[:30], "all": whole}, all=TARGET)
    [rows] = sure(found.rows)
    assert [list(side) for side in rows.pairs] == [list(range(30))] * 2
    assert not keyed or rows.columns == (("id", "id"),)
    assert lineage(found)["jan.name", "all.name"] in ("copy", "key")


def test_a_row_with_several_updates_keeps_its_pair():
    target = members()
    target.loc[5, ["city", "balance", "active"]] = ["Bern", 0.5, "?"]
    [rows] = sure(find({"s": members(), "t": target}).rows)
    assert rows.matched == 60


def test_roles_leave_other_tables_out():
    tables = {"master": customers(), "p": customers()[:400], "q": customers()[:300]}
    found = find(tables, p=SOURCE, q=TARGET)
    assert directions(found) == {("p", "q"): True}
    assert not references(found)
    assert directions(find(tables, p=SOURCE))["p", "master"] is False
    assert directions(find(tables, master=SOURCE))["master", "p"] is True


def test_a_source_does_not_hide_another():
    rng = np.random.default_rng(0)
    sales = pd.DataFrame({"sale_id": range(1, 301), "customer_id": rng.integers(1, 61, 300)})
    sales["qty"] = rng.integers(1, 6, 300)
    names = members().name[sales.customer_id - 1].to_numpy()
    report = sales.drop(columns="customer_id").assign(name=names)
    found = find({"customers": members(), "sales": sales, "report": report}, report=TARGET)
    assert flows(found) == {("customers", "report"), ("sales", "report")}
    assert lineage(found)["customers.name", "report.name"] == "copy"
    [rows] = (each for each in found.rows if each.source.name == "customers")
    assert list(rows.pairs[0]) == list(sales.customer_id - 1)


@pytest.mark.parametrize("roles", [{}, {"t": TARGET}, {"p": SOURCE, "q": SOURCE, "t": TARGET}])
def test_rivals_that_tie_are_both_doubtful(roles):
    found = find({"p": members(), "q": members(), "t": members()[:25]}, **roles)
    rivals = {r.source.name: r.confidence for r in found.rows if r.target.name == "t"}
    assert rivals == {"p": 0.6, "q": 0.6}
    assert sum("t matches p and q equally well" in note for note in found.notes) == 1
    assert not references(found)


def test_the_closer_of_two_given_sources_wins():
    tables = {"p": members().drop(columns="city"), "q": members(), "t": members()[:25]}
    assert flows(find(tables, p=SOURCE, q=SOURCE, t=TARGET)) == {("q", "t")}


def test_a_union_has_no_known_direction():
    tables = {"east": members()[:30], "west": members()[30:], "both": members()}
    assert directions(find(tables)) == {("both", "east"): False, ("both", "west"): False}
    assert directions(find(tables, both=TARGET)) == {("east", "both"): True, ("west", "both"): True}
    tables["west"] = members()[20:]
    assert directions(find(tables)) == {("both", "east"): True, ("both", "west"): True}


def test_a_part_whose_name_is_the_stem_may_have_come_first():
    assert directions(find({"c": members()[:57], "c_fixed": members()})) == {
        ("c_fixed", "c"): False
    }
    assert directions(find({"c_some": members()[:57], "c": members()})) == {("c", "c_some"): True}


@pytest.mark.parametrize("rows", [28, 60])
@pytest.mark.parametrize(("a", "b"), [(0.92, 0), (0.2, 0), (-1.19, 3), (1.0825, 4.99)])
def test_the_simplest_formula_that_fits(a, b, rows):
    target = members()[:rows].assign(balance=lambda t: (a * t.balance + b).round(2))
    found = find({"s": members(), "t": target})
    [line] = (each.evidence for each in found.columns if each.method == "linear")
    assert (line["a"], line["b"]) == (a, b)


def test_notes_tell_what_is_not_explained():
    target = members()[:57].assign(extra=np.random.default_rng(8).random(57))
    target.loc[5, "balance"] = 0.5
    found = find({"s": members(), "t": target})
    assert found.notes == ("No sure source was found for these columns of t: extra.",)
    notes = {c.target.column: c.evidence["note"] for c in found.columns if "note" in c.evidence}
    assert notes == {"balance": "56 of 57 equal"}


def test_decimal_commas():
    target = members().assign(balance=lambda t: t.balance.astype(str).str.replace(".", ","))
    assert lineage(find({"s": members(), "t": target}))["s.balance", "t.balance"] == "copy"
