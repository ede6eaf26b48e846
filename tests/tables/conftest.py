import pytest
from headwater.loaders.errors import InputError
from headwater.loaders.formats.tables import ReadOptions, open_table


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Writes a file in a new working folder, so that messages hold its bare name."""
    monkeypatch.chdir(tmp_path)

    def save(content, name="t.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save


@pytest.fixture
def read():
    """The table, and its header and rows as one list."""

    def read(source, expect=(), **options):
        with open_table(source, ReadOptions(**options), expect) as table:
            rows = [row for chunk in table.chunks(2) for row in chunk.rows]
            return table, [list(table.headers), *rows]

    return read


@pytest.fixture
def refusal(read):
    def refusal(source, **options):
        with pytest.raises(InputError) as caught:
            read(source, **options)
        return str(caught.value)

    return refusal
