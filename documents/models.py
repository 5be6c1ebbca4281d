from django.db import models

from longmemory.core import columns
from longmemory.core.ids import IdKind
from longmemory.index.models import Scope
from longmemory.tenants.models import Owner, Tenant
from longmemory.tenants.owners import owner_lock_key

DOCUMENT_ID = IdKind("doc", "document")
DEFAULT_KNOWLEDGE_BASE = "General"
POSITION_BITS = 20


class State(models.TextChoices):
    STAGED = "staged"  # Being written, in many short transactions.
    LIVE = "live"
    DISCARDED = "discarded"  # Being removed, likewise.


HIDDEN = (State.STAGED, State.DISCARDED)


class CollectionQuerySet(models.QuerySet["Collection"]):
    def knowledge_bases(self) -> "CollectionQuerySet":
        """With their counts. A knowledge base lasts as long as it holds a document."""
        return self.filter(name__isnull=False, documents__state=State.LIVE).annotate(
            document_count=models.Count("documents"),
            passage_count=models.Sum("documents__passage_count"),
        )


class Collection(models.Model):
    """Documents that are searched together: a named knowledge base, or an owner's own."""

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+")
    name = columns.OrderedText(null=True)
    owner = models.OneToOneField(Owner, models.CASCADE, null=True, related_name="collection")
    scope = models.OneToOneField(Scope, models.CASCADE, related_name="+")
    created_at = columns.timestamp()

    objects = CollectionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "name"],
                condition=models.Q(name__isnull=False),
                name="one_knowledge_base_a_name",
            ),
            models.CheckConstraint(
                condition=models.Q(name=None) ^ models.Q(owner=None), name="shared_or_own"
            ),
        ]

    @property
    def owner_name(self) -> str | None:
        return self.owner.name if self.owner else None

    @property
    def lock_key(self) -> str:
        return collection_lock_key(self.tenant_id, self.name, self.owner_name)


def collection_lock_key(tenant_id: int, name: str | None, owner_name: str | None) -> str:
    """What a write to a collection passes to `writing`."""
    return owner_lock_key(tenant_id, owner_name) if owner_name else f"documents:{tenant_id}:{name}"


class LiveDocuments(models.Manager["Document"]):
    def get_queryset(self) -> models.QuerySet["Document"]:
        return super().get_queryset().filter(state=State.LIVE)


class Document(models.Model):
    """What was read from a file. The file itself is not kept."""

    public_id = columns.public_id(DOCUMENT_ID)
    collection = models.ForeignKey(
        Collection, models.CASCADE, related_name="documents", db_index=False
    )
    state = models.TextField(choices=State, default=State.STAGED)
    name = columns.OrderedText()
    size = models.PositiveIntegerField(help_text="Of the file, in bytes.")
    pages = models.PositiveIntegerField(null=True, blank=True)
    passage_count = models.PositiveIntegerField("passages")
    created_at = columns.timestamp()
    written_at = columns.timestamp()  # Tells a slow upload from one that died.
    pages_without_text = columns.JsonText(default=list, blank=True)
    metadata = columns.JsonText(default=dict, blank=True)
    # For `ingest --sync`: a hash of the file, and the folder that it came from.
    digest = models.TextField(blank=True, db_default="")
    source = models.TextField(blank=True, db_default="")

    objects = LiveDocuments()
    with_hidden = models.Manager()  # noqa: DJ012 - not a field

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["collection", "name"],
                condition=models.Q(state=State.LIVE),
                name="one_document_a_name",
            )
        ]
        indexes = [
            models.Index(fields=["collection", "state", "id"], name="documents_in_order"),
            models.Index(
                fields=["collection"],
                condition=~models.Q(state=State.LIVE),
                name="hidden_documents",
            ),
        ]


def passage_ids(document_id: int) -> range:
    return range(document_id << POSITION_BITS, (document_id + 1) << POSITION_BITS)


class Passage(models.Model):
    # The document's id, then the position in it, so that one range hides a document from search.
    id = models.BigIntegerField(primary_key=True)
    document = models.ForeignKey(Document, models.CASCADE, related_name="passages", db_index=False)
    page = models.PositiveIntegerField(null=True, blank=True)
    heading = models.TextField(null=True, blank=True)  # noqa: DJ001 - null in every answer
    text = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["document", "id"], name="passages_in_order")]
