from django.db import models

from longmemory.core import columns
from longmemory.core.ids import IdKind
from longmemory.index.models import Scope
from longmemory.tenants.models import Access, Owner, Tenant

STORE_ID = IdKind("memstore", "memory store")
OWN_CAPACITY, SHARED_CAPACITY = 250_000, 10_000
TASK_ID = IdKind("task", "task")
PASSWORD_ID = IdKind("password", "saved password")
MAX_LABELS = 16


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
        indexes = [
            models.Index(fields=["tenant", "created_at", "id"], name="stores_by_age"),
            models.Index(
                fields=["tenant", "created_at", "id"],
                name="shared_stores_by_age",
                condition=models.Q(owner=None),
            ),
        ]

    @property
    def capacity(self) -> int:
        return OWN_CAPACITY if self.owner_id else SHARED_CAPACITY

    @property
    def lock_key(self) -> str:
        """What a write to this store passes to `writing`."""
        return f"store:{self.pk}"


class FolderChange(models.Model):
    """A move or a deletion of a large folder that has begun. The row goes when it is complete."""

    store = models.ForeignKey(Store, models.CASCADE, related_name="+")
    old = models.TextField()
    target = models.ForeignKey(Store, models.CASCADE, null=True, related_name="+")  # Null deletes.
    new = models.TextField(blank=True)
    actor_id = models.TextField()
    last_note_id = models.BigIntegerField()  # Notes made after the change began are left alone.
    after = models.TextField()  # The last path that is done.

    @property
    def lock_keys(self) -> set[str]:
        return {store.lock_key for store in (self.store, self.target) if store}


class Grant(models.Model):
    """A shared store as a worker is given it."""

    access = models.TextField(choices=Access, default=Access.READ_WRITE)
    instructions = models.TextField(blank=True, help_text="Tells the worker how to use the store.")

    class Meta:
        abstract = True


class Attachment(Grant):
    """A store that an owner's tasks get unless they name their own."""

    owner = models.ForeignKey(Owner, models.CASCADE, related_name="attachments", db_index=False)
    store = models.ForeignKey(Store, models.CASCADE, related_name="attachments")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("owner", "store", name="attached_once")]


class Task(models.Model):
    """One piece of a worker's work, with the stores that it may use."""

    public_id = columns.public_id(TASK_ID)
    owner = models.ForeignKey(Owner, models.CASCADE, related_name="tasks")
    created_at = columns.timestamp()


class Mount(Grant):
    """A store in a task, described as it was when the task was made."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="mounts", db_index=False)
    store = models.ForeignKey(Store, models.CASCADE, related_name="mounts")
    path = models.TextField()
    name = models.TextField()
    description = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("task", "path", name="one_mount_a_path")]

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[2]


class SavedPassword(models.Model):
    """A secret that no text of the tenant may hold."""

    public_id = columns.public_id(PASSWORD_ID)
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="saved_passwords")
    name = models.TextField()
    encrypted = models.TextField(editable=False)
    created_at = columns.timestamp()
