from django.conf import settings
from django.db import models

from longmemory.core import columns
from longmemory.tenants.models import Tenant


class Membership(models.Model):
    """Lets a staff member into a tenant. A superuser needs none."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="memberships")

    class Meta:
        constraints = [models.UniqueConstraint("user", "tenant", name="one_membership_a_tenant")]


class LoginAttempt(models.Model):
    """A sign-in that has not succeeded. People mistype passwords as names, so both are hashed."""

    name = models.TextField(db_index=True)
    address = models.TextField(db_index=True)
    at = columns.timestamp()


class Submission(models.Model):
    """A form that was sent lately, and its encrypted answer once it has one."""

    digest = models.TextField(unique=True)
    answer = models.TextField()
    at = columns.timestamp()


class Tally(models.Model):
    """A day's changes of one kind, so that the dashboard needn't count history again."""

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    operation = models.TextField()
    count = models.PositiveBigIntegerField()
    last_version = models.BigIntegerField(db_index=True)
    # The newest store and the number of stores when it was counted, to notice an erasure by.
    last_store = models.BigIntegerField(default=0)
    stores = models.BigIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "day", "operation"], name="one_tally_a_day")
        ]
