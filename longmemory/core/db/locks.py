"""One server a data folder, and one writer at a time among the processes that share it."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO

from django.conf import settings

from longmemory.core.errors import Conflict, Unavailable
from longmemory.core.faults import READ_ONLY, explain

WAIT_SECONDS = 20.0
POLL_SECONDS = 0.0005

threads = threading.Lock()
holder = threading.local()


@contextmanager
def writer_lock(database: Path) -> Iterator[None]:
    """Queue for the right to write, unless this thread has it.

    SQLite's own busy handler backs off, so a busy process starves the rest. Here a waiting process
    holds the turnstile, which the last writer must pass before it can write again.
    """
    if getattr(holder, "is_writing", False):
        yield
        return
    deadline = time.monotonic() + WAIT_SECONDS
    if not threads.acquire(timeout=WAIT_SECONDS):
        raise busy()
    try:
        with lock_file(f"{database}-writer") as writer:
            with lock_file(f"{database}-turnstile") as turnstile:
                wait_for(turnstile, deadline)
                wait_for(writer, deadline)
            holder.is_writing = True
            yield
    finally:
        holder.is_writing = False
        threads.release()


def claim_folder(data_dir: Path) -> None:
    """Hold the folder until this process ends. Its children don't inherit this kind of lock."""
    try:
        os.lockf(server_lock(data_dir), os.F_TLOCK, 0)
    except (BlockingIOError, PermissionError):
        raise Conflict(
            f"Another LongMemory server is already running on the data folder {data_dir}. "
            "Stop it, or choose another --data-dir."
        ) from None
    os.ftruncate(server_lock(data_dir), 0)


def publish_address(data_dir: Path, address: str) -> None:
    """Write it in the claimed folder's lock file, where the client's `Memory.local` reads it."""
    os.write(server_lock(data_dir), address.encode())


def refuse_if_served() -> None:
    """Before an upgrade: a server of another version would go on writing the old format."""
    try:
        os.lockf(server_lock(settings.CONFIG.data_dir), os.F_TEST, 0)
    except (BlockingIOError, PermissionError):
        raise Conflict(
            "The data needs an upgrade, and a server is still running on it. Stop the server first."
        ) from None


@cache  # Never closed, since closing any descriptor of the file would release the lock.
def server_lock(data_dir: Path) -> int:
    with lock_file(data_dir / "server.lock") as file:
        return os.dup(file.fileno())


@contextmanager
def hold(path: Path) -> Iterator[None]:
    """Lock a file, however long that takes."""
    with lock_file(path) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def lock_file(path: Path | str) -> IO[bytes]:
    try:
        return open(path, "ab", buffering=0)  # noqa: PTH123 - parsing a Path takes longer
    except OSError as error:
        raise Unavailable(explain(error) or READ_ONLY) from error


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
