"""One search: preferences, memories, events and passages, as results and as prompt text."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from django.conf import settings

from documents.search import find_passages
from longmemory.core import clock
from longmemory.core.db.transactions import reading
from longmemory.core.prompt import estimate_tokens
from longmemory.search.embeddings.queries import embed_query
from longmemory.search.selectors import Query, rank
from longmemory.tenants.actors import Actor
from memories.api.context import Writer
from memories.api.serializers.search import MAX_QUERY_CHARS
from memories.notes.folders import undeleted
from memories.notes.labels import id_array
from memories.notes.search import Found, filtered, pinned, read_ranking
from memories.searchlog.recording import logged
from preferences.events.search import find_events
from preferences.recall.reading import Recall, recall
from stores.passwords import saved_passwords
from stores.sources import own_source, shared_sources

T = TypeVar("T")
Results = list[dict[str, Any]]

DEFAULTS = {
    "standard": {"memories": 10, "events": 5, "documents": 5, "token_budget": 2000},
    "high": {"memories": 50, "events": 5, "documents": 5, "token_budget": 6000},
}


@logged
def search(*, actor: Actor, request: dict[str, Any]) -> dict[str, Any]:
    """Search as `SearchRequest` validated, and answer as `SearchResult`."""
    start = time.perf_counter()
    query, embeddings = read_query(actor.tenant_id, request)
    with reading():
        job = Search(actor, request, query)
        preferences = job.timed(job.preferences)
        found = job.timed(job.memories)
        events, passages = job.timed(job.events), job.timed(job.documents)
        writer = Writer(job.zone, job.own_store_id, saved_passwords(actor.tenant_id))
    kept = results = [[found.notes[ref] for ref in found.ranked], events, passages]
    if lowest := request.get("min_relevance"):
        found.shown = [ref for ref in found.shown if is_relevant(found.notes[ref], lowest)]
        kept = [[each for each in some if is_relevant(each, lowest)] for some in results]
    memories, events, passages = kept
    context = writer.write(preferences, found, events, passages, token_budget=job.token_budget)
    listed = {memory["id"] for memory in memories}
    return {
        "context": context.text,
        "preferences": preferences.preferences,
        "unresolved": preferences.unresolved,
        "memories": memories,
        "related": [n for n in found.notes.values() if n["in_context"] and n["id"] not in listed],
        "events": events,
        "documents": passages,
        "filtered_out": sum(map(len, results)) - sum(map(len, kept)),
        "omitted": context.omitted,
        "chars": len(context.text),
        "tokens_estimate": estimate_tokens(len(context.text)),
        "timings_ms": job.timings | {"total": milliseconds_since(start)},
    } | embeddings


class Search:
    """What the four parts of a search share: whose data, when, and the analysed query."""

    def __init__(self, actor: Actor, request: dict[str, Any], query: Query) -> None:
        self.tenant_id, self.request = actor.tenant_id, request
        self.accuracy: str = request.get("accuracy", settings.CONFIG.accuracy)
        self.query, self.at, self.zone = query, query.at, request.get("timezone")
        self.token_budget = request.get("token_budget", DEFAULTS[self.accuracy]["token_budget"])
        self.since, self.before = (
            clock.start_of(request[bound], self.zone) if bound in request else None
            for bound in ("since", "before")
        )
        name = request["user_id"]
        self.owner_id, self.sources = own_source(self.tenant_id, name) if name else (None, [])
        self.own_store_id = self.sources[0].public_id if self.sources else None
        self.shared = shared_sources(
            self.tenant_id, name, request.get("task_id"), request.get("memory_store_ids", ())
        )
        if paths := request.get("mount_paths"):  # By store id. MCP mounts stores with no task.
            self.shared = [s._replace(mount_path=paths.get(s.public_id, "")) for s in self.shared]
        self.sources += self.shared
        self.timings: dict[str, float] = {}

    def preferences(self) -> Recall:
        found = recall(
            owner_id=self.owner_id,
            at=self.at,
            persons=self.request.get("persons", ["*"]),
            domains=self.request.get("domains"),
            location=self.request.get("location"),
            occasion=self.request.get("occasion"),
            max_per_person=self.request.get("max_per_person"),
            token_budget=self.token_budget,
            query=self.query,
        )
        self.may_have_events = found.is_known
        return found

    def memories(self) -> Found:
        if not self.sources:
            return Found()
        request, store_ids = self.request, [source.store_id for source in self.sources]
        shared = f"shared stores of {self.tenant_id}"
        only = filtered(store_ids, request.get("topics", ()), request.get("metadata", {}))
        pins = pinned(store_ids)
        if any(source.is_changing for source in self.sources):
            left = id_array(undeleted(store_ids))
            only = left if only is None else np.intersect1d(only, left)
            pins = np.intersect1d(pins, left).astype(int).tolist()
        ranking = rank(
            self.query,
            [source.scope_id for source in self.sources],
            count=self.count("memories"),
            high=self.accuracy == "high",
            is_default_count="memories" not in request and "limit" not in request,
            since=self.since,
            before=self.before,
            only=only,
            include=pins,
            groups={source.scope_id: shared for source in self.shared},
            said=[m.text for m in request.get("messages", ()) if m.is_spoken],
        )
        return read_ranking(ranking, self.sources)

    def events(self) -> Results:
        if self.owner_id is None or not self.may_have_events or not (count := self.count("events")):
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


def is_relevant(result: dict[str, Any], lowest: float) -> bool:
    return bool(result["relevance"]["score"] >= lowest or result.get("pinned"))


def read_query(tenant_id: int, request: dict[str, Any]) -> tuple[Query, dict[str, str]]:
    """With what the answer says of the embeddings service. Call outside a transaction."""
    zone, said = request.get("timezone"), turns(request)
    query = Query.of_chat(said, clock.as_of(request.get("at"), zone), zone)
    if not settings.CONFIG.embeddings_url:
        return query, {}
    counts = (request.get(kind, request.get("limit")) for kind in ("memories", "documents"))
    spoken = [*said, *(message.text for message in request.get("messages", ()))]
    may_send = any(n != 0 for n in counts) and not saved_passwords(tenant_id).found_in(spoken)
    embedded, outcome = embed_query(query, tenant_id, may_send=may_send)
    return replace(query, embedded=embedded), {"embeddings": outcome}


def turns(request: dict[str, Any]) -> list[str]:
    """What was said, up to the user's last message."""
    if "query" in request:
        return [request["query"]]
    spoken = [message for message in request["messages"] if message.is_spoken]
    while spoken and spoken[-1].role != "user":
        spoken.pop()
    return [_shortened(message.text) for message in spoken] or [""]


def _shortened(text: str) -> str:
    """A chat may hold a pasted file, and the question is at one end of it."""
    half = MAX_QUERY_CHARS // 2
    return text if len(text) <= MAX_QUERY_CHARS else f"{text[:half]}\n{text[-half:]}"


def milliseconds_since(start: float) -> float:
    return round((time.perf_counter() - start) * 1000, 2)
