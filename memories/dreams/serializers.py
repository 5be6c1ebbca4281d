from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from memories.dreams.models import Dream, Finding
from memories.dreams.services import NO_MODEL
from memories.models import CONVERSATION_ID, NOTE_ID
from stores.models import STORE_ID
from stores.serializers import Tag

MAX_SESSIONS = 100
TOKEN_COUNTS = ["input", "output", "cache_creation_input", "cache_read_input"]


class Variant(Strict):
    """An object whose `type` says which other field it has, if any."""

    field_of_type: dict[str, str | None]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        needed = self.field_of_type[attrs["type"]]
        if needed and needed not in attrs:
            raise serializers.ValidationError({needed: ["This field is required."]})
        for name in attrs.keys() - {"type", needed}:
            raise serializers.ValidationError({name: [f"Not a field of {attrs['type']}."]})
        return attrs


class DreamInput(Variant):
    field_of_type = {"memory_store": "memory_store_id", "sessions": "session_ids"}

    type = fields.Choice(list(field_of_type))
    memory_store_id = fields.Id(STORE_ID, required=False)
    session_ids = fields.Many(
        child=fields.Id(CONVERSATION_ID), min_length=1, max_length=MAX_SESSIONS, required=False
    )

    def validate_session_ids(self, ids: list[str]) -> list[str]:
        if len(set(ids)) < len(ids):
            raise serializers.ValidationError("Must not repeat an id.")
        return ids


class OutputBehavior(Variant):
    field_of_type = {"create_new": None, "update_existing": "memory_store_id"}

    type = fields.Choice(list(field_of_type))
    memory_store_id = fields.Id(STORE_ID, required=False)


class DreamModel(Strict):
    id = fields.Text(max_length=256)
    speed = fields.Choice(["standard"], required=False, allow_null=True)


@extend_schema_field(
    {"anyOf": [{"type": "string"}, {"type": "object", "additionalProperties": True}]}
)
class ModelChoice(serializers.Field):
    def to_internal_value(self, data: Any) -> dict[str, str]:
        given = DreamModel().run_validation({"id": data} if isinstance(data, str) else data)
        return NO_MODEL | {"id": given["id"]}


class NewDream(Strict):
    inputs = fields.Many(
        child=DreamInput(), max_length=2, help_text="One `memory_store`, and optionally `sessions`."
    )
    model = ModelChoice(required=False, help_text="An id or `{id, speed}`. It is only echoed.")
    instructions = fields.Text(required=False, allow_null=True, help_text="Must be null.")
    output_behavior = OutputBehavior(required=False)

    def validate_instructions(self, text: str | None) -> None:
        if text is not None:
            raise serializers.ValidationError("A dream runs no model, so it can't follow any.")

    def validate_inputs(self, inputs: list[dict[str, Any]]) -> dict[str, Any]:
        if sorted(each["type"] for each in inputs) not in (
            ["memory_store"],
            ["memory_store", "sessions"],
        ):
            raise serializers.ValidationError(
                "Must hold one memory_store, and at most one sessions."
            )
        return {name: value for each in inputs for name, value in each.items()}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        store_id = attrs["inputs"]["memory_store_id"]
        output_id = attrs.get("output_behavior", {}).get("memory_store_id")
        if output_id not in (None, store_id):
            fault = {"memory_store_id": ["Must be the store in inputs."]}
            raise serializers.ValidationError({"output_behavior": fault})
        return {
            "store_id": store_id,
            "session_ids": attrs["inputs"].get("session_ids", []),
            "in_place": bool(output_id),
            "model": attrs.get("model", NO_MODEL),
        }


class DreamOutput(serializers.Serializer):
    type = Tag("memory_store")
    memory_store_id = serializers.CharField()


class DreamError(serializers.Serializer):
    type = serializers.CharField()
    message = serializers.CharField()


class DreamResult(serializers.Serializer):
    type = Tag("dream")
    id = serializers.CharField(source="public_id")
    status = serializers.ChoiceField(Dream.Status.values)
    inputs = serializers.SerializerMethodField()
    model = DreamModel()
    instructions = serializers.CharField(default=None, allow_null=True)
    output_behavior = serializers.SerializerMethodField()
    outputs = serializers.SerializerMethodField()
    session_id = serializers.CharField(default=None, allow_null=True)
    created_at = fields.Stamp()
    ended_at = fields.Stamp(allow_null=True)
    archived_at = fields.Stamp(allow_null=True)
    usage = serializers.SerializerMethodField(help_text="Four token counts, all zero.")
    error = DreamError(allow_null=True)

    @extend_schema_field(DreamInput(many=True))
    def get_inputs(self, dream: Dream) -> list[dict[str, Any]]:
        store = {"type": "memory_store", "memory_store_id": dream.input_id}
        sessions = {"type": "sessions", "session_ids": dream.session_ids}
        return [store, sessions] if dream.session_ids else [store]

    @extend_schema_field(OutputBehavior)
    def get_output_behavior(self, dream: Dream) -> dict[str, str]:
        in_place = {"type": "update_existing", "memory_store_id": dream.input_id}
        return in_place if dream.in_place else {"type": "create_new"}

    @extend_schema_field(DreamOutput(many=True))
    def get_outputs(self, dream: Dream) -> list[dict[str, str]]:
        output = {"type": "memory_store", "memory_store_id": dream.output_id}
        return [output] if dream.output_id else []

    def get_usage(self, dream: Dream) -> dict[str, int]:
        return {f"{name}_tokens": 0 for name in TOKEN_COUNTS}


class FindingResult(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    kind = serializers.ChoiceField(Finding.Kind.values)
    memory_ids = serializers.ListField(
        source="note_ids",
        child=serializers.CharField(),
        help_text="Notes of the output store. Of a merged pair the first stays; "
        "of an open pair the first is the older.",
    )
    status = serializers.ChoiceField(Finding.Status.values)


class Settlement(Strict):
    keep = fields.Id(NOTE_ID, allow_null=True, help_text="The note to keep. `null` keeps both.")


class UndoneDream(serializers.Serializer):
    not_undone = FindingResult(many=True, help_text="Those whose note was edited, or can't return.")
