"""An owner's events in the search index."""

from longmemory.core.db import sql
from longmemory.search import services as index
from longmemory.tenants.models import Owner
from preferences.events.models import Event, EventLog


def find_scope_id(owner_id: int) -> int | None:
    found = sql.row("SELECT scope_id FROM events_eventlog WHERE owner_id = %s", [owner_id])
    return found[0] if found else None


def ensure_scope_id(owner: Owner) -> int:
    if scope_id := find_scope_id(owner.pk):
        return scope_id
    scope = index.create_scope(tenant_id=owner.tenant_id)
    return EventLog.objects.create(owner=owner, scope=scope).scope_id


def labels(**values: str) -> list[str]:
    """What the index filters by, for a `kind` and a `domain`."""
    return [f"{name} {value}" for name, value in values.items()]


def as_item(event: Event, analysed: index.Analysed) -> index.Item:
    return index.Item(event.pk, analysed, labels=labels(kind=event.kind, domain=event.domain))


def analyse(event: Event) -> index.Analysed:
    return index.analyse(event.text, occurred_at=event.occurred_at)
