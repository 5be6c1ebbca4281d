"""The memories of a search: the index ranks, and this reads the notes that it names."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import orjson
from django.db.models import Q

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.labels import with_labels
from longmemory.search.selectors import Hit, Query, rank
from memories.models import Note
from memories.notes import paths
from stores.sources import Source


def find_memories(
    query: Query,
    sources: Sequence[Source],
    *,
    count: int,
    high: bool,
    since: datetime | None,
    before: datetime | None,
    topics: Sequence[str],
    metadata: dict[str, Any],
) -> list[dict[str, Any]]:
    if not sources:
        return []
    by_store = {source.store_id: source for source in sources}
    pins = pinned(list(by_store))
    hits = rank(
        query,
        [source.scope_id for source in sources],
        count=count,
        high=high,
        since=since,
        before=before,
        only=labelled(list(by_store), topics, metadata) if topics or metadata else None,
        include=pins,
    )
    hits = make_room(hits, set(pins), count)
    notes = read([hit.ref for hit in hits])
    results = []
    for hit in hits:
        public_id, store_id, path, occurred_at, labels, is_pinned, content = notes[hit.ref]
        results.append(
            {
                "id": public_id,
                "memory_store_id": by_store[store_id].public_id,
                "path": by_store[store_id].mount_path + path,
                "text": content[hit.start : hit.end],
                "occurred_at": clock.stamp(sql.from_column(occurred_at)),
                "topic": paths.topic_of(path),
                "metadata": orjson.loads(labels),
                "pinned": bool(is_pinned),
                "relevance": {"score": hit.score, "matched": hit.matched},
            }
        )
    return results


def make_room(hits: list[Hit], pins: set[int], count: int) -> list[Hit]:
    """Pinned memories take the last places of the count, but leave the search half of them."""
    others = [hit.ref for hit in hits if hit.ref not in pins]
    room = max(count - (len(hits) - len(others)), (count + 1) // 2)
    dropped = set(others[room:])
    return [hit for hit in hits if hit.ref not in dropped]


def read(note_ids: list[int]) -> dict[int, tuple[Any, ...]]:
    return {
        row[0]: row[1:]
        for some in sql.chunks(note_ids)
        for row in sql.rows(
            "SELECT id, public_id, store_id, path, occurred_at, metadata, pinned, content"
            f" FROM memories_note WHERE id IN ({sql.marks(some)})",
            some,
        )
    }


def pinned(store_ids: list[int]) -> list[int]:
    statement = (
        f"SELECT id FROM memories_note WHERE pinned AND store_id IN ({sql.marks(store_ids)})"
    )
    return [note_id for (note_id,) in sql.rows(statement, store_ids)]


def labelled(store_ids: list[int], topics: Sequence[str], metadata: dict[str, Any]) -> list[int]:
    """The notes under any of the topics whose metadata has all of these values."""
    notes = Note.objects.filter(under_topics(topics), store_id__in=store_ids)
    if not metadata:
        return list(notes.values_list("id", flat=True))
    return [note_id for (note_id,) in with_labels(notes, metadata, "id")]


def under_topics(topics: Sequence[str]) -> Q:
    folders = (paths.inside(f"/{topic}") for topic in topics)
    return Q(*(Q(path__gte=low, path__lt=high) for low, high in folders), _connector=Q.OR)
