import pytest
from headwater.loaders import text
from headwater.loaders.errors import InputError

TEXT = "name: Zoë €\r\nsize: 2\n"


@pytest.mark.parametrize(
    "codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_detects(codec):
    assert text.decode(TEXT.encode(codec), "a.yaml") == TEXT


@pytest.mark.parametrize(
    ("content", "encoding", "expected"),
    [
        (b"", None, ""),
        ("名前".encode("shift_jis"), "shift_jis", "名前"),
        ("ab".encode("utf-16-be"), "utf-16", "ab"),
        ("é".encode("utf-8-sig"), "cp1252", "é"),
        (b"\xef\xbb\xbf\xef\xbb\xbfa", None, "a"),
    ],
)
def test_decodes(content, encoding, expected):
    assert text.decode(content, "a.yaml", encoding) == expected


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (b"a\nb\n\x81", None, "a.yaml line 3: the text is neither UTF-8 nor Windows-1252"),
        (b"a\r\nb\r\xe9", "utf-8", "a.yaml line 3: the text is not valid utf-8"),
        (b"\xc3\xa9\n\xe9\n", None, "a.yaml line 2: the text is not UTF-8, though other parts"),
        (b"a\n\x00\x00\x00\x01", None, "a.yaml line 2: a NUL byte"),
        ("a\nb".encode("utf-16")[:-1], None, "a.yaml line 2: the text is not valid utf-16-le"),
        (b"+2AA-", "utf-7", "a.yaml line 1: the text is not valid utf-7"),
        (b"a", "hex", "a.yaml: unknown encoding 'hex'"),
    ],
)
def test_refuses(content, encoding, message):
    with pytest.raises(InputError, match="--encoding") as caught:
        text.decode(content, "a.yaml", encoding)
    assert str(caught.value).startswith(message)


def test_refuses_an_endless_line():
    with pytest.raises(InputError, match="line 2: the line is longer than the limit"):
        text.decode(b"a\n" + b"x" * (text.MAX_LINE + 1), "a.yaml")
