"""The benchmarks by name. Each is a module whose `measure` takes a bench and yields results."""

from collections.abc import Callable, Iterable

from ..bench import Bench
from ..results import Result
from . import (
    company_size,
    dbt_scaling,
    deep_trace,
    event_rate,
    event_repeats,
    faults,
    http_load,
    lazy_tracing,
    limits,
    load_rate,
    load_scaling,
    page_speed,
    pandas_capture,
    sizing,
    sql_capture,
    sql_speed,
    start_up,
    text_matching,
    trace_hits,
)

BENCHMARKS: dict[str, Callable[[Bench], Iterable[Result]]] = {
    "load-rate": load_rate.measure,
    "load-scaling": load_scaling.measure,
    "deep-trace": deep_trace.measure,
    "trace-hits": trace_hits.measure,
    "start-up": start_up.measure,
    "lazy-tracing": lazy_tracing.measure,
    "event-rate": event_rate.measure,
    "event-repeats": event_repeats.measure,
    "sql-speed": sql_speed.measure,
    "sql-capture": sql_capture.measure,
    "dbt-scaling": dbt_scaling.measure,
    "text-matching": text_matching.measure,
    "pandas-capture": pandas_capture.measure,
    "page-speed": page_speed.measure,
    "faults": faults.measure,
    "http-load": http_load.measure,
    "company-size": company_size.measure,
    "sizing": sizing.measure,
    "limits": limits.measure,
}
