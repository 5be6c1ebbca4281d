"""Rebuild the index in short transactions. Where it was sound, searches notice nothing."""

from collections.abc import Iterator, Sequence
from functools import cache

from django.db import DatabaseError

from longmemory.core.db import sql
from longmemory.core.db.transactions import reading, writing
from longmemory.core.faults import DAMAGED, explain
from longmemory.index.postings import postings
from longmemory.maintenance.sources import BATCH, IndexedSource
from longmemory.search import services as index


def reindex(indexed_sources: Sequence[IndexedSource]) -> Iterator[int]:
    """Yields the count of rows in each batch."""
    try:
        yield from rebuild_all(indexed_sources)
    except DatabaseError as error:
        if explain(error) != DAMAGED:
            raise
        with writing():  # All scopes share the postings, so each now has faults and is cleared.
            postings().drop()
            postings().create()
        yield from rebuild_all(indexed_sources)


def rebuild_all(indexed_sources: Sequence[IndexedSource]) -> Iterator[int]:
    for source in indexed_sources:
        remove_unsound(source)
        for refs in source.batches():
            rebuild(source, refs)
            yield len(refs)


def remove_unsound(source: IndexedSource) -> None:
    with reading():
        is_damaged = bool(index.faults(source.scope_id))
        strays = index.refs(source.scope_id) - source.refs()
    if is_damaged:
        with writing(source.lock_key):
            index.clear_scope(source.scope_id)
    for refs in sql.chunks(strays, BATCH):
        with writing(source.lock_key):
            index.remove(source.scope_id, refs)


def rebuild(source: IndexedSource, refs: list[int]) -> None:
    item = cache(source.kind.item)
    for row in source.read(refs):
        item(row)  # Analysed before the lock, and again under it only if the row has changed.
    with writing(source.lock_key):
        index.remove(source.scope_id, refs)
        index.add(source.scope_id, map(item, source.read(refs)))
