from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from longmemory.core.errors import Invalid
from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from longmemory.tenants.serializers import OwnerRequest
from memories.chat.messages import ConversationId, Identifier, messages_field
from memories.models import Note
from memories.notes import paths
from memories.notes.api.serializers import Content
from preferences.events.serializers import EventLogged, EventRequest
from preferences.serializers import OpResult

BATCH = 100


class Topic(fields.Text):
    def clean(self, text: str) -> str:
        try:
            return paths.clean_topic(text)
        except Invalid as error:
            raise Invalid(f"A topic is a folder in the memory's path. {error}") from None


class MemoryPath(fields.Text):
    def clean(self, text: str) -> str:
        return paths.within_root(text)


class MemoryFields(Strict):
    topic = Topic(required=False, allow_blank=True, help_text="Its folder. Default `notes`.")
    occurred_at = fields.Moment(required=False, allow_blank=True, help_text="Default now.")
    metadata = fields.JsonObject(required=False, help_text="Your labels, which search filters by.")
    pinned = fields.Flag(required=False, help_text="A pinned memory is in every search.")
    expires_at = fields.Moment(
        required=False, allow_blank=True, allow_null=True, help_text="When it leaves search."
    )


class NewMemory(MemoryFields):
    text = Content(allow_blank=True)
    replaces = MemoryPath(
        required=False, allow_blank=True, help_text="The path of a memory that this one outdates."
    )
    key = Identifier(help_text="Your name for it. Saving under it again changes this memory.")

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, str | dict):
            raise serializers.ValidationError("Must be a string or an object.")
        return super().to_internal_value({"text": data} if isinstance(data, str) else data)


class MemoryChange(MemoryFields, OwnerRequest):
    owner_required = False

    text = Content(required=False)
    timezone = fields.Zone(required=False)


class Preference(serializers.JSONField):
    """Validated later and alone, so that an unusable one is skipped and the rest is saved."""


class SaveRequest(OwnerRequest):
    memories = fields.Many(child=NewMemory(), max_length=BATCH, default=list)
    messages = messages_field(required=False, help_text="A chat. Turns sent before are known.")
    conversation_id = ConversationId(help_text="Your id for the chat that `messages` is from.")
    outdated = fields.Many(
        child=fields.Text(allow_blank=True),
        max_length=BATCH,
        required=False,
        help_text="Memories that no longer hold, each as `context` showed it.",
    )
    preferences = fields.Many(child=Preference(allow_null=True), max_length=BATCH, default=list)
    events = fields.Many(child=EventRequest(), max_length=BATCH, default=list)
    timezone = fields.Zone(required=False, help_text="The zone of dates and of times of day.")
    reply = fields.Text(
        required=False,
        allow_blank=True,
        help_text="Ignored, so a model's output can be sent whole.",
    )


class Stored(serializers.Serializer):
    path = serializers.CharField(allow_null=True)
    id = serializers.CharField(allow_null=True)
    action = serializers.ChoiceField(["created", "updated", "unchanged", "skipped"])
    reason = serializers.CharField(required=False, help_text="Why it was skipped.")


class Outdated(serializers.Serializer):
    index = serializers.IntegerField()
    action = serializers.ChoiceField(["ended", "skipped"])
    ids = serializers.ListField(child=serializers.CharField(), help_text="A memory and its copies.")
    reason = serializers.CharField(required=False, help_text="Why it was skipped.")


class SaveResult(serializers.Serializer):
    stored = Stored(many=True, help_text="One for each of `memories`, then of `messages`.")
    outdated = Outdated(many=True)
    preferences = OpResult(many=True)
    events = EventLogged(many=True)


class SavedMemory(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    user_id = serializers.CharField(source="store.owner.name")
    path = serializers.SerializerMethodField()
    text = serializers.CharField(source="content", allow_blank=True)
    topic = serializers.CharField(allow_blank=True)
    occurred_at = fields.Stamp()
    metadata = fields.JsonObject()
    pinned = serializers.BooleanField()
    expires_at = fields.Stamp(allow_null=True)
    key = serializers.CharField(allow_null=True)
    role = serializers.CharField(allow_null=True, help_text="A message's: `user` or `assistant`.")
    name = serializers.CharField(source="speaker", allow_null=True, help_text="Who said it.")
    conversation_id = serializers.CharField(allow_null=True)
    created_at = fields.Stamp()
    updated_at = fields.Stamp()

    def get_path(self, note: Note) -> str:
        return paths.ROOT + note.path


@extend_schema_serializer(component_name="Conversation")
class ConversationResult(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    conversation_id = serializers.CharField(help_text="The id that you gave it.")
    user_id = serializers.CharField(source="store.owner.name")
    message_count = serializers.IntegerField()
    first_message_at = fields.Stamp(allow_null=True)
    last_message_at = fields.Stamp(allow_null=True)
    created_at = fields.Stamp()


class Forgotten(serializers.Serializer):
    id = serializers.CharField()
    deleted = serializers.BooleanField()
