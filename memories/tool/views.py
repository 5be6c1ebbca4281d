from dataclasses import replace

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core.errors import Invalid
from longmemory.core.http.serializers import validated
from longmemory.tenants.api import TenantView
from memories.tool.commands import use_memory_tool
from memories.tool.serializers import CALLER_FIELDS, ToolCaller, ToolRequest, ToolResult
from stores.tasks import mounts_of


class MemoryToolView(TenantView):
    post_reads = True  # `view` does, and the tool refuses a read-only key the rest.

    @extend_schema(operation_id="memory_tool", request=ToolRequest, responses=ToolResult)
    def post(self, request: Request) -> Response:
        """Run a command of Claude's `memory_20250818` tool. Relay the answer as its result."""
        if not isinstance(request.data, dict):
            raise Invalid("Must be a JSON object.")
        given = dict(request.data.items())
        caller = validated(ToolCaller, {n: given.pop(n) for n in CALLER_FIELDS if n in given})
        actor, owner_name, mounts = self.actor, caller["user_id"], None
        if task_id := caller["task_id"]:
            mounts = mounts_of(actor.tenant_id, owner_name, task_id)
            actor = replace(actor, id=task_id)
        result = use_memory_tool(actor=actor, owner_name=owner_name, mounts=mounts, given=given)
        return Response(result)
