"""Deleting any number of rows without holding up other writers.

A service hides the rows in one small write, and they are then deleted in short transactions. The
hidden rows are the record of what is left, so housekeeping can finish the work after a crash.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from django.db import DatabaseError

from longmemory.core.db.scrubbing import request_scrub
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Unavailable

BATCH = 100  # Rows that one step deletes.
TRANSACTION_SECONDS = 0.04  # How long other writers wait.
LONGEST_TRANSACTION_SECONDS = 0.2
PAUSE_SECONDS = 0.005
REQUEST_SECONDS = 0.2  # How long the caller waits. Most deletions are complete by then.

Steps = Iterator[None]


class Deletion(NamedTuple):
    lock_key: str
    steps: Steps  # A generator that yields after each batch, where the transaction may end.


def start(deletion: Deletion) -> None:
    """Delete what a request has time for. The rows are hidden, so a failure here harms nothing."""
    with suppress(Unavailable, DatabaseError):
        run_for(deletion, REQUEST_SECONDS)


def finish(find: Callable[[], Iterable[Deletion]]) -> None:
    """A second for each in turn, so that a large one delays no other."""
    while pending := list(find()):
        for deletion in pending:
            run_for(deletion, 1)


def run_for(deletion: Deletion, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while run_transaction(deletion) and time.monotonic() < deadline:
        time.sleep(PAUSE_SECONDS)


def run_transaction(deletion: Deletion) -> bool:
    """Whether more may be left."""
    queued_at = time.monotonic()
    with writing(deletion.lock_key):
        request_scrub()
        # Behind a long queue of writers, short transactions would fall behind new erasures.
        share = min((time.monotonic() - queued_at) / 2, LONGEST_TRANSACTION_SECONDS)
        deadline = time.monotonic() + max(TRANSACTION_SECONDS, share)
        return any(time.monotonic() > deadline for _ in deletion.steps)
