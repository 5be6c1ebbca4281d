"""The write transaction, and a consistent view for reads."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from django.db import connection, transaction

from longmemory.core import lanes, metrics
from longmemory.core.db import sql
from longmemory.core.db.locks import writer_lock


@contextmanager
def writing(*lock_keys: str) -> Iterator[None]:
    """An atomic write that is the only one to touch its lock_keys, such as an owner or a store.

    SQLite has one writer, whose lock is held through COMMIT so that no checkpoint races it.
    PostgreSQL locks each lock_key until the outermost transaction ends. Against deadlock, nested
    calls lock a tenant before an owner, and an owner before a store. Read what a write depends on
    inside the block, and do slow work before it.
    """
    with ExitStack() as held:
        if connection.in_atomic_block:
            begin(held, lock_keys)
        else:
            lanes.leave_reads_for(lanes.WRITES)
            with metrics.lock_wait("write"):
                if connection.vendor == "sqlite":
                    held.enter_context(writer_lock(connection.settings_dict["NAME"]))
                begin(held, lock_keys)
        yield


def begin(held: ExitStack, lock_keys: Iterable[str]) -> None:
    held.enter_context(transaction.atomic())
    lock(*lock_keys)


def lock(*lock_keys: str) -> None:
    """Add lock keys to the `writing` block that is open, without the savepoint of a nested one."""
    if connection.vendor == "postgresql":
        for lock_key in sorted(lock_keys):
            sql.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [lock_key])


@contextmanager
def reading() -> Iterator[None]:
    """Reads that all see one state of the database, and hold up no writer."""
    if connection.in_atomic_block:
        yield
        return
    sqlite = connection.vendor == "sqlite"
    sql.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
    try:
        yield
    finally:
        connection.rollback()
