"""What metrics and the search log add to a search, in a worker's CPU time and in latency."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import sleep

from benchmarks.harness import Client, load
from benchmarks.speed import asks
from tests.servers import ROOT, Server

ROUNDS, SEARCHES = 6, 300
COUNTING = """
import time, timeit
from longmemory.core import metrics
def search():
    metrics.count_request("POST", "/v1/search", 200, 0.002)
    metrics.count_lookup("index", hit=True)
print(timeit.timeit(search, number=20_000, timer=time.process_time) / 20_000)
"""


def run(data: Path) -> None:
    user = load(data / "chats/locomo.json.gz")[0]
    questions = (asks(user, "ann") * SEARCHES)[:SEARCHES]
    cpu: dict[int, list[float]] = {0: [], 7: []}
    latency: dict[int, list[float]] = {0: [], 7: []}
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "data"), LM_WORKERS="1") as server,
    ):
        client = Client(server.port)
        client.save("ann", user["messages"])
        for days in [0, 7] * ROUNDS:
            keep_searches(server, days)
            start = cpu_seconds(server)
            latency[days] += [client.seconds("POST", "/v1/search", ask) for ask in questions]
            sleep(0.3)  # The log's last write counts too.
            cpu[days].append((cpu_seconds(server) - start) / SEARCHES)
        counting = counting_seconds(folder)
    off = median(cpu[0])
    print(f"a search: {off * 1e3:.2f} ms of CPU, {median(latency[0]) * 1e3:.2f} ms to the client")
    print(f"metrics: {counting * 1e6:.0f} microseconds, {counting / off:.1%} of that CPU time")
    print(
        f"search log: CPU {median(cpu[7]) / off - 1:+.1%}, "
        f"latency {median(latency[7]) / median(latency[0]) - 1:+.1%}"
    )


def keep_searches(server: Server, days: int) -> None:
    server.command("change_tenant", "default", "--search-log-days", days).check_returncode()


def cpu_seconds(server: Server) -> float:
    """Of every thread of the workers. Linux only."""
    threads = (path for pid in server.workers() for path in Path(f"/proc/{pid}/task").iterdir())
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def counting_seconds(folder: str) -> float:
    """Metrics can't be turned off, so the calls that a search makes are timed by themselves."""
    environment = os.environ | {"PROMETHEUS_MULTIPROC_DIR": folder}
    return float(
        subprocess.check_output([sys.executable, "-c", COUNTING], cwd=ROOT, env=environment)
    )
