"""`forget` costs what it reads and erases, and not the square of that."""

import json
from collections import Counter

from headwater import cypher
from headwater.catalog.store.transaction import Transaction
from support import csv, empty

LINKS = "source_dataset,source_key,target_dataset,target_key"


def fill(catalog, size):
    """One buyer's orders, each of which a report shares with someone else's and quotes."""
    load, numbers = catalog.rows.load, range(size)
    load(csv("sites.csv", "id", "s"), "sites", key="id")
    load(csv("logins.csv", "n,id", *(f"{n},k{n}" for n in numbers)), "people", key="n")
    people = ["id,name", *(f"k{n},Zqara" for n in numbers), "other,Ann"]
    load(csv("people.csv", *people), "people", key="id")
    orders = ["id,buyer,site,note", *(f"o{n},k0,s,gate {n}" for n in numbers), "x,other,s,none"]
    pointers = [("people", "buyer"), ("sites", "site")]
    load(csv("orders.csv", *orders), "orders", key="id", from_=pointers)
    load(csv("pairs.csv", "id,text", *(f"{n},by gate {n}" for n in numbers)), "pairs", key="id")
    links = (f"orders,{order},pairs,{n}" for n in numbers for order in (f"o{n}", "x"))
    catalog.rows.link(csv("links.csv", LINKS, *links))


def hits(plan):
    return plan.get("dbHits", 0) + sum(map(hits, plan.get("children", ())))


def test_four_times_the_rows_take_four_times_the_work(catalog, driver, monkeypatch):
    def work(size):
        done = Counter()

        def counting(tx, text, parameters):
            is_its_own = text in own
            result = tx._transaction.run("PROFILE " * is_its_own + text, parameters)
            records = [dict(each) for each in result]
            done.update(queries=1, sent=len(json.dumps(parameters)))
            done.update(hits=hits(result.consume().profile or {}))
            return records

        empty(driver)
        fill(catalog, size)
        with monkeypatch.context() as patched:
            patched.setattr(Transaction, "_execute", counting)
            copies = catalog.forget("people", where={"name": "Zqara"})["copies"]
        counts = {each["dataset"]: each["rows"] for each in copies}
        assert counts == {"people": 2 * size, "orders": size, "pairs": size}
        return done

    own = {path.read_text() for path in (cypher._FOLDER / "internal" / "forgetting").iterdir()}
    small, large = work(40), work(160)
    assert large["queries"] == small["queries"]
    assert large["sent"] < 4.5 * small["sent"]
    assert large["hits"] < 4.5 * small["hits"]
