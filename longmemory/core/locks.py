"""One writer at a time across all the processes that share a SQLite file."""

import fcntl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from longmemory.core.errors import Unavailable

WAIT_SECONDS = 20.0
POLL_SECONDS = 0.0005

threads = threading.Lock()


@contextmanager
def writer_lock(database: Path) -> Iterator[None]:
    """Queue for the right to write.

    SQLite's own busy handler backs off, so a busy process starves the rest. Here a waiting process
    holds the turnstile, which the last writer must pass before it can write again.
    """
    deadline = time.monotonic() + WAIT_SECONDS
    if not threads.acquire(timeout=WAIT_SECONDS):
        raise busy()
    try:
        with Path(f"{database}-writer").open("ab", buffering=0) as writer:
            with Path(f"{database}-turnstile").open("ab", buffering=0) as turnstile:
                wait_for(turnstile, deadline)
                wait_for(writer, deadline)
            yield
    finally:
        threads.release()


def wait_for(file: IO[bytes], deadline: float) -> None:
    while not try_lock(file):
        if time.monotonic() > deadline:
            raise busy()
        time.sleep(POLL_SECONDS)


def try_lock(file: IO[bytes]) -> bool:
    """Lock a file until it is closed, unless someone else has."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def busy() -> Unavailable:
    return Unavailable(f"Another write has held the database for {WAIT_SECONDS:.0f} seconds.")
