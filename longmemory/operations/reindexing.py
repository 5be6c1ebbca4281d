"""Rebuild the index in short transactions. Where it was sound, searches notice nothing."""

from collections.abc import Iterator, Sequence
from functools import cache

from django.db import DatabaseError

from longmemory.core import sql
from longmemory.core.faults import DAMAGED, explain
from longmemory.core.transactions import reading, writing
from longmemory.index import services as index
from longmemory.index.postings import postings
from longmemory.operations.shelves import BATCH, Shelf


def reindex(shelves: Sequence[Shelf]) -> Iterator[int]:
    """Yields the count of rows in each batch."""
    try:
        yield from rebuild_all(shelves)
    except DatabaseError as error:
        if explain(error) != DAMAGED:
            raise
        with writing():  # All scopes share the postings, so each now has faults and is cleared.
            postings().drop()
            postings().create()
        yield from rebuild_all(shelves)


def rebuild_all(shelves: Sequence[Shelf]) -> Iterator[int]:
    for shelf in shelves:
        remove_unsound(shelf)
        for refs in shelf.batches():
            rebuild(shelf, refs)
            yield len(refs)


def remove_unsound(shelf: Shelf) -> None:
    with reading():
        is_damaged = bool(index.faults(shelf.scope_id))
        strays = index.refs(shelf.scope_id) - shelf.refs()
    if is_damaged:
        with writing(shelf.subject):
            index.clear_scope(shelf.scope_id)
    for refs in sql.chunks(strays, BATCH):
        with writing(shelf.subject):
            index.remove(shelf.scope_id, refs)


def rebuild(shelf: Shelf, refs: list[int]) -> None:
    item = cache(shelf.kind.item)
    for row in shelf.read(refs):
        item(row)  # Analysed before the lock, and again under it only if the row has changed.
    with writing(shelf.subject):
        index.remove(shelf.scope_id, refs)
        index.add(shelf.scope_id, map(item, shelf.read(refs)))
