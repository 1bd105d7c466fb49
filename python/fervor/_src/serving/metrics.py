"""What `/metrics` reports."""

from __future__ import annotations

import time
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fervor.llm import Embedder, Engine

_GAUGES = {
    "running": ("requests_running", "Sequences in the batch"),
    "waiting": ("requests_waiting", "Sequences in the queue"),
    "pages": ("cache_pages", "Pages of the KV cache"),
    "free_pages": ("cache_pages_free", "Pages that no sequence holds"),
}
_COUNTERS = {
    "prompt_tokens": ("prompt_tokens", "Tokens of prompts"),
    "reused_tokens": ("reused_tokens", "Tokens of prompts that were found in the cache"),
    "new_tokens": ("generated_tokens", "Tokens generated"),
}
_SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


class _EngineCollector(Collector):
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def collect(self) -> Iterator[Metric]:
        figures = self._engine.statistics()
        for family, table in ((GaugeMetricFamily, _GAUGES), (CounterMetricFamily, _COUNTERS)):
            for key, (name, meaning) in table.items():
                yield family(f"fervor_{name}", meaning, figures[key])


def registry_for(model: Engine | Embedder) -> CollectorRegistry:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    if isinstance(model, Engine):
        registry.register(_EngineCollector(model))
    return registry


class Metered:
    """Counts and times requests, by route and not by path, which a client could vary forever."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._counts = Counter(
            "fervor_http_requests", "Requests", ["route", "status"], registry=registry
        )
        self._times = Histogram(
            "fervor_http_request_seconds",
            "From a request's start to its reply's end",
            ["route"],
            registry=registry,
            buckets=_SECONDS,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        status, start = 500, time.perf_counter()

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting)
        finally:
            route = getattr(scope.get("route"), "path", "other")
            self._counts.labels(route, status).inc()
            self._times.labels(route).observe(time.perf_counter() - start)
