"""What `GET /metrics` reports. A label is a word from the code, never from a request.

Record through these functions. A series opens a file when it is first used, so none is made at
import, which every command and every reader of documents would then pay for.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from prometheus_client import Counter, Gauge, Histogram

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

pending: dict[str, tuple[str, Callable[[], int]]] = {}


@cache
def series(metric: Counter | Gauge | Histogram, *labels: str | int) -> Any:
    """`metric.labels(...)`, which checks its arguments and takes a lock on every call."""
    return metric.labels(*labels)


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    series(requests, method, route, status).inc()
    series(request_seconds, method, route).observe(seconds)


def count_lookup(cache_name: str, *, hit: bool) -> None:
    series(cache_lookups, cache_name, "hit" if hit else "miss").inc()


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
