"""Write documents in short transactions, unseen until the last, so that no writer waits long."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from typing import NamedTuple

from django.db import DatabaseError

from documents import indexing, removal
from documents.models import Collection, Document, Passage, State, collection_lock_key, passage_ids
from documents.readers.sections import Excerpt
from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict, Unavailable
from longmemory.search import services as index
from longmemory.tenants.actors import Actor
from longmemory.tenants.owners import ensure_owner


class Place(NamedTuple):
    """Where documents go. One of the two is None."""

    knowledge_base: str | None
    owner_name: str | None


class Draft(NamedTuple):
    document: Document  # Not yet saved.
    excerpts: Sequence[Excerpt]


class Stored(NamedTuple):
    document: Document
    replaced: bool


class Pending(NamedTuple):
    document: Document
    position: int
    excerpt: Excerpt
    analysed: index.Analysed


def store(actor: Actor, place: Place, drafts: Sequence[Draft]) -> list[Stored]:
    """All the drafts take their namesakes' places at once, or none does."""
    documents = [draft.document for draft in drafts]
    lock_key = collection_lock_key(actor.tenant_id, *place)
    batches: Iterable[list[Pending]] = sql.chunks(_pending(drafts), removal.BATCH)
    if is_small := sum(len(draft.excerpts) for draft in drafts) <= removal.BATCH:
        batches = list(batches)  # Analysed before the one transaction that they need.
    with writing(lock_key) if is_small else nullcontext():
        _stage(actor, place, documents)
        try:
            for batch in batches:
                _write(documents, batch)
            replaced = _publish(documents)
        except BaseException:
            if not is_small:
                _abandon(documents)
            raise
    with suppress(Unavailable, DatabaseError):  # The upload stands, and a sweep does the rest.
        removal.purge(replaced)
    names = {old.name for old in replaced}
    return [Stored(document, document.name in names) for document in documents]


def _pending(drafts: Sequence[Draft]) -> Iterable[Pending]:
    for document, excerpts in drafts:
        for position, excerpt in enumerate(excerpts):
            analysed = indexing.analyse(document.name, excerpt.heading, excerpt.text)
            yield Pending(document, position, excerpt, analysed)


def _stage(actor: Actor, place: Place, documents: list[Document]) -> None:
    with writing(collection_lock_key(actor.tenant_id, *place)):
        collection = _ensure_collection(actor, place)
        for document in documents:
            document.collection, document.written_at = collection, clock.now()
        Document.objects.bulk_create(documents)


def _ensure_collection(actor: Actor, place: Place) -> Collection:
    owner = ensure_owner(actor=actor, name=place.owner_name) if place.owner_name else None
    key = {"tenant_id": actor.tenant_id, "name": place.knowledge_base, "owner": owner}
    for collection in Collection.objects.filter(**key).select_related("owner"):
        return collection
    return Collection.objects.create(**key, scope=index.create_scope(tenant_id=actor.tenant_id))


def _write(documents: list[Document], batch: list[Pending]) -> None:
    collection = documents[0].collection
    passages = [
        Passage(id=passage_ids(document.id)[position], document=document, **excerpt._asdict())
        for document, position, excerpt, _ in batch
    ]
    items = [index.Item(row.id, each.analysed) for row, each in zip(passages, batch, strict=True)]
    with writing(collection.lock_key):
        _advance(documents, State.STAGED)
        Passage.objects.bulk_create(passages)
        index.add(collection.scope_id, items)


def _publish(documents: list[Document]) -> list[Document]:
    collection = documents[0].collection
    with writing(collection.lock_key):
        names = [document.name for document in documents]
        replaced = removal.discard(collection.documents.filter(name__in=names))
        _advance(documents, State.LIVE)
    return replaced


def _advance(documents: list[Document], state: State) -> None:
    """Fails if an erasure or a sweep has taken them meanwhile."""
    staged = Document.with_hidden.filter(pk__in=[each.id for each in documents], state=State.STAGED)
    if staged.update(state=state, written_at=clock.now()) != len(documents):
        raise Conflict("The upload was overtaken by an erasure, or stalled. Nothing was stored.")
    for document in documents:
        document.state = state


def _abandon(documents: list[Document]) -> None:
    staged = Document.with_hidden.filter(pk__in=[each.id for each in documents], state=State.STAGED)
    with suppress(Unavailable, DatabaseError):  # Then a sweep does it.
        removal.remove(documents[0].collection, staged)
