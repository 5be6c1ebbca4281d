from longmemory.core import clock
from longmemory.index import services as index
from longmemory.tenants.actors import Actor
from longmemory.tenants.owners import ensure_owner
from stores.models import Store


def ensure_own_store(*, actor: Actor, owner_name: str) -> Store:
    """An owner's own store, made at the first write. Call inside `writing(owner_subject(...))`."""
    for store in Store.objects.filter(owner__tenant_id=actor.tenant_id, owner__name=owner_name):
        return store
    now = clock.now()
    return Store.objects.create(
        tenant_id=actor.tenant_id,
        owner=ensure_owner(actor=actor, name=owner_name),
        scope=index.create_scope(tenant_id=actor.tenant_id),
        name=owner_name,
        created_at=now,
        updated_at=now,
    )
