"""Clear a SQLite database's files of deleted text, while others go on using it.

`secure_delete` zeroes a deleted row, but not its copies: older pages in the write-ahead log, and
cells left in the unused middle of a b-tree page when SQLite moved them to a neighbour. VACUUM would
drop both, and stop all writes for as long as it takes to copy the database. This empties the log
and zeroes those gaps in place. No reader looks at a gap, so a crash half way harms nothing.

It runs as a process of its own, because closing a file drops all of a process's locks on it,
SQLite's among them. The layout is that of https://www.sqlite.org/fileformat2.html.
"""

import os
import sqlite3
import struct
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from longmemory.core.db.locks import writer_lock
from longmemory.core.errors import DomainError, Unavailable
from longmemory.core.faults import explain

READER_PATIENCE = 0.25  # In seconds. Writers wait meanwhile.
PAGES_A_TURN = 5_000
PAGES_A_READ = 256
HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # By a b-tree page's first byte.
# Other pages start with a page number, whose first byte could pass for a b-tree's from here on.
MOST_PAGES = 2**25
LOG_HEADER_BYTES, FRAME_HEADER_BYTES = 32, 24


def gap(page: bytes) -> range:
    """The bytes between a b-tree page's cell pointers and its cells."""
    if page[0] not in HEADER_BYTES:
        return range(0)
    cells, first_cell = struct.unpack_from(">HH", page, 3)
    return range(HEADER_BYTES[page[0]] + 2 * cells, min(first_cell or 65536, len(page)))


def is_coherent(page: bytes) -> bool:
    """Whether a b-tree page's cells all lie beyond its gap. A damaged page is left as evidence."""
    unused = gap(page)
    pointers = struct.iter_unpack(">H", page[HEADER_BYTES[page[0]] : unused.start])
    return all(unused.stop <= pointer < len(page) for (pointer,) in pointers)


def has_residue(page: bytes) -> bool:
    unused = gap(page)
    return bool(unused) and not page.startswith(bytes(len(unused)), unused.start)


def connect(database: Path) -> closing[sqlite3.Connection]:
    address = f"{database.as_uri()}?mode=rw"
    return closing(sqlite3.connect(address, READER_PATIENCE, isolation_level=None, uri=True))


def log_of(database: Path) -> Path:
    return Path(f"{database.resolve()}-wal")


def held_up() -> Unavailable:
    return Unavailable("A long read, such as a backup's, keeps the write-ahead log in use.")


def empty_log(connection: sqlite3.Connection) -> None:
    """Call with the writer's lock."""
    busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if busy:
        raise held_up()


class Scrubber:
    def __init__(self, database: Path, connection: sqlite3.Connection, descriptor: int) -> None:
        self.database, self.connection, self.descriptor = database, connection, descriptor
        self.page_size = self.pragma("page_size")
        if self.pragma("auto_vacuum") or self.pragma("page_count") >= MOST_PAGES:
            raise Unavailable("A database with auto_vacuum, or over 128 GB, can't be scrubbed.")

    def pragma(self, name: str) -> int:
        return int(self.connection.execute(f"PRAGMA {name}").fetchone()[0])

    def scrub(self) -> None:
        """Writers renumber pages, so only a survey that is dealt with in one turn is complete."""
        with writer_lock(self.database):
            empty_log(self.connection)  # If this fails, so would the rest, after far more work.
        while left := self.survey_and_wipe():
            for start in range(0, len(left), PAGES_A_TURN):
                with writer_lock(self.database):
                    self.wipe(left[start : start + PAGES_A_TURN])
        os.fsync(self.descriptor)

    def survey_and_wipe(self) -> list[int]:
        """Returns the pages with residue instead, if they are too many for one turn."""
        # While this read lasts, every page that changes stays in the log, where it is found below.
        self.connection.execute("BEGIN")
        self.pragma("schema_version")
        dirty = list(self.pages_with_residue())
        with writer_lock(self.database):
            changed = self.logged_pages()
            self.connection.rollback()
            if len(dirty) > PAGES_A_TURN:
                return dirty
            self.wipe(changed.union(dirty))
        return []

    def pages_with_residue(self) -> Iterator[int]:
        size, number = self.page_size, 0
        while run := os.pread(self.descriptor, PAGES_A_READ * size, number * size):
            for start in range(0, len(run), size):
                number += 1
                if has_residue(run[start : start + size]):
                    yield number

    def logged_pages(self) -> set[int]:
        with log_of(self.database).open("rb") as log:
            end = os.fstat(log.fileno()).st_size
            frames = range(LOG_HEADER_BYTES, end, FRAME_HEADER_BYTES + self.page_size)
            return {int.from_bytes(os.pread(log.fileno(), 4, start)) for start in frames} - {0}

    def wipe(self, numbers: Iterable[int]) -> None:
        with self.file_at_rest():
            for number in numbers:
                start = (number - 1) * self.page_size
                page = os.pread(self.descriptor, self.page_size, start)
                if page and has_residue(page) and is_coherent(page):
                    unused = gap(page)
                    os.pwrite(self.descriptor, bytes(len(unused)), start + unused.start)

    @contextmanager
    def file_at_rest(self) -> Iterator[None]:
        """With the log empty and SQLite's own write lock held, no program can change the file."""
        empty_log(self.connection)
        with self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            if log_of(self.database).stat().st_size:
                raise held_up()
            yield
            # Any commit makes other connections forget their copies of pages, stains and all.
            self.connection.execute(f"PRAGMA user_version = {self.pragma('user_version')}")


def scrub(database: Path) -> None:
    with database.open("r+b", buffering=0) as file, connect(database) as connection:
        Scrubber(database, connection, file.fileno()).scrub()


if __name__ == "__main__":
    try:
        scrub(Path(sys.argv[1]))
    except (DomainError, sqlite3.Error, OSError) as error:
        sys.exit(explain(error) or str(error))
