from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from rest_framework import serializers
from rest_framework.fields import empty

from longmemory.core.errors import Invalid
from longmemory.core.http.responses import describe


class Strict(serializers.Serializer):
    """A request body. DRF ignores a field that it doesn't know; a typo would then lose data."""

    default_error_messages = {"invalid": "Must be a JSON object.", "null": "Must be a JSON object."}

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := [n for n in data if n not in self.fields]):
            raise serializers.ValidationError({name: ["Unknown field."] for name in unknown})
        return super().to_internal_value(data)


@lru_cache(maxsize=512)
def shared(
    kind: type[serializers.Serializer], given: frozenset[str] | None = None
) -> serializers.Serializer:
    """One instance for every request: copying a serializer's fields adds a quarter to a search.

    `run_validation` and `to_representation` keep no state, so this suits any serializer that
    needs no context. Of the fields not `given`, it leaves out those that DRF would only skip.
    """
    serializer = kind()
    for name, field in list(serializer.fields.items()):
        is_absent = given is not None and name not in given
        if is_absent and not field.required and field.default is empty:
            del serializer.fields[name]
    return serializer


def validated(kind: type[serializers.Serializer], data: Any) -> Any:
    known = shared(kind).fields
    given = frozenset(name for name in data if name in known) if isinstance(data, dict) else None
    try:
        return shared(kind, given).run_validation(data)
    except serializers.ValidationError as error:
        raise Invalid(describe(error.detail)) from None


def is_malformed(detail: Any) -> bool:
    """Whether an error is of an unknown field or a wrong type, and not only of unusable values."""
    if isinstance(detail, dict | list):
        return any(map(is_malformed, detail.values() if isinstance(detail, dict) else detail))
    return detail.code in ("invalid", "not_a_list", "null")


def represented(kind: type[serializers.Serializer], instance: Any) -> dict[str, Any]:
    return shared(kind).to_representation(instance)
