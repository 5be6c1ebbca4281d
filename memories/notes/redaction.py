"""Taking text out of history."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import QuerySet

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.scrubbing import request_scrub
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict, Invalid, NotFound
from longmemory.tenants.actors import Actor
from memories.models import Note, Version
from memories.notes import paths
from memories.notes.history import current_version
from memories.notes.services import NOTE_NOT_FOUND, delete_note
from stores.models import Store

SWEEP = 200  # Versions read at once. Each can be 100 kB.


def forget_memory(*, actor: Actor, note_id: str, owner_name: str | None = None) -> None:
    """Delete an owner's memory and redact its history, which a replaced one still has."""
    history = Version.objects.filter(note_id=note_id, redacted_at=None)
    owners = {"owner__name": owner_name} if owner_name else {"owner__isnull": False}
    stores = Store.objects.filter(tenant_id=actor.tenant_id, **owners)
    if not (store := stores.filter(pk__in=history.values("store_id")).first()):
        raise NotFound(NOTE_NOT_FOUND)
    with writing(store.lock_key):
        for note in store.notes.filter(public_id=note_id):
            delete_note(actor=actor, note=note)
        redact(actor, history)


def redact_version(*, actor: Actor, version: Version) -> Version:
    with writing(version.store.lock_key):
        if Note.objects.filter(public_id=version.note_id, version_id=version.public_id).exists():
            raise Conflict("This is the note's current text. Change or forget the note first.")
        redact(actor, Version.objects.filter(pk=version.pk))
        return current_version(version)


class Sweep(NamedTuple):
    """What one step of `redact_containing` did."""

    read: int
    redacted: int
    live: list[Note]  # They hold the text now, so their newest versions stay.


def redact_containing(*, actor: Actor, text: str, dry_run: bool = False) -> Iterator[Sweep]:
    """Redact the tenant's past versions whose text or path holds `text`, exactly as written.

    Works as it is iterated, in short transactions.
    """
    if not text.strip():
        raise Invalid("The text to redact is blank.")
    versions = Version.objects.filter(store__tenant_id=actor.tenant_id, redacted_at=None)
    for ids in sql.chunks(versions.values_list("id", flat=True), SWEEP):
        found = holding(ids, paths.normal(text))
        notes = Note.objects.filter(public_id__in=[version.note_id for version in found])
        newest = {version.public_id for version in found}
        live = list(notes.filter(version_id__in=newest).select_related("store").defer("content"))
        past = newest - {note.version_id for note in live}
        if past and not dry_run:
            with writing():
                redact(actor, Version.objects.filter(public_id__in=past))
        yield Sweep(len(ids), len(past), live)


def holding(ids: list[int], text: str) -> list[Any]:
    """Compared here, since SQLite's LIKE ignores case and stops at a NUL."""
    rows = Version.objects.filter(pk__in=ids).values_list(
        "public_id", "note_id", "path", "content", named=True
    )
    return [r for r in rows if text in (r.path or "") or text in paths.normal(r.content or "")]


def redact(actor: Actor, versions: QuerySet[Version]) -> int:
    request_scrub()
    return versions.filter(redacted_at=None).update(
        path=None,
        content=None,
        sha256=None,
        size=None,
        details=None,
        redacted_at=clock.now(),
        redacted_by=actor.id,
    )
