from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.tenants.api import TenantView
from memories.api import piggyback
from memories.api.extract import extract
from memories.api.serializers.piggyback import (
    ExtractRequest,
    ExtractResponse,
    PiggybackKit,
    ToolDefinition,
)


@extend_schema(tags=["preferences"])
class PiggybackView(TenantView):
    @extend_schema(operation_id="get_piggyback_kit", responses=PiggybackKit)
    def get(self, request: Request) -> Response:
        """What to add to your own AI call, so that it also returns what to remember."""
        return Response(piggyback.KIT)


@extend_schema(tags=["preferences"])
class OpsSchemaView(TenantView):
    @extend_schema(operation_id="get_ops_tool", responses=ToolDefinition)
    def get(self, request: Request) -> Response:
        """A tool with which a model writes operations for `POST /v1/ops`."""
        return Response(piggyback.OPS_TOOL)


@extend_schema(tags=["preferences"])
class ExtractView(TenantView):
    bulk = True

    @extend_schema(operation_id="extract", request=ExtractRequest, responses=ExtractResponse)
    def post(self, request: Request) -> Response:
        """Turn text into operations with an Anthropic model. 501 unless a key is configured."""
        return Response(extract(actor=self.actor, **self.body(ExtractRequest)))
