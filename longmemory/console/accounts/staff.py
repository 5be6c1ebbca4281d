"""Writes to staff accounts. None is ever deleted, so history can always name its author."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session

from longmemory.console.models import Membership
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict, Refused
from longmemory.tenants.models import Tenant


def save_member(
    *,
    by: User,
    pk: int | None,
    new_password: str = "",
    joins: Iterable[Tenant] = (),
    leaves: Iterable[int] = (),
    **changes: Any,
) -> User:
    """Add an account, or change only what is given of the one with this key."""
    if new_password:
        changes["password"] = make_password(new_password)  # Slow by design, so before the lock.
    with writing("staff"):
        member = User.objects.get(pk=pk) if pk else User(is_staff=True)
        for name, value in changes.items():
            setattr(member, name, value)
        if pk == by.pk and not (member.is_active and member.is_superuser):
            raise Refused("You can't take away your own access. Ask another superuser.")
        if User.objects.filter(username=member.username).exclude(pk=pk or 0).exists():
            raise Conflict("Someone already has this name.", field="username")
        member.save()
        member.memberships.filter(tenant__in=leaves).delete()
        for tenant in joins:
            Membership.objects.get_or_create(user=member, tenant=tenant)
        if "is_active" in changes and pk != by.pk:
            end_sessions(member)
    return member


def end_sessions(member: User) -> None:
    """Django only ignores a disabled account's sessions, so enabling it would revive them."""
    for session in Session.objects.all():
        if session.get_decoded().get(SESSION_KEY) == str(member.pk):
            session.delete()


def set_password(*, member: User, password: str) -> None:
    member.set_password(password)
    with writing("staff"):
        member.save(update_fields=["password"])
