"""What the platform's maintenance does with documents."""

from collections.abc import Iterator

from django.db.models import QuerySet

from documents import indexing
from documents.models import Collection, Passage, State
from longmemory.maintenance.sources import IndexedSource
from longmemory.search.services import Item
from stores.passwords import saved_passwords


def indexed_collections() -> Iterator[IndexedSource]:
    for collection in Collection.objects.filter(tenant__erased=False).select_related("owner"):
        yield IndexedSource(
            f"Document collection {collection.pk}",
            collection.scope_id,
            collection.lock_key,
            Passage.objects.filter(document__collection_id=collection.pk),
            to_items,
        )


def to_items(passages: QuerySet[Passage]) -> Iterator[Item]:
    for passage in passages.prefetch_related("document"):
        analysed = indexing.analyse(passage.document.name, passage.heading, passage.text)
        yield Item(passage.pk, analysed)


def texts_to_embed(tenant_id: int, passage_ids: list[int]) -> dict[int, str]:
    passages = Passage.objects.filter(pk__in=passage_ids).exclude(document__state=State.DISCARDED)
    texts = {each.pk: indexing.with_heading(each.heading, each.text) for each in passages}
    return saved_passwords(tenant_id).without_holders(texts)
