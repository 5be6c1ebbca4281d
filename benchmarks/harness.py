"""What benchmarks share: servers, a keep-alive client, and timing against the framework floor.

Each benchmark is a module with `run(data: Path) -> None` that prints its figures.
"""

import gzip
import http.client
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from tests.servers import ROOT, Server, free_port

FLOOR_BODY = {"user_id": "u1", "query": "what should we cook tonight?"}
IDLE_SECONDS = 1.0  # gunicorn closes a connection that has been idle for two.


def load(path: Path) -> Any:
    return json.loads(gzip.decompress(path.read_bytes()))


class Client:
    def __init__(self, port: int, key: str = "") -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
        self.headers = {"Content-Type": "application/json"} | ({"x-api-key": key} if key else {})
        self.last_used = 0.0

    def call(self, method: str, path: str, body: Any = None) -> Any:
        if time.monotonic() - self.last_used > IDLE_SECONDS:
            self.connection.close()
        payload = None if body is None else json.dumps(body).encode()
        self.connection.request(method, path, payload, self.headers)
        response = self.connection.getresponse()
        answer = response.read()
        self.last_used = time.monotonic()
        if response.status != 200:
            raise RuntimeError(f"{method} {path}: {response.status} {answer[:300]!r}")
        return json.loads(answer)

    def post(self, path: str, body: Any) -> Any:
        return self.call("POST", path, body)

    def save(self, user_id: str, messages: list[dict[str, str]]) -> list[str]:
        """Save a chat's `{text, at}` messages in order, and return their paths."""
        paths = []
        for batch in batches([{"text": m["text"], "occurred_at": m["at"]} for m in messages]):
            answer = self.post("/v1/memories", {"user_id": user_id, "memories": batch})
            paths += [stored["path"] for stored in answer["stored"]]
        return paths

    def seconds(self, method: str, path: str, body: Any = None) -> float:
        start = time.perf_counter()
        self.call(method, path, body)
        return time.perf_counter() - start


def mem0() -> Client | None:
    """A running mem0_peer.py, if MEM0_PORT names one."""
    return Client(int(port)) if (port := os.environ.get("MEM0_PORT")) else None


def batches(items: list[Any]) -> Iterator[list[Any]]:
    """Runs of items within the save call's limits of count and size."""
    batch: list[Any] = []
    size = 0
    for item in items:
        weight = len(json.dumps(item))
        if len(batch) == 100 or size + weight > 900_000:
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += weight
    yield batch


@contextmanager
def serving(**variables: str) -> Iterator[Server]:
    """LongMemory on an empty data folder."""
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "data"), **variables) as up:
        yield up


class Stopwatch:
    """Follows each timed call with one to the floor, so ratios hold when the machine drifts."""

    def __init__(self, floor: Client) -> None:
        self.floor = floor
        self.samples: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def time(self, name: str, client: Client, method: str, path: str, body: Any = None) -> None:
        ours = client.seconds(method, path, body)
        self.floor.post("/v1/search", FLOOR_BODY)  # Untimed: the first call after a pause is slow.
        self.samples[name].append((ours, self.floor.seconds("POST", "/v1/search", FLOOR_BODY)))

    def report(self) -> None:
        for name, samples in self.samples.items():
            ours, floor = map(median, zip(*samples, strict=True))
            print(f"{name:52} {ours * 1e3:8.2f} ms {ours / floor:6.1f} x floor", flush=True)


@contextmanager
def stopwatch() -> Iterator[Stopwatch]:
    """Times calls beside a running floor, and prints the medians at the end."""
    port = free_port()
    options = ["-b", f"127.0.0.1:{port}", "-k", "gthread", "--no-control-socket"]
    command = [sys.executable, "-m", "gunicorn", *options, "benchmarks.floor:application"]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stderr or () if "Booting worker" in line)
            watch = Stopwatch(Client(port))
            yield watch
            watch.report()
        finally:
            process.terminate()
