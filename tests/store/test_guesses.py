from events import DB, dataset, event
from support import csv, effects, gap_codes


def test_a_guess_does_not_make_an_opaque_job_seem_to_read_less(catalog):
    words = [f"w{n * 7919 % 1009}x" for n in range(40)]
    source = csv("s.csv", "word,note", *(f"{each},{n % 2}" for n, each in enumerate(words)))
    target = csv("t.csv", "word", *words[5:30])
    catalog.receive([event("COMPLETE", 1, "udf", [dataset("s", "word", "note")], ["t"])])
    catalog.repair(source=source, target=target, apply=True, namespace=DB)
    trace = catalog.trace("t", column="word")
    assert ([edge["basis"] for edge in trace["edges"]], trace["gaps"]) == (["inferred"], [])
    impact = catalog.impact("s", column="note", change="drop")
    assert (effects(impact)["udf"], gap_codes(impact)) == ("unknown", ["no_column_lineage"])
