"""Rebuild the index in short transactions. Where it was sound, searches notice nothing."""

from collections.abc import Iterator, Sequence

from django.db import DatabaseError

from longmemory.core.db import sql
from longmemory.core.db.transactions import reading, writing
from longmemory.core.faults import DAMAGED, explain
from longmemory.index.postings import postings
from longmemory.maintenance.sources import IndexedSource
from longmemory.search import services as index
from longmemory.search.embeddings import storage as embeddings

BATCH = 50


def reindex(sources: Sequence[IndexedSource]) -> Iterator[int]:
    """Yields the count of rows in each batch."""
    with writing():
        embeddings.delete_strays()
    try:
        yield from rebuild_all(sources)
    except DatabaseError as error:
        if explain(error) != DAMAGED:
            raise
        recreate_postings()  # All scopes share the postings, so each now has faults and is cleared.
        yield from rebuild_all(sources)


def recreate_postings() -> None:
    with writing():
        postings().drop()
        postings().create()


def rebuild_all(sources: Sequence[IndexedSource]) -> Iterator[int]:
    for source in sources:
        remove_unsound(source)
        for refs in sql.chunks(sorted(source.refs()), BATCH):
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
    """The rows are analysed before the lock, and again under it only if one has changed."""
    with reading():
        rows, items = list(source.select(refs).values_list()), source.items(refs)
    with writing(source.lock_key):
        if list(source.select(refs).values_list()) != rows:
            items = source.items(refs)
        index.remove(source.scope_id, refs)
        index.add(source.scope_id, items)
