"""What is CDAP's, what is refused, and that nothing else goes wrong."""

import copy
import os
import random

import orjson
import pytest
from cdap.samples import (
    DATASETS,
    EVERY_FORM,
    FIELD,
    PLATFORM,
    STAGES,
    change,
    linked,
    links,
    load,
    of,
    pipeline,
    read,
    sink,
    source,
    write,
)
from headwater.loaders.errors import InputError
from headwater.loaders.formats.cdap import is_cdap
from headwater.loaders.records import Dataset, Plan, Write, stated

W, T, R = PLATFORM
DEEP = '{"fields":[{"name":"a","type":' + '{"type":' * 99 + '"int"' + "}" * 100 + "]}"
NOT_CDAP = [
    None,
    [],
    {},
    ["a"],
    "text",
    {"jobs": [{"name": "j", "operations": [{"type": "READ", "inputs": []}]}]},
    {"eventTime": "2026-01-01T00:00:00Z", "job": {}, "inputs": [], "outputs": []},
    [{"eventType": "START", "inputs": []}],
    {"id": "1", "operations": {"write": {"outputSource": "x"}, "reads": [{"inputSources": []}]}},
    {"stages": ["build", "test"]},
]


def test_shapes():
    assert all(map(is_cdap, EVERY_FORM))
    assert not any(map(is_cdap, NOT_CDAP))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({}, "f.json is not in a form"),
        ([*PLATFORM, T], "f.json at $[3]: two operations are called 't'"),
        ([W, T], "there is no READ"),
        ([R, T], "there is no WRITE"),
        ([W, T, R | {"source": None}], "$[2].source: the dataset is missing"),
        ([W | {"destination": None}, T, R], "$[0].destination: the dataset is missing"),
        ([W, R], "$[0].inputs[0].origin: no operation is called 't'"),
        ([W, R, linked("t", "u.a", "x y"), linked("u", "t.x", "a")], "operations form a cycle"),
        ([W, T | {"type": "MAP"}, R], "$[1].type: the type is 'MAP'"),
        ([W, T | {"outputs": "x"}, R], "$[1].outputs: this must be a list, but is text"),
        ([read("in", "a\x00")], "control character"),
        ([read("in", "a"), W], "$[1].inputs: this key is of the platform form"),
        ([change("t", "a", "b")], "no operation reads or writes"),
        (STAGES | {"connections": None}, 'Add "connections"'),
        ({"a": [read("a", "x")], "b": [read("b", "x")], "s": [write("s", "x")]}, "how 'a' is"),
        (STAGES | {"connections": links("o>jion")}, "Did you mean 'join'?"),
        (pipeline(source("a"), sink("b"), connections=["a>b", "b>a"]), "stages form a cycle"),
        (pipeline(source("a"), sink("a")), "$.config.stages[1]: two stages are called 'a'"),
        (pipeline(source("a") | {"outputSchema": "{"}), "outputSchema: the schema is not JSON"),
        (pipeline(source("a") | {"outputSchema": DEEP}), "limit of 50 levels"),
        (FIELD, "--dataset, or save /lineage/allfieldlineage"),
        ({"incoming": [], "outgoing": []}, "wider `start` and `end`"),
        (DATASETS | {"relations": []}, "holds no lineage"),
        (DATASETS | {"data": {}}, "$.relations[0].data: 'd.in' is not listed"),
    ],
)
def test_errors_name_the_place(value, message):
    with pytest.raises(InputError) as caught:
        load(value)
    assert message in str(caught.value)


JUNK = [None, "", " ", "*", "a", "t", "a.b", "${m}", "\x00", "\ud800", "READ", 0, 1.5, True]
JUNK += [[], {}, ["*"], [[]], [{}], {"name": "a"}, "[1]", '{"fields":[1]}']


def places(value):
    keys = value if isinstance(value, dict) else range(len(value) if isinstance(value, list) else 0)
    for key in keys:
        yield value, key
        yield from places(value[key])


def mutated(value, chance):
    value = copy.deepcopy(value)
    for _ in range(chance.randint(1, 2)):
        if not (found := list(places(value))):
            break
        (holder, key), (other, its_key), way = *chance.choices(found, k=2), chance.random()
        if way < 0.2:
            del holder[key]
        elif way < 0.4 and isinstance(text := holder[key], str):
            at = chance.randint(0, len(text))
            holder[key] = text[:at] + chance.choice(",.:*( \n'\x01") + text[at + 1 :]
        else:
            holder[key] = copy.deepcopy(other[its_key] if way < 0.6 else chance.choice(JUNK))
    return value


def check(records):
    orjson.dumps([stated(each) for each in records])
    datasets = {each.dataset for each in of(Dataset, records)}
    assert all(c.name.strip() not in ("", "*") for d in of(Dataset, records) for c in d.columns)
    for each in of(Write, records):
        assert {each.dataset, *each.inputs} <= datasets
        assert {gap.column for gap in each.gaps} >= set(each.unexplained)
        for edge in each.edges or ():
            assert edge.source in each.inputs
            assert edge.target or edge.influence or edge.column is None
    for plan in of(Plan, records):
        for position, each in enumerate(plan.operations):
            assert all(earlier < position for earlier in each.follows)
            assert all(id < len(plan.fields) for id in each.inputs + each.outputs + each.schema)


@pytest.mark.parametrize("form", range(len(EVERY_FORM)))
def test_any_damage_gives_an_input_error_or_clean_records(form):
    chance = random.Random(form)
    for _ in range(150 + 10 * int(os.environ.get("HEADWATER_TEST_SEEDS", "0"))):
        value = mutated(EVERY_FORM[form], chance)
        is_cdap(value)
        try:
            check(load(value, dataset="d"))
        except InputError as error:
            assert str(error).encode().startswith(b"f.json ")
