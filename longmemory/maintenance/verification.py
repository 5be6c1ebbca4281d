"""Look for damage. Each check reads one state of the database, so the server can keep running."""

import hashlib
from collections.abc import Callable, Iterator
from functools import partial

from django.db import DatabaseError, connection
from django.db.models import Count, Exists, F, OuterRef

from longmemory.core.db import sql
from longmemory.core.db.transactions import reading
from longmemory.core.faults import DAMAGED, explain
from longmemory.maintenance.sources import IndexedSource, indexed_sources
from longmemory.search import services as index
from memories.models import Note, Version
from stores.models import Store

Faults = Iterator[str]


def find_faults() -> Faults:
    if connection.vendor == "sqlite":
        yield from surviving("The database file", file_faults)
    yield from surviving("The table of notes", note_faults)
    yield from surviving("The index", index_faults)


def surviving(subject: str, check: Callable[[], Faults]) -> Faults:
    try:
        yield from check()
    except DatabaseError as error:
        if explain(error) != DAMAGED:
            raise
        yield f"{subject} is damaged, and can't be read to its end."


def file_faults() -> Faults:
    for (verdict,) in sql.rows("PRAGMA integrity_check(20)"):
        if verdict != "ok":
            yield f"The database file is damaged: {' '.join(verdict.split())}"
    orphans = 'SELECT "table", parent, count(*) FROM pragma_foreign_key_check GROUP BY 1, 2'
    for table, parent, count in sql.rows(orphans):
        yield f"{count:,} rows of {table} name a row of {parent} that is missing."


def note_faults() -> Faults:
    stores = Store.objects.filter(tenant__erased=False)
    notes = Note.objects.filter(store__tenant__erased=False)
    for store in stores.annotate(held=Count("notes")).exclude(held=F("note_count")):
        yield f"Store {store.public_id} counts {store.note_count:,} notes, and has {store.held:,}."
    newest = Version.objects.filter(public_id=OuterRef("version_id"))
    for public_id in notes.exclude(Exists(newest)).values_list("public_id", flat=True):
        yield f"Note {public_id} lacks its newest version."
    for public_id, content, sha256 in notes.values_list(
        "public_id", "content", "sha256"
    ).iterator():
        if hashlib.sha256(content.encode()).hexdigest() != sha256:
            yield f"Note {public_id} has a text that its checksum doesn't match."


def index_faults() -> Faults:
    for source in indexed_sources():
        for fault in surviving("is unreadable: it", partial(shelf_faults, source)):
            yield f"{source.label}: its index {fault}. `longmemory reindex` rebuilds it."


def shelf_faults(source: IndexedSource) -> Faults:
    stale = 0
    with reading():
        yield from index.faults(source.scope_id)
        strays = index.refs(source.scope_id) - source.refs()
    for refs in source.batches():
        with reading():
            items = list(map(source.kind.item, source.read(refs)))
            stale += len(index.stale_refs(source.scope_id, items))
    if strays:
        yield f"holds {len(strays):,} texts that are gone"
    if stale:
        yield f"lacks or misreads {stale:,} texts"
