"""A long cleaning pipeline, of the kind that a warehouse load has."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from headwater.catalog import Pipeline, transformation  # pyright: ignore[reportMissingImports]

Function = Callable[[pd.DataFrame], pd.DataFrame]

ROWS_A_CUSTOMER = 5


def sales(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "customer": random.integers(0, rows // ROWS_A_CUSTOMER, rows),
            "quantity": random.integers(1, 1000, rows),
            "amount": random.integers(1, 100_000, rows) / 100,
        }
    )


def _round_of_cleaning(number: int, key: str) -> list[Function]:
    """A filter, a new column, an update that cannot be reversed, and a projection."""

    @transformation(filter=True)
    def drop_odd_ones(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.loc[rows["quantity"] % 500 != number]

    @transformation(backward_total_map=True, complete=True)
    def add_fee(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(fee=rows["quantity"] * 0.01)

    @transformation(backward_key_map=key, keeps=["customer", "quantity"], complete=True)
    def charge_fee(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(amount=(rows["amount"] + rows["fee"]).round(2))

    @transformation(backward_key_map=key, keeps=["customer", "quantity", "amount"], complete=True)
    def drop_fee(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.drop(columns="fee")

    return [drop_odd_ones, add_fee, charge_fee, drop_fee]


@transformation(forward_key_map="customer")
def sum_by_customer(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop(columns="id").groupby("customer", as_index=False).sum()  # pyright: ignore[reportReturnType]


def sixty_steps() -> list[Function]:
    """Forty steps on sales, a sum by customer, and nineteen more on those sums."""
    before = [step for number in range(10) for step in _round_of_cleaning(number, "id")]
    after = [step for number in range(10, 15) for step in _round_of_cleaning(number, "customer")]
    return [*before, sum_by_customer, *after][:60]


def as_pipeline(frame: pd.DataFrame, functions: list[Function]) -> Pipeline:
    pipeline = Pipeline("benchmark")
    table = pipeline.source("sales", frame, key="id")
    for function in functions:
        table = table.pipe(function)
    pipeline.output("report", table)
    return pipeline
