"""One process's attempt at a dream: its lease, and its turns at writing."""

import gc
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from longmemory.core import clock
from longmemory.core.db.sql import text_chunks
from longmemory.core.db.transactions import writing
from longmemory.maintenance.deletion import PAUSE_SECONDS
from longmemory.tenants.actors import Actor
from memories.dreams.models import Dream
from memories.dreams.services import LEASE
from stores.models import Store

RENEW_SECONDS = 1.0
YIELD_SECONDS = 0.0005  # Python alone would make a request wait 5 ms after each of its queries.
BATCH_NOTES, BATCH_CHARS = 25, 20_000  # in one transaction

T = TypeVar("T")


class Stopped(Exception):
    """The dream was canceled or erased, or a later attempt has taken it over."""


class Failed(Exception):
    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.error = {"type": kind, "message": message}


class Attempt:
    def __init__(self, dream: Dream) -> None:
        self.dream = dream
        self.actor = Actor(dream.tenant_id, dream.created_by)
        self.renewed_at = time.monotonic()

    @contextmanager
    def writing(self, *stores: Store) -> Iterator[None]:
        """A transaction that only the latest attempt at an unended dream gets into."""
        dream = self.dream
        ours = Dream.objects.filter(pk=dream.pk, attempt=dream.attempt, ended_at=None)
        with without_garbage_collection(), writing(dream.lock_key):
            if not ours.update(leased_until=clock.now() + LEASE):
                raise Stopped
            with writing(*(store.lock_key for store in stores)):
                yield
        self.renewed_at = time.monotonic()
        time.sleep(PAUSE_SECONDS)

    def paced(self, items: Iterable[T]) -> Iterator[T]:
        """For a long loop: between items, renew the lease and let this process's requests run."""
        yielded_at = time.monotonic()
        for item in items:
            if time.monotonic() - yielded_at > YIELD_SECONDS:
                time.sleep(0)
                yielded_at = time.monotonic()
            if time.monotonic() - self.renewed_at > RENEW_SECONDS:
                with self.writing():
                    pass
            yield item

    def store(self, public_id: str) -> Store:
        for store in Store.objects.filter(
            public_id=public_id, tenant=self.dream.tenant_id, tenant__erased=False, archived_at=None
        ):
            return store
        side = "input" if public_id == self.dream.input_id else "output"
        raise Failed(f"{side}_memory_store_unavailable", f"{public_id} was deleted or archived.")


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """With 10,000 notes in memory a full collection takes 300 ms, and other writers would wait."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def batches(items: Iterable[T], chars_of: Callable[[T], int]) -> Iterator[list[T]]:
    return text_chunks(items, chars_of, BATCH_NOTES, BATCH_CHARS)
