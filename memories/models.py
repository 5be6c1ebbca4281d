from django.db import models

from longmemory.core import columns
from longmemory.core.ids import IdKind
from memories.notes import paths
from stores.models import Store

NOTE_ID = IdKind("mem", "memory")
VERSION_ID = IdKind("memver", "memory version")


class Note(models.Model):
    """A text at a path in a store. A saved memory is one."""

    public_id = columns.public_id(NOTE_ID)
    store = models.ForeignKey(Store, models.CASCADE, related_name="notes", db_index=False)
    path = columns.OrderedText()
    version_id = columns.OrderedText(help_text="The public id of the newest version.")
    sha256 = columns.OrderedText()
    size = models.PositiveIntegerField()
    created_at = columns.timestamp()
    updated_at = columns.timestamp()
    occurred_at = models.DateTimeField()
    dated = models.BooleanField(default=False, help_text="If not, occurred_at follows each edit.")
    expires_at = models.DateTimeField(null=True, blank=True)
    pinned = models.BooleanField(default=False)
    metadata = columns.JsonText(default=dict, blank=True)
    content = models.TextField(blank=True)  # Last, so that reading the rest skips its pages.

    class Meta:
        constraints = [models.UniqueConstraint("store", "path", name="one_note_a_path")]
        indexes = [
            models.Index(fields=["store", "occurred_at", "id"], name="notes_by_time"),
            models.Index(fields=["store", "sha256"], name="notes_by_text"),
            models.Index(fields=["store"], name="pinned_notes", condition=models.Q(pinned=True)),
        ]

    @property
    def topic(self) -> str:
        return paths.topic_of(self.path)


class Operation(models.TextChoices):
    CREATED = "created"
    MODIFIED = "modified"
    DELETED = "deleted"


class Version(models.Model):
    """One change to a note. It outlives the note, so it names it by public id."""

    public_id = columns.public_id(VERSION_ID)
    store = models.ForeignKey(Store, models.CASCADE, related_name="versions", db_index=False)
    note_id = columns.OrderedText()
    operation = models.TextField(choices=Operation)
    created_by = columns.OrderedText(blank=True, help_text="An actor's id, or empty for nobody's.")
    created_at = columns.timestamp()
    redacted_by = columns.OrderedText(blank=True)
    redacted_at = models.DateTimeField(null=True, blank=True)
    # Null once redacted. A deletion has only the path.
    path = columns.OrderedText(null=True)
    sha256 = columns.OrderedText(null=True)
    size = models.PositiveIntegerField(null=True)
    content = models.TextField(null=True)  # noqa: DJ001 - "" is an empty note

    class Meta:
        indexes = [
            models.Index(fields=["store", "created_at", "id"], name="versions_by_age"),
            models.Index(fields=["note_id", "store", "created_at", "id"], name="versions_by_note"),
            models.Index(fields=["store", "created_by", "created_at"], name="versions_by_author"),
            models.Index(fields=["store", "operation", "created_at"], name="versions_by_operation"),
        ]
