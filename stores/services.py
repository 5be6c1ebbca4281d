"""Making, changing, archiving and deleting stores."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime

from django.db.models import Model

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.core.erasures import report_erased
from longmemory.core.errors import Conflict, Invalid, NotFound, Refused
from longmemory.index.models import Scope
from longmemory.maintenance.erasure import mark_for_deletion, purge
from longmemory.search import services as index
from longmemory.tenants.actors import Actor
from longmemory.tenants.owners import ensure_owner
from stores.models import MAX_LABELS, FolderChange, Store
from stores.passwords import refuse_passwords

MAX_LIVE_SHARED = 1000
STORE_NOT_FOUND = "Memory store not found."


def create_store(
    *, actor: Actor, name: str, description: str = "", metadata: Mapping[str, str] | None = None
) -> Store:
    check_texts(actor, name=name, description=description, metadata=metadata)
    with writing(f"stores-of:{actor.tenant_id}"):
        live = Store.objects.filter(tenant_id=actor.tenant_id, owner=None, archived_at=None)
        if live.count() >= MAX_LIVE_SHARED:
            raise Refused(
                f"The workspace already keeps {MAX_LIVE_SHARED:,} live shared memory stores. "
                "Archive or delete one that it no longer needs."
            )
        return new_store(actor, name=name, description=description, metadata=dict(metadata or {}))


def ensure_own_store(*, actor: Actor, owner_name: str) -> Store:
    """An owner's own store, made at the first write. Call inside `writing(owner_lock_key(...))`."""
    return find_own_store(actor.tenant_id, owner_name) or new_store(
        actor, name=owner_name, owner=ensure_owner(actor=actor, name=owner_name)
    )


def find_own_store(tenant_id: int, owner_name: str) -> Store | None:
    """Its other fields are deferred. Every save asks, and a queryset would cost a tenth of one."""
    names = ["id", "public_id", "tenant_id", "owner_id", "scope_id", "name", "note_count"]
    found = sql.row(
        f"SELECT s.{', s.'.join(names)} FROM tenants_owner o"
        " JOIN stores_store s ON s.owner_id = o.id WHERE o.tenant_id = %s AND o.name = %s",
        [tenant_id, owner_name],
    )
    return Store.from_db("default", names, found) if found else None


def new_store(actor: Actor, **fields: object) -> Store:
    now = clock.now()
    scope = index.create_scope(tenant_id=actor.tenant_id)
    return Store.objects.create(
        tenant_id=actor.tenant_id, scope=scope, created_at=now, updated_at=now, **fields
    )


def change_store(
    *,
    actor: Actor,
    store: Store,
    name: str | None = None,
    description: str | None = None,
    metadata: Mapping[str, str | None] | None = None,
) -> Store:
    """Change what is given. A label set to None is removed, and labels left out stay."""
    with locked(store) as store:
        check_live(store.archived_at)
        labels = merge_labels(store.metadata, metadata or {})
        wanted = {"name": name, "description": description, "metadata": labels}
        if changes := {k: v for k, v in wanted.items() if v not in (None, getattr(store, k))}:
            check_texts(actor, **changes)
            update(store, updated_at=clock.now(), **changes)
    return store


def check_texts(actor: Actor, **texts: object) -> None:
    for field, text in texts.items():
        refuse_passwords(actor.tenant_id, text, what="text", field=field)


def merge_labels(labels: Mapping[str, str], changes: Mapping[str, str | None]) -> dict[str, str]:
    merged = {key: value for key, value in {**labels, **changes}.items() if value is not None}
    if len(merged) > MAX_LABELS:
        raise Invalid(f"A store has at most {MAX_LABELS} labels.", field="metadata")
    return merged


def archive_store(*, actor: Actor, store: Store) -> Store:
    """Make a store read-only for good. Tasks that have it keep it, and no new task gets it."""
    with locked(store) as store:
        if store.owner_id:
            raise Conflict("A worker's own memory cannot be archived.")
        if not store.archived_at:
            now = clock.now()
            update(store, archived_at=now, updated_at=now)
            store.attachments.all().delete()
    return store


def delete_store(*, actor: Actor, store: Store) -> None:
    if store.owner_id:
        raise Conflict("A worker's own memory goes when the worker does.")
    with locked(store) as store:
        store.attachments.all().delete()
        store.mounts.all().delete()
        report_erased(store.tenant_id, [store.public_id])
        FolderChange.objects.filter(target=store).delete()  # What has not moved in yet stays.
        erased = mark_for_deletion(
            Store.objects.filter(pk=store.pk), Scope.objects.filter(pk=store.scope_id)
        )
    purge(erased)


@contextmanager
def locked(store: Store) -> Iterator[Store]:
    """The store as it is under its lock: another write may have come first."""
    with writing(store.lock_key):
        if not (fresh := Store.objects.filter(pk=store.pk, tenant=store.tenant_id).first()):
            raise NotFound(STORE_NOT_FOUND)
        yield fresh


def check_live(archived_at: datetime | None) -> None:
    if archived_at:
        raise Refused("This memory store is archived and can only be read.")


def update(row: Model, **changes: object) -> None:
    for name, value in changes.items():
        setattr(row, name, value)
    row.save(update_fields=changes)
