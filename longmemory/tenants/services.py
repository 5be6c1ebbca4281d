"""Making and changing tenants. `maintenance.erasure` erases one."""

from typing import TypedDict, Unpack

from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict, NotFound
from longmemory.tenants.actors import Actor, operator
from longmemory.tenants.keys import create_key
from longmemory.tenants.models import Tenant
from longmemory.tenants.modes import DEFAULT_TENANT, local_tenant_id

NAMES = "tenant names"  # The lock key of a write that takes a name.


class Terms(TypedDict, total=False):
    name: str
    rate_rps: float
    retention_days: int | None
    search_log_days: int


def create_tenant(**terms: Unpack[Terms]) -> Tenant:
    with writing(NAMES):
        check_name_free(terms["name"])
        return Tenant.objects.create(**terms)


def create_tenant_with_key(**terms: Unpack[Terms]) -> tuple[Tenant, str]:
    with writing(NAMES):
        tenant = create_tenant(**terms)
        return tenant, create_key(tenant=tenant, name="first")[1]


def change_tenant(*, tenant: Tenant, **terms: Unpack[Terms]) -> Tenant:
    with writing(NAMES):
        if terms.get("name", tenant.name) != tenant.name:
            check_name_free(terms["name"])
        row = Tenant.objects.filter(pk=tenant.pk)
        row.update(**terms)
        for changed in row:
            return changed
    raise NotFound("Tenant not found.")


def check_name_free(name: str) -> None:
    for holder in Tenant.objects.filter(name=name):
        raise Conflict(f"The tenant {holder.public_id} already has this name.", field="name")


def tenant_named(name: str) -> Tenant:
    for tenant in Tenant.objects.filter(name=name):
        return tenant
    raise NotFound(f"No tenant is named {name!r}.")


def operator_in(tenant_name: str) -> Actor:
    """The actor of a command. `default` is made if need be, as local mode would make it."""
    is_local = tenant_name == DEFAULT_TENANT
    return operator(local_tenant_id() if is_local else tenant_named(tenant_name).pk)
