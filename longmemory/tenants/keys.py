"""API keys: shown once, stored as a hash."""

import hashlib
import secrets

from longmemory.core import sql
from longmemory.core.transactions import writing
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Access, ApiKey, Tenant


def create_key(
    *, tenant: Tenant, name: str = "", access: str = Access.READ_WRITE
) -> tuple[ApiKey, str]:
    secret = f"lm_{secrets.token_urlsafe(32)}"
    with writing():
        return tenant.keys.create(name=name, access=access, digest=digest(secret)), secret


def digest(secret: str) -> str:
    # 256 random bits need no slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()


def actor_for(secret: str) -> Actor | None:
    """Asks the database every time, so that a revocation holds at once on every worker."""
    found = sql.row(
        "SELECT tenant_id, public_id, access FROM tenants_apikey WHERE digest = %s",
        [digest(secret)],
    )
    return Actor(found[0], found[1], found[2] == Access.READ_ONLY) if found else None
