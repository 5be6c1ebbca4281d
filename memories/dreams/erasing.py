"""Erasing the copies that dreams made of a user's memories, when those are erased."""

from longmemory.core.db.transactions import writing
from longmemory.core.erasures import Erased
from longmemory.maintenance.deletion import BATCH, Deletion, Steps
from longmemory.tenants.actors import operator
from memories.dreams.models import Copy
from memories.models import Note, Version
from memories.notes.redaction import redact
from memories.notes.services import remove
from stores.models import Store


def mark_copies(erased: Erased) -> None:
    if erased.ids is None:
        own = Store.objects.filter(tenant=erased.tenant_id, owner__name=erased.owner_name)
        copies = Copy.objects.filter(source_store_id__in=own.values("public_id"))
    else:
        copies = Copy.objects.filter(source_note_id__in=erased.ids)
    copies.update(is_due=True)


def pending_deletions() -> list[Deletion]:
    due = Copy.objects.filter(is_due=True).values("store")
    stores = Store.objects.filter(pk__in=due, tenant__erased=False)
    return [Deletion(store.lock_key, erasure_steps(store)) for store in stores]


def erasure_steps(store: Store) -> Steps:
    due = Copy.objects.filter(store=store, is_due=True)
    while copies := list(due.select_for_update()[:BATCH]):
        # A redaction is reported by note, and may have been of another version than the copied one.
        intact = intact_versions(store.tenant_id, [copy.source_version_id for copy in copies])
        gone = [copy for copy in copies if copy.source_version_id not in intact]
        forget(store, [copy.note_id for copy in gone])
        due.filter(pk__in=[copy.pk for copy in gone]).delete()
        due.filter(pk__in=[copy.pk for copy in copies]).update(is_due=False)
        yield


def intact_versions(tenant_id: int, version_ids: list[str]) -> set[str]:
    # By id alone: given the tenant too, SQLite would walk all of its versions.
    found = Version.objects.filter(public_id__in=version_ids, redacted_at=None)
    owners = found.values_list("public_id", "store__tenant")
    return {version_id for version_id, owner in owners if owner == tenant_id}


def forget(store: Store, note_ids: list[str]) -> None:
    """Wherever they have been moved, and from an archived store too."""
    actor = operator(store.tenant_id)
    for note in Note.objects.filter(public_id__in=note_ids).defer("content"):
        with writing(note.store.lock_key):
            note.store.refresh_from_db(fields=["note_count"])
            remove(actor, note.store, [note])
            chat = {"conversation_id": note.conversation_id}
            if note.conversation_id and not note.store.notes.filter(**chat).exists():
                note.store.conversations.filter(**chat).delete()
    redact(actor, Version.objects.filter(note_id__in=note_ids))
