"""Counts and times for Prometheus. No label takes its value from a client."""

import asyncio
from collections.abc import Callable
from functools import cache

from fastapi import APIRouter, Response
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)

from .spool import Spool
from .visits import Events, Visit
from .watch import Watch

_MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)
_SPOOL = {
    "messages": ("spool_messages", "Messages that wait in the spool."),
    "set_aside": ("spool_set_aside_messages", "Spooled messages that the store would not take."),
    "bytes": ("spool_bytes", "The size of the spool."),
    "limit": ("spool_limit_bytes", "The size at which the spool is full."),
}


class Metrics:
    """Those of one server. Prometheus adds up several."""

    def __init__(self, watch: Watch, spool: Spool) -> None:
        self._watch, self._spool = watch, spool
        disable_created_metrics()  # a second series for each, which nothing reads
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def gauge(name: str, meaning: str) -> Gauge:
            return Gauge(f"headwater_{name}", meaning, registry=registry)

        requests = Counter(
            "headwater_http_requests",
            "Requests that were answered.",
            ("method", "route", "status"),
            registry=registry,
        )
        seconds = Histogram(
            "headwater_http_request_duration_seconds",
            "From a request's headers to the end of its reply.",
            ("route",),
            buckets=_SECONDS,
            registry=registry,
        )
        events = Counter(
            "headwater_events",
            "OpenLineage events, and Spline plans and events, by what their sender was told.",
            ("outcome",),
            registry=registry,
        )
        # `labels` checks its arguments and takes a lock, every time.
        self._requests: Callable[[str, str, int], Counter] = cache(requests.labels)
        self._seconds: Callable[[str], Histogram] = cache(seconds.labels)
        self._events = [events.labels(outcome) for outcome in Events._fields]
        self._reachable = gauge("store_reachable", "1 if Neo4j answers, else 0.")
        self._spooled = {key: gauge(*described) for key, described in _SPOOL.items()}

    def count(self, visit: Visit) -> None:
        self._requests(visit.method, visit.route, visit.status).inc()
        self._seconds(visit.route).observe(visit.seconds)
        if visit.events:
            for counter, number in zip(self._events, visit.events, strict=True):
                if number:
                    counter.inc(number)

    def routes(self) -> APIRouter:
        router = APIRouter(tags=["health"])

        @router.get(
            "/metrics",
            operation_id="metrics",
            summary="This server's requests, events and spool, for Prometheus.",
            response_class=Response,
            responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}},
        )
        async def metrics() -> Response:
            self._reachable.set(await self._watch.is_reachable())
            return Response(await asyncio.to_thread(self._text), media_type=_MEDIA_TYPE)

        return router

    def _text(self) -> bytes:
        state = self._spool.state()
        for key, gauge in self._spooled.items():
            gauge.set(state[key])
        return generate_latest(self._registry)
