"""One search: preferences, memories, events and passages, as results and as prompt text."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from django.conf import settings

from documents.search import find_passages
from longmemory.core import clock
from longmemory.core.db.transactions import reading
from longmemory.core.prompt import estimate_tokens
from longmemory.search.selectors import Query
from longmemory.tenants.actors import Actor
from memories.api.context import write_context
from memories.notes.search import find_memories
from preferences.events.search import find_events
from preferences.recall.reading import Recall, recall
from stores.sources import own_source, shared_sources

T = TypeVar("T")
Results = list[dict[str, Any]]

DEFAULTS = {
    "standard": {"memories": 10, "events": 5, "documents": 5, "token_budget": 2000},
    "high": {"memories": 50, "events": 5, "documents": 5, "token_budget": 6000},
}


def search(*, actor: Actor, request: dict[str, Any]) -> dict[str, Any]:
    """Search as `SearchRequest` validated, and answer as `SearchResult`."""
    start = time.perf_counter()
    with reading():
        job = Search(actor, request)
        preferences = job.timed(job.preferences)
        found = {
            find.__name__: job.timed(find) for find in (job.memories, job.events, job.documents)
        }
    kept = {kind: relevant(found[kind], request.get("min_relevance", 0)) for kind in found}
    budget = request.get("token_budget", DEFAULTS[job.accuracy]["token_budget"])
    context, omitted = write_context(preferences, **kept, zone=job.zone, token_budget=budget)
    return {
        "context": context,
        "preferences": preferences.preferences,
        "unresolved": preferences.unresolved,
        **kept,
        "filtered_out": sum(len(found[kind]) - len(kept[kind]) for kind in found),
        "omitted": omitted + preferences.omitted,
        "chars": len(context),
        "tokens_estimate": estimate_tokens(len(context)),
        "timings_ms": job.timings | {"total": milliseconds_since(start)},
    }


class Search:
    """What the four parts of a search share: whose data, when, and the analysed query."""

    def __init__(self, actor: Actor, request: dict[str, Any]) -> None:
        self.tenant_id, self.request = actor.tenant_id, request
        self.accuracy: str = request.get("accuracy", settings.CONFIG.accuracy)
        self.zone = request.get("timezone")
        self.at = clock.as_of(request.get("at"), self.zone)
        self.query = Query(request["query"], self.at, self.zone)
        self.since, self.before = (
            clock.start_of(request[bound], self.zone) if bound in request else None
            for bound in ("since", "before")
        )
        name = request["user_id"]
        self.owner_id, self.sources = own_source(self.tenant_id, name) if name else (None, [])
        self.sources += shared_sources(
            self.tenant_id, name, request.get("task_id"), request.get("memory_store_ids", ())
        )
        self.timings: dict[str, float] = {}

    def preferences(self) -> Recall:
        return recall(
            owner_id=self.owner_id,
            at=self.at,
            persons=self.request.get("persons", ["*"]),
            domains=self.request.get("domains"),
            location=self.request.get("location"),
            occasion=self.request.get("occasion"),
            max_per_person=self.request.get("max_per_person"),
            token_budget=self.request.get("token_budget", DEFAULTS[self.accuracy]["token_budget"]),
            query=self.query,
        )

    def memories(self) -> Results:
        return find_memories(
            self.query,
            self.sources,
            count=self.count("memories"),
            high=self.accuracy == "high",
            topics=self.request.get("topics", ()),
            metadata=self.request.get("metadata", {}),
            since=self.since,
            before=self.before,
        )

    def events(self) -> Results:
        if self.owner_id is None or not (count := self.count("events")):
            return []
        return find_events(
            self.query, owner_id=self.owner_id, count=count, since=self.since, before=self.before
        )

    def documents(self) -> Results:
        if not (count := self.count("documents")):
            return []
        return find_passages(
            self.query,
            tenant_id=self.tenant_id,
            owner_id=self.owner_id,
            knowledge_bases=self.request.get("knowledge_bases"),
            count=count,
            metadata=self.request.get("metadata", {}),
        )

    def count(self, kind: str) -> int:
        return int(self.request.get(kind, self.request.get("limit", DEFAULTS[self.accuracy][kind])))

    def timed(self, part: Callable[[], T]) -> T:
        start = time.perf_counter()
        result = part()
        self.timings[part.__name__] = milliseconds_since(start)
        return result


def relevant(results: Results, lowest: float) -> Results:
    return [r for r in results if r["relevance"]["score"] >= lowest or r.get("pinned")]


def milliseconds_since(start: float) -> float:
    return round((time.perf_counter() - start) * 1000, 2)
