from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core.errors import Forbidden, Invalid
from longmemory.core.http.middleware import is_cross_site
from longmemory.tenants.api import TenantView
from memories.mcp.protocol import PARSE_ERROR, RpcError, answer
from memories.mcp.tools import Caller


class McpView(TenantView):
    """The tools save, search, recall, forget and memory, for the one user that the URL names."""

    schema = None  # MCP describes itself.
    post_reads = True  # Each tool that writes refuses a read-only key.

    def post(self, request: Request) -> Response:
        if is_cross_site(request):
            raise Forbidden("MCP refuses requests that another site makes through a browser.")
        caller = Caller(self.actor, self.owner_in_query())
        try:
            message = request.data
        except Invalid as error:
            return Response(RpcError(PARSE_ERROR, error.message).answer(), 400)
        status, body = answer(caller, message, request.META.get("HTTP_MCP_PROTOCOL_VERSION"))
        return Response(body, status)
