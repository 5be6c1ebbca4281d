"""What the platform's maintenance does with notes."""

import hashlib
import time
from collections.abc import Iterator
from functools import partial

from django.db.models import Count, Exists, F, OuterRef

from longmemory.core import clock
from longmemory.maintenance.deletion import PAUSE_SECONDS
from longmemory.maintenance.sources import IndexedSource
from memories.models import Note, Version
from memories.notes.history import prune_versions
from memories.notes.services import index_item
from stores.models import Store
from stores.passwords import saved_passwords


def indexed_stores() -> Iterator[IndexedSource]:
    for store in Store.objects.filter(tenant__erased=False).select_related("owner"):
        notes = Note._base_manager.filter(store_id=store.pk)
        yield IndexedSource(
            f"Store {store.public_id}",
            store.scope_id,
            store.lock_key,
            notes,
            partial(map, index_item),
        )


def texts_to_embed(tenant_id: int, note_ids: list[int]) -> dict[int, str]:
    notes = Note._base_manager.filter(pk__in=note_ids).values_list("pk", "content")
    return saved_passwords(tenant_id).without_holders(dict(notes))


def apply_retention() -> None:
    for _ in prune_versions(now=clock.now()):
        time.sleep(PAUSE_SECONDS)


def note_faults() -> Iterator[str]:
    stores = Store.objects.filter(tenant__erased=False)
    notes = Note.objects.filter(store__tenant__erased=False)
    for store in stores.annotate(held=Count("notes")).exclude(held=F("note_count")):
        yield f"Store {store.public_id} counts {store.note_count:,} notes, and has {store.held:,}."
    newest = Version.objects.filter(public_id=OuterRef("version_id"))
    for public_id in notes.exclude(Exists(newest)).values_list("public_id", flat=True):
        yield f"Note {public_id} lacks its newest version."
    texts = notes.values_list("public_id", "content", "sha256")
    for public_id, content, sha256 in texts.iterator():
        if hashlib.sha256(content.encode()).hexdigest() != sha256:
            yield f"Note {public_id} has a text that its checksum doesn't match."
