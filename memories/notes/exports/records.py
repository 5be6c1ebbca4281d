"""The records in which an export holds an own store."""

import re
from typing import Any

from rest_framework.exceptions import ValidationError

from longmemory.core.errors import Invalid
from longmemory.core.exports.records import Instant
from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from memories.chat.messages import SPEAKING_ROLES, ConversationId, Identifier
from memories.models import NOTE_ID, VERSION_ID, Operation
from memories.notes.api.serializers import Content, Path
from stores.models import STORE_ID
from stores.serializers import NewStore, Title

ACTOR_ID = re.compile("(apikey|user|task)_[0-9a-f]{32}")


class ActorId(fields.Text):
    def __init__(self) -> None:
        super().__init__(allow_blank=True)

    def clean(self, text: str) -> str:
        if not ACTOR_ID.fullmatch(text):
            raise Invalid("Not the id of a key, a task or a person.")
        return text


class StoreRecord(NewStore):
    id = fields.Id(STORE_ID, source="public_id")
    name = Title(allow_null=True)  # Null while it is named after its owner.
    created_at = Instant()
    updated_at = Instant()


class Change(Strict):
    id = fields.Id(VERSION_ID, source="public_id")
    operation = fields.Choice([Operation.CREATED.value, Operation.MODIFIED.value])
    created_by = ActorId()
    created_at = Instant()


class DetailsRecord(Strict):
    occurred_at = Instant()
    dated = fields.Flag()
    expires_at = Instant(allow_null=True)
    pinned = fields.Flag()
    metadata = fields.JsonObject()
    # An export of 0.1.0 lacks these.
    key = Identifier(allow_blank=False, default=None)
    role = fields.Choice(SPEAKING_ROLES, allow_null=True, default=None)
    speaker = Identifier(allow_blank=False, default=None)
    conversation_id = ConversationId(allow_blank=False, default=None)
    replaces = fields.Id(NOTE_ID, allow_null=True, default=None)


class VersionRecord(Change):
    """A version that is not a live note's newest."""

    operation = fields.Choice(Operation.values)
    memory_id = fields.Id(NOTE_ID, source="note_id")
    path = Path(allow_null=True)
    text = Content(source="content", allow_null=True, allow_blank=True)
    details = DetailsRecord(allow_null=True, default=None)
    redacted_by = ActorId()
    redacted_at = Instant(allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        has_path = attrs["redacted_at"] is None
        has_text = has_path and attrs["operation"] != Operation.DELETED
        if (attrs["path"] is not None, attrs["content"] is not None) != (has_path, has_text):
            raise ValidationError("Only a deletion lacks its text, and a redacted version both.")
        return attrs if has_text else attrs | {"details": None}


class NoteRecord(DetailsRecord):
    id = fields.Id(NOTE_ID, source="public_id")
    path = Path()
    text = Content(source="content", allow_blank=True)
    created_at = Instant()
    updated_at = Instant()
    version = Change()
