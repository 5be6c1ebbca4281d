"""Erasing a tenant, or a part of one such as an owner or a store.

Every read is scoped by tenant, so moving a few rows to an erased tenant hides all that depends on
them. That tenant is then deleted as `deletion` describes.
"""

from typing import Any

from django.db import models
from django.db.models import QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete

from longmemory.core.db.transactions import writing
from longmemory.index.models import Scope
from longmemory.maintenance import deletion
from longmemory.maintenance.deletion import Deletion, Steps
from longmemory.search import services as index
from longmemory.tenants.models import TENANT_ID, Tenant


def erase_tenant(*, tenant: Tenant) -> None:
    with writing(tenant.lock_key):
        tenant.keys.all().delete()
        Tenant.objects.filter(pk=tenant.pk).update(erased=True, name=tenant.public_id)
    purge(tenant)


def mark_for_deletion(*rows: QuerySet[Any]) -> Tenant:
    """Move rows, in order, to a new erased tenant. Call inside `writing`, and `purge` after it."""
    tenant = Tenant.objects.create(name=TENANT_ID(), erased=True)
    for some in rows:
        some.update(tenant=tenant)
    return tenant


def purge(tenant: Tenant) -> None:
    deletion.start(tenant_deletion(tenant))


def erased_tenants() -> list[Deletion]:
    return [tenant_deletion(tenant) for tenant in Tenant.with_erased.filter(erased=True)]


def tenant_deletion(tenant: Tenant) -> Deletion:
    return Deletion(tenant.lock_key, tenant_steps(tenant))


def tenant_steps(tenant: Tenant) -> Steps:
    """Texts go first, and then the index, which takes longer and holds no text."""
    yield from dependent_steps(Tenant, [tenant.pk])
    for scope_id in list(Scope.objects.filter(tenant=tenant).values_list("pk", flat=True)):
        while index.shrink(scope_id, deletion.BATCH):
            yield
        index.drop_scope(scope_id)
        yield
    Tenant.with_erased.filter(pk=tenant.pk).delete()


def dependent_steps(model: type[models.Model], ids: list[Any]) -> Steps:
    """The cascade that deleting these rows would cause, from the leaves up, a batch a step."""
    relations: Any = get_candidate_relations_to_delete(model._meta)
    for relation in relations:
        if relation.on_delete is models.CASCADE and relation.related_model is not Scope:
            table = relation.related_model._base_manager
            rows = table.filter(**{f"{relation.field.name}__in": ids}).order_by()
            while batch := list(rows.values_list("pk", flat=True)[: deletion.BATCH]):
                yield from dependent_steps(relation.related_model, batch)
                table.filter(pk__in=batch).delete()
                yield
