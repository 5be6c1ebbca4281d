"""Hide documents at once, then delete them in short transactions."""

import math
import time
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet

from documents.models import Collection, Document, Passage, State
from longmemory.core.db import sql
from longmemory.core.db.scrubbing import request_scrub
from longmemory.core.db.transactions import writing
from longmemory.search import services as index

BATCH = 100  # passages written or deleted in one transaction
STALLED = timedelta(minutes=2)


def remove(collection: Collection, documents: QuerySet[Document], seconds: float = math.inf) -> int:
    """Take those documents out of the collection for good, and count them."""
    with writing(collection.lock_key):
        discarded = discard(documents)
    purge(discarded, seconds)
    return len(discarded)


def discard(documents: QuerySet[Document]) -> list[Document]:
    """Call inside `writing`, and `purge` them after it."""
    found = list(documents.select_related("collection__owner").defer("metadata"))
    documents.update(state=State.DISCARDED)
    return found


def stop_uploads(collections: QuerySet[Collection]) -> None:
    discard(Document.with_hidden.filter(collection__in=collections, state=State.STAGED))


def purge(documents: Iterable[Document], seconds: float = math.inf) -> None:
    """What takes longer than `seconds` is left to a sweep."""
    deadline = time.monotonic() + seconds
    for some in sql.chunks(documents, BATCH):
        while _purge_batch(some[0].collection, [document.id for document in some]):
            if time.monotonic() > deadline:
                return


def _purge_batch(collection: Collection, document_ids: list[int]) -> bool:
    """Whether more is left. The documents go with their last passages."""
    with writing(collection.lock_key):
        request_scrub()
        passages = Passage.objects.filter(document_id__in=document_ids)
        ids = list(passages.values_list("id", flat=True)[:BATCH])
        index.remove(collection.scope_id, ids)
        Passage.objects.filter(pk__in=ids).delete()
        if len(ids) == BATCH:
            return True
        Document.with_hidden.filter(pk__in=document_ids).delete()
        if Collection.objects.filter(pk=collection.id, documents=None).delete()[0]:
            index.drop_scope(collection.scope_id)
        return False


def sweep(*, now: datetime) -> int:
    """Finish what a crash cut short, and count the documents removed. With none, it only reads."""
    leftovers = Document.with_hidden.exclude(state=State.LIVE).filter(
        Q(state=State.DISCARDED) | Q(written_at__lt=now - STALLED)
    )
    untidy = Collection.objects.filter(pk__in=leftovers.values("collection"))
    return sum(remove(each, leftovers.filter(collection=each)) for each in untidy)
