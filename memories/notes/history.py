"""Bringing a version back, and letting old ones go."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet

from longmemory.core.db import sql
from longmemory.core.db.scrubbing import request_scrub
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict, NotFound
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Tenant
from memories.models import Note, Version
from memories.notes.details import Details, from_snapshot
from memories.notes.errors import PreconditionFailed
from memories.notes.services import Draft, change_note, changing, create_notes
from stores.models import Store

VERSION_NOT_FOUND = "Version not found."
ALWAYS_KEPT = 2


def restore_version(
    *,
    actor: Actor,
    version: Version,
    expected_sha256: str | None = None,
    expected_version_id: str | None = None,
) -> Note:
    """Give the note this version's text, path and details. A deleted note returns, with its id."""
    store = version.store
    draft = Draft(*text_of(version), details_of(version), public_id=version.note_id)
    with changing(store):
        text_of(current_version(version))  # It may have been redacted since.
        note = store.notes.filter(public_id=version.note_id).first()
        if expected_version_id not in (None, newest_version_id(version, note)):
            raise PreconditionFailed("The note has changed since. Read its history again.")
        if not note:
            return create_notes(actor=actor, store=store, drafts=[draft])[0]
        details = draft.details.copy() if version.details else Details()
        if not details.pop("dated", False):
            details.pop("occurred_at", None)  # It follows each edit, and this is one.
        return change_note(
            actor=actor,
            note=note,
            path=draft.path,
            content=draft.content,
            expected_sha256=expected_sha256,
            draft=draft,
            **details,
        )


def newest_version_id(version: Version, note: Note | None) -> str:
    return note.version_id if note else history_of(version).latest("created_at", "id").public_id


def history_of(version: Version) -> QuerySet[Version]:
    return Version.objects.filter(note_id=version.note_id, store=version.store_id)


def details_of(version: Version) -> Details:
    """A version written by 0.1.0 has none, and takes those of the nearest one that has."""
    kept = history_of(version).filter(details__isnull=False).values_list("details", flat=True)
    later = kept.filter(created_at__gte=version.created_at).order_by("created_at", "id")
    if details := version.details or later.first() or kept.order_by("created_at", "id").last():
        return from_snapshot(details)
    return Details(occurred_at=version.created_at, dated=False)


def text_of(version: Version) -> tuple[str, str]:
    if version.path is None or version.content is None:
        raise Conflict("This version is a deletion or is redacted, so it has no text.")
    return version.path, version.content


def current_version(version: Version) -> Version:
    """The version as it is under the lock: it may have been redacted or pruned."""
    if fresh := version.store.versions.filter(pk=version.pk).first():
        return fresh
    raise NotFound(VERSION_NOT_FOUND)


def prune_versions(
    *, now: datetime, days: int | None = None, dry_run: bool = False
) -> Iterator[int]:
    """Delete versions that stopped being current over `days` ago: by default, the retention.

    Works as it is iterated, and yields how many each short transaction deleted.
    """
    for tenant in Tenant.objects.all():
        kept_days = tenant.retention_days if days is None else days
        if kept_days is not None and kept_days < now.toordinal() - 1:  # Longer would overflow.
            yield from prune_tenant(tenant, now - timedelta(days=kept_days), dry_run)


def prune_tenant(tenant: Tenant, cutoff: datetime, dry_run: bool) -> Iterator[int]:
    old = Version.objects.filter(created_at__lte=cutoff)
    stores = Store.objects.filter(Exists(old.filter(store=OuterRef("pk"))), tenant=tenant)
    for store in stores.only("pk"):
        # Oldest first, since a version's age is read from the one after it.
        versions = expired(old.filter(store=store), cutoff).order_by("created_at", "id")
        for ids in sql.chunks(versions.values_list("id", flat=True)):
            yield len(ids) if dry_run else delete_versions(store, ids, cutoff)


def delete_versions(store: Store, ids: list[int], cutoff: datetime) -> int:
    with writing(store.lock_key):  # Checked again: a deleted note may have been restored.
        request_scrub()
        still = expired(Version.objects.filter(pk__in=ids), cutoff).values_list("pk", flat=True)
        return Version.objects.filter(pk__in=list(still)).delete()[0]


def expired(old: QuerySet[Version], cutoff: datetime) -> QuerySet[Version]:
    """Leave out what was still current at the cutoff, and the newest versions of live notes."""
    live = Note.objects.filter(public_id=OuterRef("note_id"))
    newer = Version.objects.filter(
        note_id=OuterRef("note_id"),
        store=OuterRef("store"),
        created_at__gte=OuterRef("created_at"),
        id__gt=OuterRef("id"),
    )
    return old.filter(
        Exists(newer.filter(created_at__lte=cutoff)) | ~Exists(newer),
        ~Exists(live) | Exists(newer[ALWAYS_KEPT - 1 :]),
    )
