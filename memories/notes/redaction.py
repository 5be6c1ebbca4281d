"""Taking text out of history."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import QuerySet

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.scrubbing import request_scrub
from longmemory.core.db.transactions import writing
from longmemory.core.erasures import report_erased
from longmemory.core.errors import Conflict, Invalid, NotFound
from longmemory.tenants.actors import Actor
from memories.models import Note, Version
from memories.notes import paths
from memories.notes.copies import ended_copies, with_copies
from memories.notes.details import USER_TEXTS
from memories.notes.history import current_version
from memories.notes.services import NOTE_NOT_FOUND, changing, remove
from memories.searchlog.erasing import erase_containing
from stores.models import Store
from stores.passwords import texts_in

SWEEP = 200  # Versions read at once. Each can be 100 kB.


def forget_memory(*, actor: Actor, note_id: str, owner_name: str | None = None) -> None:
    """Delete a memory and its copies and redact their history, which a replaced one still has."""
    history = Version.objects.filter(note_id=note_id, redacted_at=None)
    owners = {"owner__name": owner_name} if owner_name else {"owner__isnull": False}
    stores = Store.objects.filter(tenant_id=actor.tenant_id, **owners)
    if not (store := stores.filter(pk__in=history.values("store_id")).first()):
        raise NotFound(NOTE_NOT_FOUND)
    with writing(store.lock_key):
        note = store.notes.filter(public_id=note_id).first()
        live = {copy.public_id for copy in with_copies(note)} if note else set()
        copies = live or ended_copies(store, note_id)
        for note_ids in sql.chunks({note_id, *copies}):
            forget_notes(actor=actor, store=store, note_ids=note_ids)


def forget_notes(*, actor: Actor, store: Store, note_ids: list[str]) -> None:
    """Delete those of the store's notes that still exist, and redact all their versions."""
    # By id alone: given the store too, SQLite would walk all of it.
    notes = Note.objects.filter(public_id__in=note_ids).only("public_id", "store", "path")
    versions = Version.objects.filter(note_id__in=note_ids).values_list("pk", "store")
    with changing(store):
        if live := [note for note in notes if note.store_id == store.pk]:
            remove(actor, store, live)
        for ids in sql.chunks(pk for pk, store_id in versions if store_id == store.pk):
            redact(actor, Version.objects.filter(pk__in=ids), store)


def redact_version(*, actor: Actor, version: Version) -> Version:
    with writing(version.store.lock_key):
        if Note.objects.filter(public_id=version.note_id, version_id=version.public_id).exists():
            raise Conflict("This is the note's current text. Change or forget the note first.")
        redact(actor, Version.objects.filter(pk=version.pk), version.store)
        return current_version(version)


class Sweep(NamedTuple):
    """What one step of `redact_containing` did."""

    read: int
    redacted: int
    live: list[Note]  # They hold the text now, so their newest versions stay.


def redact_containing(*, actor: Actor, text: str, dry_run: bool = False) -> Iterator[Sweep]:
    """Redact the tenant's past versions that hold `text` anywhere, exactly as written.

    Works as it is iterated, in short transactions.
    """
    if not text.strip():
        raise Invalid("The text to redact is blank.", field="text")
    versions = Version.objects.filter(store__tenant_id=actor.tenant_id, redacted_at=None)
    for ids in sql.chunks(versions.values_list("id", flat=True), SWEEP):
        found = holding(ids, paths.normal(text))
        notes = Note.objects.filter(
            public_id__in=[version.note_id for version in found],
            version_id__in=[version.public_id for version in found],
        )
        live = list(notes.select_related("store").defer("content"))
        past = {version.public_id for version in found} - {note.version_id for note in live}
        if past and not dry_run:
            with writing():
                redact(actor, Version.objects.filter(public_id__in=past))
        yield Sweep(len(ids), len(past), live)
    if not dry_run:
        erase_containing(tenant_id=actor.tenant_id, text=text)


def holding(ids: list[int], text: str) -> list[Version]:
    """Compared here, since SQLite's LIKE ignores case and stops at a NUL."""
    rows = Version.objects.filter(pk__in=ids).values_list("pk", "path", "content", "details")
    found = [pk for pk, *data in rows if any(text in paths.normal(t) for t in texts_of(*data))]
    return list(Version.objects.filter(pk__in=found).only("public_id", "note_id"))


def texts_of(path: str | None, content: str | None, details: Any) -> Iterator[str]:
    return texts_in([path, content, *map((details or {}).get, USER_TEXTS)])


def redact(actor: Actor, versions: QuerySet[Version], store: Store | None = None) -> int:
    """Give `store` if they are all in one: only its owner's logged searches need checking."""
    request_scrub()
    report_erased(
        actor.tenant_id,
        versions.values_list("note_id", flat=True),
        owner_name=store.owner.name if store and store.owner else None,
        texts=versions.values_list("content", flat=True),  # type: ignore[arg-type]
    )
    return versions.filter(redacted_at=None).update(
        path=None,
        content=None,
        sha256=None,
        size=None,
        details=None,
        redacted_at=clock.now(),
        redacted_by=actor.id,
    )
