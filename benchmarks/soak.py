"""Ten minutes of saves, edits, uploads, erasures and searches: errors, memory and file sizes."""

import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from longmemory.core.db.databases import SQLITE_FILE
from tests.maintenance.tools import success, traces
from tests.maintenance.users import WORD, User
from tests.servers import Server

CLIENTS, SEARCHES_A_WRITE, REPORTS = 16, 4, 20


def run(seconds: float) -> None:
    """Any answer but 200, or a wrong one, ends it. Overdue: in the files one report later."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "data"), LM_LOG_LEVEL="warning") as server,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        users = [User(server.api, number) for number in range(CLIENTS)]
        deadline = time.monotonic() + seconds
        clients = [pool.submit(work, user, deadline) for user in users]
        print(
            "seconds   writes   workers' MB   largest log MB   database MB   erased texts overdue"
        )
        for report in range(1, REPORTS + 1):
            erased = set().union(*(user.erased for user in users))
            log = largest_log(server, until=deadline - seconds * (1 - report / REPORTS))
            print(
                f"{seconds * report / REPORTS:7.0f} {sum(user.acknowledged for user in users):8,}"
                f" {resident(server):13.0f} {log:16.1f} {megabytes(server, SQLITE_FILE):13.1f}"
                f" {len(erased & traces(server.data_dir, WORD)):22,}",
                flush=True,
            )
        for client in clients:
            client.result()
        list(pool.map(User.check, users))
        print(success(server, "verify"), "Every answer was 200.", server.log.read_text(), sep="")


def work(user: User, deadline: float) -> None:
    while time.monotonic() < deadline:
        user.act()
        for _ in range(SEARCHES_A_WRITE):
            user.search()


def largest_log(server: Server, until: float) -> float:
    sizes = [0.0]
    while time.monotonic() < until:
        sizes.append(megabytes(server, f"{SQLITE_FILE}-wal"))
        time.sleep(0.2)
    return max(sizes)


def megabytes(server: Server, name: str) -> float:
    return sum(path.stat().st_size for path in server.data_dir.glob(name)) / 1e6


def resident(server: Server) -> float:
    """With each shared page split between those that share it. Linux only."""
    reports = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in server.workers())
    return sum(int(re.findall(r"\nPss:\s+(\d+)", report)[0]) for report in reports) / 1024


if __name__ == "__main__":
    run(float(sys.argv[1]) if sys.argv[1:] else 600)
