from django.http import HttpResponse
from drf_spectacular.utils import extend_schema, inline_serializer
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core import metrics
from longmemory.core.http.api import ApiView
from longmemory.tenants.api import AdminAuthentication
from longmemory.tenants.models import Tenant
from longmemory.tenants.modes import is_keyed


class HealthView(ApiView):
    @extend_schema(
        operation_id="health",
        responses=inline_serializer("Health", {"status": serializers.CharField()}),
    )
    def get(self, request: Request) -> Response:
        """Answers while the server can read its database. It needs no key."""
        Tenant.objects.exists()
        return Response({"status": "ok"})


class MetricsView(ApiView):
    schema = None  # Not JSON.

    def get_authenticators(self) -> list[BaseAuthentication]:
        return [AdminAuthentication()] if is_keyed() else []

    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(metrics.exposition(), CONTENT_TYPE_PLAIN_0_0_4)
