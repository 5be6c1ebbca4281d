from rest_framework.request import Request
from rest_framework.response import Response

from longmemory.core import sql
from longmemory.core.api import ApiView


class Health(ApiView):
    def get(self, request: Request) -> Response:
        sql.row("SELECT 1 FROM tenants_tenant LIMIT 1")
        return Response({"status": "ok"})
