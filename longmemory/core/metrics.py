"""What `GET /metrics` reports. A label is a word from the code, never from a request.

Record through these functions. A series opens a file when it is first used, so none is made at
import, which every command and every reader of documents would then pay for.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from django.db import Error as DatabaseError
from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

SHARED_FOLDER = os.environ.get("PROMETHEUS_MULTIPROC_DIR")  # Unset, a process counts alone.
SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)

requests = Counter("longmemory_requests", "Requests answered.", ["method", "route", "status"])
request_seconds = Histogram(
    "longmemory_request_duration_seconds",
    "Time to answer a request.",
    ["method", "route"],
    buckets=SECONDS,
)
lock_wait_seconds = Histogram(
    "longmemory_lock_wait_seconds", "Time spent waiting for a lock.", ["lock"], buckets=SECONDS
)
cache_lookups = Counter("longmemory_cache_lookups", "Cache look-ups.", ["cache", "result"])
job_runs = Counter("longmemory_job_runs", "Runs of a background job.", ["job_name", "result"])
job_seconds = Counter("longmemory_job_seconds", "Time spent in a background job.", ["job_name"])
job_succeeded_at = Gauge(
    "longmemory_job_last_success_timestamp_seconds",
    "When a background job last ended well.",
    ["job_name"],
    multiprocess_mode="max",
)
dropped = Counter("longmemory_dropped", "Records lost because their queue was full.", ["queue"])
embedded_searches = Counter(
    "longmemory_embedded_searches", "Searches, by their use of the embeddings service.", ["outcome"]
)

pending: dict[str, tuple[str, Callable[[], int]]] = {}


@cache
def series(metric: Counter | Gauge | Histogram, *labels: str | int) -> Any:
    """`metric.labels(...)`, which checks its arguments and takes a lock on every call."""
    if SHARED_FOLDER:  # The system may have cleared out its temporary files.
        Path(SHARED_FOLDER).mkdir(mode=0o700, exist_ok=True)
    return metric.labels(*labels)


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    series(requests, method, route, status).inc()
    series(request_seconds, method, route).observe(seconds)


def count_lookup(cache_name: str, *, hit: bool) -> None:
    series(cache_lookups, cache_name, "hit" if hit else "miss").inc()


def count_embedded_search(outcome: str) -> None:
    series(embedded_searches, outcome).inc()


def count_dropped(queue: str) -> None:
    series(dropped, queue).inc()


@contextmanager
def lock_wait(lock: str) -> Iterator[None]:
    """Time the block that takes a lock, whether or not it gets it."""
    start = time.perf_counter()
    try:
        yield
    finally:
        series(lock_wait_seconds, lock).observe(time.perf_counter() - start)


@contextmanager
def job(name: str) -> Iterator[None]:
    """Count the block as one run of a background job, which fails by raising."""
    start, result = time.perf_counter(), "failure"
    try:
        yield
        result = "success"
        series(job_succeeded_at, name).set_to_current_time()
    finally:
        series(job_runs, name, result).inc()
        series(job_seconds, name).inc(time.perf_counter() - start)


def register_pending(name: str, meaning: str, count: Callable[[], int]) -> None:
    """Report `count()` as `longmemory_pending_<name>` at each scrape. Call in `ready()`."""
    pending[name] = meaning, count


def exposition() -> bytes:
    """Every series in Prometheus's text format, summed over the server's workers."""
    scraped = CollectorRegistry()
    scraped.register(MultiProcessCollector(None) if SHARED_FOLDER else REGISTRY)  # type: ignore[no-untyped-call]
    scraped.register(PendingWork())
    return generate_latest(scraped)


class PendingWork(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        with suppress(DatabaseError):  # The other series matter most when the database is down.
            for name, (meaning, count) in pending.items():
                yield GaugeMetricFamily(f"longmemory_pending_{name}", meaning, count())
