"""The fields of a save that take two forms. Defining an extension registers it."""

from typing import Any

from drf_spectacular.extensions import OpenApiSerializerFieldExtension

from memories.api.serializers.memories import NewMemory, Preference
from preferences.serializers import Op, ShortPreference


class TextOrMemory(OpenApiSerializerFieldExtension):  # type: ignore[no-untyped-call]
    target_class = NewMemory

    def map_serializer_field(self, auto_schema: Any, direction: str) -> dict[str, Any]:
        memory = auto_schema.resolve_serializer(self.target, direction)
        return {"oneOf": [{"type": "string"}, memory.ref]}


class ShortOrFullPreference(OpenApiSerializerFieldExtension):  # type: ignore[no-untyped-call]
    target_class = Preference

    def map_serializer_field(self, auto_schema: Any, direction: str) -> dict[str, Any]:
        forms = ShortPreference, Op
        return {"oneOf": [auto_schema.resolve_serializer(form, direction).ref for form in forms]}
