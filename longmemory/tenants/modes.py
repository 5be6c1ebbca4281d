"""Local mode, with one tenant and no login, and keyed mode."""

from functools import cache

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from longmemory.core.db.transactions import writing
from longmemory.tenants.models import KeyedMode, Tenant

DEFAULT_TENANT = "default"


def is_keyed() -> bool:
    return bool(settings.CONFIG.admin_key)


def enter_mode() -> None:
    """Ready the data for the configured mode, unless that would open it to anyone."""
    with writing("mode"):
        if is_keyed():
            KeyedMode.objects.get_or_create()
        elif KeyedMode.objects.exists():
            raise ImproperlyConfigured(
                "This data has been served in keyed mode, so local mode won't open it. "
                "Set LM_ADMIN_KEY, or choose another --data-dir."
            )
        elif tenant := Tenant.objects.exclude(name=DEFAULT_TENANT).first():
            raise ImproperlyConfigured(
                f"This data has the tenant {tenant.name!r}, and local mode serves only one. "
                "Set LM_ADMIN_KEY, or choose another --data-dir."
            )
    if not is_keyed():
        local_tenant_id()


@cache
def local_tenant_id() -> int:
    with writing("mode"):
        keep_all = {"retention_days": None}
        return Tenant.objects.get_or_create(name=DEFAULT_TENANT, defaults=keep_all)[0].pk
