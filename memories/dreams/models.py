from django.db import models

from longmemory.core import columns
from longmemory.core.ids import IdKind
from longmemory.tenants.models import Tenant
from stores.models import Store

DREAM_ID = IdKind("drm", "dream")
FINDING_ID = IdKind("finding", "finding")


class Dream(models.Model):
    """One tidying of a store. It outlives its stores, so it names them by public id."""

    class Status(models.TextChoices):
        PENDING = "pending"
        RUNNING = "running"
        COMPLETED = "completed"
        FAILED = "failed"
        CANCELED = "canceled"

    public_id = columns.public_id(DREAM_ID)
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="dreams", db_index=False)
    status = models.TextField(choices=Status, default=Status.PENDING)
    input_id = columns.OrderedText()
    output_id = columns.OrderedText(blank=True)
    origin_id = columns.OrderedText(help_text="The store that the input is a copy of, or itself.")
    session_ids = columns.JsonText(default=list)
    in_place = models.BooleanField()
    model = columns.JsonText(help_text="As the request gave it. No model runs.")
    error = columns.JsonText(null=True)
    created_by = columns.OrderedText(help_text="An actor's id.")
    created_at = columns.timestamp()
    ended_at = models.DateTimeField(null=True)
    archived_at = models.DateTimeField(null=True)
    # Only the latest attempt may write. Another may start once its lease has run out.
    attempt = models.PositiveIntegerField(default=0)
    leased_until = columns.timestamp()
    copied_through = models.BigIntegerField(default=0, help_text="The last input note copied.")

    class Meta:
        indexes = [
            models.Index(fields=["tenant", "created_at", "id"], name="dreams_by_age"),
            models.Index(fields=["output_id"], name="dreams_by_output"),
            models.Index(fields=["origin_id"], name="dreams_by_origin"),
            models.Index(fields=["id"], name="unended_dreams", condition=models.Q(ended_at=None)),
        ]

    @property
    def lock_key(self) -> str:
        return f"dream:{self.pk}"


class Finding(models.Model):
    """What a dream did to its output store, or asks about it. It holds ids and no text."""

    class Kind(models.TextChoices):
        DUPLICATE = "duplicate"
        EXPIRED = "expired"
        ADDED = "added"
        CONFLICT = "conflict"

    class Status(models.TextChoices):
        APPLIED = "applied"
        OPEN = "open"
        DISMISSED = "dismissed"

    public_id = columns.public_id(FINDING_ID)
    dream = models.ForeignKey(Dream, models.CASCADE, related_name="findings")
    store = models.ForeignKey(Store, models.CASCADE, related_name="findings", db_index=False)
    kind = models.TextField(choices=Kind)
    status = models.TextField(choices=Status)
    is_question = models.BooleanField(help_text="It was left open for someone to settle.")
    note_ids = columns.JsonText()
    version_ids = columns.JsonText(help_text="The notes' versions that the dream read or wrote.")
    fingerprint = columns.OrderedText(help_text="Equal if a later dream finds the same.")
    removed_version_id = columns.OrderedText(blank=True, help_text="What an undo restores.")

    class Meta:
        indexes = [models.Index(fields=["store", "fingerprint"], name="findings_by_fingerprint")]


class Copy(models.Model):
    """A note that a dream took from a user's own memory. It is erased when its source is."""

    store = models.ForeignKey(Store, models.CASCADE, related_name="+", db_index=False)
    note_id = columns.OrderedText()
    source_store_id = columns.OrderedText()
    source_note_id = columns.OrderedText()
    source_version_id = columns.OrderedText()
    is_due = models.BooleanField(default=False, help_text="Its source may have been erased.")

    class Meta:
        indexes = [
            models.Index(fields=["store", "note_id"], name="copies_by_note"),
            models.Index(fields=["source_store_id"], name="copies_by_source_store"),
            models.Index(fields=["source_note_id"], name="copies_by_source_note"),
            models.Index(fields=["store"], name="due_copies", condition=models.Q(is_due=True)),
        ]
