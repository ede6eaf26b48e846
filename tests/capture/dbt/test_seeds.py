import pytest
from headwater.loaders.capture.dbt.seeds import align


@pytest.mark.parametrize(
    ("loaded", "written", "order"),
    [
        ([], [], []),
        ([[2, "b"], [1, "a"]], [["1", "a"], ["2", "b"]], [1, 0]),
        ([[None, True], [1.5, False]], [["1.50", "FALSE"], ["null", "True"]], [1, 0]),
        ([["a"], ["b"], ["a"]], [["a"], ["a"], ["b"]], [0, 2, 1]),
        # A column that loading changed is no evidence, and the others are enough.
        ([[2, "2024-02-01"], [1, "2024-01-01"]], [["1", "1/1/24"], ["2", "1/2/24"]], [1, 0]),
        ([[1, "2024-02-01"], [1, "2024-01-01"]], [["1", "1/1/24"], ["1", "1/2/24"]], None),
        ([[1, "b"], [2, "a"]], [["1", "a"], ["2", "b"]], None),
        ([[1], [7]], [["7"], ["1"], ["3"]], None),
        ([[7], [7]], [["007"], ["7"]], None),
        ([[1, "added by a hook"]], [["1"]], None),
    ],
)
def test_rows_get_their_lines_only_where_it_is_sure(loaded, written, order):
    assert align(loaded, written) == order
