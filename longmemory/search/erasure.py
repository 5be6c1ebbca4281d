"""Erasure of any size: gone from every answer at once, and from the database soon after.

Every read is scoped by tenant, so moving a few rows to an erased tenant hides all that hangs from
them. That tenant is then deleted in short transactions, and is itself the record of what is left
to do after a crash.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.db import DatabaseError, models
from django.db.models import QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete

from longmemory.core.db.scrubbing import request_scrub
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Unavailable
from longmemory.index.models import Scope
from longmemory.search import services as index
from longmemory.tenants.models import TENANT_ID, Tenant

BATCH = 100
TURN_SECONDS = 0.04  # How long other writers wait.
PAUSE_SECONDS = 0.005
REQUEST_SECONDS = 0.2  # How long the caller waits. Most erasures are complete by then.

Steps = Iterator[None]


def mark_for_deletion(*rows: QuerySet[Any]) -> Tenant:
    """Move rows, in order, to a new erased tenant. Call inside `writing`, and `purge` after it."""
    tenant = Tenant.objects.create(name=TENANT_ID(), erased=True)
    for some in rows:
        some.update(tenant=tenant)
    return tenant


def purge(tenant: Tenant) -> None:
    """Delete what a request has time for. The erasure stands, and housekeeping does the rest."""
    with suppress(Unavailable, DatabaseError):
        purge_for(tenant, REQUEST_SECONDS)


def purge_erased() -> None:
    """Each in turn, so that a vast one delays no other."""
    while tenants := list(Tenant.with_erased.filter(erased=True)):
        for tenant in tenants:
            purge_for(tenant, 1)


def purge_for(tenant: Tenant, seconds: float) -> None:
    steps, deadline = tenant_steps(tenant), time.monotonic() + seconds
    while take_turn(tenant, steps) and time.monotonic() < deadline:
        time.sleep(PAUSE_SECONDS)


def take_turn(tenant: Tenant, steps: Steps) -> bool:
    """Whether more may be left."""
    with writing(tenant.lock_key):
        request_scrub()
        deadline = time.monotonic() + TURN_SECONDS
        return any(time.monotonic() > deadline for _ in steps)


def tenant_steps(tenant: Tenant) -> Steps:
    """Texts go first, and then the index, which takes longer and holds no text."""
    yield from dependent_steps(Tenant, [tenant.pk])
    for scope_id in list(Scope.objects.filter(tenant=tenant).values_list("pk", flat=True)):
        while index.shrink(scope_id, BATCH):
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
            while batch := list(rows.values_list("pk", flat=True)[:BATCH]):
                yield from dependent_steps(relation.related_model, batch)
                table.filter(pk__in=batch).delete()
                yield
