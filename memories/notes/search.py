"""The memories of a search: the index ranks, and this reads the notes that it names."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import orjson
from django.db.models import Q

from longmemory.core.db import sql
from longmemory.search.arrays import Ints
from longmemory.search.ranking.notes import NoteHit, Ranking
from memories.models import Note
from memories.notes import paths
from memories.notes.labels import id_array, labelled_ids
from stores.sources import Source

Result = dict[str, Any]

COLUMNS = """id, public_id, store_id, path, occurred_at, metadata, pinned, key, role, speaker,
    conversation_id, content"""


@dataclass
class Found:
    """A search's memories, each under the id of its row."""

    notes: dict[int, Result] = field(default_factory=dict)
    hits: dict[int, NoteHit] = field(default_factory=dict)
    ranked: list[int] = field(default_factory=list)  # The results, best first.
    shown: list[int] = field(default_factory=list)  # For the prompt, the most useful first.

    def in_time_order(self) -> list[tuple[int, Result]]:
        """What the prompt should show, companions included."""
        refs = set(self.shown).union(*[self.hits[ref].companions for ref in self.shown])
        return [
            (ref, self.notes[ref]) for _, ref in sorted([(self.hits[r].place, r) for r in refs])
        ]


def read_ranking(ranking: Ranking, sources: Sequence[Source]) -> Found:
    hits = {hit.ref: hit for hit in ranking.hits + ranking.related}
    rows = read([*hits, *(hit.outdated_by for hit in hits.values() if hit.outdated_by)])
    by_store = {source.store_id: source for source in sources}
    notes = {ref: result(hit, rows, by_store) for ref, hit in hits.items()}
    return Found(notes, hits, [hit.ref for hit in ranking.hits], ranking.shown)


def result(hit: NoteHit, rows: dict[int, tuple[Any, ...]], sources: dict[int, Source]) -> Result:
    _, public_id, store_id, path, at, labels, is_pinned, key, role, name, chat, text = rows[hit.ref]
    return {
        "id": public_id,
        "memory_store_id": sources[store_id].public_id,
        "path": sources[store_id].mount_path + path,
        "text": text[hit.start : hit.end],
        "occurred_at": sql.stamp(at),
        "topic": paths.topic_of(path),
        "metadata": {} if labels == "{}" else orjson.loads(labels),
        "pinned": bool(is_pinned),
        "key": key,
        "role": role,
        "name": name,
        "conversation_id": chat,
        "in_context": False,
        "outdated_by": hit.outdated_by and rows[hit.outdated_by][1],
        "relevance": {"score": hit.score, "matched": hit.matched, "reasons": hit.reasons},
    }


def read(note_ids: list[int]) -> dict[int, tuple[Any, ...]]:
    return {
        row[0]: row
        for some in sql.chunks(note_ids)
        for row in sql.rows(
            f"SELECT {COLUMNS} FROM memories_note WHERE id IN ({sql.marks(some)})", some
        )
    }


def pinned(store_ids: list[int]) -> list[int]:
    statement = (
        f"SELECT id FROM memories_note WHERE pinned AND store_id IN ({sql.marks(store_ids)})"
    )
    return [note_id for (note_id,) in sql.rows(statement, store_ids)]


def filtered(store_ids: list[int], topics: Sequence[str], metadata: dict[str, Any]) -> Ints | None:
    """The notes under any of the topics whose metadata passes the filter, or None for all."""
    labelled = labelled_ids(store_ids, metadata) if metadata else None
    if not topics:
        return labelled
    inside = id_array(Note.objects.filter(under_topics(topics), store_id__in=store_ids))
    return inside if labelled is None else inside[np.isin(inside, labelled)]


def under_topics(topics: Sequence[str]) -> Q:
    folders = (paths.inside(f"/{topic}") for topic in topics)
    return Q(*(Q(path__gte=low, path__lt=high) for low, high in folders), _connector=Q.OR)
