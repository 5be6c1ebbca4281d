from django.db import models

from longmemory.core import columns
from longmemory.core.ids import IdKind

TENANT_ID = IdKind("tenant", "tenant")
KEY_ID = IdKind("apikey", "API key")


class TenantsInUse(models.Manager["Tenant"]):
    def get_queryset(self) -> models.QuerySet["Tenant"]:
        return super().get_queryset().filter(erased=False)


class Tenant(models.Model):
    """The trust boundary: every row belongs to one."""

    public_id = columns.public_id(TENANT_ID)
    name = columns.OrderedText(unique=True)
    rate_rps = models.FloatField("requests a second", default=0, help_text="0 means no limit.")
    retention_days = models.PositiveIntegerField(
        null=True, blank=True, default=30, help_text="How long versions are kept. Empty keeps all."
    )
    search_log_days = models.PositiveIntegerField(
        default=0, db_default=0, help_text="How long searches are logged for. 0 logs none."
    )
    created_at = columns.timestamp()
    erased = models.BooleanField(default=False, editable=False)  # Its rows are being deleted.

    objects = TenantsInUse()
    with_erased = models.Manager()  # noqa: DJ012 - the default manager comes first

    def __str__(self) -> str:
        return self.name

    @property
    def lock_key(self) -> str:
        """What a write to the tenant or its keys passes to `writing`."""
        return f"tenant:{self.pk}"


class Access(models.TextChoices):
    READ_WRITE = "read_write"
    READ_ONLY = "read_only"


class KeysInUse(models.Manager["ApiKey"]):
    def get_queryset(self) -> models.QuerySet["ApiKey"]:
        return super().get_queryset().filter(revoked_at=None)


class ApiKey(models.Model):
    public_id = columns.public_id(KEY_ID)
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="keys")
    name = models.TextField(blank=True)
    access = models.TextField(choices=Access, default=Access.READ_WRITE)
    digest = columns.OrderedText(unique=True, editable=False)
    created_at = columns.timestamp()
    revoked_at = models.DateTimeField(null=True, editable=False)  # History still shows its name.

    objects = KeysInUse()
    with_revoked = models.Manager()  # noqa: DJ012 - the default manager comes first

    def __str__(self) -> str:
        return self.public_id


class Owner(models.Model):
    """An end user or a worker, named by the caller."""

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="owners", db_index=False)
    name = columns.OrderedText()
    created_at = columns.timestamp()

    class Meta:
        constraints = [models.UniqueConstraint("tenant", "name", name="one_owner_a_name")]


class SharedBucket(models.Model):
    """A tenant's rate limit on PostgreSQL, where several nodes draw from it."""

    tenant = models.OneToOneField(
        Tenant, models.CASCADE, primary_key=True, related_name="+", db_constraint=False
    )
    tokens = models.FloatField()
    filled_at = models.FloatField()


class KeyedMode(models.Model):
    """A row here says that keyed mode has served this data, so local mode never may."""

    since = columns.timestamp()
