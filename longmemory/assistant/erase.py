"""Erasing an owner or a tenant, with everything that any app keeps for them."""

from longmemory.core.transactions import writing
from longmemory.index import services as index
from longmemory.index.models import Scope
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Owner, Tenant
from longmemory.tenants.owners import owner_subject
from stores.models import Store


def erase_owner(*, actor: Actor, name: str) -> bool:
    """Erase an owner, and say whether there was one."""
    with writing(owner_subject(actor.tenant_id, name)):
        if not (owner := Owner.objects.filter(tenant_id=actor.tenant_id, name=name).first()):
            return False
        with writing(*(store.subject for store in Store.objects.filter(owner=owner))):
            scope_ids = scopes_of(owner)
            owner.delete()
            for scope_id in scope_ids:
                index.drop_scope(scope_id)
    return True


def scopes_of(owner: Owner) -> list[int]:
    """The index scopes that the owner's rows name. Postings don't go with a cascade."""
    return [
        scope_id
        for relation in Owner._meta.related_objects
        for field in relation.related_model._meta.fields
        if field.related_model is Scope
        for scope_id in relation.related_model._base_manager.filter(
            **{relation.field.name: owner}
        ).values_list(field.attname, flat=True)
    ]


def erase_tenant(*, tenant: Tenant) -> None:
    with writing(tenant.subject):
        tenant.keys.all().delete()  # First and alone, so that no new request adds to the work.
    with writing(tenant.subject):
        for scope_id in Scope.objects.filter(tenant=tenant).values_list("id", flat=True):
            while index.shrink(scope_id):
                pass
        Tenant.objects.filter(pk=tenant.pk).delete()
