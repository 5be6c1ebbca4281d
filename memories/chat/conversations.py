"""Listing and forgetting conversations."""

from typing import Any

from django.db.models import Count, Max, Min, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from longmemory.core.db import sql
from longmemory.core.db.scrubbing import request_scrub
from longmemory.core.db.transactions import writing
from longmemory.core.errors import NotFound
from longmemory.tenants.actors import Actor
from memories.chat.turns import hash_of
from memories.models import Conversation, Note
from memories.notes.redaction import forget_notes

CONVERSATION_NOT_FOUND = "Conversation not found."
BATCH = 200


def with_summary(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    """Annotated with `message_count`, `first_message_at` and `last_message_at`."""
    notes = Note.objects.filter(
        store=OuterRef("store"), conversation_id=OuterRef("conversation_id")
    )

    def over_notes(aggregate: Any) -> Subquery:
        return Subquery(notes.values("conversation_id").annotate(value=aggregate).values("value"))

    return conversations.annotate(
        message_count=Coalesce(over_notes(Count("*")), 0),
        first_message_at=over_notes(Min("occurred_at")),
        last_message_at=over_notes(Max("occurred_at")),
    )


def forget_conversation(*, actor: Actor, owner_name: str, conversation_id: str) -> None:
    """Forget each of its messages, outdated ones too, in short transactions.

    Its turns stay, so that an app which sends it again doesn't bring it back.
    """
    conversations = Conversation.objects.filter(
        store__owner__tenant=actor.tenant_id,
        store__owner__name=owner_name,
        conversation_id=conversation_id,
    )
    if not (conversation := conversations.select_related("store").first()):
        raise NotFound(CONVERSATION_NOT_FOUND)
    store = conversation.store
    turns = store.turns.filter(conversation_hash=hash_of(conversation_id))
    for note_ids in sql.chunks(turns.values_list("note_id", flat=True), BATCH):
        forget_notes(actor=actor, store=store, note_ids=note_ids)
    with writing(store.lock_key):
        saved_meanwhile = conversation.notes.values_list("public_id", flat=True)
        for note_ids in sql.chunks(saved_meanwhile, BATCH):
            forget_notes(actor=actor, store=store, note_ids=note_ids)
        conversations.delete()
        request_scrub()
