"""Short ways to run functions as a pipeline, and to see what tracing takes."""

from functools import wraps

from headwater.loaders.pipeline import Pipeline, transformation


def step(function, **declared):
    return transformation(function, **declared)


def run_of(frame, *steps, key=(), budget=2000, **options):
    """A run from the source `in`, through the steps, to the output `out`."""
    pipeline = Pipeline("job", budget=budget)
    table = pipeline.source("in", frame, key=key)
    for each in steps:
        table = table.pipe(each)
    pipeline.output("out", table)
    return pipeline.run(**{"check": True, **options})


def behind(run, source="in", dataset="out"):
    """For each output row, the index labels of its source rows."""
    positions = range(1, len(run[dataset]) + 1)
    return [run.trace(dataset, key=n)[source].index.tolist() for n in positions]


def counted(function):
    """The function, with the number of rows that each call was handed in `.sizes`."""

    @wraps(function)
    def wrapper(rows, *others):
        wrapper.sizes.append(len(rows))
        return function(rows, *others)

    wrapper.sizes = []
    return wrapper


def sum_by_k(rows):
    return rows.groupby("k", as_index=False, dropna=False, sort=False, observed=True)["v"].sum()


def sum_without_k(rows):
    return sum_by_k(rows)[["v"]]


def clusters(rows):
    """Values at most 1 apart are in one cluster, so a third row can join two others."""
    values = rows["v"].sort_values()
    groups = values.groupby((values.diff() > 1).cumsum().to_numpy())
    return groups.agg(["min", "size"]).reset_index(drop=True)


def positive(rows):
    return rows[rows["v"] > 0]


def doubled(rows):
    return rows.assign(v=rows["v"] * 2)


def ranked(rows):
    return rows.assign(v=rows["v"].rank())
