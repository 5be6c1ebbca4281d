from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core.errors import Forbidden
from longmemory.core.http.guards import is_cross_site
from longmemory.core.http.serializers import validated
from longmemory.tenants.api import TenantView
from memories.mcp.protocol import answer
from memories.mcp.tools import Caller
from memories.tool.serializers import CALLER_FIELDS, ToolCaller


class McpView(TenantView):
    """The tools save, search, recall, forget and memory, for the one user that the URL names."""

    schema = None  # MCP describes itself.
    post_reads = True  # Each tool that writes refuses a read-only key.

    def post(self, request: Request) -> Response:
        if is_cross_site(request):
            raise Forbidden("MCP refuses requests that another site makes through a browser.")
        query = request.query_params
        named = validated(
            ToolCaller, {name: query[name] for name in CALLER_FIELDS if name in query}
        )
        caller = Caller(self.actor, named["user_id"], named["task_id"])
        status, body = answer(caller, request.read(), request.headers)
        return Response(body, status)
