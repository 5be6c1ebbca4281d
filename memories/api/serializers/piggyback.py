from rest_framework import serializers

from longmemory.core.http import fields
from longmemory.tenants.serializers import OwnerRequest
from preferences.fields import Label
from preferences.serializers import ZONE, Op, OpResult


class ToolDefinition(serializers.Serializer):
    name = serializers.CharField()
    description = serializers.CharField()
    input_schema = fields.JsonObject()


class PiggybackKit(serializers.Serializer):
    instructions = serializers.CharField(help_text="Add it to your prompt, with today's date.")
    reply_schema = fields.JsonObject(help_text="For a model with structured output.")
    tool = ToolDefinition(help_text="For a model with tools.")


class ExtractRequest(OwnerRequest):
    text = Label(50_000, help_text="What the user said.")
    at = fields.Moment(required=False, help_text="When they said it. By default, now.")
    timezone = fields.Zone(required=False, help_text=ZONE)
    apply = fields.Flag(default=False, help_text="Whether to apply the operations too.")


class ExtractResponse(serializers.Serializer):
    ops = Op(many=True)
    results = OpResult(many=True, required=False, help_text="Only with `apply`.")
