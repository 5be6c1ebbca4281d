"""The description of the whole API, and of one request for a model's tool."""

from collections.abc import Collection
from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.plumbing import ComponentRegistry
from rest_framework.views import APIView

from longmemory.core.http.serializers import Strict
from longmemory.core.openapi.errors import Json
from longmemory.core.openapi.operations import Operation


@cache
def api_description() -> Any:
    return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]


def request_schema(serializer: type[Strict], *, without: Collection[str]) -> Json:
    """A JSON Schema that stands alone: not every client of a tool follows `$ref`."""
    mapper = Operation()
    mapper.view, mapper.registry = APIView(request=None), ComponentRegistry()
    reference = mapper.resolve_serializer(serializer, "request").ref
    schema: Json = inlined(reference, mapper.registry.build({})["schemas"])
    schema["properties"] = {n: s for n, s in schema["properties"].items() if n not in without}
    return schema


def inlined(node: Any, schemas: Json) -> Any:
    if isinstance(node, list):
        return [inlined(item, schemas) for item in node]
    if not isinstance(node, dict):
        return node
    named = schemas[node["$ref"].rpartition("/")[2]] if "$ref" in node else {}
    return {key: inlined(value, schemas) for key, value in (named | node).items() if key != "$ref"}
