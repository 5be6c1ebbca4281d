"""An own store's conversations and turns, as an export holds them."""

import re
from collections.abc import Iterator

from longmemory.core.db.transactions import writing
from longmemory.core.errors import Invalid
from longmemory.core.exports.imported_ids import CLAIMING, ImportedIds
from longmemory.core.exports.records import Instant, Record
from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from memories.chat.messages import ConversationId
from memories.chat.turns import hash_of
from memories.models import CONVERSATION_ID, NOTE_ID, Conversation, Turn
from memories.notes.exports.importing import NOTE_IDS
from memories.notes.services import changing
from stores.models import Store

CONVERSATION_IDS = ImportedIds(CONVERSATION_ID, Conversation, "public_id", "store_id")
TURN_IDENTITY = ("text_hash", "id_hash", "note_id", "previous_id", "created_at")


class Hash(fields.Text):
    def clean(self, text: str) -> str:
        if not re.fullmatch("[0-9a-f]{1,64}", text):
            raise Invalid("Must be a hash in lowercase hexadecimal.")
        return text


class ConversationRecord(Strict):
    id = fields.Id(CONVERSATION_ID, source="public_id")
    conversation_id = ConversationId(required=True, allow_blank=False, allow_null=False)
    created_at = Instant()


class TurnRecord(Strict):
    conversation_hash = Hash()
    text_hash = Hash()
    id_hash = Hash(allow_null=True)
    occurred_at = Instant(allow_null=True)
    created_at = Instant()
    memory_id = fields.Id(NOTE_ID, source="note_id")
    previous_id = fields.Id(NOTE_ID, allow_null=True)


def add_conversations(store: Store, records: list[Record]) -> None:
    """One that the store has turns of is there already, or was forgotten."""
    with writing(CLAIMING), changing(store):
        ids = CONVERSATION_IDS.choose(store, [record["public_id"] for record in records])
        hashes = {hash_of(record["conversation_id"]): record for record in records}
        turns = store.turns.filter(conversation_hash__in=hashes)
        new = hashes.keys() - turns.values_list("conversation_hash", flat=True).distinct()
        Conversation.objects.bulk_create(
            [
                Conversation(store=store, **record | {"public_id": ids[record["public_id"]]})
                for hashed, record in hashes.items()
                if hashed in new
            ],
            ignore_conflicts=True,
        )


def add_turns(store: Store, records: list[Record]) -> None:
    with changing(store):
        Turn.objects.bulk_create(unseen_turns(store, records))


def unseen_turns(store: Store, records: list[Record]) -> Iterator[Turn]:
    given = {record[name] for record in records for name in ("note_id", "previous_id")}
    ids = NOTE_IDS.choose(store, given - {None})
    same_text = store.turns.filter(text_hash__in=[record["text_hash"] for record in records])
    known = set(same_text.filter(note_id__in=ids.values()).values_list(*TURN_IDENTITY))
    for record in records:
        turn = record | {name: ids.get(record[name]) for name in ("note_id", "previous_id")}
        if tuple(turn[name] for name in TURN_IDENTITY) not in known:
            yield Turn(store=store, **turn)
