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
from memories.notes.services import Details, Draft, change_note, changing, create_notes
from stores.models import Store

VERSION_NOT_FOUND = "Version not found."
ALWAYS_KEPT = 2


def restore_version(*, actor: Actor, version: Version, expected_sha256: str | None = None) -> Note:
    """Give the note this version's text. A deleted note returns, with its id, to this path."""
    store, draft = version.store, draft_of(version)
    with changing(store):
        text_of(current_version(version))  # It may have been redacted since.
        if note := store.notes.filter(public_id=version.note_id).first():
            return change_note(
                actor=actor,
                note=note,
                content=draft.content,
                expected_sha256=expected_sha256,
                draft=draft,
            )
        return create_notes(actor=actor, store=store, drafts=[draft])[0]


def draft_of(version: Version) -> Draft:
    live = Note.objects.filter(store=version.store_id, public_id=version.note_id, dated=True)
    occurred_at = live.values_list("occurred_at", flat=True).first()
    details = Details(occurred_at=occurred_at) if occurred_at else Details()
    return Draft(*text_of(version), details, public_id=version.note_id)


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
    """Delete versions older than `days`, by default each tenant's retention.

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
        expired = unprotected(old.filter(store=store)).order_by("created_at", "id")
        for ids in sql.chunks(expired.values_list("id", flat=True)):
            yield len(ids) if dry_run else delete_versions(store, ids)


def delete_versions(store: Store, ids: list[int]) -> int:
    with writing(store.lock_key):  # Checked again: a deleted note may have been restored.
        request_scrub()
        return unprotected(Version.objects.filter(pk__in=ids)).delete()[0]


def unprotected(versions: QuerySet[Version]) -> QuerySet[Version]:
    """Leave out the newest versions of the notes that still exist."""
    live = Note.objects.filter(public_id=OuterRef("note_id"))
    newer = Version.objects.filter(
        note_id=OuterRef("note_id"),
        store=OuterRef("store"),
        created_at__gte=OuterRef("created_at"),
        id__gt=OuterRef("id"),
    )
    return versions.filter(~Exists(live) | Exists(newer[ALWAYS_KEPT - 1 :]))
