from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core import sql
from longmemory.core.api import ApiView


class HealthView(ApiView):
    @extend_schema(
        operation_id="health",
        responses=inline_serializer("Health", {"status": serializers.CharField()}),
    )
    def get(self, request: Request) -> Response:
        """Answers while the server can read its database. It needs no key."""
        sql.row("SELECT 1 FROM tenants_tenant LIMIT 1")
        return Response({"status": "ok"})
