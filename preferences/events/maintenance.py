"""What the platform's maintenance does with events."""

from collections.abc import Iterator

from django.db.models import QuerySet

from longmemory.maintenance.sources import IndexedSource
from longmemory.search.services import Item
from longmemory.tenants.owners import owner_lock_key
from preferences.events import indexing
from preferences.events.models import Event, EventLog


def indexed_event_logs() -> Iterator[IndexedSource]:
    for log in EventLog.objects.filter(scope__tenant__erased=False).select_related("owner"):
        yield IndexedSource(
            f"Event log {log.pk}",
            log.scope_id,
            owner_lock_key(log.owner.tenant_id, log.owner.name),
            Event.objects.filter(owner_id=log.owner_id),
            to_items,
        )


def to_items(events: QuerySet[Event]) -> Iterator[Item]:
    return (indexing.as_item(event, indexing.analyse(event)) for event in events)
