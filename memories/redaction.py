"""Taking text out of history."""

from django.db.models import QuerySet

from longmemory.core import clock
from longmemory.core.errors import NotFound
from longmemory.core.transactions import writing
from longmemory.tenants.actors import Actor
from memories.models import Version
from memories.services import delete_note
from stores.models import Store


def forget_memory(*, actor: Actor, note_id: str, owner_name: str | None = None) -> None:
    """Delete an owner's memory and redact its history, which a replaced one still has."""
    history = Version.objects.filter(note_id=note_id, redacted_at=None)
    owners = {"owner__name": owner_name} if owner_name else {"owner__isnull": False}
    stores = Store.objects.filter(tenant_id=actor.tenant_id, **owners)
    if not (store := stores.filter(pk__in=history.values("store_id")).first()):
        raise NotFound("Memory not found.")
    with writing(store.subject):
        for note in store.notes.filter(public_id=note_id):
            delete_note(actor=actor, note=note)
        redact(actor, history)


def redact(actor: Actor, versions: QuerySet[Version]) -> int:
    return versions.filter(redacted_at=None).update(
        path=None,
        content=None,
        sha256=None,
        size=None,
        redacted_at=clock.now(),
        redacted_by=actor.id,
    )
