"""Each scope of the index, beside the rows that it is made from."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from django.db.models import QuerySet

from documents import indexing as passages
from documents.models import Collection, Passage
from longmemory.core.db import sql
from longmemory.search.services import Item
from longmemory.tenants.owners import owner_lock_key
from memories.models import Note
from memories.notes.services import index_item
from preferences.events import indexing as events
from preferences.events.models import Event, EventLog
from stores.models import Store

BATCH = 50


class Kind(NamedTuple):
    columns: tuple[str, ...]
    item: Callable[[Any], Item]  # From a named tuple of those columns.


NOTES = Kind(("content", "occurred_at", "expires_at"), index_item)
PASSAGES = Kind(("heading", "text"), lambda row: Item(row.pk, passages.analyse(row)))
EVENTS = Kind(("text", "occurred_at"), lambda row: Item(row.pk, events.analyse(row)))


class IndexedSource(NamedTuple):
    label: str  # Holds no user's text.
    scope_id: int
    lock_key: str
    kind: Kind
    rows: QuerySet[Any]

    def refs(self) -> set[int]:
        return set(self.rows.values_list("pk", flat=True))

    def batches(self) -> Iterator[list[int]]:
        return sql.chunks(sorted(self.refs()), BATCH)

    def read(self, refs: list[int]) -> list[Any]:
        # By id alone: given the source's filter too, SQLite would walk all of it for each batch.
        rows = self.rows.model.objects.filter(pk__in=refs).order_by("pk")
        return list(rows.values_list("pk", *self.kind.columns, named=True))


def indexed_sources() -> list[IndexedSource]:
    in_use = {"scope__tenant__erased": False}
    return [
        *map(of_store, Store.objects.filter(**in_use)),
        *map(of_collection, Collection.objects.filter(**in_use).select_related("owner")),
        *map(of_event_log, EventLog.objects.filter(**in_use).select_related("owner")),
    ]


def of_store(store: Store) -> IndexedSource:
    rows = Note.objects.filter(store_id=store.pk)
    return IndexedSource(f"Store {store.public_id}", store.scope_id, store.lock_key, NOTES, rows)


def of_collection(held: Collection) -> IndexedSource:
    rows = Passage.objects.filter(document__collection_id=held.pk)
    return IndexedSource(
        f"Document collection {held.pk}", held.scope_id, held.lock_key, PASSAGES, rows
    )


def of_event_log(log: EventLog) -> IndexedSource:
    lock_key = owner_lock_key(log.owner.tenant_id, log.owner.name)
    rows = Event.objects.filter(owner_id=log.owner_id)
    return IndexedSource(f"Event log {log.pk}", log.scope_id, lock_key, EVENTS, rows)
