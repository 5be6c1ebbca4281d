from typing import Any

from rest_framework import serializers

from documents.serializers import PassageResult
from longmemory.core.http import fields
from longmemory.core.http.labels import LabelFilter
from longmemory.search.embeddings.queries import Outcome
from longmemory.search.serializers import Relevance
from longmemory.tenants.serializers import OwnerRequest
from memories.api.serializers.memories import Topic
from memories.chat.messages import messages_field
from memories.searchlog.recording import LoggedRequest
from preferences.events.serializers import EventResult
from preferences.serializers import PreferenceResult, RecallOptions, Unresolved
from stores.models import STORE_ID, TASK_ID

MAX_QUERY_CHARS = 16_000


def count(help_text: str) -> fields.Integer:
    return fields.Integer(min_value=0, max_value=200, required=False, help_text=help_text)


class SearchRequest(LoggedRequest, RecallOptions, OwnerRequest):
    owner_required = False

    query = fields.Text(
        max_length=MAX_QUERY_CHARS,
        allow_blank=True,
        required=False,
        help_text="Plain text, never syntax.",
    )
    messages = messages_field(
        required=False, help_text="In place of `query`: a chat, whose last user message asks."
    )
    memories = count("How many memories. Default 10, or 50 in high accuracy.")
    events = count("How many events. Default 5.")
    documents = count("How many passages. Default 5.")
    limit = count("The count for each of those three that is not given.")
    accuracy = fields.Choice(["standard", "high"], required=False)
    knowledge_bases = fields.Many(
        child=fields.Text(), max_length=100, required=False, help_text="Default all; `[]` none."
    )
    memory_store_ids = fields.Many(
        child=fields.Id(STORE_ID), max_length=100, required=False, help_text="Shared stores to add."
    )
    task_id = fields.Id(TASK_ID, required=False, help_text="Adds this task's stores.")
    since = fields.Moment(required=False, help_text="Only memories and events from then on.")
    before = fields.Moment(required=False, help_text="Only memories and events before then.")
    topics = fields.Many(child=Topic(), max_length=100, required=False)
    metadata = LabelFilter(
        required=False, help_text="Only memories and documents whose metadata passes this."
    )
    min_relevance = fields.Number(min_value=0, max_value=1, required=False)
    token_budget = fields.Integer(
        min_value=0,
        required=False,
        help_text="Cap on `context`. Default 2,000, or 6,000 in high accuracy.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("query" in attrs) == ("messages" in attrs):
            raise serializers.ValidationError({"query": ["Give either `query` or `messages`."]})
        return super().validate(attrs)


class MemoryResult(serializers.Serializer):
    id = serializers.CharField()
    memory_store_id = serializers.CharField()
    path = serializers.CharField()
    text = serializers.CharField(allow_blank=True, help_text="A long note's best passage.")
    occurred_at = fields.Stamp()
    topic = serializers.CharField(allow_blank=True)
    metadata = fields.JsonObject()
    pinned = serializers.BooleanField()
    key = serializers.CharField(allow_null=True)
    role = serializers.CharField(allow_null=True)
    name = serializers.CharField(allow_null=True, help_text="Who spoke, if the message said.")
    conversation_id = serializers.CharField(allow_null=True)
    in_context = serializers.BooleanField()
    outdated_by = serializers.CharField(
        allow_null=True, help_text="The id of a later memory that very likely changes this one."
    )
    relevance = Relevance()


class SearchResult(serializers.Serializer):
    context = serializers.CharField(allow_blank=True, help_text="Text for the system prompt.")  # type: ignore[assignment]
    preferences = PreferenceResult(many=True)
    unresolved = Unresolved(many=True)
    memories = MemoryResult(many=True)
    related = MemoryResult(many=True, help_text="What `context` shows beyond `memories`.")
    events = EventResult(many=True)
    documents = PassageResult(many=True)
    filtered_out = serializers.IntegerField(help_text="Results below `min_relevance`.")
    omitted = serializers.IntegerField(help_text="Lines that `token_budget` kept out of `context`.")
    chars = serializers.IntegerField()
    tokens_estimate = serializers.IntegerField()
    embeddings = serializers.ChoiceField(
        [outcome.value for outcome in Outcome],
        required=False,
        help_text="With an embeddings service: whether this search had its help.",
    )
    timings_ms = serializers.DictField(child=serializers.FloatField())
