"""Checkpoints that keep track of the pages they copy, and hold up writers only briefly.

The log can restart only when no read is using it, and only if nothing is written while the reads
end. So writers have to wait, but they are made to only once the reads have proved to be short.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from longmemory.core.db.locks import writer_lock
from longmemory.core.errors import Unavailable
from longmemory.maintenance.sqlite.log import Log

LONGEST_READ_SECONDS = 4.0
GRACE_SECONDS = 0.1
POLL_SECONDS = 0.02
MOST_TRACKED_PAGES = 250_000  # About 16 MB of memory.


class Checkpointer:
    def __init__(self, database: Path, connection: sqlite3.Connection) -> None:
        self.database, self.connection, self.log = database, connection, Log(database)
        # The pages that have passed through the log since the caller last emptied this set, or
        # None if that isn't known. It is known as long as nobody else restarts the log.
        self.changed: set[int] | None = None
        self.log_header = b""

    def pragma(self, name: str) -> int:
        return int(self.connection.execute(f"PRAGMA {name}").fetchone()[0])

    def trim(self) -> None:
        if self.log.is_long():
            with self.restarted("RESTART"):
                pass

    @contextmanager
    def restarted(self, mode: str) -> Iterator[None]:
        """Holds the writer's lock, with the whole log copied to the file and no reader in it."""
        seconds = self.time_reads()
        with writer_lock(self.database), self.tracking():
            # It waits for the open reads, copies the log, and waits for those begun meanwhile.
            self.pragma(f"busy_timeout = {1000 * (2 * seconds + GRACE_SECONDS):.0f}")
            if self.pragma(f"wal_checkpoint({mode})"):
                raise held_up()
            yield

    def time_reads(self) -> float:
        """How long reads take at present."""
        before = self.litestream_checkpoints()
        # The first to end may have been nearly over. Those open after them have only just begun.
        seconds = self.time_open_reads() and max(self.time_open_reads(), self.time_open_reads())
        # Litestream's read may be short, but it lasts for as long as writes are held up.
        if self.litestream_checkpoints() != before:
            raise held_up()
        return seconds

    def litestream_checkpoints(self) -> list[tuple[int]]:
        """It counts them in a table of its own."""
        with suppress(sqlite3.OperationalError):
            return self.connection.execute("SELECT seq FROM _litestream_seq").fetchall()
        return []

    def time_open_reads(self) -> float:
        """Wait, without the lock, until the reads that are open now have ended."""
        with writer_lock(self.database):
            with self.tracking():
                pass  # Its commit can't be copied to the file until they have ended.
            goal, copied = self.copy_log()
        if copied >= goal:
            return 0
        start = time.monotonic()
        while copied < goal:
            if (waited := time.monotonic() - start) > LONGEST_READ_SECONDS:
                self.changed = None  # Or each retry would scan a growing log while writers wait.
                raise held_up()
            time.sleep(POLL_SECONDS + waited / 10)
            with writer_lock(self.database):
                _, copied = self.copy_log()
        return time.monotonic() - start

    def copy_log(self) -> tuple[int, int]:
        """As far as readers allow. Returns the frames in the log, and how many are in the file."""
        busy, logged, copied = self.connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        # Another program is checkpointing, or has restarted the log.
        if busy or self.log.header() != self.log_header:
            raise held_up()
        if copied == logged:  # The next commit may restart the log, so it has to be ours.
            with self.tracking():
                pass
        return logged, copied

    @contextmanager
    def tracking(self) -> Iterator[None]:
        """Note the log's pages, run a block that may restart it, and commit. Hold the lock."""
        version = self.pragma("data_version")
        known, self.changed = self.changed, None
        if known is not None and self.log.header() == self.log_header:
            known.update(self.log.pages())
            self.changed = known if len(known) <= MOST_TRACKED_PAGES else None
        try:
            yield
        finally:
            # It gives the log a header, and makes other connections drop their cached pages.
            self.connection.execute(f"PRAGMA user_version = {self.pragma('user_version')}")
            self.log_header = self.log.header()
            if self.pragma("data_version") != version:  # Another program has written meanwhile.
                self.changed = None


def held_up() -> Unavailable:
    return Unavailable(
        "A long read, such as a backup's or Litestream's, is using the write-ahead log."
    )
