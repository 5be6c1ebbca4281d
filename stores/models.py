from django.db import models

from longmemory.core import columns
from longmemory.core.ids import IdKind
from longmemory.index.models import Scope
from longmemory.tenants.models import Owner, Tenant

STORE_ID = IdKind("memstore", "memory store")
OWN_CAPACITY = 250_000


class Store(models.Model):
    """Notes that are searched together: one owner's own, or shared in the tenant."""

    public_id = columns.public_id(STORE_ID)
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="stores", db_index=False)
    owner = models.OneToOneField(Owner, models.CASCADE, null=True, blank=True, related_name="store")
    scope = models.OneToOneField(Scope, models.RESTRICT, related_name="+", editable=False)
    name = models.TextField()
    description = models.TextField(blank=True)
    metadata = columns.JsonText(default=dict, blank=True)
    note_count = models.PositiveIntegerField("notes", default=0, editable=False)
    created_at = columns.timestamp()
    updated_at = columns.timestamp()
    archived_at = models.DateTimeField(null=True, blank=True, editable=False)

    class Meta:
        indexes = [models.Index(fields=["tenant", "created_at", "id"], name="stores_by_age")]

    @property
    def capacity(self) -> int:
        return OWN_CAPACITY if self.owner_id else 10_000

    @property
    def subject(self) -> str:
        """What a write to this store passes to `writing`."""
        return f"store:{self.pk}"
