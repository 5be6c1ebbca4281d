"""Erasing an owner, with everything that any app keeps for them."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from documents.models import Collection
from documents.removal import stop_uploads
from longmemory.core.db.transactions import writing
from longmemory.core.erasures import report_owner_erased
from longmemory.index.models import Scope
from longmemory.maintenance.erasure import mark_for_deletion, purge
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Owner, Tenant
from longmemory.tenants.owners import owner_lock_key
from stores.models import Store


def erase_owner(*, actor: Actor, name: str) -> bool:
    """Erase an owner, and say whether there was one."""
    with writing(owner_lock_key(actor.tenant_id, name)):
        if not (owner := Owner.objects.filter(tenant_id=actor.tenant_id, name=name).first()):
            report_owner_erased(actor.tenant_id, name)  # Searching makes no owner, but is logged.
            return False
        stop_uploads(Collection.objects.filter(owner=owner))
        with writing(*(store.lock_key for store in Store.objects.filter(owner=owner))):
            report_owner_erased(actor.tenant_id, name)
            erased = mark_for_deletion(*rows_naming_the_tenant(owner))
    purge(erased)
    return True


def rows_naming_the_tenant(owner: Owner) -> Iterator[QuerySet[Any]]:
    """The owner, and those of its rows and index scopes that a tenant reaches directly."""
    yield Owner.objects.filter(pk=owner.pk)
    for relation in Owner._meta.related_objects:
        rows = relation.related_model._base_manager.filter(**{relation.field.name: owner})
        for field in relation.related_model._meta.fields:
            if field.related_model is Tenant:
                yield rows
            elif field.related_model is Scope:
                yield Scope.objects.filter(pk__in=rows.values(field.attname))
