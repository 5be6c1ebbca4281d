"""What drf-spectacular can't work out by itself. Defining an extension registers it."""

from typing import Any

from django.utils.module_loading import import_string
from drf_spectacular.extensions import (
    OpenApiAuthenticationExtension,
    OpenApiSerializerFieldExtension,
)

BEARER = {"type": "http", "scheme": "bearer"}


class TenantKey(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "longmemory.tenants.api.KeyAuthentication"
    name = "apiKey"

    def get_security_definition(self, auto_schema: Any) -> dict[str, Any]:
        return BEARER | {"description": "A tenant's key. The `x-api-key` header works too."}


class AdminKey(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "longmemory.tenants.api.AdminAuthentication"
    name = "adminKey"

    def get_security_definition(self, auto_schema: Any) -> dict[str, Any]:
        return BEARER | {"description": "The server's `LM_ADMIN_KEY`."}


class TextOrMemory(OpenApiSerializerFieldExtension):  # type: ignore[no-untyped-call]
    target_class = "memories.api.serializers.memories.NewMemory"

    def map_serializer_field(self, auto_schema: Any, direction: str) -> dict[str, Any]:
        memory = auto_schema.resolve_serializer(self.target, direction)
        return {"oneOf": [{"type": "string"}, memory.ref]}


class ShortOrFullPreference(OpenApiSerializerFieldExtension):  # type: ignore[no-untyped-call]
    target_class = "memories.api.serializers.memories.Preference"

    def map_serializer_field(self, auto_schema: Any, direction: str) -> dict[str, Any]:
        forms = (import_string(f"preferences.serializers.{n}") for n in ("ShortPreference", "Op"))
        return {"oneOf": [auto_schema.resolve_serializer(form, direction).ref for form in forms]}
