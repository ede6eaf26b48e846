"""What is refused, and what is left out."""

import copy
import random
import re

import pytest
from headwater.loaders.errors import InputError
from headwater.loaders.formats.spline import event_message, facets, plan_message, tell
from headwater.loaders.records import Dataset, Plan
from spline.building import Builder, copy_plan, event, first_version, one, records


def rich_plan():
    b = Builder()
    t = b.read("t", "a", {"table": {"identifier": "db.t"}}, s={"x": "int", "y": ["int"]})
    definition = b.step("CTERelationDef", b.step("Filter", t, condition=t["a"]), id=1)
    ref = b.step("SubqueryAlias", b.step("CTERelationRef", columns=b.fresh("a s"), cteId=1))
    u = b.union(b.read("jdbc:mysql://h/d:u", "k"), b.read("t", "k"))
    joined = b.step("Join", ref, u, condition=b.binary(ref["a"], "=", u["k"]))
    made = b.select(
        joined,
        x=b.call("GetStructField", ref["s"], ordinal=0),
        y=b.call("CreateNamedStruct", "k", b.call("CaseWhen", u["k"], 1, ref["a"])),
        z=b.call("AesEncrypt", u["k"], b.call("Cast", "key", type="binary"), called="aes_encrypt"),
    )
    return b.write(b.step("WithCTE", definition, made, columns=made.columns))


def changed(value, path, new):
    *steps, last = (int(each) if each.isdigit() else each for each in path.split("."))
    holder = value
    for step in steps:
        holder = holder[step]
    holder[last] = new
    return value


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("id", 7, "`id` is a number. Make it text."),
        ("operations", None, "`operations` is missing. Give an object."),
        ("operations.reads", {}, "`operations.reads` is an object. Make it a list."),
        ("operations.write.outputSource", " ", "`operations.write.outputSource` is missing"),
        ("operations.write.append", "yes", "`operations.write.append` is text"),
        ("operations.other.2.childIds", ["no"], "`operations.other[2].childIds[0]` names 'no'"),
        ("operations.other.0.output", ["no"], "no attribute has that id"),
        ("operations.other.0.childIds", ["op-0"], "depends on itself"),
        ("operations.other.1.id", "op-0", "`operations.other[1].id` repeats the id 'op-0'"),
        ("attributes.1.id", "attr-1", "`attributes[1].id` repeats"),
        ("attributes.0.name", None, "`attributes[0].name` is missing"),
        ("attributes.0.childRefs", [{"__attrId": "attr-1"}], "`attributes[0]` depends on itself"),
        ("attributes.0.childRefs", [{}], "Give exactly one."),
        ("extraInfo.dataTypes.0.elementDataTypeId", "type-2", "`extraInfo.dataTypes[0]` depends"),
    ],
)
def test_bad_plans(path, value, message):
    with pytest.raises(InputError, match=re.escape(message)):
        plan_message(changed(rich_plan(), path, value), None)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([], "not a Spline event"),
        (event(planId=None), "`planId` is missing"),
        (event(timestamp="noon"), "`timestamp` is text. Make it a number of milliseconds."),
        (event(timestamp=10**18), "`timestamp` is out of range"),
        (event(durationNs=-1), "`durationNs` is out of range"),
        (event(extra=[]), "`extra` is a list"),
    ],
)
def test_bad_events(value, message):
    with pytest.raises(InputError, match=re.escape(message)):
        event_message(value, None)


def test_deep_nesting_is_refused():
    deep = []
    for _ in range(5000):
        deep = [deep]
    with pytest.raises(InputError, match="250 levels"):
        plan_message(copy_plan(params={"deep": deep}), None)


def test_shared_types_do_not_make_endless_columns():
    plan = copy_plan()
    plan["attributes"][0]["dataType"] = "0"
    plan["extraInfo"]["dataTypes"] = [
        {"id": str(n), "fields": [{"name": name, "dataTypeId": str(n + 1)} for name in "abc"]}
        for n in range(50)
    ]
    assert len(records(plan, Dataset)[0].columns) <= 10_001


@pytest.mark.parametrize("sent", [lambda plan: plan, first_version], ids=["1.1", "1"])
def test_secrets_are_not_kept(sent):
    b = Builder()
    params = {
        "sfPassword": "hush",
        "fs.s3a.access.key": "hush",
        "storage": "Storage(Properties: [password=hush, user=me])",
        "url": "jdbc:mysql://me:hush@h/d",
    }
    t = b.read("t", "token", params)
    udf = b.call("PythonUDF", t["token"], func="SimplePythonFunction(WrappedArray(1),{K=hush})")
    key = b.call("Cast", "hush", type="binary")
    plan = sent(b.write(b.select(t, x=b.call("AesEncrypt", udf, key, called="aes_encrypt"))))
    plan["extraInfo"]["environment"] = {"HOME": "hush"}
    before = copy.deepcopy(plan)
    assert "hush" not in str(plan_message(plan, None).body)
    assert plan == before
    assert one(plan, Plan).fields[0].name == "token"
    assert "hush" not in str(event_message(event(extra={"apiToken": "hush"}), None).body)


def places(value):
    pending = [value]
    while pending:
        holder = pending.pop()
        for key, each in holder.items() if isinstance(holder, dict) else enumerate(holder):
            yield holder, key
            if isinstance(each, dict | list):
                pending.append(each)


ODD = [None, "", " ", 0, -1, 1.5, 2**70, True, [], {}, [[]], [None], {"value": 1}, "jdbc:x", "a:"]
ODD += ["Union", "Expand", "Window", "Generate", "MergeIntoCommand", "SortOrder", "Cast", "If"]


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_message_is_refused_or_told(seed):
    chance, told = random.Random(seed), 0
    for _ in range(120):
        plan = first_version(rich_plan()) if seed % 2 else rich_plan()
        pair = {"plan": plan, "event": event(durationNs=5, extra={"readMetrics": {"filesSize": 1}})}
        found = list(places(pair))
        for holder, key in chance.sample(found, chance.randint(1, 3)):
            other, at = chance.choice(found)
            holder[key] = copy.deepcopy(chance.choice([other[at], chance.choice(ODD)]))
        try:
            needed, messages = (
                [plan_message(pair["plan"], None)],
                [event_message(pair["event"], "n")],
            )
        except InputError:
            continue
        told += bool(tell(messages, needed).facts and facets(messages, needed))
    assert told > 10
