"""Clear a SQLite database's files of deleted text, while others go on using it.

`secure_delete` zeroes a deleted row, but not its copies: older pages in the write-ahead log, and
cells left in the unused middle of a b-tree page when SQLite moved them to a neighbour. VACUUM would
drop both, and stop all writes for as long as it takes to copy the database. This empties the log
and zeroes those gaps in place. The first scrub reads every page, and later ones only the pages that
have changed since.

No reader looks at a gap, so a crash half way harms nothing, provided that a write cut short by a
power failure leaves the bytes around it as they were. SQLite calls that "powersafe overwrite", and
assumes it by default for its own writes: https://www.sqlite.org/psow.html.

It runs as a process of its own, because closing a file drops all of a process's locks on it,
SQLite's among them. It reads a task from each line of its input, and answers each with a line:
an empty one, or why it failed.
"""

import os
import signal
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from longmemory.core.db.locks import hold, writer_lock
from longmemory.core.errors import DomainError, Unavailable
from longmemory.core.faults import explain
from longmemory.maintenance.sqlite import pages
from longmemory.maintenance.sqlite.checkpoints import Checkpointer

BATCH = 5_000  # Pages that are wiped while writers wait.


class Scrubber(Checkpointer):
    def __init__(self, database: Path, connection: sqlite3.Connection, descriptor: int) -> None:
        super().__init__(database, connection)
        self.descriptor = descriptor
        self.page_size = self.pragma("page_size")

    def scrub(self) -> None:
        """Writers move cells between pages, so the last pages and the log are cleared together."""
        if self.pragma("auto_vacuum") or self.pragma("page_count") >= pages.MOST_PAGES:
            raise Unavailable("A database with auto_vacuum, or over 128 GB, can't be scrubbed.")
        while not self.try_to_finish():
            self.wipe_in_batches()
        os.fsync(self.descriptor)

    def try_to_finish(self) -> bool:
        with self.restarted("TRUNCATE"):
            if self.changed is None or len(self.changed) > BATCH:
                return False
            self.wipe(self.changed)
            self.changed = set()
        return self.changed is not None

    def wipe_in_batches(self) -> None:
        """Pages that change meanwhile are tracked, and left for the next round."""
        every_page = range(1, self.pragma("page_count") + 1)
        numbers = every_page if self.changed is None else sorted(self.changed)
        self.changed = set()
        try:
            for start in range(0, len(numbers), BATCH):
                batch = numbers[start : start + BATCH]
                if residue := [number for number in batch if pages.has_residue(self.read(number))]:
                    with writer_lock(self.database):
                        self.wipe(residue)
                self.trim()
        except BaseException:
            self.changed = None
            raise

    def wipe(self, numbers: Iterable[int]) -> None:
        """Under SQLite's own write lock, no program can change a page that is not in the log."""
        with self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            for number in sorted(set(numbers).difference(self.log.pages())):
                page = self.read(number)
                if pages.has_residue(page) and pages.is_coherent(page):
                    gap = pages.gap(page)
                    os.pwrite(self.descriptor, bytes(len(gap)), self.offset(number) + gap.start)

    def read(self, number: int) -> bytes:
        return os.pread(self.descriptor, self.page_size, self.offset(number))

    def offset(self, number: int) -> int:
        return (number - 1) * self.page_size


def connect(database: Path) -> closing[sqlite3.Connection]:
    address = f"{database.as_uri()}?mode=rw"
    return closing(sqlite3.connect(address, timeout=1, isolation_level=None, uri=True))


@contextmanager
def open_scrubber(database: Path) -> Iterator[Scrubber]:
    with database.open("r+b", buffering=0) as file, connect(database) as connection:
        connection.executescript(
            "PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA wal_autocheckpoint=0;"
            "PRAGMA journal_size_limit=16000000"  # What a long read has made it grow to is freed.
        )
        yield Scrubber(database, connection, file.fileno())


def serve(database: Path) -> None:
    """Runs until its input ends."""
    with open_scrubber(database) as scrubber:
        tasks = {"scrub": scrubber.scrub, "trim": scrubber.trim}
        for line in sys.stdin:
            try:
                # One at a time: two would keep restarting the log that the other is tracking.
                with hold(Path(f"{database}-scrubber")):
                    tasks[line.strip()]()
                print(flush=True)
            except (DomainError, sqlite3.Error, OSError) as error:
                print(explain(error) or error, flush=True)


if __name__ == "__main__":
    for number in signal.SIGINT, signal.SIGPIPE:  # It ends with the server, without a traceback.
        signal.signal(number, signal.SIG_DFL)
    serve(Path(sys.argv[1]))
