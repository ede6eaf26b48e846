"""The 99 TPC-DS queries keep their results on DuckDB, and nearly all are captured."""

from collections import Counter

from capture.comparing import columns_of, connected, rows_of, run_both_ways


def rounded(rows):
    """A sum of floats depends on the order in which they are added."""
    return Counter(tuple(f"{v:.9g}" if isinstance(v, float) else v for v in row) for row in rows)


def test_all_keep_their_results_and_at_least_95_have_no_gap(generated):
    path, queries = generated("tpcds")
    assert len(queries) == 99
    url = f"duckdb:///{path}"
    asked = run_both_ways(url, queries, "SET threads = 1;")
    changed, with_gaps = [], []
    with connected(url) as db:
        for number in queries:
            out, plain = f"out_{number}", f"plain_{number}"
            assert columns_of(db, out) == columns_of(db, plain), number
            rows = rows_of(db, out)
            if rounded(rows) != rounded(rows_of(db, plain)):
                changed.append(number)
            lineage = asked.lineage[out]
            if asked.tables[out].left.relation.unknowns or lineage.holes:
                with_gaps.append(number)
                assert all(asked.gaps(out, row) for row in range(len(rows))), number
            elif any(any(row) for row in rows):  # more than the totals of nothing
                assert any(asked.rows(out, row) for row in range(len(rows))), number
    assert changed == []
    assert len(with_gaps) <= 4 and len(asked.capture.gaps) <= 4, (with_gaps, asked.capture.gaps)
