from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core.api import ApiView


@cache
def api_description() -> Any:
    return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]


class OpenApiView(ApiView):
    schema = None

    def get(self, request: Request) -> Response:
        return Response(api_description())
