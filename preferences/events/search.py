"""Finding an owner's events."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import orjson
from django.db.models import QuerySet

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.transactions import reading
from longmemory.search.matching import match
from longmemory.search.selectors import Query
from longmemory.tenants.actors import Actor
from longmemory.tenants.owners import find_owner_id
from preferences.assertions import habits
from preferences.events import indexing
from preferences.events.models import Event
from preferences.models import Assertion

Results = list[dict[str, Any]]

EVENTS = """
    SELECT id, public_id, external_id, kind, domain, text, payload, occurred_at
    FROM events_event WHERE id IN ({})
"""


def find_events(
    query: Query,
    *,
    owner_id: int,
    count: int,
    since: datetime | None = None,
    before: datetime | None = None,
    labels: Sequence[str] = (),
) -> Results:
    """The events whose text matches best. Every search runs this, hence the plain SQL."""
    if not (scope_id := indexing.find_scope_id(owner_id)):
        return []
    hits = match(query, scope_id, count=count, since=since, before=before, labels=labels)
    events = read([hit.ref for hit in hits])
    return [
        events[hit.ref] | {"relevance": {"score": hit.score, "matched": hit.matched}}
        for hit in hits
    ]


def search_events(*, actor: Actor, request: dict[str, Any]) -> Results:
    """What `EventSearchRequest` asks for: the best matches or, for an empty query, the newest."""
    zone, count = request.get("timezone"), request["limit"]
    since, before = (
        clock.start_of(request[bound], zone) if bound in request else None
        for bound in ("since", "before")
    )
    exact = {name: request[name] for name in ("kind", "domain") if name in request}
    with reading():
        if not (owner_id := find_owner_id(actor.tenant_id, request["user_id"])):
            return []
        if request["query"].strip():
            query = Query(request["query"], clock.start_of(clock.now(), zone), zone)
            labels = indexing.labels(**exact)
            return find_events(
                query, owner_id=owner_id, count=count, since=since, before=before, labels=labels
            )
        bounds = {"occurred_at__gte": since, "occurred_at__lt": before}
        passing = Event.objects.filter(
            owner=owner_id, **exact, **{lookup: time for lookup, time in bounds.items() if time}
        )
        newest = list(passing.order_by("-occurred_at", "-id").values_list("pk", flat=True)[:count])
        return list(map(read(newest).__getitem__, newest))


def read(keys: list[int]) -> dict[int, dict[str, Any]]:
    rows = sql.rows(EVENTS.format(sql.marks(keys)), keys) if keys else []
    return {
        pk: {
            "id": public_id,
            "external_id": external_id,
            "kind": kind,
            "domain": domain,
            "text": text,
            "payload": orjson.loads(payload),
            "occurred_at": clock.stamp(sql.from_column(occurred_at)),
        }
        for pk, public_id, external_id, kind, domain, text, payload, occurred_at in rows
    }


def events_behind(preference: Assertion) -> QuerySet[Event]:
    """The events from which a preference was inferred, newest first."""
    sources = habits.evidence_for(preference).values("source")
    return Event.objects.filter(pk__in=sources).order_by("-occurred_at", "-id")
