"""How many requests of each kind a worker runs at once.

Each kind has its own limit, so a search never queues behind writes, nor a write behind uploads.
A request that waits for its turn holds no database connection.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from longmemory.core import metrics
from longmemory.core.errors import Unavailable


class Lane:
    def __init__(self, name: str, *, size: int, timeout: float) -> None:
        self.name = name
        self.places = threading.Semaphore(size)
        self.timeout = timeout  # Seconds to wait for a place, or for PostgreSQL to answer.

    def try_enter(self) -> bool:
        return self.places.acquire(blocking=False)

    def wait_to_enter(self) -> None:
        with metrics.lock_wait(f"{self.name}_lane"):
            if not self.places.acquire(timeout=self.timeout):
                raise Unavailable(f"The server has been too busy for {self.timeout:g} seconds.")


# Reads seldom wait, so more of them at once would only compete for the interpreter.
READS = Lane("read", size=4, timeout=10)
WRITES = Lane("write", size=8, timeout=30)
BULK = Lane("bulk", size=16, timeout=900)

current: ContextVar[Lane | None] = ContextVar("lane", default=None)

# Django keeps a connection for each thread, and the server has a thread for each client. Requests
# share these instead. The last one returned is lent first, since its caches are warm.
idle_connections: list[BaseDatabaseWrapper] = []
borrowed: ContextVar[BaseDatabaseWrapper | None] = ContextVar("borrowed", default=None)


@contextmanager
def running_in(lane: Lane) -> Iterator[None]:
    try:
        enter(lane)
        yield
    finally:
        leave()


def leave_reads_for(lane: Lane) -> None:
    """Move a request that has turned out to be more than a read. Call outside a transaction."""
    if current.get() is not READS or lane is READS:
        return
    if lane.try_enter():
        READS.places.release()
    else:
        leave()
        lane.wait_to_enter()
        borrow_connection()
    current.set(lane)


@contextmanager
def stepped_out() -> Iterator[None]:
    """Give up the request's place while it waits for a service. Call outside a transaction."""
    lane = current.get()
    leave()
    try:
        yield
    finally:
        if lane:
            enter(lane)


def enter(lane: Lane) -> None:
    if not lane.try_enter():
        lane.wait_to_enter()
    current.set(lane)
    borrow_connection()


def leave() -> None:
    try:
        return_connection()
    finally:
        if lane := current.get():
            current.set(None)
            lane.places.release()


def borrow_connection() -> None:
    if connections.all(initialized_only=True):
        return  # This thread has its own, which may be in a transaction.
    try:
        database = idle_connections.pop()
    except IndexError:
        database = connections.create_connection(DEFAULT_DB_ALIAS)
        database.inc_thread_sharing()
    connections[DEFAULT_DB_ALIAS] = database
    borrowed.set(database)


def return_connection() -> None:
    if database := borrowed.get():
        borrowed.set(None)
        del connections[DEFAULT_DB_ALIAS]
        database.close_if_unusable_or_obsolete()
        idle_connections.append(database)
