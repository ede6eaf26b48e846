"""Tags follow values, and `show` tells what nothing uses."""

import random
from datetime import UTC, datetime

import pytest
from events import dataset, event, source
from headwater.catalog.questions.tags import describes_values
from headwater.catalog.store.publishing import publish_run
from headwater.loaders.errors import InputError, NotFoundError
from headwater.loaders.records import (
    Access,
    Column,
    ColumnEdge,
    ColumnName,
    Dataset,
    ForeignKey,
    Gap,
    Job,
    Name,
    Write,
)


def named(text):
    return Name("default", text)


def table(name, *columns, tags=(), **more):
    """A column is `name`, or `name#tag`."""
    parts = (each.split("#") for each in columns)
    made = (Column(it, tags=tuple(own), parent=it.rpartition(".")[0] or None) for it, *own in parts)
    return Dataset(named(name), tuple(made), "complete", tags=tags, **more)


def flow(origin, target, **how):
    name, _, column = origin.partition(".")
    return ColumnEdge(named(name), column, target, **how)


def made(name, *edges, reads="", **more):
    """With no edges, its column lineage is not known."""
    inputs = sorted({*(each.source for each in edges), *map(named, reads.split())})
    job = named(f"make_{name}")
    return Write(job, named(name), "declared", inputs=tuple(inputs), edges=edges or None, **more)


def store(catalog, *records):
    jobs = {Job(each.job) for each in records if isinstance(each, Write)}
    publish_run(catalog._session.db, named("setup"), "1", [*records, *jobs])


def now():
    return datetime.now(UTC)


def told(inherited):
    return " > ".join(inherited["path"]) + ("" if inherited["exact"] else " ?")


def spread(catalog, tag="pii", **options):
    """Every path that `search` gives. `show` must give the same."""
    matches = catalog.search(f"tag:{tag}", limit=0, **options)["matches"]
    found = sorted(told(each) for match in matches for each in match["inherited"])
    shown = [catalog.show(each["name"], **options) for each in catalog.show(**options)["datasets"]]
    holders = [holder for each in shown for holder in (each, *each["columns"])]
    assert found == sorted(
        told(each) for it in holders for each in it["inherited"] if each["tag"].lower() == tag
    )
    return found


@pytest.fixture
def chain(catalog):
    store(
        catalog,
        table("a", "email#pii", "n"),
        table("b", "email", "hash", "flag", "n"),
        table("c", "contact", "hash"),
        made(
            "b",
            flow("a.email", "email"),
            flow("a.email", "hash", masking=True),
            flow("a.email", "flag", influence="conditional"),
            flow("a.email", None, influence="filter"),
            flow("a.n", "n"),
        ),
        made("c", flow("b.email", "contact"), flow("b.hash", "hash")),
    )
    return catalog


WHOLE_CHAIN = ["a.email > b.email", "a.email > b.email > c.contact"]


def test_a_tag_follows_values_but_not_influences_or_masks(chain, cli):
    assert spread(chain) == spread(chain, as_of=now()) == WHOLE_CHAIN
    assert [(each["name"], each["matched"]) for each in chain.search("PI")["matches"]] == [
        ("a.email", "tag"),
        ("b.email", "inherited"),
        ("c.contact", "inherited"),
    ]
    assert chain.search("tag:pi")["matches"] == chain.search("tag:email")["matches"] == []
    assert chain.search("pii", limit=2)["truncated"]
    assert chain.show("c")["columns"][0]["inherited"] == [
        {
            "tag": "pii",
            "origin": {"namespace": "default", "dataset": "a", "column": "email"},
            "path": ["a.email", "b.email", "c.contact"],
            "exact": True,
            "why": None,
        }
    ]
    for command in ("show c", "search pii"):
        assert "a.email → b.email → c.contact" in cli(f"{command} --format markdown").output


def test_a_stop_is_timed_and_can_be_taken_back(chain, cli):
    before = now()
    assert "stops at b.email" in cli("tag b --column email PII --stop").output
    assert spread(chain) == []
    assert spread(chain, as_of=before) == WHOLE_CHAIN
    assert "PII (stopped)" in cli("show b").output
    assert chain.tag("b", "pii", column="email", stop=True)["status"] == "unchanged"
    chain.tag("b", "pii", column="email", remove=True)
    whole = chain.tag("c", "pii", stop=True)
    assert spread(chain) == WHOLE_CHAIN[:1]
    chain.undo(whole["ingest"])
    assert spread(chain) == WHOLE_CHAIN


def test_a_columns_own_tag_outranks_a_stop_on_its_dataset(chain):
    chain.tag("b", "pii", stop=True)
    chain.tag("b", "pii", column="hash")
    assert spread(chain) == ["b.hash > c.hash"]


def test_mistakes_in_tagging_are_told(chain, cli):
    for command, message in {
        "b --column email pii --remove": "only inherits 'pii'. To keep it out, give --stop",
        "a --column email pi --remove": "Did you mean 'pii'?",
        "a --column emial pii": "Did you mean 'email'?",
        "a pii --remove --stop": "not both",
        "a ' '": "needs a name",
    }.items():
        assert message in cli(f"tag {command}", code=2).output
    assert len(chain.ingests()) == 1
    assert chain.tag("b", "pi", stop=True)["warnings"] == [
        "'b' does not inherit 'pi' now. Did you mean 'pii'?"
    ]


def test_of_a_datasets_tags_only_those_about_its_values_follow(chain, cli):
    assert "It stays on the dataset" in cli("tag a nightly").output
    chain.tag("a", "confidential")
    chain.tag("a", "confidential", column="email", stop=True)
    assert spread(chain, "nightly") == []
    assert spread(chain, "confidential") == ["a > a.n", "a > a.n > b.n"]
    assert all(map(describes_values, ["PII", "contains_pii", "class=restricted", "pii:email"]))
    assert not any(map(describes_values, ["tier=1", "pii=false", "non-pii", "philadelphia"]))


def test_where_lineage_is_not_known_a_tag_may_have_come(catalog, cli):
    store(
        catalog,
        table("a", "email#pii", "n"),
        *(table(name, "x", "y") for name in "cde"),
        made("blob", reads="a"),
        made("c", reads="blob"),
        made("d", flow("a.n", "x"), unexplained=("y",)),
        made("e", flow("a.email", "x", exact=False), flow("d.y", "y"), flow("a.email", "y")),
    )
    assert spread(catalog) == spread(catalog, as_of=now())
    assert spread(catalog) == [
        "a.email > blob > c > c.x ?",
        "a.email > blob > c > c.y ?",
        "a.email > blob > c ?",
        "a.email > blob ?",
        "a.email > d.y ?",
        "a.email > e.x ?",
        "a.email > e.y",
    ]
    shown = cli("show c").output
    assert shown.count("pii (perhaps)") == 1 and "make_blob" in shown


def test_a_nested_field_has_the_tags_and_stops_of_its_holder(catalog):
    store(
        catalog,
        table("a", "home#pii", "home.city"),
        table("b", "place", "place.city"),
        made("b", flow("a.home.city", "place.city")),
    )
    assert spread(catalog) == ["a.home > a.home.city", "a.home > a.home.city > b.place.city"]
    catalog.tag("b", "pii", column="place", stop=True)
    assert spread(catalog) == ["a.home > a.home.city"]


def test_a_fields_tag_reaches_a_copy_of_its_holder_but_not_its_siblings(catalog):
    store(
        catalog,
        table("a", "home", "home.city#pii", "home.floor"),
        table("b", "home", "home.city", "home.floor"),
        table("c", "text"),
        made("b", flow("a.home", "home", subtype="identity")),
        made("c", flow("b.home", "text")),
    )
    reached = {each.rpartition(" > ")[2] for each in spread(catalog)}
    assert reached - {"b.home"} == {"b.home.city", "c.text"}


def test_a_tangle_with_cycles_agrees_with_plain_reachability(catalog):
    chance = random.Random(6)
    columns = [f"t{number}.{name}" for number in range(8) for name in "xyz"]
    links = {(chance.choice(columns), chance.choice(columns)) for _ in range(45)}
    links |= {("t0.x", "t1.x"), ("t1.x", "t0.x")}
    masked = set(chance.sample(sorted(links - {("t0.x", "t1.x")}), 8))
    records = [table("t0", "x#pii", "y", "z"), *(table(f"t{n}", *"xyz") for n in range(1, 8))]
    for name in sorted({b[:2] for _, b in links}):
        into = sorted((a, b) for a, b in links if b[:2] == name)
        records.append(made(name, *(flow(a, b[3:], masking=(a, b) in masked) for a, b in into)))
    store(catalog, *records)
    reached = {"t0.x"}
    for _ in columns:
        reached |= {b for a, b in links - masked if a in reached}
    assert len(reached) > 5
    assert {each.rpartition(" > ")[2] for each in spread(catalog)} == reached - {"t0.x"}


def test_masking_that_an_event_reports(catalog):
    hashed = source("a.email") | {"transformations": [{"type": "DIRECT", "masking": True}]}
    lineage = {"fields": {"plain": {"inputFields": [source("a.email")]}}}
    lineage["fields"]["hash"] = {"inputFields": [hashed]}
    output = dataset("b", "plain", "hash", columnLineage=lineage)
    catalog.receive([event("COMPLETE", 1, "copy", [dataset("a", "email")], [output])])
    catalog.tag("a", "pii", column="email")
    assert spread(catalog) == ["a.email > b.plain"]


def test_unused_columns_keys_tests_and_exposures(catalog, cli):
    a, b = named("a"), named("b")
    store(
        catalog,
        table("a", "id", "fed", "filtered", "idle", "s", "s.used", "s.idle", key=("id",)),
        table("b", "x", "y", foreign_keys=(ForeignKey(("x",), a, ("id",)),)),
        made(
            "b",
            flow("a.fed", "x"),
            flow("a.s.used", "y"),
            flow("a.filtered", None, influence="filter"),
        ),
        Job(
            named("unique"), accesses=(Access(a, "read"),), uses=(ColumnName(a, "id"),), kind="test"
        ),
        Job(named("board"), accesses=(Access(b, "read"),), kind="exposure"),
    )
    first, second = catalog.show("a"), catalog.show("b")
    assert first["unused"] == {"columns": ["idle", "s.idle"], "unless": []}
    assert second["unused"] == {"columns": ["x", "y"], "unless": ["board"]}
    assert (first["key"], first["jobs"], first["tests"][0]["name"]) == (["id"], [], "unique")
    assert second["foreign_keys"] == [
        {
            "columns": ["x"],
            "references": {"namespace": "default", "dataset": "a", "columns": ["id"]},
        }
    ]
    assert "Nothing uses idle, s.idle." in cli("show a").output
    assert "Exposures" in cli("show b").output
    assert "2 datasets, 1 job, 1 test and 1 exposure." in cli("show").output
    assert catalog.search("board")["matches"][0]["type"] == "exposure"
    publish_run(catalog._session.db, named("make_c"), "1", [made("c", reads="a")])
    assert catalog.show("a")["unused"]["unless"] == ["make_c"]


def test_a_job_is_found_by_its_tail_and_shows_its_gaps(catalog, cli):
    gap = Gap("unknown_schema", "Not understood.", "etl/nightly.sql:7")
    others = ("etl/load", "old/load", "weekly", "etl/weekly")
    store(catalog, Job(named("etl/nightly"), gaps=(gap,)), *(Job(named(it)) for it in others))
    for text in ("nightly", "nightly.sql", "etl/nightly.sql", "default/etl/nightly"):
        [found] = catalog.show(job=text)["gaps"]
        assert (found["file"], found["line"]) == ("etl/nightly.sql", 7)
    assert "Not understood." in cli("show --job nightly").output
    assert catalog.show(job="weekly.sql")["name"] == "weekly"
    with pytest.raises(InputError, match="'default/etl/load' or 'default/old/load'"):
        catalog.show(job="load")
    with pytest.raises(NotFoundError, match="Did you mean 'nightly'"):
        catalog.show(job="ightly")
