from rest_framework import serializers

from longmemory.core.http import fields


class LoggedSearchSerializer(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    created_at = fields.Stamp()
    user_id = serializers.CharField(allow_null=True)
    request_id = serializers.CharField(help_text="The `X-Request-ID` of the answer.")
    server_request_id = serializers.CharField(help_text="The `request-id` of the answer.")
    trace_id = serializers.CharField(allow_blank=True, help_text="From `traceparent`.")
    api_key_id = serializers.CharField()
    query = serializers.CharField(allow_null=True, allow_blank=True)
    request = fields.JsonObject(
        allow_null=True, help_text="The body as it was sent. Null if it held a saved password."
    )
    context = serializers.CharField(allow_blank=True)  # type: ignore[assignment]
    shown = serializers.ListField(
        child=serializers.CharField(), help_text="The ids of what `context` showed."
    )
