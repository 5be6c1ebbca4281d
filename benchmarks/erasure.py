"""What forgetting costs in a 660 MB database, and how soon the text is gone under slow reads.

It reads the server's CPU time and reading from /proc, so it needs Linux.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from threading import Event

from benchmarks.harness import Client, serving
from longmemory.core.db.databases import SQLITE_FILE
from tests.maintenance.tools import eventually, opened, traces
from tests.servers import Server

# Rows in a table and an index. Only the file's size matters, and saving as much is slow.
FILLER = """
    CREATE TABLE filler (id INTEGER PRIMARY KEY, name, text);
    CREATE INDEX filler_names ON filler (name);
    WITH RECURSIVE numbers (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM numbers LIMIT 600000)
    INSERT INTO filler SELECT n, hex(randomblob(16)), hex(randomblob(480)) FROM numbers;
    PRAGMA wal_checkpoint(TRUNCATE)
"""
SLOW_READ_SECONDS = 0.65
serials = count()


def run(data: Path) -> None:
    with serving() as server:
        under_reads(server, "two slow readers", [SLOW_READ_SECONDS, SLOW_READ_SECONDS * 0.8])
        with opened(server) as database:
            database.executescript(FILLER)
        print(f"database: {(server.data_dir / SQLITE_FILE).stat().st_size / 1e6:,.0f} MB")
        for name in "the first forget", "a later forget":
            with metered(server, name):
                forget(server)
                eventually(lambda: is_scrubbed(server), 120)
        with metered(server, "a forget every 3 s"):
            for _ in range(10):
                forget(server)
                time.sleep(3)
        eventually(lambda: is_scrubbed(server), 120)
        assert not traces(server.data_dir, "zzforgotten")


def forget(server: Server) -> None:
    [saved] = server.api.save(f"zzforgotten {next(serials)}")["stored"]
    server.api.delete(f"/v1/memories/{saved['id']}").ok()


def is_scrubbed(server: Server) -> bool:
    with opened(server) as database:
        return not database.execute("SELECT 1 FROM core_scrubrequest").fetchall()


def under_reads(server: Server, name: str, lengths: list[float]) -> None:
    """Readers that overlap without pause, as slow searches do, beside a client that saves."""
    done, client, waits = Event(), Client(server.port), []

    def read(seconds: float) -> None:
        with closing(sqlite3.connect(server.data_dir / SQLITE_FILE)) as reader:
            while not done.is_set():
                reader.executescript("BEGIN; SELECT count(*) FROM tenants_owner")
                time.sleep(seconds)
                reader.rollback()

    with ThreadPoolExecutor() as pool:
        pool.map(read, lengths)
        forget(server)
        start = time.monotonic()
        while not is_scrubbed(server) and time.monotonic() - start < 40:
            body = {"user_id": "bob", "memories": [f"Note {next(serials)}"]}
            waits.append(client.seconds("POST", "/v1/memories", body))
            time.sleep(0.02)
        seconds = time.monotonic() - start
        outcome = "still there" if traces(server.data_dir, "zzforgotten") else "gone"
        done.set()
    print(f"{name}: {outcome} after {seconds:.1f} s; the slowest save took {max(waits):.2f} s")


@contextmanager
def metered(server: Server, name: str) -> Iterator[None]:
    start, (ticks, read) = time.monotonic(), usage(server.process.pid)
    yield
    seconds, (ticks_after, read_after) = time.monotonic() - start, usage(server.process.pid)
    cpu = (ticks_after - ticks) / os.sysconf("SC_CLK_TCK")
    megabytes = (read_after - read) / 1e6
    print(f"{name:24} {seconds:5.1f} s {cpu:6.2f} s of CPU {megabytes:8.1f} MB read", flush=True)


def usage(pid: int) -> tuple[int, int]:
    """The clock ticks and the bytes read, cached or not, of a process and its descendants."""
    folder = Path(f"/proc/{pid}")
    ticks = sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:15]))
    read = int((folder / "io").read_text().split()[1])
    for children in folder.glob("task/*/children"):
        for child in children.read_text().split():
            child_ticks, child_read = usage(int(child))
            ticks, read = ticks + child_ticks, read + child_read
    return ticks, read
