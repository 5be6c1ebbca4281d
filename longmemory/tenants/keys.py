"""API keys: shown once, stored as a hash."""

import hashlib
import secrets
from typing import NamedTuple

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Access, ApiKey, Tenant


class Holder(NamedTuple):
    actor: Actor
    rate_rps: float


def create_key(
    *, tenant: Tenant, name: str = "", access: str = Access.READ_WRITE
) -> tuple[ApiKey, str]:
    secret = f"lm_{secrets.token_urlsafe(32)}"
    with writing(tenant.lock_key):
        return tenant.keys.create(name=name, access=access, digest=digest(secret)), secret


def revoke_key(*, key: ApiKey) -> None:
    with writing():
        ApiKey.objects.filter(pk=key.pk).update(revoked_at=clock.now())


def digest(secret: str) -> str:
    # 256 random bits need no slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()


def holder_of(secret: str) -> Holder | None:
    """Asks the database every time, so that a revocation holds at once on every worker."""
    found = sql.row(
        "SELECT t.id, k.public_id, k.access, t.rate_rps, t.search_log_days"
        " FROM tenants_apikey k JOIN tenants_tenant t ON t.id = k.tenant_id"
        " WHERE k.digest = %s AND k.revoked_at IS NULL",
        [digest(secret)],
    )
    if found is None:
        return None
    tenant_id, key_id, access, rate_rps, log_days = found
    return Holder(Actor(tenant_id, key_id, access == Access.READ_ONLY, log_days > 0), rate_rps)
