"""Write documents in short transactions, unseen until the last, so that no writer waits long."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from django.db import DatabaseError

from documents import analysing, removal
from documents.models import Collection, Document, State, collection_lock_key, passage_ids
from documents.readers.sections import Excerpt
from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict, Unavailable
from longmemory.search import services as index
from longmemory.tenants.actors import Actor
from longmemory.tenants.owners import ensure_owner

BATCH = 100  # Passages written in one transaction.
PAUSE_SECONDS = 0.0002  # Without it, the thread that ends its turn would take the next one too.

# A worker's uploads take turns, so a save waits for one batch, however many are under way.
_turn = threading.Lock()
_INSERT = (
    "INSERT INTO documents_passage (id, document_id, text, page, heading)"
    " VALUES (%s, %s, %s, %s, %s)"
)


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


Batches = Iterator[tuple[list[Pending], list[index.Analysed]]]  # Analysed as each is taken.


def store(actor: Actor, place: Place, drafts: Sequence[Draft]) -> list[Stored]:
    """All the drafts take their namesakes' places at once, or none does."""
    documents = [draft.document for draft in drafts]
    pending = [
        Pending(document, position, excerpt)
        for document, excerpts in drafts
        for position, excerpt in enumerate(excerpts)
    ]
    batches = list(sql.chunks(pending, BATCH))
    texts = [[(each.name, e.heading, e.text) for each, _, e in batch] for batch in batches]
    with analysing.analysed(texts) as analyses:
        write = _write_at_once if len(batches) == 1 else _write_in_turns
        replaced = write(actor, place, documents, zip(batches, analyses, strict=True))
    if replaced:
        removal.purge(documents[0].collection)
    return [Stored(document, document.name in replaced) for document in documents]


def _write_at_once(
    actor: Actor, place: Place, documents: list[Document], batches: Batches
) -> set[str]:
    with _turn:
        batch = next(batches)
        with writing(collection_lock_key(actor.tenant_id, *place)):
            _stage(actor, place, documents)
            _write(documents, *batch)
            return _publish(documents)


def _write_in_turns(
    actor: Actor, place: Place, documents: list[Document], batches: Batches
) -> set[str]:
    _stage(actor, place, documents)
    try:
        while True:
            with _turn:
                if not (batch := next(batches, None)):
                    return _publish(documents)
                _write(documents, *batch)
            time.sleep(PAUSE_SECONDS)
    except BaseException:
        _abandon(documents)
        raise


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


def _write(documents: list[Document], batch: list[Pending], analysed: list[index.Analysed]) -> None:
    collection = documents[0].collection
    rows = [
        (passage_ids(each.id)[position], each.id, *excerpt) for each, position, excerpt in batch
    ]
    items = [index.Item(row[0], each) for row, each in zip(rows, analysed, strict=True)]
    with writing(collection.lock_key):
        _advance(documents, State.STAGED)
        sql.execute_many(_INSERT, rows)
        index.add(collection.scope_id, items)


def _publish(documents: list[Document]) -> set[str]:
    """The names of the documents that they replace."""
    collection = documents[0].collection
    with writing(collection.lock_key):
        namesakes = collection.documents.filter(name__in=[each.name for each in documents])
        replaced = set(namesakes.values_list("name", flat=True))
        if replaced:
            removal.discard(collection, namesakes)
        _advance(documents, State.LIVE)
    return replaced


def _advance(documents: list[Document], state: State) -> None:
    """Fails if an erasure or housekeeping has taken them meanwhile."""
    staged = Document.with_hidden.filter(pk__in=[each.id for each in documents], state=State.STAGED)
    if staged.update(state=state, written_at=clock.now()) != len(documents):
        raise Conflict("The upload was overtaken by an erasure, or stalled. Nothing was stored.")
    for document in documents:
        document.state = state


def _abandon(documents: list[Document]) -> None:
    staged = Document.with_hidden.filter(pk__in=[each.id for each in documents], state=State.STAGED)
    with suppress(Unavailable, DatabaseError):  # Then housekeeping does it.
        removal.remove(documents[0].collection, staged)
