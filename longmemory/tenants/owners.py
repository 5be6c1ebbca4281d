from longmemory.core.characters import has_control
from longmemory.core.db import sql
from longmemory.core.errors import Invalid
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Owner


def check_name(name: str) -> str:
    """The rule for a name that must also work as a part of a URL."""
    if name in ("", ".", "..") or len(name) > 255 or "/" in name or has_control(name):
        raise Invalid(
            'Must be 1 to 255 characters with no "/" or control character, and not "." or "..".'
        )
    return name


def owner_lock_key(tenant_id: int, name: str) -> str:
    """What a write to an owner's data passes to `writing`."""
    return f"owner:{tenant_id}:{name}"


def find_owner_id(tenant_id: int, name: str) -> int | None:
    found = sql.row(
        "SELECT id FROM tenants_owner WHERE tenant_id = %s AND name = %s", [tenant_id, name]
    )
    return found[0] if found else None


def ensure_owner(*, actor: Actor, name: str) -> Owner:
    """The owner of that name, made if new. Call inside `writing(owner_lock_key(...))`."""
    return Owner.objects.get_or_create(tenant_id=actor.tenant_id, name=check_name(name))[0]
