"""Hide documents at once, then delete them as `maintenance.deletion` describes."""

from datetime import timedelta

from django.db.models import Q, QuerySet

from documents.models import Collection, Document, Passage, State
from longmemory.core import clock
from longmemory.core.db.transactions import writing
from longmemory.core.erasures import report_erased
from longmemory.maintenance import deletion
from longmemory.maintenance.deletion import Deletion, Steps
from longmemory.search import services as index

STALLED = timedelta(minutes=2)  # An upload that has written nothing for so long has died.


def remove(collection: Collection, documents: QuerySet[Document]) -> int:
    """Take those documents out of the collection for good, and count them."""
    with writing(collection.lock_key):
        count = discard(collection, documents)
    purge(collection)
    return count


def discard(collection: Collection, documents: QuerySet[Document]) -> int:
    """Call inside `writing`, and `purge` after it."""
    ids = documents.values_list("public_id", flat=True)
    report_erased(collection.tenant_id, ids, owner_name=collection.owner_name)
    return documents.update(state=State.DISCARDED)


def stop_uploads(collections: QuerySet[Collection]) -> None:
    staged = Document.with_hidden.filter(collection__in=collections, state=State.STAGED)
    staged.update(state=State.DISCARDED)


def purge(collection: Collection) -> None:
    deletion.start(_deletion(collection))


def pending_deletions() -> list[Deletion]:
    collections = Collection.objects.filter(pk__in=_leftovers().values("collection"))
    return list(map(_deletion, collections.filter(tenant__erased=False).select_related("owner")))


def _leftovers() -> QuerySet[Document]:
    hidden = Document.with_hidden.exclude(state=State.LIVE)
    return hidden.filter(Q(state=State.DISCARDED) | Q(written_at__lt=clock.now() - STALLED))


def _deletion(collection: Collection) -> Deletion:
    return Deletion(collection.lock_key, _steps(collection))


def _steps(collection: Collection) -> Steps:
    """A collection goes with its last document."""
    leftovers = _leftovers().filter(collection=collection)
    while ids := list(leftovers.values_list("pk", flat=True)[: deletion.BATCH]):
        documents = Document.with_hidden.filter(pk__in=ids)
        documents.update(state=State.DISCARDED)  # A stalled upload that wakes up must fail.
        passages = Passage.objects.filter(document_id__in=ids)
        while refs := list(passages.values_list("pk", flat=True)[: deletion.BATCH]):
            index.remove(collection.scope_id, refs)
            Passage.objects.filter(pk__in=refs).delete()
            if len(refs) == deletion.BATCH:
                yield
        documents.delete()
    if Collection.objects.filter(pk=collection.pk, documents=None).delete()[0]:
        index.drop_scope(collection.scope_id)
