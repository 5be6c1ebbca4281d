"""Writes to staff accounts. None is ever deleted, so history can always name its author."""

from collections.abc import Iterable

from django.contrib.auth.models import User

from longmemory.console.models import Membership
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict, Refused
from longmemory.tenants.models import Tenant


def save_member(*, by: User, member: User, tenants: Iterable[Tenant]) -> None:
    with writing("staff"):
        if member.pk == by.pk and not (member.is_active and member.is_superuser):
            raise Refused("You can't take away your own access. Ask another superuser.")
        if User.objects.filter(username=member.username).exclude(pk=member.pk).exists():
            raise Conflict("Someone already has this name.", field="username")
        member.is_staff = True
        member.save()
        member.memberships.all().delete()
        Membership.objects.bulk_create(Membership(user=member, tenant=each) for each in tenants)


def set_password(*, member: User, password: str) -> None:
    member.set_password(password)  # Slow by design, so before the lock.
    with writing("staff"):
        member.save(update_fields=["password"])
