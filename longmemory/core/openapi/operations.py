"""What every operation's description shares, so that a view declares only what is its own."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from drf_spectacular.extensions import OpenApiSerializerFieldExtension as FieldExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiExample

from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from longmemory.core.openapi import extensions  # noqa: F401 - registers them
from longmemory.core.openapi.errors import Json, error_responses


class Operation(AutoSchema):
    def get_summary(self) -> str:
        return self.get_operation_id().replace("_", " ").capitalize()

    def get_auth(self) -> list[Json]:
        return [requirement for requirement in super().get_auth() if requirement]

    def get_examples(self) -> list[OpenApiExample]:
        given = examples().get(self.get_operation_id(), {})
        return [
            OpenApiExample("Example", value, **{f"{side}_only": True})  # type: ignore[arg-type]
            for side, value in given.items()
        ]

    def _resolve_path_parameters(self, variables: list[str]) -> list[Json]:
        text = {"type": "string", "minLength": 1}
        return [{"in": "path", "name": n, "schema": text, "required": True} for n in variables]

    def _get_request_body(self, direction: str = "request") -> Any:
        body = super()._get_request_body(direction)  # type: ignore[no-untyped-call]
        if body and len(body["content"]) > 1:
            body.pop("required", None)  # With it, openapi-python-client writes broken code.
        return body

    def _get_response_bodies(self, direction: Any = "response") -> Json:
        """Success is always 200, with a body, where DRF's habit is 201 or 204."""
        answer = self.get_response_serializers()
        if isinstance(answer, dict):
            answer = next(iter(answer.values()))
        success = self._get_response_for_code(answer, "200")  # type: ignore[no-untyped-call]
        errors = error_responses(self.path, self.method, keyed=bool(self.get_auth()))
        return {"200": success | {"description": success["description"] or "Success."}} | errors

    def _map_basic_serializer(self, serializer: Any, direction: str) -> Json:
        schema: Json = super()._map_basic_serializer(serializer, direction)  # type: ignore[no-untyped-call]
        if not type(serializer).__doc__:
            schema.pop("description", None)  # A base class's docstring is not about this one.
        return schema | ({"additionalProperties": False} if isinstance(serializer, Strict) else {})

    def _map_serializer_field(self, field: Any, *args: Any, **kwargs: Any) -> Any:
        schema = super()._map_serializer_field(field, *args, **kwargs)  # type: ignore[no-untyped-call]
        if isinstance(field, fields.Id) and not field.allow_blank:
            schema["pattern"] = field.kind.pattern
        if isinstance(field, fields.Many) and FieldExtension.get_match(field.child):
            schema["items"] = self._map_serializer_field(field.child, *args, **kwargs)
        return schema

    def _get_serializer_name(self, *args: Any, **kwargs: Any) -> str:
        return re.sub("(Request)+$", "Request", super()._get_serializer_name(*args, **kwargs))

    def get_paginated_name(self, serializer_name: str) -> str:
        return f"{serializer_name}Page"


@cache
def examples() -> dict[str, Json]:
    return tomllib.loads(Path(__file__).with_name("examples.toml").read_text("utf-8"))


def without_aliases(endpoints: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    return [endpoint for endpoint in endpoints if not endpoint[0].startswith("/api/")]
