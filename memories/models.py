from django.db import models

from longmemory.core import columns
from longmemory.core.ids import IdKind
from memories.notes import paths
from stores.models import Store

NOTE_ID = IdKind("mem", "memory")
VERSION_ID = IdKind("memver", "memory version")
CONVERSATION_ID = IdKind("sesn", "conversation")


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
    content = models.TextField(blank=True)  # After the columns that every note fills: it is long.
    key = columns.OrderedText(null=True, blank=True, help_text="The caller's name for it.")
    replaces = columns.OrderedText(null=True, blank=True, help_text="The id of what it outdated.")
    # Only a chat's message has these.
    role = columns.OrderedText(null=True, blank=True, help_text="`user` or `assistant`.")
    speaker = columns.OrderedText(null=True, blank=True)
    conversation_id = columns.OrderedText(null=True, blank=True, help_text="The caller's id.")

    class Meta:
        constraints = [
            models.UniqueConstraint("store", "path", name="one_note_a_path"),
            models.UniqueConstraint(
                "store", "key", name="one_note_a_key", condition=models.Q(key__isnull=False)
            ),
        ]
        indexes = [
            models.Index(fields=["store", "occurred_at", "id"], name="notes_by_time"),
            models.Index(fields=["store", "sha256"], name="notes_by_text"),
            models.Index(fields=["store", "path", "size"], name="note_sizes"),
            models.Index(fields=["store"], name="pinned_notes", condition=models.Q(pinned=True)),
            models.Index(
                fields=["store", "conversation_id", "occurred_at", "id"],
                name="notes_by_conversation",
                condition=models.Q(conversation_id__isnull=False),
            ),
        ]

    @property
    def topic(self) -> str:
        return paths.topic_of(self.path)


class Label(models.Model):
    """One value of a note's metadata, as a term of `core.db.labels`."""

    store = models.ForeignKey(Store, models.CASCADE, related_name="+", db_index=False)
    note = models.ForeignKey(Note, models.CASCADE, related_name="+")
    term = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["store", "term", "note"], name="labels_by_term")]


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
    details = columns.JsonText(null=True, help_text="The note's date, metadata and so on.")

    class Meta:
        indexes = [
            models.Index(fields=["store", "created_at", "id"], name="versions_by_age"),
            models.Index(fields=["note_id", "store", "created_at", "id"], name="versions_by_note"),
            models.Index(fields=["store", "created_by", "created_at"], name="versions_by_author"),
            models.Index(fields=["store", "operation", "created_at"], name="versions_by_operation"),
        ]


class Conversation(models.Model):
    """The messages that were saved under one `conversation_id`."""

    public_id = columns.public_id(CONVERSATION_ID)
    store = models.ForeignKey(Store, models.CASCADE, related_name="conversations", db_index=False)
    conversation_id = columns.OrderedText(help_text="The caller's id.")
    created_at = columns.timestamp()

    class Meta:
        constraints = [
            models.UniqueConstraint("store", "conversation_id", name="one_conversation_an_id")
        ]
        indexes = [models.Index(fields=["store", "created_at", "id"], name="conversations_by_age")]

    @property
    def notes(self) -> models.QuerySet[Note]:
        notes = Note.objects.filter(store=self.store_id, conversation_id=self.conversation_id)
        return notes.order_by("occurred_at", "id")


class Turn(models.Model):
    """That a message was sent, and after which one. It tells resent history from new turns.

    It outlives a forgotten message or conversation, so it holds hashes and no text.
    """

    store = models.ForeignKey(Store, models.CASCADE, related_name="turns", db_index=False)
    conversation_hash = columns.OrderedText()
    text_hash = columns.OrderedText()
    id_hash = columns.OrderedText(null=True, help_text="Of the message's `id`, if it had one.")
    occurred_at = models.DateTimeField(null=True, help_text="Only if the message gave it.")
    created_at = columns.timestamp()
    note_id = columns.OrderedText()
    previous_id = columns.OrderedText(null=True, help_text="The note of the message before it.")

    class Meta:
        indexes = [
            models.Index(fields=["store", "conversation_hash", "id"], name="turns_in_order"),
            models.Index(fields=["store", "text_hash"], name="turns_by_text"),
            models.Index(
                fields=["store", "id_hash"],
                name="turns_by_id",
                condition=models.Q(id_hash__isnull=False),
            ),
            models.Index(
                fields=["store", "occurred_at"],
                name="turns_by_time",
                condition=models.Q(occurred_at__isnull=False),
            ),
        ]
