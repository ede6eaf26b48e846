import pytest
from headwater.loaders.formats.tables import open_table


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            '{"a":1}\r\n\r\n{"b":true," A":1.5}\n{}',
            [["a", "b"], [1, None], [1.5, True], [None] * 2],
        ),
        ('[{"a":"01"}, {"a":""}]', [["a"], ["01"], [""]]),
        ('{"a":{"b": [1, NaN, "é"]}}', [["a"], ['{"b":[1,null,"é"]}']]),
        ('{"a":NaN,"b":-1e999}', [["a", "b"], [None, "-inf"]]),
        ('{"a":9223372036854775808}', [["a"], ["9223372036854775808"]]),
        ('{"\\ud800":"x\\udc00"}', [["\\ud800"], ["x\\udc00"]]),
        ('{"a":"x\u2028y"}'.encode("utf-16"), [["a"], ["x\u2028y"]]),
    ],
)
def test_reads(save, read, content, expected):
    assert read(save(content, "t.jsonl"))[1] == expected


def test_lines_in_an_array(save):
    with open_table(save('\n[\n {"a":\n 1},\n {"a": 2}\n]\n', "t.json")) as table:
        assert list(table.chunks(9)) == [([3, 5], [[1], [2]])]


@pytest.mark.parametrize(
    ("content", "start"),
    [
        ('{"a":1}\n{"a":', "t.jsonl line 2: not valid JSON"),
        ('[{"a":1},\n{"a":2}', "t.jsonl line 2: not valid JSON"),
        ('[{"a":1}]\n[{"a":2}]', "t.jsonl line 2: not valid JSON"),
        ('{"a":1}\n[1]', "t.jsonl line 2: a row must be a JSON object"),
        ('{"a":1,"a":2}', "t.jsonl line 1: the key 'a' is in one object twice"),
        ('{"a":1,"A":2}', "t.jsonl line 1: the headers 'a' and 'A'"),
        ("[]", "t.jsonl has no object with a key"),
        pytest.param('{"a":' + "1" * 5000 + "}", "t.jsonl line 1: a number has", id="digits"),
        pytest.param('{"a":' * 102 + "1" + "}" * 102, "t.jsonl line 1: a value is nes", id="deep"),
        pytest.param("[" * 100_000, "t.jsonl line 1: a value is nested", id="endless"),
    ],
)
def test_refuses(save, refusal, content, start):
    assert refusal(save(content, "t.jsonl")).startswith(start)
