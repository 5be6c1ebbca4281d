"""Writing the log. A search only adds to its worker's queue, so it never waits for a write."""

import threading
from collections import defaultdict, deque
from functools import wraps
from typing import Any, NamedTuple, Protocol

import orjson

from longmemory.core import clock, logs, metrics
from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.core.http.serializers import Strict
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import KEY_ID
from memories.searchlog.erasing import ERASURES_KEPT, Erasures
from memories.searchlog.models import (
    SEARCH_ID,
    Erasure,
    LoggedSearch,
    lock_key,
    text_key,
    user_key,
)
from stores.passwords import saved_passwords, texts_in

Json = dict[str, Any]

QUEUE_BYTES = 32 * 1024 * 1024  # Reached only while the database takes no writes.
RESULT_LISTS = ("preferences", "memories", "related", "events", "documents")


class Queued(NamedTuple):
    size: int
    columns: Json


class Queue:
    def __init__(self) -> None:
        self.items: deque[Queued] = deque()
        self.size = 0
        self.lock = threading.Lock()

    def put(self, item: Queued) -> None:
        with self.lock:
            if self.size + item.size > QUEUE_BYTES:
                metrics.count_dropped("search_log")
                return
            self.items.append(item)
            self.size += item.size

    def take_all(self) -> deque[Queued]:
        with self.lock:
            taken, self.items, self.size = self.items, deque(), 0
        return taken


queue = Queue()
writer = threading.Lock()


class Search(Protocol):
    def __call__(self, *, actor: Actor, request: Json) -> Json: ...


class LoggedRequest(Strict):
    """A request whose validated data also has it `as_sent`, so that the log can replay it."""

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(data) | {"as_sent": data}


def logged(search: Search) -> Search:
    """Log the searches that come with an API key. The console's are only trials."""

    @wraps(search)
    def search_and_log(*, actor: Actor, request: Json) -> Json:
        if not (actor.may_log_searches and actor.id.startswith(KEY_ID.prefix)):
            return search(actor=actor, request=request)
        # Read first: the search may find whatever a later erasure removes.
        last_erasure = newest_erasure(actor.tenant_id)
        result = search(actor=actor, request=request)
        if last_erasure is not None:
            queue.put(describe(actor, request, result, last_erasure))
        return result

    return search_and_log


def newest_erasure(tenant_id: int) -> int | None:
    """Its id, 0 if there is none, or None if the tenant's log is off."""
    found = sql.row(
        "SELECT (SELECT coalesce(max(id), 0) FROM searchlog_erasure WHERE tenant_id = t.id)"
        " FROM tenants_tenant t WHERE id = %s AND search_log_days > 0 AND NOT erased",
        [tenant_id],
    )
    return found[0] if found else None


def describe(actor: Actor, request: Json, result: Json, last_erasure: int) -> Queued:
    found = [item for name in RESULT_LISTS for item in result.get(name, ())]
    keys = {item["id"] for item in found}
    keys.update(item["memory_store_id"] for item in found if "memory_store_id" in item)
    sent, ids = request["as_sent"], logs.request_ids.get()
    columns = {
        "public_id": SEARCH_ID(),
        "tenant_id": actor.tenant_id,
        "created_at": clock.now(),
        "request_id": ids.callers or ids.ours,
        "server_request_id": ids.ours,
        "trace_id": ids.trace,
        "api_key_id": actor.id,
        "last_erasure": last_erasure,
        "keys": " ".join(keys),
        "user_id": request["user_id"],
        "request": sent,
        "context": result["context"],
        "shown": [item["id"] for item in found if item.get("in_context", True)],
    }
    return Queued(len(orjson.dumps(columns)), columns)


def write_search_log() -> None:
    """Write what this worker has queued. After a failure it stays queued."""
    with writer:
        by_tenant = defaultdict(list)
        for item in queue.take_all():
            by_tenant[item.columns["tenant_id"]].append(item)
        try:
            for tenant_id, items in list(by_tenant.items()):
                write(tenant_id, [as_row(item.columns) for item in items])
                del by_tenant[tenant_id]
        finally:
            for items in by_tenant.values():
                for item in items:
                    queue.put(item)


def as_row(columns: Json) -> LoggedSearch:
    search = LoggedSearch(**columns, user_key=user_key(columns["user_id"]))
    # A message that is saved and later forgotten was first a query.
    said = texts_in([columns["request"].get(name) for name in ("query", "messages")])
    search.keys = " ".join([search.keys, *map(text_key, said)])
    return search


def write(tenant_id: int, searches: list[LoggedSearch]) -> None:
    with writing(lock_key(tenant_id)):
        if (newest := newest_erasure(tenant_id)) is None:
            return
        since = min(search.last_erasure for search in searches)
        later = Erasure.objects.filter(tenant=tenant_id, pk__gt=since) if newest > since else ()
        erasures = Erasures(later)
        too_old = clock.now() - ERASURES_KEPT / 2  # An erasure that it needs may soon be gone.
        kept = [s for s in searches if s.created_at > too_old and not erasures.remove(s)]
        passwords = saved_passwords(tenant_id)
        for search in kept:
            if passwords.found_in(search.request):
                search.request = None
        sql.insert(kept)
