"""Who is signed in, and what they may see."""

from datetime import UTC, datetime
from typing import TypeVar, cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest

from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Tenant
from longmemory.tenants.modes import is_keyed, local_tenant_id

M = TypeVar("M", bound=Model)


def local_operator() -> User:
    """Never saved, so that no account is left over when the data moves to keyed mode."""
    epoch = datetime.fromtimestamp(0, UTC)
    return User(pk=0, username="operator", is_staff=True, is_superuser=True, date_joined=epoch)


def signed_in(request: HttpRequest) -> User:
    return cast(User, request.user)


def is_superuser(request: HttpRequest) -> bool:
    return signed_in(request).is_superuser


def actor_id(user: User) -> str:
    """The time keeps it apart from the id of another server's staff, in an imported history."""
    return f"user_{int(user.date_joined.timestamp() * 1000):012x}{user.pk:020x}"


def acting(request: HttpRequest, tenant_id: int) -> Actor:
    return Actor(tenant_id, actor_id(signed_in(request)))


def tenants_of(request: HttpRequest) -> QuerySet[Tenant]:
    tenants = Tenant.objects.order_by("name")
    if not is_keyed():
        return tenants.filter(pk=local_tenant_id())
    return tenants if is_superuser(request) else tenants.filter(memberships__user=request.user.pk)


def visible(request: HttpRequest, model: type[M], via: str = "tenant") -> QuerySet[M]:
    """The rows of this person's tenants. Every page starts from here."""
    return model._default_manager.filter(**{f"{via}__in": tenants_of(request)})


def require_keyed_mode() -> None:
    if not is_keyed():
        raise Http404


def require_superuser(request: HttpRequest) -> None:
    require_keyed_mode()
    if not is_superuser(request):
        raise PermissionDenied
